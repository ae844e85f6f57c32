#include "Shifts.h"
#include "isochron/Solver/DifferenceSystem.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using llvm::ArrayRef;

std::optional<DistanceRange>
isochron::measureDistances(const DependenceCone &Cone, ArrayRef<int64_t> Source,
                           ArrayRef<int64_t> Sink) {
  DistanceRange Range{INT64_MAX, INT64_MIN};
  for (const IntVector &G : Cone.Points) {
    int64_t Distance = dot(Sink, Cone.sink(G)) - dot(Source, Cone.source(G));
    if (G[0] == 0) {
      if (Distance < 0)
        return std::nullopt;
      Range.IsFar |= Distance > 0;
      continue;
    }
    // Distances between instances are integers.
    Range.Least = std::min(Range.Least, llvm::divideCeilSigned(Distance, G[0]));
    Range.Greatest =
        std::max(Range.Greatest, llvm::divideFloorSigned(Distance, G[0]));
  }
  Range.Greatest = std::max(Range.Greatest, Range.Least);
  Range.IsFar |= Range.Greatest - Range.Least > ShortDistance;
  return Range;
}

/// Moves each statement that takes no dimension and waits for nothing far, such
/// as the start of a reduction, up against the first instance that needs it.
static void delayInitialisers(const BandProblem &Problem, const Row &R,
                              ArrayRef<Difference> Legal,
                              ArrayRef<DistanceRange> Ranges,
                              std::vector<int64_t> &Shifts) {
  std::vector<bool> Waits(Shifts.size());
  for (auto [D, Range] : llvm::zip_equal(Legal, Ranges))
    if (Range.IsFar)
      Waits[D.To] = true;
  std::map<unsigned, int64_t> Latest;
  for (const Difference &D : Legal) {
    if (D.From == D.To || Waits[D.From] ||
        !isZero(R.at(Problem.Statements[D.From]).Iterators))
      continue;
    int64_t &Limit = Latest.try_emplace(D.From, INT64_MAX).first->second;
    Limit = std::min(Limit, Shifts[D.To] - D.Least);
  }
  for (auto [Which, Limit] : Latest)
    Shifts[Which] = Limit;
}

bool isochron::chooseShifts(const BandProblem &Problem, Row &R) {
  auto Place = [&](unsigned Which) -> unsigned {
    return llvm::lower_bound(Problem.Statements, Which) -
           Problem.Statements.begin();
  };
  std::vector<Difference> Legal;
  std::vector<DistanceRange> Ranges;
  int64_t Widest = 0;
  for (const DependenceCone &Cone : Problem.Cones) {
    std::optional<DistanceRange> Range = measureDistances(
        Cone, R.at(Cone.Source).Iterators, R.at(Cone.Sink).Iterators);
    if (!Range)
      return false;
    Legal.push_back({Place(Cone.Source), Place(Cone.Sink), -Range->Least});
    Ranges.push_back(*Range);
    if (!Range->IsFar)
      Widest = std::max(Widest, Range->Greatest - Range->Least);
  }
  Solution Shifts = solveDifferences(R.size(), Legal);
  if (!Shifts)
    return false;

  // An upper bound on the short distances is a difference bound too.
  for (int64_t Bound = Widest; Bound <= ShortDistance; Bound = 2 * Bound + 1) {
    std::vector<Difference> Tight = Legal;
    for (auto [D, Range] : llvm::zip_equal(Legal, Ranges))
      if (!Range.IsFar && D.From != D.To)
        Tight.push_back({D.To, D.From, Range.Greatest - Bound});
    if (Solution Better = solveDifferences(R.size(), Tight)) {
      Shifts = std::move(Better);
      break;
    }
  }
  delayInitialisers(Problem, R, Legal, Ranges, Shifts.Numerators);
  for (auto [Which, Shift] :
       llvm::zip_equal(Problem.Statements, Shifts.Numerators))
    R.at(Which).Constant = Shift;
  return true;
}
