#include "isochron/Lift/LoopCells.h"

#include "isochron/Algebra/Decomposition.h"
#include "isochron/Algebra/Resultant.h"
#include "isochron/Support/Rationing.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace isochron {

constexpr unsigned MaxDegree = 6, MaxCutters = 8, MaxVersions = 6;
constexpr unsigned MaxInstructions = 1000;
constexpr uint64_t ProjectionOperations = 100'000, PruningOperations = 100'000;

namespace {

/// A comparison, and how the signs of the cutters settle it.
struct Test {
  ICmpInst *Compare;
  SignFormula Holds;
  Needs Given;
  bool IsCurved = false;
  /// It varies in an inner loop. Then a leaf is known, all through that loop,
  /// only where its shadow is negative.
  bool IsInner = false;
  /// For each leaf: its cutter or shadow, and the leaf's sign where that is
  /// negative.
  std::map<ExactPolynomial, std::pair<ExactPolynomial, int>> Leaves;
};

class CellPlanner {
public:
  CellPlanner(LoopCells &Cells, FunctionAnalysisManager &FAM);
  /// Whether there is a reason to cut the loop.
  Expected<bool> run(ArrayRef<CmpInst *> Curved, bool TakesAffine);
  bool separateShortRows(LongRow Row);
  bool locateSuspects();

private:
  bool isOwn(const ExactPolynomial &P);
  bool isBounded(const ExactPolynomial &P);
  bool findExtent(unsigned Counter);
  bool isCheckable(const Needs &Given);
  void addRoundedTest(FCmpInst &Compare);
  Error readTests(ArrayRef<CmpInst *> Curved);
  void addShadow(Test &T, const ExactPolynomial &Leaf);
  std::optional<Test> readTest(ICmpInst &Compare);
  bool takeExits();
  Truths settle(unsigned Signs, bool UsesShadows) const;
  bool mayOccur(unsigned Signs);
  Error tabulate();
  void dropIdleCutters();

  LoopCells &Cells;
  Loop &L;
  LoopReader &Reader;
  LoopInfo &Loops;
  const DominatorTree &Dominators;
  SmallVector<BasicBlock *> Order;
  std::vector<Test> Tests;
  Truths Staying;
  bool HasCurvedExit = false;
  Allowance Work{grantOperations(ProjectionOperations)};
  Allowance Pruning{grantOperations(PruningOperations)};
};

} // namespace

static std::optional<int> signIfConstant(const ExactPolynomial &P) {
  return P.isConstant() ? std::optional(signOf(P.constant())) : std::nullopt;
}

LoopCells::LoopCells(Loop &L, FunctionAnalysisManager &FAM, bool SuspectsStores)
    : L(L), Entry(L, FAM, SuspectsStores),
      Reader(L, FAM.getResult<LoopAnalysis>(*L.getHeader()->getParent()),
             &Entry) {}

CellPlanner::CellPlanner(LoopCells &Cells, FunctionAnalysisManager &FAM)
    : Cells(Cells), L(Cells.L), Reader(Cells.Reader),
      Loops(FAM.getResult<LoopAnalysis>(*L.getHeader()->getParent())),
      Dominators(
          FAM.getResult<DominatorTreeAnalysis>(*L.getHeader()->getParent())) {
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&Loops);
  if (!containsIrreducibleCFG<const BasicBlock *>(Blocks, Loops))
    append_range(Order, Blocks);
}

/// Whether \p P has only the loop's own counter and invariants.
bool CellPlanner::isOwn(const ExactPolynomial &P) {
  return P.height() < INT64_MAX &&
         all_of(
             variablesOf(P),
             [&](unsigned V) {
               Value *Source = Reader.symbol(V).Source;
               return Source ? Cells.Entry.isInvariant(Source)
                             : V == LoopReader::Counter;
             });
}

/// The same, but for the counters of inner loops whose lengths are known.
bool CellPlanner::isBounded(const ExactPolynomial &P) {
  return all_of(variablesOf(P), [&](unsigned V) {
    return isOwn(ExactPolynomial::atom(V)) || findExtent(V);
  });
}

