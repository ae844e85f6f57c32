#include "LoopEmitter.h"
#include "isochron/Lift/AffineEmitter.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace isochron;
using namespace llvm;

/// for (Iterator = Low; Iterator <= High; Iterator += Stride) Body
struct LoopEmitter::Loop {
  Loop(const isl::ast_node &Node, Marks Above) : Above(Above) {
    isl_ast_node *For = Node.get();
    Iterator = nameOf(isl::manage(isl_ast_node_for_get_iterator(For)));
    Low = isl::manage(isl_ast_node_for_get_init(For));
    Body = isl::manage(isl_ast_node_for_get_body(For));
    IsDegenerate = isl_ast_node_for_is_degenerate(For) == isl_bool_true;
    isl::ast_expr Test = isl::manage(isl_ast_node_for_get_cond(For));
    High = operandsOf(Test)[1];
    if (isl_ast_expr_op_get_type(Test.get()) == isl_ast_expr_op_lt)
      High = isl::manage(isl_ast_expr_sub(
          High.release(),
          isl_ast_expr_from_val(isl_val_one(Node.ctx().get()))));
    isl::ast_expr Step = isl::manage(isl_ast_node_for_get_inc(For));
    Stride = isl::manage(isl_ast_expr_int_get_val(Step.get())).get_num_si();
  }

  PlanNode::Stepping stepping() const {
    return Above.Loop && Stride == 1 ? Above.Loop->Step : PlanNode::Serial;
  }

  Marks Above;
  std::string Iterator;
  isl::ast_expr Low, High;
  isl::ast_node Body;
  int64_t Stride;
  bool IsDegenerate;
};

LoopEmitter::LoopEmitter(IRBuilderBase &B, const NestContext &Nest,
                         Evaluator &Values, Value *PrivateArea,
                         TileEmission EmitTiles)
    : B(B), Nest(Nest), Values(Values), Steps(B, Nest, Values, PrivateArea),
      EmitTiles(EmitTiles) {}

void LoopEmitter::branch(Value *Condition, Emission Then, Emission Else) {
  auto Afresh = [&](Emission Body) {
    Steps.forget();
    Body();
    Steps.forget();
  };
  if (Else)
    emitIf(B, Condition, [&] { Afresh(Then); }, [&] { Afresh(Else); });
  else
    emitIf(B, Condition, [&] { Afresh(Then); });
}

void LoopEmitter::withGang(const Gang &Inside, Emission Body) {
  SaveAndRestore Outside(Values.Current, Inside);
  Steps.forget();
  Body();
  Steps.forget();
}

void LoopEmitter::forEachRow(Emission Body) {
  SaveAndRestore Brief(IsRemainder, true);
  Gang Whole = Values.Current, One = Whole;
  // Registers cannot be indexed at run time.
  if (Whole.Rows.size() == 1 || Steps.isKeeping()) {
    for (unsigned Row : Whole.Rows) {
      One.Rows = {Row};
      withGang(One, Body);
    }
    return;
  }
  One.Rows = {0};
  Value *First = Values.valueOf(Whole.JamIterator);
  emitCount(B, First, B.CreateAdd(First, B.getInt64(Whole.Rows.back())), 1,
            [&](Value *Row) {
              Values.bind(Whole.JamIterator, Row);
              withGang(One, Body);
            });
  Values.bind(Whole.JamIterator, First);
}

/// All lanes must be active, and no cell in a register.
void LoopEmitter::forEachLane(Emission Body) {
  Gang Whole = Values.Current, One{Whole.Rows};
  One.JamIterator = Whole.JamIterator;
  Value *First = Values.valueOf(Whole.LanesIterator);
  Value *Last =
      B.CreateAdd(First, B.getInt64(Whole.Lanes * Whole.Masks.size() - 1));
  emitCount(B, First, Last, 1, [&](Value *Lane) {
    Values.bind(Whole.LanesIterator, Lane);
    withGang(One, Body);
  });
  Values.bind(Whole.LanesIterator, First);
}

/// Runs \p Body on the lanes where \p Condition holds, which is the same in
/// every row.
void LoopEmitter::underMasks(function_ref<Value *(Member)> Condition,
                             Emission Body) {
  Gang Inside = Values.Current;
  Value *Any = nullptr;
  for (auto [Vector, Mask] : enumerate(Inside.Masks)) {
    Member Of{Inside.Rows.front(), static_cast<unsigned>(Vector)};
    Mask = Values.splat(Values.both(Mask, Condition(Of)));
    Any = Any ? B.CreateOr(Any, Mask) : Mask;
  }
  branch(B.CreateOrReduce(Any), [&] { withGang(Inside, Body); });
}

