/// \file
/// Finds the pairs of instances whose order matters.
#ifndef ISOCHRON_DEPENDENCE_DEPENDENCES_H
#define ISOCHRON_DEPENDENCE_DEPENDENCES_H

#include "isochron/Model/Schedule.h"

namespace isochron {

/// The pairs of distinct instances in which two accesses touch one cell, at
/// least one writes it, and one loop (or the text) puts the source first.
struct Dependence {
  enum DependenceKind : uint8_t { Flow, Anti, Output };

  unsigned Source = 0, Sink = 0;
  unsigned SourceAccess = 0, SinkAccess = 0;
  DependenceKind Kind = Flow;
  /// The depth of the loop that carries it; the number of shared loops if only
  /// the text orders the pair.
  unsigned Level = 0;
  /// Both accesses belong to updates of one reduction, so the two instances may
  /// run in either order, though not at once.
  bool IsReorderable = false;
  /// Source instance -> sink instance; never empty.
  isl::map Relation;
  /// Relation may hold more than the dependent pairs, and pairs outside the
  /// statements' domains.
  bool IsApproximate = false;
};

constexpr unsigned DefaultExactOperations = 10'000'000;

/// Returns the memory-based dependences of \p M, pairwise per array.
///
/// Once \p ExactOperations are spent, the accesses that remain to be compared
/// give way to the octagons around them. The most intricate are compared last.
/// Fails only if that runs out of budget too.
llvm::Expected<std::vector<Dependence>>
computeDependences(const Model &M,
                   unsigned ExactOperations = DefaultExactOperations);

/// The number of loops around both statements.
unsigned countSharedLoops(const Statement &A, const Statement &B);

/// Returns the strongly connected components that \p Edges make of
/// \p Statements, in a topological order that stays close to the text.
/// Edges with an end outside \p Statements are ignored.
std::vector<std::vector<unsigned>>
findComponents(llvm::ArrayRef<unsigned> Statements,
               llvm::ArrayRef<std::pair<unsigned, unsigned>> Edges);

/// The pairs of \p D that have equal values in all of \p Rows.
isl::map restrictToEqual(const Model &M, const Dependence &D,
                         llvm::ArrayRef<Row> Rows);

/// The values of sink minus source in \p Rows, over the pairs of \p D.
isl::set distancesIn(const Model &M, const Dependence &D,
                     llvm::ArrayRef<Row> Rows);

} // namespace isochron

#endif
