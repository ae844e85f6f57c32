#include "StepEmitter.h"
#include "Packing.h"
#include "isochron/CodeGen/Widen.h"
#include "isochron/Lift/Branches.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace isochron;
using namespace llvm;

Type *isochron::typeOf(IRBuilderBase &B, ValueType Ty) {
  if (Ty.Kind == ValueType::Pointer)
    return B.getPtrTy();
  if (Ty.Kind == ValueType::Integer)
    return B.getIntNTy(Ty.Bits);
  return Ty.Bits == 64 ? B.getDoubleTy() : B.getFloatTy();
}

StepEmitter::StepEmitter(IRBuilderBase &B, const NestContext &Nest,
                         Evaluator &Values, Value *PrivateArea)
    : B(B), Nest(Nest), Values(Values), PrivateArea(PrivateArea),
      Cells(B, Values, Nest.Target, Nest.Code.NumArrays) {}

void StepEmitter::forget() {
  Values.forget();
  Cells.forget();
  Computed.clear();
}

void StepEmitter::startGang(const PlanNode *Loop, Value *First) {
  GangStarts[Loop] = First;
  // Each copy of the loop gets slots of its own, so that a masked copy does not
  // keep the others' out of registers.
  for (const Buffer &Storage : Nest.Code.Buffers)
    if (Storage.Scope == Loop)
      StackBuffers.erase(&Storage);
}

const Step &StepEmitter::enter(const isl::ast_expr &Call) {
  SmallVector<isl::ast_expr, 4> Operands = operandsOf(Call);
  for (auto [Dim, Iterator] : enumerate(drop_begin(Operands)))
    Values.alias(iteratorName(Dim), Iterator);
  return Nest.Code.Steps.at(nameOf(Operands.front()));
}

Location StepEmitter::locate(const Step &S, const Operation &Op, Member Of) {
  const Step::Cell &Cell = S.Accesses[Op.Ref];
  Location At{Cell.Array};
  At.IsPrefetched = Cell.IsPrefetched;
  At.Element =
      typeOf(B, Cell.Array < Nest.M.Arrays.size() && Op.Kind == Operation::Store
                    ? Nest.M.Arrays[Cell.Array].Element
                    : Op.Type);
  for (const isl::ast_expr &Subscript :
       IsInterior && !Cell.InteriorSubscripts.empty() ? Cell.InteriorSubscripts
                                                      : Cell.Subscripts)
    At.Subscripts.push_back(Values.evaluate(Subscript, Of));
  if (!Cell.Storage) {
    At.Binding = Nest.Values.Arrays[Cell.Array];
    return At;
  }
  const Buffer &Storage = *Cell.Storage;
  const BufferLayout &Layout = Nest.Layouts.at(&Storage);
  At.Binding = Layout.Shape;
  for (auto [Dim, Subscript, Least] :
       zip(Storage.Dimensions, At.Subscripts, Layout.Origins)) {
    // A gang loop with a single value has no start: isl leaves it out.
    Value *Origin = Dim.Origin == Buffer::Dimension::Tile
                        ? Values.valueOf(lowName(Dim.TileRow))
                    : Dim.Origin == Buffer::Dimension::Gang
                        ? GangStarts.lookup(Dim.Loop)
                        : Least;
    Subscript = Origin ? Subscript.add(Linear::of(Origin), -1) : Linear();
  }
  if (Storage.Place != Buffer::Stack) {
    At.Binding.Base = B.CreatePtrAdd(
        Storage.Place == Buffer::Private ? PrivateArea : Nest.SharedArea,
        Layout.Offset);
    return At;
  }
  Value *&Slot = StackBuffers[&Storage];
  if (!Slot) {
    uint64_t Elements = 1;
    for (const Buffer::Dimension &Dim : Storage.Dimensions)
      Elements *= Dim.Extent;
    Slot = emitSlot(B, ArrayType::get(At.Element, Elements));
  }
  At.Binding.Base = Slot;
  return At;
}

const StepEmitter::Register *
StepEmitter::findRegister(const Step &S, const Operation &Op, Member Of) const {
  auto Found = Registers.find({S.Accesses[Op.Ref].SameAs, Of.Row, Of.Vector});
  return Found == Registers.end() ? nullptr : &Found->second;
}

