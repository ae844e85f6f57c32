#include "isochron/Solver/Approximation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "isl/lp.h"

using namespace isochron;
using Term = LinearExpr::Term;

TwoVariableSystem isochron::shrinkByMedian(const LinearProgram &Program) {
  TwoVariableSystem System(Program.numVariables());
  for (unsigned Variable = 0; Variable != Program.numVariables(); ++Variable)
    System.add({Variable, Variable, 1, 0, 0});
  for (const LinearExpr &E : Program.constraints()) {
    auto Count = static_cast<int64_t>(E.Terms.size());
    if (Count < 2) {
      auto [X, A] = E.Terms.empty() ? Term() : E.Terms.front();
      System.add({X, X, A, 0, E.Constant});
    }
    for (int64_t J = 1; J < Count; ++J)
      for (int64_t I = 0; I != J; ++I)
        System.add({E.Terms[I].first, E.Terms[J].first, E.Terms[I].second,
                    E.Terms[J].second, Rational(E.Constant) * 2 / Count});
  }
  return System;
}

static void pairTerms(const LinearExpr &E, Pairing Order, unsigned Zero,
                      std::vector<Difference> &System) {
  // Each side is used up from its back, and ends in an endless supply of zero.
  llvm::SmallVector<Term> Positive, Negative;
  for (auto [Variable, Coefficient] : E.Terms)
    (Coefficient > 0 ? Positive : Negative)
        .emplace_back(Variable, std::abs(Coefficient));
  for (llvm::SmallVector<Term> *Side : {&Positive, &Negative}) {
    if (Order == Pairing::FromFirst)
      std::reverse(Side->begin(), Side->end());
    Side->insert(Side->begin(), {Zero, INT64_MAX});
  }
  // The last pair in which something can grow supplies the constant.
  Difference Strict{Zero, Zero, -E.Constant};
  while (Positive.size() > 1 || Negative.size() > 1) {
    int64_t Weight = std::min(Positive.back().second, Negative.back().second);
    System.push_back({Negative.back().first, Positive.back().first, 0});
    if (Positive.size() > 1)
      Strict = {Negative.back().first, Positive.back().first,
                llvm::divideCeilSigned(-E.Constant, Weight)};
    for (llvm::SmallVector<Term> *Side : {&Positive, &Negative})
      if (Side->size() > 1 && (Side->back().second -= Weight) == 0)
        Side->pop_back();
  }
  if (Strict.Least > 0)
    System.push_back(Strict);
}

std::vector<Difference> isochron::shrinkByPairing(const LinearProgram &Program,
                                                  Pairing Order) {
  unsigned Zero = Program.numVariables();
  std::vector<Difference> System;
  for (unsigned Variable = 0; Variable != Zero; ++Variable)
    System.push_back({Zero, Variable, 0});
  for (const LinearExpr &E : Program.constraints())
    pairTerms(E, Order, Zero, System);
  return System;
}

Solution isochron::solveByPairing(const LinearProgram &Program) {
  // No variable is below zero's, so the least solution leaves that at 0.
  for (Pairing Order : {Pairing::FromLast, Pairing::FromFirst})
    if (Solution S = solveDifferences(Program.numVariables() + 1,
                                      shrinkByPairing(Program, Order))) {
      S.Numerators.pop_back();
      return S;
    }
  return {Solution::Infeasible};
}

Solution isochron::solveByMedian(const LinearProgram &Program) {
  TwoVariableSystem System = shrinkByMedian(Program);
  return System.shape() == Shape::Tvpi ? System.solveRational()
                                       : System.solveOctagon();
}

/// The left-hand sides of the result's inequalities, each with a zero constant.
static std::vector<IntVector> listDirections(const Polyhedron &P, Shape Wanted,
                                             unsigned First) {
  std::vector<IntVector> Directions;
  auto AddBothWays = [&](unsigned X, int64_t A, unsigned Y, int64_t B) {
    IntVector Direction(1 + P.Dimension);
    Direction[X] += A;
    Direction[Y] += B;
    makePrimitive(Direction);
    Directions.insert(Directions.end(), {Direction, negated(Direction)});
  };
  for (unsigned Y = 1 + First; Y <= P.Dimension; ++Y) {
    AddBothWays(Y, 1, Y, 0);
    for (unsigned X = 1 + First; X != Y; ++X) {
      if (Wanted >= Shape::Difference)
        AddBothWays(X, 1, Y, -1);
      if (Wanted >= Shape::Octagon)
        AddBothWays(X, 1, Y, 1);
      if (Wanted == Shape::Tvpi)
        for (const IntVector &Row :
             llvm::concat<const IntVector>(P.Equalities, P.Inequalities))
          if (Row[X] != 0 && Row[Y] != 0)
            AddBothWays(X, Row[X], Y, Row[Y]);
    }
  }
  sortUnique(Directions);
  return Directions;
}

std::optional<Polyhedron> isochron::enlarge(isl::ctx Ctx, Polyhedron P,
                                            Shape Wanted,
                                            const ParameterUse &Parameters) {
  for (auto [Which, Value] : llvm::enumerate(Parameters.Fixed)) {
    IntVector &Equality = P.Equalities.emplace_back(1 + P.Dimension);
    Equality[0] = -Value;
    Equality[1 + Which] = 1;
  }
  isl::basic_set Exact = toBasicSet(Ctx, P);
  Polyhedron Result{P.Dimension};
  for (IntVector &Row : listDirections(P, Wanted, Parameters.NumEliminated)) {
    isl_aff *Sum = isl_aff_zero_on_domain(
        isl_local_space_from_space(isl_basic_set_get_space(Exact.get())));
    for (auto [Position, Entry] : llvm::enumerate(llvm::drop_begin(Row)))
      Sum = isl_aff_set_coefficient_val(Sum, isl_dim_in,
                                        static_cast<int>(Position),
                                        isl_val_int_from_si(Ctx.get(), Entry));
    isl::val Least = isl::manage(isl_val_ceil(
        isl_basic_set_min_lp_val(Exact.get(), isl::manage(Sum).get())));
    if (Least.is_null())
      return std::nullopt;
    bool IsEmpty = Least.is_nan().is_true();
    if (IsEmpty) {
      Result.Inequalities = {IntVector(1 + P.Dimension)};
      Result.Inequalities[0][0] = -1;
      break;
    }
    if (isl_val_cmp_si(Least.abs().get(), INT32_MAX) > 0)
      continue;
    Row[0] = -isl_val_get_num_si(Least.get());
    Result.Inequalities.push_back(std::move(Row));
  }
  return Result;
}
