#include "Variables.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

namespace {

class Coalescer {
public:
  Coalescer(Scratch &Nest, DataFlow &Flow) : Nest(Nest), Flow(Flow) {}
  std::vector<Variable> run();

private:
  using BlockSet = SmallPtrSet<const BasicBlock *, 8>;

  SmallVector<PHINode *> orderPhis(BasicBlock &BB) const;
  const Value *valueOf(const Instruction *I) const {
    return Flow.isCopy(I) ? Flow.operands(I).front() : I;
  }
  const BlockSet &liveOut(const Instruction *I);
  bool isLiveAfter(const Instruction *I, const Instruction *Point);
  bool interferes(const Instruction *I, const Variable &Others);
  void coalesce(Instruction *Copy);
  void dropRepeatedWrites(Variable &V);

  Scratch &Nest;
  DataFlow &Flow;
  std::vector<Variable> Variables;
  DenseMap<const Value *, unsigned> Homes;
  DenseMap<const Instruction *, BlockSet> LiveOut;
};

} // namespace

/// In a chain such as older = old; old = new, the readers go first.
SmallVector<PHINode *> Coalescer::orderPhis(BasicBlock &BB) const {
  SmallVector<PHINode *> Pending, Ordered;
  for (PHINode &Phi : BB.phis())
    if (Flow.isComputed(&Phi))
      Pending.push_back(&Phi);
  while (!Pending.empty()) {
    auto *Unread = find_if(Pending, [&](PHINode *Phi) {
      return none_of(Pending, [&](PHINode *Other) {
        return Other != Phi && is_contained(Flow.operands(Other), Phi);
      });
    });
    if (Unread == Pending.end())
      Unread = Pending.begin();
    Ordered.push_back(*Unread);
    Pending.erase(Unread);
  }
  return Ordered;
}

const Coalescer::BlockSet &Coalescer::liveOut(const Instruction *I) {
  auto [Entry, IsNew] = LiveOut.try_emplace(I);
  BlockSet &Blocks = Entry->second;
  if (!IsNew)
    return Blocks;
  if (Flow.isCopy(I)) {
    Blocks.insert(I->getParent());
    return Blocks;
  }
  SmallVector<const BasicBlock *> LiveIn;
  for (const Instruction *User : Flow.users(I))
    LiveIn.push_back(User->getParent());
  while (!LiveIn.empty()) {
    const BasicBlock *BB = LiveIn.pop_back_val();
    if (BB != I->getParent())
      for (const BasicBlock *Before : predecessors(BB))
        if (Blocks.insert(Before).second)
          LiveIn.push_back(Before);
  }
  return Blocks;
}

bool Coalescer::isLiveAfter(const Instruction *I, const Instruction *Point) {
  const BasicBlock *BB = Point->getParent();
  if (I->getParent() == BB && !I->comesBefore(Point))
    return false;
  return liveOut(I).contains(BB) ||
         any_of(Flow.users(I), [&](const Instruction *User) {
           return User->getParent() == BB && Point->comesBefore(User);
         });
}

bool Coalescer::interferes(const Instruction *I, const Variable &Others) {
  return any_of(Others.Members, [&](const Instruction *Other) {
    return valueOf(I) != valueOf(Other) &&
           (isLiveAfter(I, Other) || isLiveAfter(Other, I));
  });
}

/// Makes \p Copy needless, by keeping its source in its variable.
void Coalescer::coalesce(Instruction *Copy) {
  Value *Operand = Flow.operands(Copy).front();
  if (!Flow.isComputed(Operand))
    return;
  auto *Source = cast<Instruction>(Operand);
  unsigned Target = Homes.at(Copy);
  Variable Alone{{Source}, {Source}};
  auto Home = Homes.find(Source);
  Variable &From = Home == Homes.end() ? Alone : Variables[Home->second];
  Variable &To = Variables[Target];
  if (interferes(Source, From))
    return;
  if (&From != &To) {
    if (any_of(From.Members,
               [&](const Instruction *I) { return interferes(I, To); }))
      return;
    for (Instruction *Member : From.Members)
      Homes[Member] = Target;
    To.Members.append(From.Members);
    To.Writers.append(From.Writers);
    From = {};
  }
  erase(To.Writers, Copy);
}

/// A rotated loop's first value is copied both before and after its guard.
void Coalescer::dropRepeatedWrites(Variable &V) {
  for (Instruction *Later : to_vector(V.Writers)) {
    auto Repeats = [&](Instruction *Earlier) {
      return Earlier != Later && valueOf(Earlier) == valueOf(Later) &&
             Nest.Dominators.dominates(Earlier, Later) &&
             !Flow.anyBetween(Earlier, Later, V.Writers,
                              [](Instruction *) { return true; });
    };
    if (Flow.isCopy(Later) && any_of(V.Writers, Repeats))
      erase(V.Writers, Later);
  }
}

std::vector<Variable> Coalescer::run() {
  // The copies in the deepest loops get the first chance to vanish.
  std::multimap<unsigned, Instruction *, std::greater<>> Copies;
  for (BasicBlock *BB : Nest.Order)
    for (PHINode *Phi : orderPhis(*BB)) {
      Variable &V = Variables.emplace_back(Variable{{Phi}});
      for (unsigned I = 0; I < Phi->getNumIncomingValues(); ++I)
        V.Writers.push_back(Flow.insertCopy(*Phi, I));
      V.Members.append(V.Writers);
      for (Instruction *Copy : V.Writers)
        Copies.emplace(Nest.Loops.getLoopDepth(Copy->getParent()), Copy);
      for (Instruction *Member : V.Members)
        Homes[Member] = Variables.size() - 1;
    }
  for (Instruction *Copy : make_second_range(Copies))
    coalesce(Copy);
  erase_if(Variables, [](const Variable &V) { return V.Members.empty(); });
  for (Variable &V : Variables)
    dropRepeatedWrites(V);
  return std::move(Variables);
}

std::vector<Variable> lift::findVariables(Scratch &Nest, DataFlow &Flow) {
  return Coalescer(Nest, Flow).run();
}
