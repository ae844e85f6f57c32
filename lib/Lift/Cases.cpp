/// \file
/// Ties the folded models of a nest to its IR.
#include "State.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Solver/Vector.h"
#include "isochron/Support/Refusal.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned long OverlapOperations = 200'000;

/// Whether the bounds let a row of \p L be longer than \p Stride, in bytes.
static bool mayOverrun(const Layout &L, const Polynomial &Stride,
                       LiftedNest::State &S) {
  if (!S.Values.isAffine(Stride))
    return true;
  const Instruction *Store = *find_if(L.Accesses, IsaPred<StoreInst>);
  Polynomial Column;
  for (auto [D, Subscript] :
       zip(L.Dimensions, S.Memory->reference(Store).Subscripts))
    if (D.Stride.isConstant())
      Column += D.Stride * Subscript;
  Budget Work(S.Isl.Ctx, OverlapOperations);
  isl::set Columns = S.Isl.relation(Column, Store->getParent()).range();
  isl::set Gaps = isl::map::from_domain_and_range(Columns, Columns).deltas();
  isl::pw_aff Gap = isl::pw_aff::var_on_domain(
      isl::local_space(Gaps.get_space()), isl::dim::set, 0);
  isl::pw_aff Row = S.Isl.function(Stride, 1);
  return Gaps.intersect(Gap.ge_set(Row))
      .intersect(Row.gt_set(S.Isl.function(0, 1)))
      .is_empty()
      .is_false();
}

/// The written array with a stride that is not known, if there is just one such
/// stride. With more, only the guard on distinct cells helps.
static std::optional<StridedArray> findStridedArray(LiftedNest::State &S) {
  std::optional<StridedArray> Found;
  for (auto [Number, L] : enumerate(S.Memory->Layouts)) {
    auto IsUnknown = [](const Layout::Dimension &D) {
      return !D.Stride.isConstant();
    };
    auto Unknown = count_if(L.Dimensions, IsUnknown);
    if (!L.IsWritten || Unknown == 0)
      continue;
    if (Found || Unknown > 1 || L.rank() < 2 || L.hasPlanes() || L.hasRows() ||
        L.isPacked() || L.IsTemporary || L.MustBeDistinct)
      return std::nullopt;
    int64_t Bytes = S.Nest.layout().getTypeStoreSize(L.Element);
    Found = StridedArray{unsigned(Number)};
    for (const Layout::Dimension &D : L.Dimensions) {
      if (D.Stride.content() % Bytes != 0 ||
          (IsUnknown(D) && !mayOverrun(L, D.Stride, S)))
        return std::nullopt;
      Found->Strides.push_back(IsUnknown(D) ? 0 : D.Stride.constant() / Bytes);
      if (IsUnknown(D))
        Found->Factor = D.Stride.content() / Bytes;
    }
  }
  return Found;
}

/// Whether an ArrayBinding can describe \p L in the dimensions \p New.
static bool canBind(const Layout &L, ArrayRef<FoldedModel::Dimension> New) {
  return all_of(New, [&](const FoldedModel::Dimension &D) {
    bool HasOrigin = D.Origin.Constant != 0 || !isZero(D.Origin.Parameters);
    return !(L.isPacked() && D.IsRow && D.Source == 0U) &&
           !(HasOrigin && (L.hasRows() || L.hasPlanes()));
  });
}

Expected<std::vector<FoldedModel>> LiftedNest::fold(FoldingOptions Options) {
  Options.Payloads = S->Tables.Payloads.size();
  Expected<std::vector<FoldedModel>> Cases =
      foldLoops(S->M, findStridedArray(*S), Options);
  if (!Cases)
    return Cases;
  for (const FoldedModel &Case : *Cases)
    for (auto [L, New, A] : zip(S->Memory->Layouts, Case.Arrays, S->M.Arrays))
      if (!canBind(L, New))
        return refuse("no version for its lag or stride: the rows of " +
                      A.Name + " cannot be cut");
  if (!Cases->empty() && Cases->front().Strided)
    S->Guards.MayOverlap = Cases->front().Strided->Array;
  return Cases;
}

static Value *emitForm(IRBuilderBase &B, const AffineForm &Form,
                       ArrayRef<Value *> Parameters) {
  Value *Sum = B.getInt64(Form.Constant);
  for (auto [Scale, Parameter] : zip(Form.Parameters, Parameters))
    if (Scale != 0)
      Sum = B.CreateAdd(Sum, B.CreateMul(Parameter, B.getInt64(Scale)));
  return Sum;
}

