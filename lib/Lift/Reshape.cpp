#include "Evaluator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

/// The mapper takes the new loops to be long. If they are short, as the sides
/// of a filter are, an outer loop that seldom divides is better left as it is.
constexpr int64_t LeastOuterDivisor = 16;

namespace {

/// for (Counter = 0; Counter < Count; ++Counter), tested in its header.
struct FlatLoop {
  Loop *L = nullptr;
  PHINode *Counter = nullptr;
  Value *Count = nullptr;
  /// How many of its iterations make a row of an array that it runs through.
  Polynomial RowLength;
  /// Null unless the rows are those of a run-time divisor of the counter.
  Value *Divisor = nullptr;
};

class RowFinder {
public:
  explicit RowFinder(Scratch &Nest) : Nest(Nest), Values(Nest) {}
  std::optional<FlatLoop> find();
  void split(const FlatLoop &Flat);

private:
  std::optional<FlatLoop> asFlatLoop(Loop &L);
  bool spansRows(const FlatLoop &Flat, const Polynomial &Length);
  std::optional<Polynomial> findRowLength(const FlatLoop &Flat, Value *Pointer);
  SmallVector<Instruction *> findDivisions(const FlatLoop &Flat);
  bool chooseDivisor(FlatLoop &Flat);
  bool chooseArrayRows(FlatLoop &Flat);

  Scratch &Nest;
  Evaluator Values;
};

} // namespace

std::optional<FlatLoop> RowFinder::asFlatLoop(Loop &L) {
  auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  const Iteration &Of = Values.iteration(&L);
  FlatLoop Flat{&L, Of.Variable};
  CmpPredicate Predicate;
  if (L.getExitingBlock() != L.getHeader() ||
      L.getLoopLatch() == L.getHeader() || !Of.Variable ||
      !L.contains(Branch->getSuccessor(0)) ||
      Values.form(Of.Variable).Value != Values.counter(&L) ||
      !match(Branch->getCondition(),
             m_c_ICmp(Predicate, m_ZExtOrSExtOrSelf(m_Specific(Of.Variable)),
                      m_Value(Flat.Count))) ||
      !ICmpInst::isLT(Predicate) || !Nest.isInvariant(Flat.Count) ||
      Flat.Count->getType()->getIntegerBitWidth() > 64 ||
      any_of(*L.getHeader(),
             [](const Instruction &I) { return I.mayHaveSideEffects(); }))
    return std::nullopt;
  // Nothing else may come out of the loop or be carried round it.
  if (!hasSingleElement(L.getHeader()->phis()) ||
      !L.getExitBlock()->phis().empty())
    return std::nullopt;
  return Flat;
}

/// Whether the count is more likely that of several rows than of one.
bool RowFinder::spansRows(const FlatLoop &Flat, const Polynomial &Length) {
  Polynomial Count = Values.form(Flat.Count).Value;
  if (Count.isConstant())
    return Length.isConstant() && Count.constant() > Length.constant() &&
           Count.constant() % Length.constant() == 0;
  Polynomial Rest = Count;
  if (Polynomial Rows = Rest.reduce(Length); Rest.isZero())
    return !Rows.isConstant();
  // The size of a container, which bounds no loop over a row.
  return !Length.isConstant() && isa<PossiblyExactOperator>(Flat.Count) &&
         cast<Instruction>(Flat.Count)->isExact() &&
         none_of(Nest.Loops.getLoopsInPreorder(), [&](const Loop *Other) {
           BasicBlock *Exiting = Other->getExitingBlock();
           if (!Exiting || Other == Flat.L)
             return false;
           Test T = Values.test(Exiting->getTerminator()->getOperand(0));
           return T.Holds && Values.anyAtom(*T.Holds, [&](const Atom &A) {
             return Values.anyAtom(Count,
                                   [&](const Atom &B) { return &A == &B; });
           });
         });
}

