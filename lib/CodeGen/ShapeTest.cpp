#include "ShapeTest.h"
#include "isochron/Lift/AffineEmitter.h"

using namespace isochron;
using namespace llvm;

/// The cycles that \p Costs give for the loops of \p Work, as a double.
static Value *emitTime(IRBuilderBase &B, Evaluator &Values,
                       const WorkEstimate &Work, ArrayRef<PaddedCost> Costs,
                       bool IsPadded) {
  Type *Real = B.getDoubleTy();
  Value *Sum = ConstantFP::get(Real, 0);
  for (const WorkEstimate::Term &Term : Work.Terms) {
    std::map<SmallVector<int64_t, 4>, double> Alike;
    for (unsigned S : Term.Statements)
      Alike[IsPadded ? Costs[S].LeastLengths
                     : SmallVector<int64_t, 4>(Term.Lengths.size(), 1)] +=
          Costs[S].CyclesPerInstance;
    for (const auto &[LeastLengths, Cycles] : Alike) {
      Value *Product = ConstantFP::get(Real, Cycles);
      for (auto [Length, Least] : zip_equal(Term.Lengths, LeastLengths)) {
        Value *Trips = emitAffineOperator(
            B, isl_ast_expr_op_max, {Values.emit(Length), B.getInt64(Least)});
        Product = B.CreateFMul(Product, B.CreateSIToFP(Trips, Real));
      }
      Sum = B.CreateFAdd(Sum, Product);
    }
  }
  return Sum;
}

Value *isochron::emitShapeTest(IRBuilderBase &B, Evaluator &Values,
                               const Plan &P, const WorkEstimate &Work) {
  // The original's short loops overlap in the core and hit the cache, so its
  // estimate is too high for them.
  constexpr double HarmlessPadding = 1.25, ShareOfOriginal = 0.6;
  Value *Padded = emitTime(B, Values, Work, P.PlannedPadded, true);
  auto IsWithin = [&](double Factor, Value *Time) {
    return B.CreateFCmpOLE(
        Padded, B.CreateFMul(Time, ConstantFP::get(Time->getType(), Factor)));
  };
  Value *Plain = emitTime(B, Values, Work, P.PlannedPadded, false);
  Value *Original = emitTime(B, Values, Work, P.OriginalPadded, true);
  Value *IsFilled = IsWithin(HarmlessPadding, Plain);
  return B.CreateOr(IsFilled, IsWithin(ShareOfOriginal, Original));
}
