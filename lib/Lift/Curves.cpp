/// \file
/// Finds the comparisons that are not linear in the counters, and judges what
/// tight loops under them are worth.
#include "isochron/Lift/LoopCells.h"

using namespace llvm;

namespace isochron {

/// Accesses that are further apart leave most of a vector's memory unused.
constexpr int64_t MaxStrideInElements = 4;
/// A value made from more is taken to vary.
constexpr unsigned MaxSources = 128;

static bool variesIn(Instruction &Result, const Loop &L) {
  SmallSetVector<Instruction *, 16> Sources;
  Sources.insert(&Result);
  for (unsigned Position = 0; Position < Sources.size(); ++Position) {
    Instruction *I = Sources[Position];
    if (Position == MaxSources ||
        (isa<PHINode>(I) && I->getParent() == L.getHeader()))
      return true;
    for (Value *Operand : I->operands())
      if (!L.isLoopInvariant(Operand))
        Sources.insert(cast<Instruction>(Operand));
  }
  return false;
}

static bool isCurved(ICmpInst &Compare, LoopReader &Reader) {
  std::optional<Comparison> C = Reader.compare(Compare);
  bool IsCurved = false;
  if (C)
    C->Holds.forEachLeaf([&](SignFormula &Leaf) {
      IsCurved |= Reader.degreeOf(Leaf.Tested) > 1;
    });
  return IsCurved;
}

static bool isCurved(FCmpInst &Compare, LoopReader &Reader, const Loop &Home) {
  std::optional<RoundedTest> T = readRoundedTest(Compare, [&](Value *V) {
    return Home.isLoopInvariant(V) || !variesIn(*cast<Instruction>(V), Home);
  });
  std::optional<Reading> Index =
      T ? Reader.readConverted(*T->Conversion) : std::nullopt;
  return Index && Reader.degreeOf(Index->Value) == 1;
}

SmallVector<CmpInst *> findCurvedComparisons(const Loop &L,
                                             const LoopInfo &Loops) {
  LoopReader Reader(*L.getOutermostLoop(), Loops);
  SmallVector<CmpInst *> Found;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (isa<ICmpInst>(I)
              ? isCurved(cast<ICmpInst>(I), Reader)
              : isa<FCmpInst>(I) &&
                    isCurved(cast<FCmpInst>(I), Reader, *Loops.getLoopFor(BB)))
        Found.push_back(cast<CmpInst>(&I));
  return Found;
}

/// Whether the iterations of the innermost loop \p L seem to be independent,
/// and to touch neighbouring cells.
static bool isStreaming(const Loop &L, const LoopInfo &Loops) {
  if (any_of(L.getHeader()->phis(),
             [](PHINode &Phi) { return Phi.getType()->isFloatingPointTy(); }))
    return false;
  LoopReader Reader(L, Loops);
  SmallVector<std::pair<Value *, ExactPolynomial>> Reads, Writes;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      Place Cell = Reader.locate(getLoadStorePointerOperand(&I));
      ExactPolynomial Stride =
          derivative(Cell.Offset.Value, LoopReader::Counter);
      int64_t Size = int64_t(I.getDataLayout()
                                 .getTypeStoreSize(getLoadStoreType(&I))
                                 .getKnownMinValue());
      if (!Stride.isConstant() ||
          Stride.height() > MaxStrideInElements * Size ||
          (Stride.isZero() && isa<StoreInst>(I) &&
           getLoadStoreType(&I)->isFloatingPointTy()))
        return false;
      if (!Stride.isZero())
        (isa<StoreInst>(I) ? Writes : Reads)
            .emplace_back(Cell.Base, Cell.Offset.Value);
    }
  return all_of(Reads, [&](const auto &Read) {
    return is_contained(Writes, Read) ||
           !is_contained(make_first_range(Writes), Read.first);
  });
}

bool favoursReordering(const Loop &L, const LoopInfo &Loops) {
  for (CmpInst *Compare : findCurvedComparisons(L, Loops)) {
    const Loop *Home = Loops.getLoopFor(Compare->getParent());
    if (!Home->isInnermost() || !isStreaming(*Home, Loops))
      return true;
    for (; L.contains(Home); Home = Home->getParentLoop())
      if (!variesIn(*Compare, *Home))
        return true;
  }
  return false;
}

} // namespace isochron