/// The largest step by which other loops move through the array of \p Pointer,
/// in iterations of \p Flat.
std::optional<Polynomial> RowFinder::findRowLength(const FlatLoop &Flat,
                                                   Value *Pointer) {
  Address Own = Values.address(Pointer);
  std::map<unsigned, Polynomial> Steps = Values.stepsOf(Own.Offset.Value);
  Polynomial Step = Steps[Values.iteration(Flat.L).Atom];
  if (Step.isZero() || !Step.isConstant() || Step.constant() < 0)
    return std::nullopt;
  std::optional<Polynomial> Best;
  auto Size = [](const Polynomial &P) {
    return std::pair(P.leader().size(), P.height());
  };
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      if (!isa<LoadInst, StoreInst>(I) || Flat.L->contains(BB))
        continue;
      Address Other = Values.address(getLoadStorePointerOperand(&I));
      if (!is_contained(Other.Roots, Own.Roots.front()))
        continue;
      for (const auto &[Varying, Bytes] : Values.stepsOf(Other.Offset.Value)) {
        if (Bytes.content() % Step.constant() != 0 ||
            Bytes.coefficient(Bytes.leader()) < 0)
          continue;
        Polynomial Length = Bytes.shrink(Step.constant());
        if (Length != 1 && (!Best || Size(*Best) < Size(Length)) &&
            spansRows(Flat, Length))
          Best = Length;
      }
    }
  return Best;
}

bool RowFinder::chooseArrayRows(FlatLoop &Flat) {
  for (BasicBlock *BB : Flat.L->blocks())
    for (Instruction &I : *BB)
      if (Value *Pointer = getLoadStorePointerOperand(&I))
        if (std::optional<Polynomial> Length = findRowLength(Flat, Pointer)) {
          Flat.RowLength = *Length;
          return true;
        }
  return false;
}

/// Whether \p V is the counter, in a type that holds the count.
static bool isCounter(const Value *V, const FlatLoop &Flat) {
  return Flat.Counter->getType() == Flat.Count->getType() &&
         (match(V, m_ZExtOrSExtOrSelf(m_Specific(Flat.Counter))) ||
          (match(V, m_Trunc(m_Specific(Flat.Counter))) &&
           cast<TruncInst>(V)->hasNoSignedWrap()));
}

static bool isRemainder(const Instruction *I) {
  return I->getOpcode() == Instruction::SRem ||
         I->getOpcode() == Instruction::URem;
}

/// The quotients and remainders of the counter by run-time invariants; by just
/// Flat.Divisor if that is set.
SmallVector<Instruction *> RowFinder::findDivisions(const FlatLoop &Flat) {
  SmallVector<Instruction *> Found;
  for (BasicBlock *BB : Flat.L->blocks())
    for (Instruction &I : *BB) {
      if (!I.isIntDivRem() || I.use_empty() ||
          !is_contained({32U, 64U}, I.getType()->getIntegerBitWidth()))
        continue;
      Value *Divisor = I.getOperand(1);
      if (!isa<Constant>(Divisor) && Nest.isInvariant(Divisor) &&
          (!Flat.Divisor || Divisor == Flat.Divisor) &&
          isCounter(I.getOperand(0), Flat))
        Found.push_back(&I);
    }
  return Found;
}

/// Chooses a divisor of which the count is a multiple, or is likely to be
/// because the loop takes its counter apart into a quotient and a remainder.
bool RowFinder::chooseDivisor(FlatLoop &Flat) {
  for (Instruction *Division : findDivisions(Flat)) {
    Flat.Divisor = Division->getOperand(1);
    Flat.RowLength = Values.form(Flat.Divisor).Value;
    if (Flat.RowLength.isConstant())
      continue;
    Polynomial Rest = Values.form(Flat.Count).Value;
    Rest.reduce(Flat.RowLength);
    SmallVector<Instruction *> All = findDivisions(Flat);
    if (Rest.isZero() ||
        (any_of(All, isRemainder) && !all_of(All, isRemainder)))
      return true;
  }
  Flat.Divisor = nullptr;
  return false;
}

std::optional<FlatLoop> RowFinder::find() {
  for (Loop *L : Nest.Loops.getLoopsInPreorder()) {
    std::optional<FlatLoop> Flat = asFlatLoop(*L);
    if (Flat &&
        (chooseDivisor(*Flat) || (L->isInnermost() && chooseArrayRows(*Flat))))
      return Flat;
  }
  return std::nullopt;
}

