/// \file
/// Follows, down a tree, the dependent pairs that nothing has ordered yet.
#ifndef ISOCHRON_LIB_CHECK_OPENPAIRS_H
#define ISOCHRON_LIB_CHECK_OPENPAIRS_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"

namespace isochron {

constexpr unsigned long CheckOperations = 60'000'000;

/// What is left of some dependences that had one relation.
struct OpenPairs {
  unsigned Source = 0, Sink = 0;
  bool IsReorderable = false;
  isl::map Pairs;
  /// Positions in the list of dependences.
  llvm::SmallVector<unsigned, 3> Dependences;

  /// The pairs whose distance in \p R, sink minus source, is at most \p Bound.
  isl::map atMost(const Row &R, int64_t Bound) const;
  /// The pairs whose distance in \p R is at least \p Bound.
  isl::map atLeast(const Row &R, int64_t Bound) const;
  /// The pairs less than \p Width apart in \p R.
  isl::map within(const Row &R, int64_t Width) const;

  /// Fails if \p Some of these pairs exist.
  llvm::Error forbid(const Model &M, const isl::map &Some,
                     const llvm::Twine &Rule) const;
  /// Fails if a pair goes backwards in \p R, which belongs to \p Owner.
  llvm::Error forbidBackwards(const Model &M, const Row &R,
                              llvm::StringRef Owner) const;
  /// Fails if a pair is at any distance but zero in \p R.
  llvm::Error forbidApart(const Model &M, const Row &R,
                          const llvm::Twine &Rule) const;
};

using OpenList = std::vector<OpenPairs>;

OpenList openAll(llvm::ArrayRef<Dependence> Deps);

/// Keeps the pairs less than \p Width apart in \p R.
void keepWithin(OpenList &Open, const Row &R, int64_t Width);

/// Returns what stays open in each of \p Parts, which run one after another.
llvm::Expected<std::vector<OpenList>>
splitAmong(const Model &M, const OpenList &Open,
           llvm::ArrayRef<llvm::ArrayRef<unsigned>> Parts);

/// Fails unless \p Parts together hold each of \p Whole once and nothing else.
llvm::Error checkPartition(llvm::ArrayRef<unsigned> Whole,
                           llvm::ArrayRef<llvm::ArrayRef<unsigned>> Parts);

/// Fails unless \p Statements are all those of \p M, ascending.
llvm::Error checkRoot(const Model &M, llvm::ArrayRef<unsigned> Statements);

/// Fails unless each row has a form that fits each of \p Statements.
llvm::Error checkForms(const Model &M, llvm::ArrayRef<unsigned> Statements,
                       llvm::ArrayRef<Row> Rows);

/// The statements of each child of \p Node.
template <typename NodeType>
std::vector<llvm::ArrayRef<unsigned>> partsOf(const NodeType &Node) {
  std::vector<llvm::ArrayRef<unsigned>> Parts;
  for (const NodeType &Child : Node.Children)
    Parts.push_back(Child.Statements);
  return Parts;
}

} // namespace isochron

#endif
