/// \file
/// The results of a run, written for other programs and for browsers.
#ifndef ISOCHRON_SCHED_FORMATS_H
#define ISOCHRON_SCHED_FORMATS_H

#include "Program.h"
#include "isochron/Dependence/ReducedGraph.h"
#include "isochron/Report/Html.h"

namespace isochron {

struct Findings {
  ReducedGraph Graph;
  /// Only from a scheduler.
  std::optional<ScheduleNode> Tree;
  /// Empty if there is no legal schedule.
  Times When;
  /// Only from placement: for each statement, instance -> processor, and the
  /// rows of the communication table.
  std::vector<isl::map> Where;
  std::vector<TableRow> Transfers;
  std::string LoopNest;
  /// The report as text, up to the loop nest.
  std::string Text;
};

void writeJson(llvm::raw_ostream &OS, const Program &P, const Findings &F);
void writeDot(llvm::raw_ostream &OS, const Program &P, const Findings &F);
void writeHtml(llvm::raw_ostream &OS, const Program &P, const Findings &F,
               llvm::StringRef File, llvm::StringRef Source);

} // namespace isochron

#endif
