#include "isochron/Plugin/NestSearch.h"
#include "isochron/Plugin/Host.h"
#include "isochron/Plugin/NestScanner.h"
#include "isochron/Plugin/Phases.h"
#include "isochron/Support/Refusal.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace isochron {

/// Loop properties, which follow a loop when it is inlined.
constexpr char TriedMark[] = "isochron.tried";
constexpr char OffMark[] = "isochron.off";

static bool forbidsTransformation(const Loop *L) {
  return getBooleanLoopAttribute(L, OffMark) ||
         hasDisableAllTransformsHint(L) ||
         getOptionalBoolLoopAttribute(L, "llvm.loop.vectorize.enable") ==
             false ||
         getOptionalIntLoopAttribute(L, "llvm.loop.vectorize.width") == 1;
}

/// At least the number of times that the innermost loops of \p L iterate.
static uint64_t countIterations(const Loop *L, ScalarEvolution &Evolution) {
  uint64_t Inner = L->isInnermost();
  for (const Loop *Child : *L)
    Inner = SaturatingAdd(Inner, countIterations(Child, Evolution));
  uint64_t Trips = Evolution.getSmallConstantMaxTripCount(L);
  return Trips ? SaturatingMultiply(Trips, Inner) : UINT64_MAX;
}

namespace {

/// A loop that was left as it is.
struct Miss {
  BasicBlock *Header;
  Verdict Outcome;
  std::string Cause;
  DebugLoc CauseLocation;
  bool HoldsTransformedNest = false;
};

class NestSearch {
public:
  NestSearch(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
             ModuleOutput &Output)
      : F(F), FAM(FAM), Opts(Opts), Output(Output),
        Obstacle(Opts.IsOff ? "Isochron is turned off for the function"
                            : findObstacle(F, FAM)) {}

  bool run() {
    bool Changed = visitAll(findCandidates(F, FAM));
    for (const Miss &M : Misses)
      remarkOn(M);
    for (Loop *L : loops().getLoopsInPreorder()) {
      if (Opts.IsOff)
        addStringMetadataToLoop(L, OffMark, 1);
      if (isNest(L))
        addStringMetadataToLoop(L, TriedMark, 1);
    }
    return Changed;
  }

private:
  LoopInfo &loops() { return FAM.getResult<LoopAnalysis>(F); }

  bool mayBeInlined() const {
    return F.isDiscardableIfUnused() && !F.hasFnAttribute(Attribute::NoInline);
  }

  /// Single loops are the vectoriser's, unless they fold into nests. Diverting
  /// one would also spoil the nest that it may later be inlined into.
  bool isNest(const Loop *L) const {
    return Opts.Force || !L->isInnermost() || (!mayBeInlined() && mayFold(*L));
  }

  bool holdsNewNest(const Candidate &C) {
    return any_of(C.Headers, [&](BasicBlock *Header) {
      const Loop *L = loops().getLoopFor(Header);
      return isNest(L) && !getBooleanLoopAttribute(L, TriedMark);
    });
  }

  bool isTiny(const Candidate &C) {
    constexpr uint64_t MaxIterations = 100;
    // Not the cached analysis: later passes must find that as they left it.
    ScalarEvolution Evolution(F, FAM.getResult<TargetLibraryAnalysis>(F),
                              FAM.getResult<AssumptionAnalysis>(F),
                              FAM.getResult<DominatorTreeAnalysis>(F), loops());
    return all_of(C.Headers, [&](BasicBlock *Header) {
      return countIterations(loops().getLoopFor(Header), Evolution) <=
             MaxIterations;
    });
  }

  bool visitAll(ArrayRef<Candidate> Candidates) {
    bool Changed = false;
    for (const Candidate &C : Candidates)
      Changed |= visit(C);
    return Changed;
  }

  bool visit(const Candidate &C) {
    if (!holdsNewNest(C))
      return false;
    Verdict Outcome = {
        &F, C.Locations.front(),
        loops().getLoopFor(C.Headers.back())->getLocRange().getEnd()};
    Expected<std::string> Summary = transform(C, Outcome.Explanation);
    if (Summary) {
      FAM.invalidate(F, PreservedAnalyses::none());
      remarkOn(C, *Summary, std::move(Outcome));
      return true;
    }
    if (C.Headers.size() > 1) {
      consumeError(Summary.takeError());
      return visitAll(splitCandidate(C, FAM));
    }

    size_t Own = Misses.size();
    bool IsTooSmall = Summary.errorIsA<TooSmall>();
    Misses.push_back(makeMiss(C, std::move(Outcome), Summary.takeError()));
    if (!IsTooSmall && visitAll(splitCandidate(C, FAM)))
      return Misses[Own].HoldsTransformedNest = true;
    // One remark stands for the whole nest.
    Misses.truncate(Own + 1);
    return false;
  }