/// The comparison that ends \p L, and the truth that keeps it going.
static std::pair<ICmpInst *, bool> findOnlyExit(const Loop &L) {
  BasicBlock *Exiting = L.getExitingBlock();
  if (!Exiting || (Exiting != L.getHeader() && Exiting != L.getLoopLatch()) ||
      !isa<BranchInst>(Exiting->getTerminator()))
    return {};
  auto *Branch = cast<BranchInst>(Exiting->getTerminator());
  return {dyn_cast<ICmpInst>(Branch->getCondition()),
          L.contains(Branch->getSuccessor(0))};
}

bool CellPlanner::findExtent(unsigned Counter) {
  const Loop *Inner = Reader.symbol(Counter).Owner;
  if (!Inner || Cells.Extents.count(Counter))
    return Inner;
  auto [Exit, Truth] = findOnlyExit(*Inner);
  std::optional<Comparison> C = Exit ? Reader.compare(*Exit) : std::nullopt;
  if (!C)
    return false;
  // A falling line, without which the loop does not go on.
  std::optional<ExactPolynomial> Extent;
  SignFormula Stays = Truth ? C->Holds : C->Holds.complement();
  Stays.forEachLeaf([&](SignFormula &Leaf) {
    std::vector<ExactPolynomial> Line = coefficientsIn(Leaf.Tested, Counter);
    auto SignOf = [&](const ExactPolynomial &P) {
      return P == Leaf.Tested ? std::optional(-1) : signIfConstant(P);
    };
    if (Line.size() == 2 && signIfConstant(Line[1]) == -1 && isOwn(Line[0]) &&
        Stays.decide(SignOf) == false)
      Extent = Line[0];
  });
  if (!Extent)
    return false;
  Cells.Extents[Counter] = *Extent;
  if (!all_of(C->Given, [&](const Need &N) {
        return isOwn(N.IsNonNegative ? N.Value
                                     : substitute(N.Value, Counter, 1)) &&
               isCheckable({N});
      })) {
    Cells.Extents.erase(Counter);
    return false;
  }
  append_range(Cells.Given, C->Given);
  return true;
}

bool CellPlanner::isCheckable(const Needs &Given) {
  return all_of(Given, [&](const Need &N) {
    return N.IsNonNegative ? isOwn(N.Value) && Reader.degreeOf(N.Value) < 2
                           : isBounded(N.Value);
  });
}

void CellPlanner::addRoundedTest(FCmpInst &Compare) {
  std::optional<RoundedTest> T = readRoundedTest(
      Compare, [&](Value *V) { return Cells.Entry.isInvariant(V); });
  std::optional<Reading> Index =
      T ? Reader.readConverted(*T->Conversion) : std::nullopt;
  if (!Index || !isOwn(Index->Value) || Reader.degreeOf(Index->Value) != 1 ||
      !isCheckable(Index->Given))
    return;
  append_range(Cells.Given, Index->Given);

  for (Instruction *Step : T->Steps)
    if (isLibraryRoot(*Step) && !is_contained(Cells.Roots, Step))
      Cells.Roots.push_back(Step);
  Cells.Rounded.emplace_back(std::move(*T), Index->Value);
}

/// Projects the inner counters out of \p Leaf. A concave parabola is negative
/// if its discriminant is, and a falling line if it starts so.
void CellPlanner::addShadow(Test &T, const ExactPolynomial &Leaf) {
  ExactPolynomial Shadow = Leaf;
  Needs Given;
  int Sign = 0;
  for (std::optional<unsigned> V;
       (V = Reader.deepestCounter(Shadow)) && *V != LoopReader::Counter;) {
    ExactPolynomial Lead = coefficientsIn(Shadow, *V).back();
    if (Sign == 0 && (Sign = signOf(Lead.coefficient(Lead.leader()))) > 0)
      Shadow = -Shadow - 1;
    std::vector<ExactPolynomial> Factors = coefficientsIn(Shadow, *V);
    ExactPolynomial Fall = primitivePart(-Factors.back());
    if (Factors.size() > 3 || Fall.coefficient(Fall.leader()) < 0)
      return;
    if (!Fall.isConstant())
      Given.push_back({Fall - 1, 64, /*IsNonNegative=*/true});
    Shadow = Factors.size() == 2
                 ? Factors[0]
                 : Work.multiply(Factors[1], Factors[1]) -
                       Work.multiply(Factors[2] * 4, Factors[0]);
    Shadow = primitivePart(divideExactly(Shadow, Fall).value_or(Shadow));
  }
  if (Work.isSpent() || !isOwn(Shadow) || !isCheckable(Given) ||
      Reader.degreeOf(Shadow) == 0 || Reader.degreeOf(Shadow) > MaxDegree)
    return;
  T.Leaves[Leaf] = {Shadow, Sign};
  append_range(T.Given, Given);
}