void LoopEmitter::emitNode(const isl::ast_node &Node, Marks Above) {
  isl_ast_node *Raw = Node.get();
  switch (isl_ast_node_get_type(Raw)) {
  case isl_ast_node_block:
    isl::manage(isl_ast_node_block_get_children(Raw))
        .foreach ([&](const isl::ast_node &Child) {
          emitNode(Child, Above);
          return isl::stat::ok();
        });
    return;
  case isl_ast_node_mark:
    Above.Loop = Nest.Code.Loops.at(
        isl::manage(isl_ast_node_mark_get_id(Raw)).get_name());
    if (!Above.Loop->Kept.empty() && !Steps.isKeeping())
      Above.Kept = Above.Loop->Kept;
    return emitNode(isl::manage(isl_ast_node_mark_get_node(Raw)), Above);
  case isl_ast_node_if:
    return emitCondition(Node, Above);
  case isl_ast_node_for:
    return emitFor(Node, Above);
  default:
    return emitLeaf(isl::manage(isl_ast_node_user_get_expr(Raw)));
  }
}

void LoopEmitter::emitLeaf(const isl::ast_expr &Call) {
  SmallVector<isl::ast_expr, 4> Operands = operandsOf(Call);
  auto Tiles = Nest.Code.Calls.find(nameOf(Operands.front()));
  if (Tiles == Nest.Code.Calls.end())
    return Steps.emit(Call);
  for (auto [Outer, Argument] : enumerate(drop_begin(Operands)))
    Values.bind(outerName(Outer), Values.emit(Argument));
  Steps.forget();
  EmitTiles(Tiles->second);
  Steps.forget();
}

void LoopEmitter::emitCondition(const isl::ast_node &Node, Marks Above) {
  isl_ast_node *If = Node.get();
  isl::ast_expr Test = isl::manage(isl_ast_node_if_get_cond(If));
  auto Holds = [&](Member Of) { return asCondition(B, Values.emit(Test, Of)); };
  auto Then = [&] {
    emitNode(isl::manage(isl_ast_node_if_get_then_node(If)), Above);
  };
  auto InOneRow = [&] {
    if (Values.variationOf(Test) & Evaluator::ByLane)
      underMasks(Holds, Then);
    else
      branch(Holds({Values.Current.Rows.front()}), Then);
  };
  unsigned Variation = Values.variationOf(Test);
  bool IsMasked = Values.Current.Masks.front() != nullptr;
  if (!Variation ||
      (Variation == Evaluator::ByLane && (IsMasked || IsRemainder)))
    return InOneRow();
  branch(Values.emitAllHold(Test), Then, [&] {
    SaveAndRestore Brief(IsRemainder, true);
    if (Variation & Evaluator::ByRow)
      forEachRow(InOneRow);
    else
      InOneRow();
  });
}

/// Holds cells in registers around \p Node, if it is a nest whose bounds and
/// tests do not depend on its own iterators: it is then known beforehand which
/// members touch their cells at all.
bool LoopEmitter::emitKeeping(const isl::ast_node &Node, Marks Above) {
  SmallVector<Loop, 3> Loops;
  SmallVector<isl::ast_expr, 4> Tests;
  isl::ast_node Inner = Node;
  while (isl_ast_node_get_type(Inner.get()) != isl_ast_node_user) {
    isl_ast_node *Raw = Inner.get();
    isl_ast_node_type Type = isl_ast_node_get_type(Raw);
    if (Type == isl_ast_node_mark) {
      Inner = isl::manage(isl_ast_node_mark_get_node(Raw));
      continue;
    }
    if (Type == isl_ast_node_for) {
      const Loop &L = Loops.emplace_back(Inner, Marks());
      Tests.push_back(
          isl::manage(isl_ast_expr_le(L.Low.copy(), L.High.copy())));
      Values.alias(L.Iterator, L.Low);
      Inner = L.Body;
    } else if (Type == isl_ast_node_if) {
      Tests.push_back(isl::manage(isl_ast_node_if_get_cond(Raw)));
      Inner = isl::manage(isl_ast_node_if_get_then_node(Raw));
    } else {
      return false;
    }
    if (any_of(Loops, [&](const Loop &L) {
          return Values.mentions(Tests.back(), L.Iterator);
        }))
      return false;
  }
  auto AllHold = [&](bool Varying, Member Of) {
    Value *All = nullptr;
    for (const isl::ast_expr &Test : Tests)
      if ((Values.variationOf(Test) != 0) == Varying)
        All = Values.both(All, asCondition(B, Values.emit(Test, Of)));
    return All;
  };
  SmallVector<unsigned> Stores;
  for (OperationRef Store : Above.Kept)
    Stores.push_back(Store.Operation);
  Value *Runs = AllHold(false, {Values.Current.Rows.front()});
  branch(Runs ? Runs : B.getTrue(), [&] {
    Steps.keepAround(
        isl::manage(isl_ast_node_user_get_expr(Inner.get())), Stores,
        [&](Member Of) { return AllHold(true, Of); },
        [&] { emitFor(Node, {Above.Loop}); });
  });
  return true;
}

