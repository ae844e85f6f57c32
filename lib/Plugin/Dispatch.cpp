#include "isochron/Plugin/Dispatch.h"
#include "isochron/Check/Checker.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Plugin/Host.h"
#include "isochron/Runtime/Processor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/TimeProfiler.h"
#include <cmath>

using namespace llvm;

namespace isochron {

/// The most that a version may take of the next narrower one's time, if it
/// replaces that one, and if it adds to the code to compile.
constexpr double ReplacingShare = 0.9, AddedShare = 0.7;
/// Limits on compile time: the statements of a nest that is mapped again, and
/// the instructions that all its versions together are expected to have.
constexpr unsigned MostStatements = 32, MostInstructions = 30000;
/// A version is usually longer than the next narrower one.
constexpr double Growth = 1.5;

/// One figure by which to compare plans, in which deep statements count most.
static double weigh(const Model &M, ArrayRef<double> CyclesPerInstance) {
  constexpr double TypicalTripCount = 100;
  double Sum = 0;
  for (auto [S, Cycles] : zip_equal(M.Statements, CyclesPerInstance))
    Sum += Cycles * std::pow(TypicalTripCount, S.depth());
  return Sum;
}

/// The places in \p Values that hold something known only at run time.
static SmallVector<Value **> variablesOf(Bindings &Values) {
  SmallVector<Value **> Places;
  append_range(Places, make_pointer_range(Values.Parameters));
  append_range(Places, make_pointer_range(Values.Inputs));
  for (ArrayBinding &Array : Values.Arrays) {
    Places.push_back(&Array.Base);
    for (ArrayBinding::Dimension &Dimension : Array.Dimensions)
      Places.push_back(&Dimension.ByteStride);
  }
  erase_if(Places, [](Value **V) { return !*V || isa<Constant>(*V); });
  return Places;
}

namespace {

class Dispatcher {
public:
  Dispatcher(const DispatchRequest &R, Function &Entry,
             FunctionAnalysisManager &FAM)
      : R(R), Entry(Entry), Code(*Entry.getParent()), FAM(FAM),
        CyclesToBeat(weigh(R.M, R.IsBaselineProfitable
                                    ? R.Baseline.PlannedCycles
                                    : R.Baseline.OriginalCycles)),
        VersionSize(Code.getInstructionCount()) {
    Bindings Values = R.Values;
    for (Value **V : variablesOf(Values))
      Passed.insert({*V, Passed.size()});
  }

  Versions emitVersions() {
    Versions Emitted{{}, R.IsBaselineProfitable};
    for (const Level &L : widerLevels(R.Host, R.Opts)) {
      if (!R.Opts.Force && isTooLarge())
        break;
      Function *F = declareVersion(L);
      // Few processors lack AVX2, so only those who ask pay for them.
      bool Replaces = Emitted.HasBaseline && L.Number == runtime::Avx2Level &&
                      !R.Opts.Dispatch;
      std::optional<Plan> Chosen =
          define(*F, L, Replaces ? ReplacingShare : AddedShare);
      if (!Chosen) {
        F->eraseFromParent();
        continue;
      }
      Emitted.Wide.push_back({&L, std::move(*Chosen), F});
      Emitted.HasBaseline &= !Replaces;
    }
    return Emitted;
  }

  void emitChoice(IRBuilderBase &B, ArrayRef<WideVersion> Wide) {
    // The runtime's cpuid is inline assembly, which flang is not set up for.
    [[maybe_unused]] static bool CanAssemble =
        (InitializeAllAsmParsers(), true);
    Value *Available = B.CreateCall(
        Code.getOrInsertFunction("isochron_processor_level", B.getInt64Ty()));
    for (const WideVersion &V : reverse(Wide)) {
      auto *Chosen = BasicBlock::Create(B.getContext(), V.For->Name, &Entry);
      auto *Narrower = BasicBlock::Create(B.getContext(), "narrower", &Entry);
      B.CreateCondBr(B.CreateICmpSGE(Available, B.getInt64(V.For->Number)),
                     Chosen, Narrower);
      B.SetInsertPoint(Chosen);
      R.OnChoice(B, V.For->Name);
      B.CreateRet(B.CreateCall(V.Code, to_vector(Passed.keys())));
      B.SetInsertPoint(Narrower);
    }
  }

private:
  bool isTooLarge() const {
    return R.M.Statements.size() > MostStatements ||
           Code.getInstructionCount() + VersionSize * Growth > MostInstructions;
  }

