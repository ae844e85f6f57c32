#include "isochron/Plugin/NestScanner.h"
#include "isochron/CodeGen/CellLoops.h"
#include "isochron/Lift/RowFunction.h"
#include "isochron/Plugin/RowThreads.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace isochron {

/// Each cut copies its loop, with the loops inside that are cut in turn.
constexpr unsigned MaxCuts = 16;

static bool hasOnlyRows(const Loop &L) {
  return !L.isInnermost() && all_of(L, std::mem_fn(&Loop::isInnermost));
}

LoopInfo &NestScanner::loops() { return FAM.getResult<LoopAnalysis>(F); }

Loop &NestScanner::loopAt(BasicBlock *Header) {
  return *loops().getLoopFor(Header);
}

bool NestScanner::isCurved(const Candidate &C) {
  return any_of(C.Headers, [&](BasicBlock *Header) {
    return !findCurvedComparisons(loopAt(Header), loops()).empty();
  });
}

bool NestScanner::triesReorderingFirst(const Candidate &C) {
  return all_of(C.Headers, [&](BasicBlock *Header) {
    return !isCurved({{Header}}) || favoursReordering(loopAt(Header), loops());
  });
}

bool NestScanner::hasMasks() {
  auto *Vector = FixedVectorType::get(Type::getFloatTy(F.getContext()), 8);
  return FAM.getResult<TargetIRAnalysis>(F).isLegalMaskedStore(Vector, Align(4),
                                                               0);
}

/// The time that finding the cuts takes, where that for one parabola is 1.
static unsigned costOfCuts(const LoopCells &Cells) {
  constexpr unsigned Bisection = 3;
  unsigned Halves = 1 + 2 * Bisection * Cells.Rounded.size();
  for (const ExactPolynomial &Cutter : Cells.Cutters)
    if (unsigned Degree = Cells.Reader.degreeOf(Cutter); Degree > 1)
      Halves += 1 + 2 * Bisection * (Degree - 2);
  return std::max(Halves / 2, 1U);
}

/// How many iterations of an innermost loop take as long as its cuts.
static unsigned lengthOfCuts(const LoopCells &Cells, bool InVectors) {
  constexpr size_t Scalar = 96, Instructions = 16384, Least = 160, Most = 1024;
  for (BasicBlock *BB : Cells.L.blocks())
    InVectors &= none_of(*BB, [](const Instruction &I) {
      return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && !isLibraryRoot(I);
    });
  size_t Length =
      std::clamp(Instructions / countInstructions(Cells.L), Least, Most);
  return costOfCuts(Cells) * (InVectors ? Length : Scalar);
}

/// How long a loop must be to repay the search for its cuts.
unsigned NestScanner::minIterations(const LoopCells &Cells) {
  constexpr unsigned Rows = 64, Planes = 16;
  const Loop &L = Cells.L;
  if (Opts.Force)
    return 1;
  if (L.isInnermost())
    return lengthOfCuts(Cells, hasMasks() && Cells.Roots.empty() &&
                                   !favoursReordering(L, loops()));
  if (hasOnlyRows(L))
    return Rows;
  // A length that the source fixes has been judged already.
  auto HasNoSymbol = [](const ExactPolynomial &P) -> std::optional<int> {
    if (variablesOf(P).size() > 1)
      return std::nullopt;
    return 1;
  };
  return Cells.Stays.decide(HasNoSymbol) ? 1 : Planes;
}

/// Null if \p L is not to be cut.
std::unique_ptr<LoopCells> NestScanner::plan(Loop &L, LongRow Row) {
  Expected<std::unique_ptr<LoopCells>> Cells = planCells(L, FAM, Row);
  if (Cells)
    return std::move(*Cells);
  std::string Cause = toString(Cells.takeError());
  if (Limit.empty())
    Limit = Cause;
  return nullptr;
}

/// Under force, every row is long.
LongRow NestScanner::findLongRow(Loop &L) {
  for (Loop *Row : L)
    if (!Opts.Force && Row->isInnermost() && !favoursReordering(*Row, loops()))
      if (std::unique_ptr<LoopCells> Cells = plan(*Row))
        return {Row, lengthOfCuts(*Cells, /*InVectors=*/true)};
  return {};
}

void NestScanner::note(const Candidate &C, std::string Summary) {
  FAM.invalidate(F, PreservedAnalyses::none());
  if (const DebugLoc &Location = C.Locations.front())
    Summary = "at line " + utostr(Location.getLine()) + ": " + Summary;
  if (!is_contained(Summaries, Summary))
    Summaries.push_back(Summary);
}