void LoopEmitter::emitFor(const isl::ast_node &Node, Marks Above) {
  Loop L(Node, Above);
  if (L.IsDegenerate) {
    Values.alias(L.Iterator, L.Low);
    return emitNode(L.Body, {nullptr, Above.Kept});
  }
  if (!Above.Kept.empty() && emitKeeping(Node, Above))
    return;
  if (Values.variationOf(L.Low) | Values.variationOf(L.High))
    return emitDivergent(L);
  Member Any{Values.Current.Rows.front()};
  emitUniform(L, {Values.emit(L.Low, Any), Values.emit(L.High, Any)});
}

/// Splits a loop whose bounds differ within the gang into the range that all
/// members share and what lies on either side of it.
void LoopEmitter::emitDivergent(const Loop &L) {
  Range All{Values.emitBound(L.Low, false), Values.emitBound(L.High, true)};
  if (L.Stride != 1 || IsRemainder)
    return emitRemainder(L, All);
  Range Shared{Values.emitBound(L.Low, true), Values.emitBound(L.High, false)};
  Value *One = B.getInt64(1);
  auto Remainder = [&](Range Limits) {
    branch(B.CreateICmpSLE(Limits.Low, Limits.High),
           [&] { emitRemainder(L, Limits); });
  };
  if (Values.variationOf(L.Low))
    Remainder({All.Low, B.CreateBinaryIntrinsic(Intrinsic::smin,
                                                B.CreateSub(Shared.Low, One),
                                                All.High)});
  emitUniform(L, Shared);
  if (Values.variationOf(L.High))
    Remainder({B.CreateBinaryIntrinsic(Intrinsic::smax, Shared.Low,
                                       B.CreateAdd(Shared.High, One)),
               All.High});
}

/// Runs, for each member, its iterations within \p Limits.
void LoopEmitter::emitRemainder(const Loop &L, Range Limits) {
  unsigned Variation = Values.variationOf(L.Low) | Values.variationOf(L.High);
  auto InOneMember = [&] {
    Member Own{Values.Current.Rows.front()};
    emitUniform(
        L, {B.CreateBinaryIntrinsic(Intrinsic::smax, Values.emit(L.Low, Own),
                                    Limits.Low),
            B.CreateBinaryIntrinsic(Intrinsic::smin, Values.emit(L.High, Own),
                                    Limits.High)});
  };
  auto InOneRow = [&] {
    const Gang &Current = Values.Current;
    if (!(Variation & Evaluator::ByLane))
      InOneMember();
    else if (Current.AvoidsMasks && !Current.Masks.front() && L.Stride == 1 &&
             !Steps.isKeeping())
      forEachLane(InOneMember);
    else
      emitMasked(L, Limits);
  };
  SaveAndRestore Brief(IsRemainder, true);
  if (Variation & Evaluator::ByRow)
    forEachRow(InOneRow);
  else
    InOneRow();
}

void LoopEmitter::emitMasked(const Loop &L, Range Limits) {
  emitCount(B, Limits.Low, Limits.High, 1, [&](Value *Counter) {
    Steps.forget();
    Value *Here = Values.splat(Counter);
    underMasks(
        [&](Member Of) {
          Value *Low = Values.splat(Values.emit(L.Low, Of));
          Value *Inside = B.CreateAnd(
              B.CreateICmpSLE(Low, Here),
              B.CreateICmpSLE(Here, Values.splat(Values.emit(L.High, Of))));
          if (L.Stride == 1)
            return Inside;
          return B.CreateAnd(Inside, B.CreateIsNull(B.CreateSRem(
                                         B.CreateSub(Here, Low),
                                         Values.splat(B.getInt64(L.Stride)))));
        },
        [&] { emitBody(L, Counter, Values.Current); });
  });
  Steps.forget();
}

void LoopEmitter::emitBody(const Loop &L, Value *First, const Gang &Inside) {
  bool IsGang = L.Above.Loop && L.Above.Loop->Step != PlanNode::Serial;
  Values.bind(L.Iterator, First);
  if (IsGang)
    Steps.startGang(L.Above.Loop, First);
  withGang(Inside, [&] { emitNode(L.Body, {nullptr, L.Above.Kept}); });
  if (IsGang)
    Steps.startGang(L.Above.Loop, nullptr);
}

