#include "Segments.h"
#include "Calls.h"
#include "Payloads.h"
#include "isochron/Support/Refusal.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// The most simple operations that a statement repeats to get one value.
constexpr unsigned MaxRepeatedWork = 2;
constexpr unsigned MaxSupplyDepth = 64;
constexpr unsigned MaxSegments = 1500;
constexpr unsigned MaxRounds = 40;

namespace {

class Segmenter {
public:
  Segmenter(Scratch &Nest, DataFlow &Flow, Arrays &Memory,
            std::vector<Variable> &Variables);
  Expected<std::vector<Segment>> run();

private:
  using SupplyMap = DenseMap<const Value *, Supply>;
  /// A trial of getting one value.
  struct Attempt {
    const Segment &For;
    SupplyMap Found;
    unsigned Work = 0;
  };

  void noteVariable(unsigned Index);
  std::vector<Segment> cut() const;
  std::optional<unsigned> findHolder(Instruction *V, const Segment &S);
  bool isIntact(Instruction *Access, const Segment &S);
  bool supply(Value *V, Attempt &A, bool IsMoved, unsigned Depth);
  SmallVector<Instruction *> fill(Segment &S);
  Error makeAvailable(Instruction *V, const Segment &S);

  Scratch &Nest;
  DataFlow &Flow;
  Arrays &Memory;
  std::vector<Variable> &Variables;
  DenseMap<const Value *, SmallVector<unsigned, 1>> Homes;
  SmallVector<Instruction *> Stores;
  SmallPtrSet<const Instruction *, 16> Writes;
  /// The writes that do not end their segment.
  SmallPtrSet<const Instruction *, 16> Joined;
  SmallPtrSet<const Instruction *, 16> Saved;
};

} // namespace

Segmenter::Segmenter(Scratch &Nest, DataFlow &Flow, Arrays &Memory,
                     std::vector<Variable> &Variables)
    : Nest(Nest), Flow(Flow), Memory(Memory), Variables(Variables) {
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB)
      if (isa<StoreInst>(I))
        Stores.push_back(&I);
  Writes.insert_range(Stores);
  for (unsigned Index = 0; Index < Variables.size(); ++Index)
    noteVariable(Index);
}

void Segmenter::noteVariable(unsigned Index) {
  for (Instruction *Member : Variables[Index].Members)
    Homes[Member].push_back(Index);
  Writes.insert_range(Variables[Index].Writers);
}

std::vector<Segment> Segmenter::cut() const {
  std::vector<Segment> Segments;
  for (BasicBlock *BB : Nest.Order) {
    Instruction *First = &BB->front();
    for (Instruction &I : *BB)
      if (Writes.contains(&I) && !Joined.contains(&I)) {
        Segments.emplace_back().First = First;
        Segments.back().Last = &I;
        First = I.getNextNode();
      }
  }
  return Segments;
}

/// A variable that has \p V when \p S starts.
std::optional<unsigned> Segmenter::findHolder(Instruction *V,
                                              const Segment &S) {
  for (unsigned Index : Homes.lookup(V)) {
    const Variable &Home = Variables[Index];
    bool IsYetToBeWritten = V->getParent() == S.First->getParent() &&
                            !V->comesBefore(S.First) &&
                            is_contained(Home.Writers, V);
    if (!IsYetToBeWritten &&
        !Flow.anyBetween(V, S.First, Home.Writers, [](auto *) { return true; }))
      return Index;
  }
  return std::nullopt;
}

/// Whether the cell of \p Access is, when \p S starts, as \p Access left it.
bool Segmenter::isIntact(Instruction *Access, const Segment &S) {
  const Loop *L = Nest.loopOf(Access);
  bool IsEarlier = Access->getParent() == S.First->getParent()
                       ? Access->comesBefore(S.First)
                       : Nest.Dominators.dominates(Access->getParent(),
                                                   S.First->getParent());
  return IsEarlier && (!L || L->contains(S.First)) &&
         !Flow.anyBetween(Access, S.First, Stores, [&](Instruction *Store) {
           return Memory.mayOverwrite(*Store, *Access);
         });
}

