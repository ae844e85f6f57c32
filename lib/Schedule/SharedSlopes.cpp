#include "SharedSlopes.h"
#include "isochron/Solver/DifferenceSystem.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using llvm::ArrayRef;

SharedSlopes::SharedSlopes(const Model &M, ArrayRef<unsigned> Statements,
                           ArrayRef<DependenceCone> Cones)
    : Statements(Statements),
      Master(RowProgram::withSharedSlopes(M, Statements)),
      IsCarried(Cones.size()) {
  auto Place = [&](unsigned Which) -> unsigned {
    return llvm::lower_bound(Statements, Which) - Statements.begin();
  };
  Generators Rays;
  for (unsigned Which = 0; Which != Cones.size(); ++Which) {
    const DependenceCone &Cone = Cones[Which];
    for (IntVector &G : Cone.distances(Master.sharedSlopes().size())) {
      int64_t Denominator = G.front();
      G.erase(G.begin());
      // A fractional vertex is moved to the origin, which is sound if the row
      // does not decrease towards it.
      if (Denominator != 1)
        Rays.push_back(G);
      if (Denominator != 0)
        Arcs.push_back({Place(Cone.Source), Place(Cone.Sink), Which,
                        Denominator == 1 ? G : IntVector(G.size())});
    }
  }
  sortUnique(Rays);
  for (const IntVector &Ray : Rays)
    Master.requireNonNegative(dot(Master.sharedSlopes(), Ray));
  LinearExpr Norm, Reversal;
  for (const LinearExpr &Slope : Master.sharedSlopes()) {
    Norm.add(Slope.magnitude());
    Reversal.add(Slope.magnitude() - Slope);
  }
  Master.minimize(Norm);
  Master.minimize(Reversal);
}

int64_t SharedSlopes::countCarried(const Cycle &C) const {
  return llvm::count_if(C.Cones,
                        [&](unsigned Cone) -> bool { return IsCarried[Cone]; });
}

Solution SharedSlopes::solve(const RowProgram &Program) {
  for (; RoundsLeft != 0; --RoundsLeft) {
    LinearProgram Known = Program;
    for (const Cycle &C : Cycles)
      Known.requireNonNegative(C.Advance - countCarried(C));
    Solution S = Known.solveScalable();
    if (!S)
      return S;
    IntVector X;
    for (const LinearExpr &Slope : Master.sharedSlopes())
      X.push_back(S[Slope]);
    if (maxNorm(X) > INT32_MAX)
      break;

    std::vector<Difference> System;
    System.reserve(Arcs.size());
    for (const Arc &A : Arcs)
      System.push_back({A.From, A.To, IsCarried[A.Cone] - dot(X, A.Distance)});
    std::vector<std::vector<unsigned>> Violated;
    Solution Constants = solveDifferences(Statements.size(), System, &Violated);
    if (Constants) {
      Shifts = std::move(Constants.Numerators);
      return S;
    }
    if (Violated.empty())
      break;
    for (const std::vector<unsigned> &Path : Violated) {
      Cycle &C = Cycles.emplace_back();
      for (unsigned Which : Path) {
        C.Advance.add(dot(Master.sharedSlopes(), Arcs[Which].Distance));
        C.Cones.push_back(Arcs[Which].Cone);
      }
    }
  }
  return {Solution::OutOfBudget};
}

/// Stops asking that the cones be carried which lie on a known cycle along
/// which no X advances. Returns whether there were any.
bool SharedSlopes::giveUpNullCycles() {
  LinearProgram Weak = Master;
  std::vector<std::vector<LinearExpr>> Goals;
  for (const Cycle &C : Cycles) {
    Weak.requireNonNegative(C.Advance);
    Goals.push_back({C.Advance});
  }
  std::optional<std::vector<bool>> Advances = Weak.findAttainable(Goals);
  if (!Advances)
    return false;
  bool Changed = false;
  for (auto [Which, C] : llvm::enumerate(Cycles))
    if (!(*Advances)[Which])
      for (unsigned Cone : C.Cones) {
        Changed |= IsCarried[Cone];
        IsCarried[Cone] = false;
      }
  return Changed;
}

std::optional<Row> SharedSlopes::findTimeRow() {
  IsCarried.assign(IsCarried.size(), true);
  Solution S = solve(Master);
  while (S.Status == Solution::Infeasible && giveUpNullCycles())
    S = solve(Master);
  if (!S || !llvm::is_contained(IsCarried, true))
    return std::nullopt;
  Row Times = Master.extract(S);
  for (auto [Which, Shift] : llvm::zip_equal(Statements, Shifts))
    Times.at(Which).Constant = Shift;
  return Times;
}

bool SharedSlopes::carriesAll() const {
  return !llvm::is_contained(IsCarried, false);
}