  Expected<std::string> transform(const Candidate &C,
                                  std::string &Explanation) {
    if (!Obstacle.empty())
      return refuse(Obstacle);
    for (BasicBlock *Header : C.Headers)
      for (Loop *L : loops().getLoopFor(Header)->getLoopsInPreorder())
        if (forbidsTransformation(L))
          return make_error<LiftRefusal>(
              L->getStartLoc(), "optimisation is turned off for a loop");
    // Under force too if it may be inlined, where a diverted nest would spoil
    // the one around it.
    if ((!Opts.Force || mayBeInlined()) && isTiny(C))
      return refuse("it has too few iterations to repay a new version");
    auto Reorder = [&](const Candidate &Part) {
      return transformNest(Part, FAM, Opts, Output.Code, Explanation);
    };
    return NestScanner(F, FAM, Opts, Output.Code, Reorder).transform(C);
  }

  static Miss makeMiss(const Candidate &C, Verdict Outcome, Error Refusal) {
    Miss M = {C.Headers.front(), std::move(Outcome)};
    M.Cause = toString(handleErrors(std::move(Refusal),
                                    [&](std::unique_ptr<LiftRefusal> Located) {
                                      M.CauseLocation = Located->Location;
                                      return Error(std::move(Located));
                                    }));
    return M;
  }

  void remarkOn(const Candidate &C, StringRef Summary, Verdict Outcome) {
    Outcome.IsTransformed = true;
    for (auto [Position, Location] : enumerate(C.Locations)) {
      OptimizationRemark R(PassName, "Transformed", Location,
                           C.Headers[Position]);
      R << "transformed the loop nest";
      if (Position == 0)
        R << ": " << ore::NV("Plan", Summary);
      else if (const DebugLoc &First = C.Locations.front())
        R << " together with the one at line "
          << ore::NV("Line", First.getLine());
      OptimizationRemarkEmitter(&F).emit(R);
      if (Position == 0)
        report(Outcome, R);
    }
  }

  void remarkOn(const Miss &M) {
    OptimizationRemarkMissed R(PassName, "Unchanged", M.Outcome.Start,
                               M.Header);
    R << (M.HoldsTransformedNest ? "left the outer loop unchanged: "
                                 : "left the loop nest unchanged: ")
      << ore::NV("Cause", M.Cause);
    if (M.CauseLocation && M.CauseLocation.getLine())
      R << " (line " << ore::NV("Line", M.CauseLocation.getLine()) << ")";
    OptimizationRemarkEmitter(&F).emit(R);
    report(M.Outcome, R);
  }

  void report(Verdict Outcome, const DiagnosticInfoOptimizationBase &Remark) {
    if (Opts.ReportFolder.empty())
      return;
    Outcome.Text = Remark.getMsg();
    Output.Report.add(Outcome);
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  const Options &Opts;
  ModuleOutput &Output;
  StringRef Obstacle;
  SmallVector<Miss, 4> Misses;
};

} // namespace

bool transformFunction(Function &F, FunctionAnalysisManager &FAM,
                       const Options &Opts, ModuleOutput &Output) {
  if (F.isDeclarationForLinker() || isGenerated(F) ||
      FAM.getResult<LoopAnalysis>(F).empty())
    return false;
  Expected<Options> Own = applyAnnotations(Opts, F);
  if (!Own) {
    F.getContext().emitError("isochron: in the annotation of " + F.getName() +
                             ": " + toString(Own.takeError()));
    return false;
  }
  // Each version of each nest takes as long to compile as the first.
  constexpr size_t MostLoopsWithVersions = 128;
  if (FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder().size() >
      MostLoopsWithVersions)
    Own->Dispatch = Own->Dispatch.value_or(false);
  return NestSearch(F, FAM, *Own, Output).run();
}

} // namespace isochron