std::optional<Test> CellPlanner::readTest(ICmpInst &Compare) {
  std::optional<Comparison> C = Reader.compare(Compare);
  if (!C || !isCheckable(C->Given))
    return std::nullopt;
  Test T{&Compare, C->Holds, C->Given};
  bool Varies = false;
  T.Holds.forEachLeaf([&](SignFormula &Leaf) {
    T.IsInner |= !isOwn(Leaf.Tested);
    Varies |= Reader.degreeOf(Leaf.Tested) != 0;
  });
  T.Holds.forEachLeaf([&](SignFormula &Leaf) {
    const ExactPolynomial &P = Leaf.Tested;
    if (P.isConstant())
      return;
    if (!isOwn(P))
      addShadow(T, P);
    else if (P.coefficient(P.leader()) > 0)
      T.Leaves[P] = {-P - 1, 1};
    else
      T.Leaves[P] = {P, -1};
  });
  return Varies && !T.Leaves.empty() ? std::optional(T) : std::nullopt;
}

/// Moves the tests by which every iteration may leave into Cells.Stays.
bool CellPlanner::takeExits() {
  SmallVector<std::pair<Value *, bool>> Pending;
  for (BasicBlock *BB : Order) {
    auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
    if (Branch && L.isLoopExiting(BB) &&
        Dominators.dominates(BB, L.getLoopLatch()))
      Pending.emplace_back(Branch->getCondition(),
                           L.contains(Branch->getSuccessor(0)));
  }
  Truths Wanted;
  for (unsigned I = 0; I < Pending.size() && I < MaxInstructions; ++I) {
    using namespace PatternMatch;
    auto [Condition, Stays] = Pending[I];
    Value *A = nullptr, *B = nullptr;
    if (Stays ? match(Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
              : match(Condition, m_LogicalOr(m_Value(A), m_Value(B))))
      Pending.append({{A, Stays}, {B, Stays}});
    else
      Wanted[Condition] = Stays;
  }
  erase_if(Tests, [&](const Test &T) {
    auto Exit = Wanted.find(T.Compare);
    if (T.IsInner || Exit == Wanted.end())
      return false;
    Staying.insert(*Exit);
    Cells.Stays.Parts.push_back(Exit->second ? T.Holds : T.Holds.complement());
    append_range(Cells.Given, T.Given);
    HasCurvedExit |=
        T.IsCurved && Reader.degreeOf(T.Leaves.rbegin()->first) > 1;
    return true;
  });
  return !Staying.empty();
}

Truths CellPlanner::settle(unsigned Signs, bool UsesShadows) const {
  Truths Known = Staying;
  for (const RoundedTest &T : make_first_range(Cells.Rounded)) {
    Known[T.Compare] = Signs & 1;
    Signs >>= 1;
  }
  for (const Test &T : Tests) {
    auto SignOf = [&](const ExactPolynomial &P) -> std::optional<int> {
      auto Leaf = T.Leaves.find(P);
      if (Leaf == T.Leaves.end())
        return signIfConstant(P);
      const auto &[Cutter, Sign] = Leaf->second;
      if (!(Signs >> (find(Cells.Cutters, Cutter) - Cells.Cutters.begin()) & 1))
        return Sign;
      return Cutter == P || Cutter == -P - 1 ? std::optional(-Sign)
                                             : std::nullopt;
    };
    if (!T.IsInner || UsesShadows)
      if (std::optional<bool> Truth = T.Holds.decide(SignOf))
        Known[T.Compare] = *Truth;
  }
  return Known;
}

bool CellPlanner::mayOccur(unsigned Signs) {
  SignFormula Pattern;
  Signs >>= Cells.Rounded.size();
  for (auto [Position, Cutter] : enumerate(Cells.Cutters))
    Pattern.Parts.push_back(
        SignFormula::nonNegative(Signs >> Position & 1 ? Cutter : -Cutter - 1));

  return mayHold(Pattern, Pruning);
}

Error CellPlanner::tabulate() {
  for (unsigned Signs = 0;
       Signs < 1U << (Cells.Rounded.size() + Cells.Cutters.size()); ++Signs) {
    uint8_t &Action = Cells.Actions.emplace_back(LoopCells::Skip);
    if (LoopVersion(L, Loops, Order, settle(Signs, true)).isIdle(Cells.Roots))
      continue;
    LoopVersion Body(L, Loops, Order, settle(Signs, false));
    auto Twin = find_if(Cells.Versions,
                        [&](const LoopVersion &V) { return V.isLike(Body); });
    bool IsNew = Twin == Cells.Versions.end();
    Action = LoopCells::FirstVersion + (Twin - Cells.Versions.begin());
    // Ruling a pattern out saves code, so the first versions are not worth it.
    if (Body.mayLeave() ||
        (IsNew && Cells.Versions.size() > 1 && !mayOccur(Signs)))
      Action = LoopCells::Original;
    else if (IsNew)
      Cells.Versions.push_back(std::move(Body));
    if (Cells.Versions.size() > MaxVersions)
      return refuse("its conditions need more than " + Twine(MaxVersions) +
                    " versions of a loop");
  }
  return Error::success();
}

void CellPlanner::dropIdleCutters() {
  for (unsigned Position = Cells.Cutters.size(); Position-- != 0;) {
    std::vector<uint8_t> Halves[2];
    for (auto [Signs, Action] : enumerate(Cells.Actions))
      Halves[Signs >> (Cells.Rounded.size() + Position) & 1].push_back(Action);
    if (Halves[0] != Halves[1])
      continue;
    Cells.Actions = Halves[0];
    Cells.Cutters.erase(Cells.Cutters.begin() + Position);
  }
}

Error CellPlanner::readTests(ArrayRef<CmpInst *> Curved) {
  for (BasicBlock *BB : Order)
    for (Instruction &I : *BB) {
      bool IsCurved = is_contained(Curved, &I);
      if (IsCurved && isa<FCmpInst>(I))
        addRoundedTest(cast<FCmpInst>(I));
      std::optional<Test> T =
          isa<ICmpInst>(I) ? readTest(cast<ICmpInst>(I)) : std::nullopt;
      if (!T)
        continue;
      T->IsCurved = IsCurved;
      for (const ExactPolynomial &Leaf : make_first_range(T->Leaves))
        if (!T->IsInner && Reader.degreeOf(Leaf) > MaxDegree)
          return refuse("the degree of a condition is above " +
                        Twine(MaxDegree));
      Tests.push_back(std::move(*T));
    }
  return Error::success();
}

Expected<bool> CellPlanner::run(ArrayRef<CmpInst *> Curved, bool TakesAffine) {
  if (Error E = readTests(Curved))
    return E;
  if (!takeExits())
    return false;
  erase_if(Tests, [&](const Test &T) {
    return !T.IsCurved && (!TakesAffine || T.IsInner);
  });
  for (const Test &T : Tests)
    for (const auto &Leaf : make_second_range(T.Leaves))
      if (!is_contained(Cells.Cutters, Leaf.first))
        Cells.Cutters.push_back(Leaf.first);
  if (Cells.Rounded.size() + Cells.Cutters.size() > MaxCutters)
    return refuse("more than " + Twine(MaxCutters) + " polynomials cut a loop");
  if (Error E = tabulate())
    return E;
  dropIdleCutters();

  bool HasReason = (HasCurvedExit && !Cells.Versions.empty()) ||
                   (!Cells.Rounded.empty() && !all_equal(Cells.Actions));
  for (const Test &T : Tests) {
    bool Matters = any_of(make_second_range(T.Leaves), [&](const auto &Leaf) {
      return is_contained(Cells.Cutters, Leaf.first);
    });
    HasReason |= Matters && T.IsCurved;
    if (Matters || !T.IsInner)
      append_range(Cells.Given, T.Given);
  }
  return HasReason;
}

bool CellPlanner::separateShortRows(LongRow Row) {
  ICmpInst *Exit = Row.L ? findOnlyExit(*Row.L).first : nullptr;
  std::optional<Comparison> C = Exit ? Reader.compare(*Exit) : std::nullopt;
  if (!C || Cells.Versions.empty())
    return false;
  ExactPolynomial Left;
  C->Holds.forEachLeaf([&](SignFormula &Leaf) { Left = Leaf.Tested; });
  std::optional<unsigned> Counter = Reader.deepestCounter(Left);
  if (!Counter || Reader.symbol(*Counter).Owner != Row.L)
    return false;
  ExactPolynomial Slope = coefficientsIn(Left, *Counter).back();
  Left = substitute(Left, *Counter, Row.Length - 1) *
         -signOf(Slope.coefficient(Slope.leader()));
  if (!isOwn(Left) || Reader.degreeOf(Left) > MaxDegree)
    return false;

  // Unless there is something to gain on short rows, they have the original.
  bool IsPlain = Cells.Actions.size() == 1 && Reader.degreeOf(Left) == 0;
  unsigned Count = Cells.FirstShortVersion.emplace(Cells.Versions.size());
  std::vector<uint8_t> OnLongRows = Cells.Actions;
  for (uint8_t &Action : Cells.Actions)
    if (Action >= LoopCells::FirstVersion)
      Action = IsPlain ? LoopCells::Original : Action + Count;
  append_range(Cells.Actions, OnLongRows);
  if (!IsPlain)
    append_range(Cells.Versions, std::vector(Cells.Versions));
  Cells.Cutters.push_back(Left);
  return true;
}

bool CellPlanner::locateSuspects() {
  // Reading an address may bring in further loads, and with them suspects.
  while (Cells.SuspectPlaces.size() < Cells.Entry.Suspects.size()) {
    StoreInst *Store = Cells.Entry.Suspects[Cells.SuspectPlaces.size()];
    Place Target = Reader.locate(Store->getPointerOperand());
    if (!Cells.Entry.isInvariant(Target.Base) || !isOwn(Target.Offset.Value) ||
        Reader.degreeOf(Target.Offset.Value) > 1 ||
        !isCheckable(Target.Offset.Given))
      return false;
    Cells.SuspectPlaces.push_back(Target);
  }
  return true;
}

size_t countInstructions(const Loop &L) {
  size_t Count = 0;
  for (BasicBlock *BB : L.blocks())
    Count += BB->size();
  return Count;
}

static bool canBeCut(const Loop &L) {
  BasicBlock *Before = L.getLoopPredecessor();
  return Before && isa<BranchInst>(Before->getTerminator()) &&
         L.getLoopLatch() && L.isSafeToClone() &&
         isa<BranchInst>(L.getLoopLatch()->getTerminator()) &&
         !getBooleanLoopAttribute(&L, ScannedMark) &&
         L.getHeader()->getDataLayout().getIndexSizeInBits(0) == 64;
}

static Expected<std::unique_ptr<LoopCells>>
attempt(Loop &L, FunctionAnalysisManager &FAM, ArrayRef<CmpInst *> Curved,
        LongRow Row, bool SuspectsStores, bool TakesAffine) {
  auto Cells = std::make_unique<LoopCells>(L, FAM, SuspectsStores);
  CellPlanner Planner(*Cells, FAM);
  Expected<bool> HasReason = Planner.run(Curved, TakesAffine);
  if (!HasReason && !TakesAffine)
    return HasReason.takeError();
  if (errorToBool(HasReason.takeError()))
    return attempt(L, FAM, Curved, Row, SuspectsStores, false);
  if (!Planner.separateShortRows(Row) && !*HasReason)
    return nullptr;
  if (!Planner.locateSuspects())
    return attempt(L, FAM, Curved, Row, false, TakesAffine);
  return Cells;
}

Expected<std::unique_ptr<LoopCells>>
planCells(Loop &L, FunctionAnalysisManager &FAM, LongRow Row) {
  auto Curved = findCurvedComparisons(
      L, FAM.getResult<LoopAnalysis>(*L.getHeader()->getParent()));
  if (Curved.empty() || !canBeCut(L))
    return nullptr;
  if (countInstructions(L) > MaxInstructions)
    return refuse("a loop has more than " + Twine(MaxInstructions) +
                  " instructions");
  return attempt(L, FAM, Curved, Row, L.isInnermost(), true);
}

} // namespace isochron