/// The remainder that is not negative. \p Divisor is positive.
static Value *emitModulo(IRBuilderBase &B, Value *Dividend, Value *Divisor) {
  Value *Rest = B.CreateSRem(Dividend, Divisor);
  return B.CreateSelect(B.CreateIsNeg(Rest), B.CreateAdd(Rest, Divisor), Rest);
}

/// Appends the parameters that \p Case adds, if it applies to \p Span.
static void addParameters(IRBuilderBase &B, const FoldedModel &Case,
                          Value *Span, SmallVectorImpl<Value *> &Parameters,
                          BasicBlock *Otherwise) {
  Value *Limit = B.getInt64(int64_t(1) << ParameterBits);
  Value *Length = B.CreateSDiv(Case.Divisor < 0 ? B.CreateNeg(Span) : Span,
                               B.getInt64(std::abs(Case.Divisor)));
  Value *Class = emitModulo(B, Span, B.getInt64(Case.Modulus));
  continueIf(B,
             B.CreateAnd({B.CreateICmpEQ(Class, B.getInt64(Case.Residue)),
                          B.CreateICmpSGE(Length, B.getInt64(Case.LeastLength)),
                          B.CreateICmpSLT(Length, Limit)}),
             Otherwise);
  Parameters.push_back(Length);
  for (const AffineForm &Form : Case.Dividends) {
    Value *Dividend = emitForm(B, Form, Parameters);
    Value *Rest = emitModulo(B, Dividend, Length);
    Value *Rows = B.CreateSDiv(B.CreateSub(Dividend, Rest), Length);
    Value *Size = B.CreateBinaryIntrinsic(Intrinsic::abs, Rows, B.getFalse());
    continueIf(B, B.CreateICmpULT(Size, Limit), Otherwise);
    // Where only a few rows overlap, ragged edges outweigh the reuse.
    if (Case.Strided && Case.LeastLength > 1)
      continueIf(B, B.CreateICmpUGE(Size, B.getInt64(Case.LeastLength)),
                 Otherwise);
    Parameters.append({Rows, Rest});
  }
}

static ArrayBinding rebind(IRBuilderBase &B, const ArrayBinding &Old,
                           ArrayRef<FoldedModel::Dimension> Dimensions,
                           uint64_t ElementBytes, ArrayRef<Value *> Parameters,
                           Value *Length) {
  ArrayBinding New{Old.Base, {}, Old.Alignment};
  for (const FoldedModel::Dimension &D : Dimensions) {
    ArrayBinding::Dimension &Bound = New.Dimensions.emplace_back(
        D.Source ? Old.Dimensions[*D.Source]
                 : ArrayBinding::Dimension{B.getInt64(ElementBytes)});
    if (D.IsRow)
      Bound = {B.CreateMul(B.CreateMul(Bound.ByteStride, B.getInt64(D.Scale)),
                           Length)};
    Value *Origin = emitForm(B, D.Origin, Parameters);
    if (!match(Origin, PatternMatch::m_Zero()))
      New.Base =
          B.CreatePtrAdd(New.Base, B.CreateMul(Origin, Bound.ByteStride));
  }
  return New;
}

Bindings LiftedNest::emitCase(IRBuilderBase &B, const FoldedModel &Case,
                              const Bindings &Whole,
                              BasicBlock *Otherwise) const {
  auto BytesOf = [&](unsigned Array) {
    return S->M.Arrays[Array].Element.Bits / 8;
  };
  Value *Span = nullptr;
  if (Case.Strided) {
    const auto &[Array, Strides, Factor] = *Case.Strided;
    size_t Unknown = find(Strides, 0) - Strides.begin();
    Span = B.CreateSDiv(Whole.Arrays[Array].Dimensions[Unknown].ByteStride,
                        B.getInt64(BytesOf(Array)));
  } else {
    Span = emitForm(B, *Case.Lag, Whole.Parameters);
  }
  Bindings Result = Whole;
  addParameters(B, Case, Span, Result.Parameters, Otherwise);
  for (auto [Number, Array] : enumerate(Result.Arrays))
    if (Array.Base)
      Array =
          rebind(B, Array, Case.Arrays[Number], BytesOf(Number),
                 Result.Parameters, Result.Parameters[Whole.Parameters.size()]);
  for (auto [Kind, Bits] : Case.Payloads) {
    Value *Any = PoisonValue::get(B.getIntNTy(Bits));
    Result.Payloads.push_back(BinaryOperator::Create(
        Kind == Operation::Mul ? Instruction::Mul : Instruction::Add, Any, Any,
        "", S->Nest.prologue().getTerminator()->getIterator()));
  }
  return Result;
}