bool NestScanner::handOn(const Candidate &C) {
  std::optional<std::string> Summary = expectedToStdOptional(Reorder(C));
  if (Summary)
    note(C, *Summary);
  return Summary.has_value();
}

bool NestScanner::shareAmongThreads(const Candidate &C) {
  Options Serial = Opts;
  Serial.Target = TargetKind::Cpu;
  auto Tighten = [&](Function &Copy) {
    auto Decline = [](const Candidate &) -> Expected<std::string> {
      return refuse("it is generated code");
    };
    NestScanner(Copy, FAM, Serial, Output, Decline)
        .scanInside(findCandidates(Copy, FAM).front());
  };
  if (errorToBool(shareRows(C, FAM, Opts, Output, Tighten)))
    return false;
  note(C, "threads over tight rows");
  // Runs that are too small for threads deserve tight loops as well.
  reopenFallBack(loopAt(C.Headers.front()));
  NestScanner(F, FAM, Serial, Output, Reorder).scanInside(C);
  return true;
}

void NestScanner::scanInside(const Candidate &C) {
  for (const Candidate &Part : splitCandidate(C, FAM)) {
    if (Part.Depth > 1 && triesReorderingFirst(Part) && handOn(Part))
      continue;
    if (Part.Headers.size() == 1)
      scan(Part);
    else
      scanInside(Part);
  }
}

void NestScanner::scanVersion(const Candidate &C) {
  const Loop &L = loopAt(C.Headers.front());
  bool IsNest = !L.isInnermost(), IsPlane = hasOnlyRows(L);
  bool WantsDevice = Opts.Target == TargetKind::Gpu && IsNest;
  if ((WantsDevice || triesReorderingFirst(C)) && handOn(C))
    return;
  if (Opts.Target != TargetKind::Multicore || !IsPlane || !isCurved(C))
    return scanInside(C);
  if (!shareAmongThreads(C) && !handOn(C))
    scanInside(C);
}

/// Masks are the better way through short rows, where there are any.
void NestScanner::scanRemainder(const Candidate &C, bool HasShortRows) {
  if (C.Depth > 1 && !handOn(C) && !(HasShortRows && hasMasks()))
    scanInside(C);
}

void NestScanner::scan(const Candidate &C) {
  Loop &L = loopAt(C.Headers.front());
  std::unique_ptr<LoopCells> Cells =
      Cuts < MaxCuts ? plan(L, findLongRow(L)) : nullptr;
  if (!Cells)
    return scanInside(C);
  ++Cuts;
  std::optional<unsigned> FirstShort = Cells->FirstShortVersion;
  SmallVector<BasicBlock *> Versions =
      emitCellLoops(*Cells, minIterations(*Cells));
  Cells.reset();
  FAM.invalidate(F, PreservedAnalyses::none());
  auto VersionAt = [&](BasicBlock *Header) {
    return Candidate{{Header}, C.Locations, C.Depth};
  };
  unsigned Long = FirstShort.value_or(Versions.size());
  for (BasicBlock *Header : ArrayRef(Versions).take_front(Long))
    scanVersion(VersionAt(Header));
  // The remark is about the way that large sizes take.
  SaveAndRestore Unreported(Summaries);
  for (BasicBlock *Header : drop_begin(Versions, Long))
    scanRemainder(VersionAt(Header), true);
  scanRemainder(C, FirstShort.has_value());
}

Expected<std::string> NestScanner::transform(const Candidate &C) {
  if (!isCurved(C))
    return Reorder(C);
  bool Starts = false, StartsInside = false;
  for (BasicBlock *Header : C.Headers)
    for (Loop *L : loopAt(Header).getLoopsInPreorder()) {
      bool IsOwn =
          L->getHeader() == Header ||
          (L->isInnermost() && L->getParentLoop()->getHeader() == Header);
      if (!Starts && plan(*L))
        (IsOwn && C.Headers.size() == 1 ? Starts : StartsInside) = true;
    }
  if ((!Starts && !StartsInside) || triesReorderingFirst(C)) {
    Expected<std::string> Summary = Reorder(C);
    if (Summary && !Limit.empty())
      return *Summary + "; its domain is not scanned: " + Limit;
    if (Summary || (!Starts && !StartsInside && Limit.empty()))
      return Summary;
    consumeError(Summary.takeError());
  }
  if (!Starts)
    return refuse(StartsInside ? "the loops inside it get tight bounds instead"
                               : "its domain cannot be scanned: " + Limit);
  TimeTraceScope Scope("Isochron scanning");
  scan(C);
  Summaries.insert(Summaries.begin(), "tight loops scan its polynomial domain");
  return join(Summaries, "; ");
}

} // namespace isochron
