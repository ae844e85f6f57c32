#include "Calls.h"
#include "State.h"
#include "isochron/Support/Refusal.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned long LiftingOperations = 3'000'000;
constexpr unsigned long OperationsPerInstruction = 500;
constexpr unsigned MaxAttempts = 4;

LiftedNest::LiftedNest(std::unique_ptr<State> S) : S(std::move(S)) {}
LiftedNest::LiftedNest(LiftedNest &&) = default;
LiftedNest::~LiftedNest() = default;

Model &LiftedNest::model() { return S->M; }

bool LiftedNest::dividesCounter() const { return S->Nest.DividesCounter; }

bool LiftedNest::isSingleLoop() const {
  return all_of(S->Nest.Loops, [](const Loop *L) { return L->isInnermost(); });
}

SmallVector<Type *> LiftedNest::liveInTypes() const {
  return SmallVector<Type *>(S->Nest.F->getFunctionType()->params());
}

/// If the calls can leave only one value in errno, their order does not matter.
/// Otherwise this adds an array through which they depend on each other.
static std::optional<unsigned> addErrnoArray(const Scratch &Nest,
                                             Arrays &Memory) {
  if (errnoValuesOf(*Nest.F) != EitherError)
    return std::nullopt;
  Layout &Token = Memory.Layouts.emplace_back(Layout{{Nest.errnoToken()}});
  Token.Element = Type::getInt8Ty(Nest.F->getContext());
  Token.IsWritten = true;
  return Memory.Layouts.size() - 1;
}

/// The phases that follow the domains.
static Error buildModel(LiftedNest::State &S) {
  Arrays &Memory = S.Memory.emplace(S.Nest, S.Values, S.Isl);
  DataFlow Flow(S.Nest, S.Values, S.Isl, Memory);
  NestFacts Facts{S.Nest, S.Values, S.Names, S.Isl, Memory, Flow};
  if (Error E = requireChecks(Facts))
    return E;
  if (Error E = Flow.build())
    return E;
  if (Error E = Memory.finish())
    return E;
  std::vector<Variable> Variables = findVariables(S.Nest, Flow);
  Expected<std::vector<Segment>> Segments =
      findSegments(S.Nest, Flow, Memory, Variables);
  if (!Segments)
    return Segments.takeError();
  if (Error E = findContext(S.Isl, *Segments).moveInto(S.M.Context))
    return E;
  if (Error E = planGuards(Facts, S.M.Context).moveInto(S.Guards))
    return E;
  S.Tables = buildStatements(Facts, Variables, *Segments,
                             addErrnoArray(S.Nest, Memory), S.M);
  S.Parameters = alignParameters(S.Isl, S.M);
  if (all_of(S.M.Statements, [](const Statement &T) { return T.depth() == 0; }))
    return refuse("its loops write nothing");
  return Error::success();
}

namespace {

/// What earlier attempts have taught.
struct Strategy {
  bool KeepConditionals = true;
  SmallPtrSet<const Instruction *, 4> Pinned;
};

} // namespace

/// Returns false if \p Tactics has changed and deserves another attempt.
static Expected<bool> attempt(LiftedNest::State &S, Strategy &Tactics) {
  S.Nest.Pinned = Tactics.Pinned;
  if (Error E = normalise(S.Nest, Tactics.KeepConditionals))
    return E;
  Budget Work(S.Isl.Ctx,
              LiftingOperations +
                  OperationsPerInstruction * S.Nest.F->getInstructionCount());
  Error Failure = S.Isl.buildDomains();
  bool HasDomains = !Failure;
  if (HasDomains)
    Failure = buildModel(S);
  if (Work.failed()) {
    consumeError(std::move(Failure));
    Failure = Work.check("modelling it");
  }
  if ((!HasDomains || Work.failed()) &&
      std::exchange(Tactics.KeepConditionals, false)) {
    consumeError(std::move(Failure));
    return false;
  }
  if (Failure)
    return Failure;
  for (const Instruction *Original : S.Guards.Unhoistable)
    if (const Instruction *Source = S.Nest.Sources.lookup(Original))
      Tactics.Pinned.insert(Source);
  return S.Guards.Unhoistable.empty();
}

static Expected<LiftedNest>
liftOrRefuse(const Candidate &C, FunctionAnalysisManager &FAM, Module &Side) {
  Function &Host = *C.Headers.front()->getParent();
  const LoopInfo &LI = FAM.getResult<LoopAnalysis>(Host);
  SmallVector<Loop *> Loops;
  for (BasicBlock *Header : C.Headers)
    Loops.push_back(LI.getLoopFor(Header));
  Expected<NestRegion> Region =
      findRegion(Loops, FAM.getResult<DominatorTreeAnalysis>(Host), LI);
  if (!Region)
    return Region.takeError();

  Strategy Tactics;
  for (unsigned Round = 0; Round < MaxAttempts; ++Round) {
    auto S = std::make_unique<LiftedNest::State>(*Region, Side);
    Expected<bool> IsDone = attempt(*S, Tactics);
    if (!IsDone)
      return IsDone.takeError();
    if (*IsDone)
      return LiftedNest(std::move(S));
  }
  return refuse("data decides whether it reads its sizes and pointers; read "
                "them into variables before the loop");
}

Expected<LiftedNest> isochron::liftNest(const Candidate &C,
                                        FunctionAnalysisManager &FAM,
                                        Module &Side) {
  Expected<LiftedNest> Lifted = liftOrRefuse(C, FAM, Side);
  if (Lifted)
    return Lifted;
  return handleErrors(Lifted.takeError(), [&](const StringError &Cause) {
    return make_error<LiftRefusal>(C.Locations.front(), Cause.getMessage());
  });
}