Value *StepEmitter::emitCompute(const Operation &Op, ArrayRef<Value *> Earlier,
                                Value *Mask) {
  SmallVector<Value *, 3> Operands;
  for (unsigned From : Op.Operands)
    Operands.push_back(Earlier[From]);
  // Only these can trap or set errno, and some lane wants a shared value.
  bool IsShared =
      none_of(Operands, [](Value *V) { return V->getType()->isVectorTy(); });
  if (Op.Cost < Operation::Divide || (IsShared && !Op.Predicate))
    Mask = nullptr;
  const Instruction *Payload = Nest.Values.Payloads[Op.Ref];
  SmallVector<const Value *, 5> Key = {Payload, Mask};
  append_range(Key, Operands);
  Value *&Result = Computed[Key];
  if (!Result)
    Result = emitWidened(B, *Payload, Operands, Values.Current.Lanes, Mask);
  return Result;
}

Value *StepEmitter::emitOperation(const Step &S, const Operation &Op, Member Of,
                                  ArrayRef<Value *> Earlier) {
  if (Op.Kind == Operation::Input)
    return Nest.Values.Inputs[Op.Ref];
  if (Op.Kind == Operation::Index) {
    Value *Wide = Values.emit(S.Indices[Op.Ref], Of);
    Value *Bits = B.CreateSExtOrTrunc(
        Wide, Wide->getType()->getWithNewBitWidth(Op.Type.Bits));
    // A reduction's identity may be a floating-point number.
    return Op.Type.Kind == ValueType::Float
               ? B.CreateBitCast(
                     Bits, Bits->getType()->getWithNewType(typeOf(B, Op.Type)))
               : Bits;
  }
  Value *Mask = Values.both(Values.Current.Masks[Of.Vector],
                            Op.Predicate ? Earlier[*Op.Predicate] : nullptr);
  if (Op.Kind == Operation::Compute)
    return emitCompute(Op, Earlier, Mask);

  if (const Register *Held = findRegister(S, Op, Of)) {
    Type *Ty = Held->Slot->getAllocatedType();
    Value *Old = B.CreateLoad(Ty, Held->Slot);
    if (Op.Kind == Operation::Load)
      return Old;
    Value *New = Earlier[Op.Operands.front()];
    if (Ty->isVectorTy())
      New = Values.splat(New);
    return B.CreateStore(
        Mask == Held->Mask ? New : B.CreateSelect(Mask, New, Old), Held->Slot);
  }
  Location At = locate(S, Op, Of);
  At.Offset = Op.Offset ? Earlier[*Op.Offset] : nullptr;
  if (Op.Kind == Operation::Load)
    return Cells.load(At, Mask, Op.Predicate.has_value());
  Cells.store(At, Earlier[Op.Operands.front()], Mask);
  return nullptr;
}

void StepEmitter::emit(const isl::ast_expr &Call) {
  const Step &S = enter(Call);
  if (Values.Current.Lanes == 1)
    return emitMembers(S);
  if (S.IsInterior.is_null())
    return emitByRegion(S);
  auto Version = [&](bool Inside) {
    SaveAndRestore Where(IsInterior, Inside);
    emitAfresh(S);
  };
  emitIf(
      B, Values.emitAllHold(S.IsInterior), [&] { Version(true); },
      [&] { Version(false); });
}

Value *StepEmitter::countUnalignedLanes(const isl::ast_expr &Call) {
  const Step &S = enter(Call);
  for (unsigned Position : S.Order) {
    const Operation &Op = S.Body[Position];
    if (Op.Kind != Operation::Store || Op.Offset || Op.Predicate ||
        S.Accesses[Op.Ref].Storage)
      continue;
    if (Value *Count = Cells.countUnalignedLanes(
            locate(S, Op, {Values.Current.Rows.front()})))
      return Count;
  }
  return nullptr;
}

/// The predicate of the loads of \p S, if it depends on no data.
static std::optional<unsigned> findRegion(const Step &S) {
  auto IsLoad = [&](unsigned Op) { return S.Body[Op].Kind == Operation::Load; };
  for (unsigned Op : make_filter_range(S.Order, IsLoad))
    if (std::optional<unsigned> Predicate = S.Body[Op].Predicate)
      if (none_of(sliceOf(S.Body, *Predicate), IsLoad))
        return Predicate;
  return std::nullopt;
}

/// Masked loads are slow and cannot be shared between rows. A condition on the
/// counters alone mostly holds for a whole gang, which then needs no masks.
void StepEmitter::emitByRegion(const Step &S) {
  std::optional<unsigned> Region = findRegion(S);
  if (!Region || isKeeping() || Values.Current.Masks.front())
    return emitMembers(S);
  Value *All = nullptr;
  std::vector<Value *> Results(S.Body.size());
  for (Member Of : Values.Current.members()) {
    for (unsigned Op : sliceOf(S.Body, *Region))
      Results[Op] = emitOperation(S, S.Body[Op], Of, Results);
    All = Values.both(All, Results[*Region]);
  }
  Step Inside = S;
  for (Operation &Op : Inside.Body)
    if (Op.Predicate == Region)
      Op.Predicate.reset();
  emitIf(
      B, B.CreateAndReduce(Values.splat(All)), [&] { emitAfresh(Inside); },
      [&] { emitAfresh(S); });
}

