/// \file
/// The command line of isochron-sched.
#ifndef ISOCHRON_SCHED_OPTIONS_H
#define ISOCHRON_SCHED_OPTIONS_H

#include "isochron/Schedule/Scheduler.h"
#include "isochron/Solver/Vector.h"
#include <optional>

namespace isochron {

enum class OutputFormat : uint8_t { Text, Json, Dot, Html };

struct SchedOptions {
  std::string Input;
  std::optional<SchedulerKind> Scheduler;
  /// The file of a schedule to judge.
  std::optional<std::string> Supplied;
  OutputFormat Output = OutputFormat::Text;
  bool OnlyC = false, ScheduleOnly = false, ShowLegalRows = false;
  bool Diophantine = false;

  /// The dimension of the grid of processors; zero for no placement.
  unsigned Grid = 0;
  bool ByVariable = false, ShowLeaves = false;
  unsigned Processors = 0, Block = 0;
  /// Each is "N=100".
  std::vector<std::string> Sizes;

  /// What to do with a polynomial model.
  bool Scan = false, Parametric = false, ListPoints = false;
  std::vector<std::string> TileSizes;

  bool writesScan() const { return Scan || Parametric || !TileSizes.empty(); }
};

/// Exits after --help, --version or an unknown option. Fails if the options do
/// not go together.
llvm::Expected<SchedOptions> parseCommandLine(int Argc, char **Argv);

/// The value of --scheduler that names \p Kind.
llvm::StringRef nameOf(SchedulerKind Kind);

/// The values that \p Sizes give to the parameters of \p M, in order.
llvm::Expected<IntVector> readSizes(const Model &M,
                                    llvm::ArrayRef<std::string> Sizes);
llvm::Expected<IntVector> readSizes(llvm::ArrayRef<std::string> Parameters,
                                    llvm::ArrayRef<std::string> Sizes);

} // namespace isochron

#endif