void LoopEmitter::emitUniform(const Loop &L, Range Bounds) {
  if (L.stepping() == PlanNode::Lanes)
    return emitAligned(L, Bounds);
  Gang Single = Values.Current;
  // Under a mask, an innermost jam would only make more code.
  if (L.stepping() == PlanNode::Jam && !IsRemainder &&
      (!Single.Masks.front() ||
       L.Above.Loop->Children.front().Kind != PlanNode::Statement)) {
    unsigned Width = L.Above.Loop->Width;
    Gang Jammed = Single;
    Jammed.JamIterator = L.Iterator;
    Jammed.Rows = to_vector(seq(Width));
    Bounds.Low = emitCount(
        B, Bounds.Low, B.CreateSub(Bounds.High, B.getInt64(Width - 1)), Width,
        [&](Value *First) { emitBody(L, First, Jammed); });
  }
  emitCount(B, Bounds.Low, Bounds.High, L.Stride,
            [&](Value *Counter) { emitBody(L, Counter, Single); });
  Steps.forget();
}

/// A vector that straddles two cache lines costs twice, so an innermost loop
/// first runs up to where its store is aligned.
void LoopEmitter::emitAligned(const Loop &L, Range Bounds) {
  constexpr uint64_t LeastVectors = 8;
  unsigned Lanes = L.Above.Loop->VectorLength;
  Value *Head = nullptr;
  if (!IsRemainder && !L.Above.Loop->IsScattered &&
      Nest.Target.hasMasksFor(Nest.Target.VectorBits / Lanes) &&
      isl_ast_node_get_type(L.Body.get()) == isl_ast_node_user) {
    Gang Wide = Values.Current;
    Wide.LanesIterator = L.Iterator;
    Wide.Lanes = Lanes;
    Values.bind(L.Iterator, Bounds.Low);
    withGang(Wide, [&] {
      Head = Steps.countUnalignedLanes(
          isl::manage(isl_ast_node_user_get_expr(L.Body.get())));
    });
  }
  if (!Head)
    return emitLanes(L, Bounds);
  Value *One = B.getInt64(1);
  Value *IsLong = B.CreateICmpSGE(B.CreateSub(Bounds.High, Bounds.Low),
                                  B.getInt64(LeastVectors * Lanes));
  Head = B.CreateSelect(IsLong, Head, B.getInt64(0));
  Value *Aligned = B.CreateAdd(Bounds.Low, Head);
  // Two trips round one copy of the code.
  emitCount(B, B.CreateZExt(B.CreateIsNull(Head), B.getInt64Ty()), One, 1,
            [&](Value *Part) {
              Value *IsHead = B.CreateIsNull(Part);
              emitLanes(L, {B.CreateSelect(IsHead, Bounds.Low, Aligned),
                            B.CreateSelect(IsHead, B.CreateSub(Aligned, One),
                                           Bounds.High)});
            });
}

void LoopEmitter::emitLanes(const Loop &L, Range Bounds) {
  unsigned Lanes = L.Above.Loop->VectorLength;
  Gang Scalar = Values.Current, Wide = Scalar;
  Wide.LanesIterator = L.Iterator;
  Wide.Lanes = Lanes;
  // Several statements may pass vectors to each other in registers.
  Wide.AvoidsMasks =
      L.Above.Loop->IsScattered && L.Above.Loop->Statements.size() == 1;
  auto Full = [&](unsigned Vectors) {
    unsigned Width = Vectors * Lanes;
    Wide.Masks.assign(Vectors, nullptr);
    Bounds.Low = emitCount(
        B, Bounds.Low, B.CreateSub(Bounds.High, B.getInt64(Width - 1)), Width,
        [&](Value *First) { emitBody(L, First, Wide); });
  };
  unsigned Vectors = IsRemainder ? 1 : L.Above.Loop->Width / Lanes;
  if (Vectors > 1)
    Full(Vectors);
  bool HasMasks = !L.Above.Loop->IsScattered &&
                  Nest.Target.hasMasksFor(Nest.Target.VectorBits / Lanes);
  if (!HasMasks || (Vectors == 1 && !IsRemainder))
    Full(1);
  emitCount(
      B, Bounds.Low, Bounds.High, HasMasks ? Lanes : 1, [&](Value *First) {
        if (!HasMasks)
          return emitBody(L, First, Scalar);
        // Narrow comparisons: at most 64 lanes are left that matter.
        Type *Narrow =
            B.getIntNTy(Nest.Target.VectorBits / Lanes > 16 ? 32 : 8);
        Value *Last = B.CreateBinaryIntrinsic(Intrinsic::smin,
                                              B.CreateSub(Bounds.High, First),
                                              B.getInt64(Lanes));
        Wide.Masks = {B.CreateICmpSLE(
            B.CreateStepVector(FixedVectorType::get(Narrow, Lanes)),
            B.CreateVectorSplat(Lanes, B.CreateTrunc(Last, Narrow)))};
        emitBody(L, First, Wide);
      });
  Steps.forget();
}
