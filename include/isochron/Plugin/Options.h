/// \file
/// What the user chose: by flag, by pass parameter or by annotation.
#ifndef ISOCHRON_PLUGIN_OPTIONS_H
#define ISOCHRON_PLUGIN_OPTIONS_H

#include "isochron/Schedule/Scheduler.h"
#include "isochron/Support/Rationing.h"

namespace isochron {

enum class TargetKind : uint8_t { Cpu, Multicore, Gpu };

/// What -isochron-print can show of each nest.
enum class Printed : uint8_t { Model, Dependences, Plan, IR };

struct Options {
  TargetKind Target = TargetKind::Cpu;
  SchedulerKind Scheduler = SchedulerKind::Auto;
  bool UsePlacement = true;
  bool Force = false;
  bool IsOff = false;
  /// Whether to add versions for wider vectors; by default, unless forced.
  std::optional<bool> Dispatch;
  /// As -O2 asks: a nest gets one version, unless Dispatch is given.
  bool SavesCompileTime = false;
  /// Have programs say which version of each nest they run.
  bool Trace = false;
  /// Where not zero, these replace what the target says of itself.
  unsigned VectorBits = 0, VectorRegisters = 0, L1Bytes = 0, L2Bytes = 0;
  /// The budget of exact dependence analysis.
  unsigned ExactOperations = DefaultExactOperations;
  /// For rationBudgets.
  unsigned Ration = NoRation;
  /// One bit for each Printed.
  unsigned Print = 0;
  /// The function passes that generated code goes through.
  std::string CleanUp;
  /// Empty for no report.
  std::string ReportFolder;

  bool prints(Printed What) const { return Print >> unsigned(What) & 1; }
};

Options optionsFromFlags();

/// Returns \p Base changed by a list such as "target=multicore;force".
llvm::Expected<Options> applySettings(Options Base, llvm::StringRef Settings);

} // namespace isochron

#endif
