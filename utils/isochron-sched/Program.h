/// \file
/// An input file of either kind, with its dependences.
#ifndef ISOCHRON_SCHED_PROGRAM_H
#define ISOCHRON_SCHED_PROGRAM_H

#include "isochron/Dependence/ValueFlow.h"
#include "isochron/Model/Equations.h"

namespace isochron {

/// A model in isl's notation has formulas too: each calls a function named
/// after its statement.
struct Program : EquationSystem {
  bool IsEquations = false;
  /// Each cell is written once, and the text gives no order.
  bool IsSingleAssignment = false;
  /// What a schedule must keep: the flow of values between equations, or the
  /// order of conflicting accesses in a model.
  std::vector<Dependence> Deps;

  llvm::Expected<ValueFlow> findFlow() const {
    return IsSingleAssignment ? findDefinitions(M) : findLastWrites(M);
  }
};

/// For each statement, instance -> time. All times have one length.
using Times = std::vector<isl::map>;

/// Reads \p Path, or the standard input for "-", as UTF-8 or marked UTF-16.
/// The result has no byte-order mark, and its lines end in line feeds.
llvm::Expected<std::string> readFile(llvm::StringRef Path);

llvm::Expected<Program> readProgram(llvm::StringRef Text, llvm::StringRef File);

/// The times of \p Root, in which a sequence is a row of constants unless the
/// dependences allow its children to run together.
Times flatten(const Program &P, const ScheduleNode &Root);

} // namespace isochron

#endif