/// \p IsMoved says that no other statement needs the user of \p V.
bool Segmenter::supply(Value *Needed, Attempt &A, bool IsMoved,
                       unsigned Depth) {
  if (!Flow.isComputed(Needed) || A.Found.contains(Needed) ||
      A.For.Supplies.contains(Needed))
    return true;
  auto *V = cast<Instruction>(Needed);
  auto Choose = [&](Supply How) {
    A.Found[V] = How;
    return true;
  };
  if (std::optional<unsigned> Holder = findHolder(V, A.For))
    return Choose({Supply::ReadVariable, *Holder});
  bool IsReadable = isa<LoadInst>(V) && isIntact(V, A.For);
  if (!IsReadable || !Flow.operands(V).empty())
    for (Instruction *User : Flow.users(V))
      if (isa<StoreInst>(User) && Flow.operands(User).size() == 1 &&
          isIntact(User, A.For))
        return Choose({Supply::Reload, 0, User});
  if (isa<LoadInst>(V) ? !IsReadable
                       : isa<PHINode>(V) || errnoValuesOf(*V) != NoErrno)
    return false;

  IsMoved &= Flow.users(V).size() == 1 && !Writes.contains(V) &&
             Nest.loopOf(V) == Nest.loopOf(A.For.First);
  Operation::CostClass Cost = isa<LoadInst>(V) ? Operation::Free : costOf(*V);
  if (!IsMoved && Cost != Operation::Free)
    A.Work += Cost <= Operation::Multiply ? 1 : MaxRepeatedWork + 1;
  return A.Work <= MaxRepeatedWork && Depth < MaxSupplyDepth &&
         all_of(
             Flow.operands(V),
             [&](Value *In) { return supply(In, A, IsMoved, Depth + 1); }) &&
         Choose({Supply::Recompute});
}

/// Completes \p S, and returns the values that it cannot get.
SmallVector<Instruction *> Segmenter::fill(Segment &S) {
  SmallVector<Instruction *> Missing;
  SmallPtrSet<const Value *, 16> Inside;
  auto Need = [&](Value *V) {
    if (!Flow.isComputed(V))
      return;
    auto *I = cast<Instruction>(V);
    if (I->getParent() == S.First->getParent() && !isa<PHINode>(I) &&
        !I->comesBefore(S.First)) {
      Inside.insert(I);
      return;
    }
    Attempt A{S, SupplyMap()};
    if (supply(V, A, /*IsMoved=*/true, 0))
      S.Supplies.insert_range(A.Found);
    else
      Missing.push_back(I);
  };
  for (Instruction &I : reverse(make_range(S.First->getIterator(),
                                           std::next(S.Last->getIterator())))) {
    if (!Writes.contains(&I) && !Inside.contains(&I))
      continue;
    S.Instructions.push_back(&I);
    if (isa<PHINode>(I))
      Need(&I);
    else
      for_each(Flow.operands(&I), Need);
  }
  std::reverse(S.Instructions.begin(), S.Instructions.end());
  return Missing;
}

Error Segmenter::makeAvailable(Instruction *V, const Segment &S) {
  if (V->getParent() == S.First->getParent()) {
    for (Instruction &I : make_range(V->getIterator(), S.First->getIterator()))
      Joined.insert(&I);
    return Error::success();
  }
  if (Nest.layout().getTypeSizeInBits(V->getType()) > 64)
    return refuseAt(*V, "a variable is wider than 64 bits");
  if (Saved.insert(V).second) {
    Variables.push_back({{V}, {V}});
    noteVariable(Variables.size() - 1);
  }
  return Error::success();
}

Expected<std::vector<Segment>> Segmenter::run() {
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    std::vector<Segment> Segments = cut();
    if (Segments.size() > MaxSegments)
      break;
    bool IsComplete = true;
    for (Segment &S : Segments)
      for (Instruction *Missing : fill(S)) {
        IsComplete = false;
        if (Error E = makeAvailable(Missing, S))
          return E;
      }
    if (IsComplete)
      return Segments;
  }
  return refuse("it has too many statements");
}

Expected<std::vector<Segment>>
lift::findSegments(Scratch &Nest, DataFlow &Flow, Arrays &Memory,
                   std::vector<Variable> &Variables) {
  return Segmenter(Nest, Flow, Memory, Variables).run();
}
