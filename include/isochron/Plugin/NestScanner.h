/// \file
/// Gives tight loops to a nest whose domain is not a polyhedron.
#ifndef ISOCHRON_PLUGIN_NESTSCANNER_H
#define ISOCHRON_PLUGIN_NESTSCANNER_H

#include "isochron/Lift/LiftedNest.h"
#include "isochron/Lift/LoopCells.h"
#include "isochron/Plugin/GeneratedCode.h"
#include "isochron/Plugin/Options.h"

namespace isochron {

class NestScanner {
public:
  /// Takes a candidate through the polyhedral phases.
  using Phases =
      llvm::function_ref<llvm::Expected<std::string>(const Candidate &)>;

  NestScanner(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
              const Options &Opts, GeneratedCode &Output, Phases Reorder)
      : F(F), FAM(FAM), Opts(Opts), Output(Output), Reorder(Reorder) {}

  /// Has \p C scanned, reordered or both, and returns what was done. After a
  /// refusal the function is unchanged. A candidate is refused if it is better
  /// to scan the loops inside it.
  llvm::Expected<std::string> transform(const Candidate &C);

private:
  llvm::LoopInfo &loops();
  llvm::Loop &loopAt(llvm::BasicBlock *Header);
  bool isCurved(const Candidate &C);
  bool triesReorderingFirst(const Candidate &C);
  bool hasMasks();
  unsigned minIterations(const LoopCells &Cells);
  LongRow findLongRow(llvm::Loop &L);
  std::unique_ptr<LoopCells> plan(llvm::Loop &L, LongRow Row = {});
  bool handOn(const Candidate &C);
  void note(const Candidate &C, std::string Summary);
  bool shareAmongThreads(const Candidate &C);
  void scan(const Candidate &C);
  void scanInside(const Candidate &C);
  void scanVersion(const Candidate &C);
  void scanRemainder(const Candidate &C, bool HasShortRows);

  llvm::Function &F;
  llvm::FunctionAnalysisManager &FAM;
  const Options &Opts;
  GeneratedCode &Output;
  Phases Reorder;
  unsigned Cuts = 0;
  /// What became of the loops that were handed on.
  llvm::SmallVector<std::string> Summaries;
  /// The first limit that kept a loop from being cut.
  std::string Limit;
};

} // namespace isochron

#endif
