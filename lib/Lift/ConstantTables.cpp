/// \file
/// Makes a[i + dx[k]][j + dy[k]] affine, for constant tables dx and dy.
#include "Evolution.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// A point has 27 neighbours in space, and the loop's test runs once more.
constexpr unsigned MostTrips = 28, MostInstructions = 2000;

static GlobalVariable *tableOf(const LoadInst &Load, const Scratch &Nest) {
  auto *Table = dyn_cast_or_null<GlobalVariable>(
      Nest.hostValueOf(getUnderlyingObject(Load.getPointerOperand())));
  return Table && Table->isConstant() && Table->hasDefinitiveInitializer()
             ? Table
             : nullptr;
}

static bool reachesSubscript(const Instruction &I, unsigned Steps) {
  return I.getType()->isIntegerTy() && any_of(I.users(), [&](const User *U) {
           return isa<GetElementPtrInst>(U) ||
                  (Steps > 0 &&
                   reachesSubscript(*cast<Instruction>(U), Steps - 1));
         });
}

/// The reads in \p L that count through a table, if it is short enough to
/// unroll.
static SmallVector<LoadInst *> findWalks(const Loop &L, const Scratch &Nest,
                                         ScalarEvolution &Scalars) {
  unsigned Trips = Scalars.getSmallConstantTripCount(&L), Size = 0;
  if (!L.isInnermost() || L.isOutermost() || Trips == 0 || Trips > MostTrips)
    return {};
  SmallVector<LoadInst *> Walks;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      ++Size;
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Load || !tableOf(*Load, Nest))
        continue;
      const auto *Address =
          dyn_cast<SCEVAddRecExpr>(Scalars.getSCEV(Load->getPointerOperand()));
      if (Address && Address->getLoop() == &L &&
          isa<SCEVConstant>(Scalars.removePointerBase(Address->getStart())))
        Walks.push_back(Load);
    }
  return Trips * Size <= MostInstructions ? Walks : SmallVector<LoadInst *>();
}

static Value *readEntry(LoadInst &Load, const Scratch &Nest) {
  GlobalVariable *Table = tableOf(Load, Nest);
  APInt Offset(64, 0);
  const Value *Base =
      Load.getPointerOperand()->stripAndAccumulateConstantOffsets(
          Nest.layout(), Offset, /*AllowNonInbounds=*/true);
  if (!Table || !isa<Argument>(Base))
    return nullptr;
  // Anything else may name a global of the host's module.
  Constant *Entry = ConstantFoldLoadFromConstPtr(Table, Load.getType(), Offset,
                                                 Nest.layout());
  return isa_and_nonnull<ConstantInt, ConstantFP>(Entry) ? Entry : nullptr;
}

static void foldEntries(Scratch &Nest) {
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : make_early_inc_range(*BB)) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (Value *Entry = Load ? readEntry(*Load, Nest) : nullptr) {
        I.replaceAllUsesWith(Entry);
        Nest.Sources.erase(&I);
        I.eraseFromParent();
      } else if (Value *Simple = simplifyInstruction(&I, Nest.layout())) {
        I.replaceAllUsesWith(Simple);
      }
    }
}

bool lift::readsConstantTable(const Scratch &Nest) {
  return any_of(instructions(Nest.F), [&](const Instruction &I) {
    return isa<LoadInst>(I) && tableOf(cast<LoadInst>(I), Nest);
  });
}

void lift::unrollOverConstantTables(Scratch &Nest) {
  constexpr unsigned LongestSubscript = 6;
  Evolution Own(Nest);
  SmallVector<Loop *> Short;
  bool HasOffsets = false;
  for (Loop *L : Nest.Loops.getLoopsInPreorder()) {
    SmallVector<LoadInst *> Walks = findWalks(*L, Nest, Own.Scalars);
    if (!Walks.empty())
      Short.push_back(L);
    for (const LoadInst *Load : Walks)
      HasOffsets |= reachesSubscript(*Load, LongestSubscript);
  }
  // Tables of weights alone are no obstacle. Beside offsets, they go the same
  // way, so that all of a point's statements have the same loops.
  if (!HasOffsets)
    return;
  TargetTransformInfo Costs(Nest.layout());
  for (Loop *L : Short) {
    UnrollLoopOptions Whole{};
    Whole.Count = Own.Scalars.getSmallConstantTripCount(L);
    if (Whole.Count != 0)
      UnrollLoop(L, Whole, &Nest.Loops, &Own.Scalars, &Nest.Dominators,
                 &Own.Assumptions, &Costs, /*ORE=*/nullptr,
                 /*PreserveLCSSA=*/true);
  }
  Nest.updateAnalyses();
  foldEntries(Nest);
  for (BasicBlock &BB : *Nest.F)
    ConstantFoldTerminator(&BB);
  Nest.removeUnreachableBlocks();
}
