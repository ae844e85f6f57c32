/// \file
/// Takes one program through what the options ask for.
#ifndef ISOCHRON_SCHED_DRIVER_H
#define ISOCHRON_SCHED_DRIVER_H

#include "Formats.h"
#include "Options.h"
#include "isochron/Placement/Placement.h"

namespace isochron {

enum ExitStatus : uint8_t { Success, Failure, Unschedulable };

/// Prints \p E on the standard error, after what has been printed so far.
ExitStatus fail(llvm::Error E, const llvm::Twine &Prefix = "");

class Driver {
public:
  Driver(const Program &P, llvm::StringRef File, const SchedOptions &Opts);

  /// Prints the report as it goes, unless another format is wanted.
  ExitStatus run();
  const Findings &findings() const { return Found; }

private:
  ExitStatus judgeSupplied();
  ExitStatus schedule();
  llvm::Expected<ScheduleNode> runScheduler(SchedulerKind Kind);
  /// Says why there is no schedule.
  ExitStatus explain(llvm::Error Cause);
  /// Reports what follows from the legal times \p When.
  ExitStatus finish(const Times &When);

  ExitStatus place();
  llvm::Expected<PlacementProblem> pose() const;
  llvm::Error reportTraffic(const PlacementProblem &Problem,
                            const Placement &Placed,
                            llvm::ArrayRef<int64_t> Sizes);

  const Program &P;
  const Model &M;
  const SchedOptions &Opts;
  /// Starts an error about the input.
  std::string Prefix;
  Findings Found;
  llvm::raw_string_ostream Kept;
  llvm::raw_ostream &OS, &Verdicts;
};

} // namespace isochron

#endif
