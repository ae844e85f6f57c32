#include "NestRegion.h"
#include "isochron/Lift/LiftedNest.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// Longer runs cost more to schedule than their fusion gains.
constexpr unsigned MaxRunLength = 12;

static unsigned depthOf(const Loop &L) {
  unsigned Inner = 0;
  for (const Loop *Child : L)
    Inner = std::max(Inner, depthOf(*Child));
  return Inner + 1;
}

static bool isFallBack(const Loop *L) {
  return findOptionMDForLoop(L, FallBackAttribute);
}

static Candidate makeCandidate(ArrayRef<Loop *> Loops) {
  Candidate C;
  for (Loop *L : Loops) {
    C.Headers.push_back(L->getHeader());
    C.Locations.push_back(L->getStartLoc());
    C.Depth = std::max(C.Depth, depthOf(*L));
  }
  return C;
}

/// Whether the last of \p Run may join the loops before it.
static bool isRun(ArrayRef<Loop *> Run, const DominatorTree &DT,
                  const LoopInfo &LI) {
  if (Run.size() > MaxRunLength)
    return false;
  Expected<NestRegion> Region = findRegion(Run, DT, LI);
  if (errorToBool(Region.takeError()))
    return false;
  // The two arms of an if gain nothing from each other.
  SmallPtrSet<BasicBlock *, 1> Outside{Region->Exit};
  return isPotentiallyReachable(Run[Run.size() - 2]->getHeader(),
                                Run.back()->getHeader(), &Outside, &DT);
}

/// Appends the candidates that the children of \p Parent form.
static void addCandidates(Function &F, const Loop *Parent,
                          FunctionAnalysisManager &FAM,
                          std::vector<Candidate> &Found) {
  const LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  if (Parent ? Parent->isInnermost() : LI.empty())
    return;
  const DominatorTree &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  SmallVector<Loop *> Run;
  auto EndRun = [&] {
    if (!Run.empty())
      Found.push_back(makeCandidate(Run));
    Run.clear();
  };
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    Loop *L = LI.getLoopFor(BB);
    if (!LI.isLoopHeader(BB) || L->getParentLoop() != Parent)
      continue;
    if (any_of(L->getLoopsInPreorder(), isFallBack)) {
      EndRun();
      addCandidates(F, L, FAM, Found);
      continue;
    }
    SmallVector<Loop *> Longer = Run;
    Longer.push_back(L);
    if (!Run.empty() && !isRun(Longer, DT, LI))
      EndRun();
    Run.push_back(L);
  }
  EndRun();
}

std::vector<Candidate> isochron::findCandidates(Function &F,
                                                FunctionAnalysisManager &FAM) {
  std::vector<Candidate> Found;
  addCandidates(F, nullptr, FAM, Found);
  return Found;
}

std::vector<Candidate> isochron::splitCandidate(const Candidate &C,
                                                FunctionAnalysisManager &FAM) {
  Function &F = *C.Headers.front()->getParent();
  const LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  std::vector<Candidate> Found;
  if (C.Headers.size() == 1)
    addCandidates(F, LI.getLoopFor(C.Headers.front()), FAM, Found);
  else
    for (BasicBlock *Header : C.Headers)
      Found.push_back(makeCandidate(LI.getLoopFor(Header)));
  return Found;
}