  Function *declareVersion(const Level &L) {
    SmallVector<Type *> Types;
    for (Value *V : Passed.keys())
      Types.push_back(V->getType());
    Function *F = Function::Create(
        FunctionType::get(Entry.getReturnType(), Types, false),
        GlobalValue::InternalLinkage, L.Name.rsplit('-').second, Code);
    F->setDoesNotThrow();
    return F;
  }

  /// Nothing if there is no correct plan that is fast enough.
  std::optional<Plan> define(Function &F, const Level &L, double Share) {
    TimeTraceScope Scope("Isochron version", L.Name);
    Machine Target = inheritTarget(F, R.Host, FAM, R.Opts, &L);
    Target.HasFusedMultiplyAdd = R.BaselineTarget.HasFusedMultiplyAdd;
    std::optional<Plan> Chosen = expectedToOptional(R.Map(Target));
    if (!Chosen)
      return std::nullopt;
    double Cycles = weigh(R.M, Chosen->PlannedCycles);
    if (!R.Opts.Force && Cycles > Share * CyclesToBeat)
      return std::nullopt;
    unsigned SizeBefore = Code.getInstructionCount();
    if (errorToBool(checkPlan(R.M, R.Deps, Chosen->Root)) ||
        errorToBool(emitBody(F, *Chosen, Target)))
      return std::nullopt;
    VersionSize = Code.getInstructionCount() - SizeBefore;
    CyclesToBeat = Cycles;
    return Chosen;
  }

  Error emitBody(Function &F, const Plan &Chosen, const Machine &Target) {
    Bindings Values = R.Values;
    for (Value **V : variablesOf(Values))
      *V = F.getArg(Passed.lookup(*V));
    IRBuilder<> B(BasicBlock::Create(F.getContext(), "entry", &F));
    auto *Bail = BasicBlock::Create(F.getContext(), "bail", &F);
    ReturnInst::Create(F.getContext(), B.getFalse(), Bail);
    if (Error Failure = emitNest(B, R.M, R.Deps, Chosen, Values, Bail,
                                 {Target, R.Opts.Force}))
      return Failure;
    B.CreateRet(B.getTrue());
    // The functions after F are its tile bodies.
    if (!Target.HasFusedMultiplyAdd)
      for (Function &Part : make_range(F.getIterator(), Code.end()))
        forbidFusion(Part);
    return Error::success();
  }

  const DispatchRequest &R;
  Function &Entry;
  Module &Code;
  FunctionAnalysisManager &FAM;
  /// Of the widest version so far.
  double CyclesToBeat;
  unsigned VersionSize;
  /// The entry function's values that versions take, and in which position.
  MapVector<Value *, unsigned> Passed;
};

} // namespace

Versions emitWideVersions(IRBuilderBase &B, const DispatchRequest &Request,
                          FunctionAnalysisManager &FAM) {
  if (any_of(Request.Values.Payloads, [](const Instruction *Payload) {
        return Payload && dependsOnLevel(*Payload);
      }))
    return {{}, Request.IsBaselineProfitable};
  Dispatcher D(Request, *B.GetInsertBlock()->getParent(), FAM);
  Versions Emitted = D.emitVersions();
  if (!Emitted.Wide.empty())
    D.emitChoice(B, Emitted.Wide);
  return Emitted;
}

std::string describeVersions(const Versions &Emitted) {
  if (Emitted.Wide.empty())
    return "";
  SmallVector<StringRef> Names;
  if (Emitted.HasBaseline)
    Names.push_back("baseline");
  for (const WideVersion &V : Emitted.Wide)
    Names.push_back(V.For->Name);
  return "; versions: " + join(Names, ", ");
}

} // namespace isochron