void RowFinder::split(const FlatLoop &Flat) {
  SmallVector<Instruction *> Divisions;
  if (Flat.Divisor)
    Divisions = findDivisions(Flat);
  Nest.DividesCounter |= Flat.Divisor && Flat.L->isInnermost();
  BasicBlock *Header = Flat.L->getHeader(),
             *Before = Flat.L->getLoopPreheader();
  auto *Branch = cast<BranchInst>(Header->getTerminator());
  IRBuilder<> B(Nest.prologue().getTerminator());
  Polynomial Rest = Values.form(Flat.Count).Value;
  Polynomial Quotient = Rest.reduce(Flat.RowLength);
  Value *Length = Flat.Divisor ? B.CreateSExt(Flat.Divisor, B.getInt64Ty())
                               : Values.emitInvariant(Flat.RowLength);
  Value *Zero = B.getInt64(0), *One = B.getInt64(1);
  Value *Count = B.CreateSExt(Flat.Count, B.getInt64Ty());
  Value *Rows =
      Rest.isZero()
          ? Values.emitInvariant(Quotient)
          : B.CreateUDiv(Count,
                         B.CreateBinaryIntrinsic(Intrinsic::umax, Length, One));
  Value *Least = B.getInt64(
      Flat.Divisor && !Flat.L->isInnermost() ? LeastOuterDivisor : 0);
  Value *IsWhole =
      B.CreateAnd({B.CreateICmpSGE(Rows, Zero), B.CreateICmpSGE(Length, Least),
                   B.CreateICmpEQ(B.CreateMul(Rows, Length), Count)});
  B.SetInsertPoint(Before->getTerminator());
  B.SetCurrentDebugLocation(Branch->getDebugLoc());
  B.CreateAssumption(IsWhole);

  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Nest.F);
  };
  BasicBlock *RowHeader = NewBlock(), *RowStart = NewBlock(),
             *RowLatch = NewBlock();
  Before->getTerminator()->setSuccessor(0, RowHeader);
  B.SetInsertPoint(RowHeader);
  PHINode *Row = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpSLT(Row, Rows), RowStart, Branch->getSuccessor(1));
  B.SetInsertPoint(RowStart);
  B.CreateBr(Header);
  B.SetInsertPoint(RowLatch);
  Row->addIncoming(Zero, Before);
  Row->addIncoming(B.CreateNSWAdd(Row, One), RowLatch);
  B.CreateBr(RowHeader);

  B.SetInsertPoint(Flat.Counter);
  PHINode *Column = B.CreatePHI(B.getInt64Ty(), 2);
  B.SetInsertPoint(Header->getFirstNonPHIIt());
  Flat.Counter->replaceAllUsesWith(
      B.CreateTrunc(B.CreateNSWAdd(B.CreateNSWMul(Row, Length), Column),
                    Flat.Counter->getType()));
  Flat.Counter->eraseFromParent();
  for (Instruction *Division : Divisions)
    Division->replaceAllUsesWith(
        B.CreateTrunc(isRemainder(Division) ? Column : Row, Division->getType(),
                      "", /*IsNUW=*/false, /*IsNSW=*/true));
  Branch->setCondition(B.CreateICmpSLT(Column, Length));
  Branch->setSuccessor(1, RowLatch);
  B.SetInsertPoint(Flat.L->getLoopLatch()->getTerminator());
  Column->addIncoming(Zero, RowStart);
  Column->addIncoming(B.CreateNSWAdd(Column, One), Flat.L->getLoopLatch());
  Nest.updateAnalyses();
}

void lift::splitFlatLoops(Scratch &Nest) {
  constexpr unsigned MaxSplits = 16;
  for (unsigned Round = 0; Round < MaxSplits; ++Round) {
    RowFinder Finder(Nest);
    std::optional<FlatLoop> Flat = Finder.find();
    if (!Flat || Flat->L->getLoopDepth() >= MaxLoopDepth)
      return;
    Finder.split(*Flat);
  }
}
