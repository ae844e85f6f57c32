/// \file
/// A model with its dependences, and schedules as text.
#ifndef ISOCHRON_UNITTESTS_SCHEDULE_NEST_H
#define ISOCHRON_UNITTESTS_SCHEDULE_NEST_H

#include "isochron/Check/Checker.h"
#include "isochron/Dependence/ValueFlow.h"
#include "isochron/Model/Equations.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Reader.h"
#include "isochron/Schedule/PermutableBand.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

namespace isochron::test {

/// The rows on the path from \p Root to statement \p Which.
inline std::vector<Row> findRowsOf(const ScheduleNode &Root, unsigned Which) {
  std::vector<Row> Rows = Root.Rows;
  for (const ScheduleNode &Child : Root.Children)
    if (llvm::is_contained(Child.Statements, Which))
      llvm::append_range(Rows, findRowsOf(Child, Which));
  return Rows;
}

struct Nest {
  Model M;
  std::vector<Dependence> Deps;

  /// Reads a model or a system of equations.
  explicit Nest(llvm::StringRef Text) {
    if (looksLikeModel(Text)) {
      M = llvm::cantFail(readModel(Text));
      Deps = llvm::cantFail(computeDependences(M));
    } else {
      M = llvm::cantFail(readEquations(Text)).M;
      Deps = llvm::cantFail(findDefinitions(M)).Flows;
    }
  }

  /// Also checks the schedule.
  ScheduleNode schedule(SchedulerKind Kind,
                        RowStatistics *Counts = nullptr) const {
    ScheduleNode Root;
    llvm::Error Failure = computeSchedule(M, Deps, Kind, Counts).moveInto(Root);
    if (!Failure)
      Failure = checkSchedule(M, Deps, Root);
    EXPECT_EQ(llvm::toString(std::move(Failure)), "");
    return Root;
  }

  unsigned countParallel(const ScheduleNode &Root, unsigned Which) const {
    return countFreeDimensions(M, Which, findRowsOf(Root, Which));
  }

  /// "(i, j + 1)".
  std::string format(llvm::ArrayRef<Row> Rows, unsigned Which) const {
    std::vector<std::string> Forms;
    for (const Row &R : Rows)
      Forms.push_back(formatForm(M, M.Statements[Which], R.at(Which)));
    return "(" + llvm::join(Forms, ", ") + ")";
  }

  /// Each statement's rows.
  std::string format(const ScheduleNode &Root) const {
    std::vector<std::string> Times;
    Times.reserve(Root.Statements.size());
    for (unsigned Which : Root.Statements)
      Times.push_back(format(findRowsOf(Root, Which), Which));
    return llvm::join(Times, " ");
  }
};

inline constexpr const char *MatrixProduct = R"(
  domain [N] -> { S[i, j] : 0 <= i, j < N; T[i, j, k] : 0 <= i, j, k < N }
  read  { T[i, j, k] -> C[i, j]; T[i, j, k] -> A[i, k]; T[i, j, k] -> B[k, j] }
  write { S[i, j] -> C[i, j]; T[i, j, k] -> C[i, j] })";

inline constexpr const char *Factorisation = R"(
  domain [N] -> { L[i, j, k] : 0 <= k < j < i < N; D[i, j] : 0 <= j < i < N;
                  U[i, j, k] : 0 <= k < i <= j < N }
  order { L[i, j, k] -> [0, i, 0, j, 0, k, 0]; D[i, j] -> [0, i, 0, j, 1];
          U[i, j, k] -> [0, i, 1, j, 0, k, 0] }
  read  { L[i, j, k] -> A[i, k]; L[i, j, k] -> A[k, j]; D[i, j] -> A[j, j];
          U[i, j, k] -> A[i, k]; U[i, j, k] -> A[k, j] }
  write { L[i, j, k] -> A[i, j]; D[i, j] -> A[i, j]; U[i, j, k] -> A[i, j] })";

/// \p Count sweeps in a time loop. Each reads both neighbours from the one
/// before it.
inline std::string makeRing(unsigned Count, const std::string &Size = "N") {
  std::string Text = "context [T, N] -> { : }";
  for (unsigned Which = 0; Which != Count; ++Which)
    Text += llvm::formatv(R"(
      domain {{ S{0}[t, i] : 0 <= t < T and 0 < i < {2} }
      order {{ S{0}[t, i] -> [0, t, {0}, i, 0] }
      read {{ S{0}[t, i] -> A{1}[i - 1]; S{0}[t, i] -> A{1}[i + 1] }
      write {{ S{0}[t, i] -> A{0}[i] }
      )",
                          Which, (Which + Count - 1) % Count, Size);
  return Text;
}

} // namespace isochron::test

#endif
