#include "isochron/Solver/DifferenceSystem.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using llvm::ArrayRef;

static constexpr unsigned None = ~0U;
static constexpr size_t MaxRelaxations = 200'000'000;

/// Returns the cycles among the differences that last raised each variable. Any
/// such cycle has a positive sum.
static std::vector<std::vector<unsigned>>
findCycles(ArrayRef<Difference> System, ArrayRef<unsigned> RaisedBy) {
  std::vector<std::vector<unsigned>> Cycles;
  std::vector<unsigned> SeenFrom(RaisedBy.size(), None);
  for (unsigned Start = 0; Start != RaisedBy.size(); ++Start) {
    unsigned At = Start;
    while (SeenFrom[At] == None && RaisedBy[At] != None) {
      SeenFrom[At] = Start;
      At = System[RaisedBy[At]].From;
    }
    if (SeenFrom[At] != Start)
      continue;
    std::vector<unsigned> Cycle{RaisedBy[At]};
    while (System[Cycle.back()].From != At)
      Cycle.push_back(RaisedBy[System[Cycle.back()].From]);
    Cycles.push_back(std::move(Cycle));
  }
  return Cycles;
}

Solution
isochron::solveDifferences(unsigned NumVariables, ArrayRef<Difference> System,
                           std::vector<std::vector<unsigned>> *Cycles) {
  // A sweep up the variables and then one down settle a monotone chain of any
  // length in one round.
  auto Order = llvm::to_vector(llvm::seq<unsigned>(System.size()));
  auto Turn = [&](unsigned Which) {
    const Difference &D = System[Which];
    return std::pair(D.From <= D.To ? D.From : 2 * NumVariables - D.From,
                     Which);
  };
  llvm::sort(Order, [&](unsigned A, unsigned B) { return Turn(A) < Turn(B); });

  std::vector<int64_t> Values(NumVariables);
  std::vector<unsigned> RaisedBy(NumVariables, None);
  for (size_t Work = 0; Work < MaxRelaxations;
       Work += System.size() + NumVariables) {
    bool Changed = false;
    for (unsigned Which : Order) {
      const Difference &D = System[Which];
      int64_t Needed = 0;
      if (llvm::AddOverflow(Values[D.From], D.Least, Needed))
        return {Solution::OutOfBudget};
      if (Needed <= Values[D.To])
        continue;
      Values[D.To] = Needed;
      RaisedBy[D.To] = Which;
      Changed = true;
    }
    if (!Changed)
      return {Solution::Found, std::move(Values)};
    std::vector<std::vector<unsigned>> Positive = findCycles(System, RaisedBy);
    if (Positive.empty())
      continue;
    if (Cycles)
      *Cycles = std::move(Positive);
    return {Solution::Infeasible};
  }
  return {Solution::OutOfBudget};
}