void StepEmitter::emitAfresh(const Step &S) {
  forget();
  emitMembers(S);
  forget();
}

void StepEmitter::emitMembers(const Step &S) {
  unsigned Vectors = Values.Current.Masks.size();
  std::vector<std::vector<Value *>> Results(
      Vectors, std::vector<Value *>(S.Body.size()));
  transposeBlocks(S, Operation::Load);
  for (unsigned Row : Values.Current.Rows)
    for (unsigned Op : S.Order)
      for (unsigned Vector = 0; Vector < Vectors; ++Vector)
        Results[Vector][Op] =
            emitOperation(S, S.Body[Op], {Row, Vector}, Results[Vector]);
  transposeBlocks(S, Operation::Store);
}

void StepEmitter::transposeBlocks(const Step &S, Operation::Opcode Kind) {
  const Gang &Current = Values.Current;
  if (Current.Lanes == 1 || Current.Rows.size() == 1 || Current.Masks.front())
    return;
  for (unsigned Position : S.Order) {
    const Operation &Op = S.Body[Position];
    if (Op.Kind != Kind || Op.Predicate || Op.Offset || findRegister(S, Op, {}))
      continue;
    // The rows of a recurrence get their values from each other.
    if (Kind == Operation::Load && any_of(S.Body, [&](const Operation &Other) {
          return Other.Kind == Operation::Store &&
                 any_of(drop_end(Current.Rows), [&](unsigned Row) {
                   return Cells.mayOverlap(
                       locate(S, Other, {Row}),
                       locate(S, Op, {Current.Rows.back()}));
                 });
        }))
      continue;
    for (unsigned Vector = 0; Vector < Current.Masks.size(); ++Vector) {
      SmallVector<Location, 8> Rows;
      for (unsigned Row : Current.Rows)
        Rows.push_back(locate(S, Op, {Row, Vector}));
      if (Kind == Operation::Load)
        Cells.loadAcross(Rows);
      else
        Cells.storeAcross(Rows);
    }
  }
}

/// Compares bits, lane by lane.
Value *StepEmitter::differs(Value *Left, Value *Right) {
  Value *Both[] = {Left, Right};
  Values.unify(Both);
  for (Value *&V : Both)
    if (Type *Ty = V->getType(); Ty->isFPOrFPVectorTy())
      V = B.CreateBitCast(
          V, Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits())));
  return B.CreateICmpNE(Both[0], Both[1]);
}

void StepEmitter::keepAround(const isl::ast_expr &Call,
                             ArrayRef<unsigned> Stores,
                             function_ref<Value *(Member)> Runs,
                             function_ref<void()> Loop) {
  const Step &S = enter(Call);
  const Gang &Current = Values.Current;
  SmallVector<std::tuple<Location, Value *, AllocaInst *, bool>, 0> Filled;
  for (unsigned Store : Stores)
    for (Member Of : Current.members()) {
      const Operation &Op = S.Body[Store];
      if (findRegister(S, Op, Of))
        continue;
      Location At = locate(S, Op, Of);
      Value *Mask = Values.both(Current.Masks[Of.Vector], Runs(Of));
      Value *First = Cells.load(At, Mask, Mask != nullptr);
      if (Current.Lanes > 1)
        First = Values.splat(First);
      AllocaInst *Slot = emitSlot(B, First->getType());
      B.CreateStore(First, Slot);
      Registers[{S.Accesses[Op.Ref].SameAs, Of.Row, Of.Vector}] = {
          Slot, Current.Masks[Of.Vector]};
      Filled.emplace_back(At, Mask, Slot, Op.Predicate.has_value());
    }
  // The next gang's cells arrive while this one's loop runs.
  if (Current.Masks.size() > 1)
    for (const auto &Entry : Filled)
      Cells.prefetchNext(std::get<Location>(Entry));
  Loop();
  forget();
  Registers.clear();
  for (auto &[At, Mask, Slot, IsConditional] : Filled) {
    Value *Last = B.CreateLoad(Slot->getAllocatedType(), Slot);
    // A cell that the original never writes may be read-only, or shared.
    if (IsConditional)
      Mask = Values.both(Mask,
                         differs(Last, Cells.load(At, Mask, Mask != nullptr)));
    Cells.store(At, Last, Mask);
  }
  forget();
}
