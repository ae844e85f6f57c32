/// \file
/// Schedules as trees of integer affine rows.
#ifndef ISOCHRON_MODEL_SCHEDULE_H
#define ISOCHRON_MODEL_SCHEDULE_H

#include "isochron/Model/Model.h"
#include <map>

namespace isochron {

/// Iterators . i + Parameters . p + Constant, for one statement. Missing
/// trailing coefficients are zero.
struct AffineForm {
  llvm::SmallVector<int64_t, 4> Iterators;
  llvm::SmallVector<int64_t, 4> Parameters;
  int64_t Constant = 0;

  /// The form that returns iterator \p Which of \p Depth.
  static AffineForm iterator(unsigned Which, unsigned Depth);

  /// This form as a function of the instances of \p S.
  isl::aff on(const Statement &S) const;
};

/// One dimension of time or space: a form for each statement under it.
using Row = std::map<unsigned, AffineForm>;

/// Maps each instance of statement \p Which to its values in \p Rows.
isl::multi_aff applyRows(const Model &M, unsigned Which,
                         llvm::ArrayRef<Row> Rows);

/// The values that the instances of \p Statements have in \p Rows.
isl::set pointsIn(const Model &M, llvm::ArrayRef<unsigned> Statements,
                  llvm::ArrayRef<Row> Rows);

struct ScheduleNode {
  enum NodeKind : uint8_t {
    /// Statements, whose instances left unordered by the rows above are
    /// independent.
    Leaf,
    /// Children, one after another.
    Sequence,
    /// Rows in lexicographic order, then the only child.
    Band,
  };

  NodeKind Kind = Leaf;
  /// Every statement at or below this node, ascending.
  std::vector<unsigned> Statements;
  std::vector<Row> Rows;
  /// No dependence that reaches the band goes backwards in any of its rows.
  bool IsPermutable = false;
  std::vector<ScheduleNode> Children;
};

} // namespace isochron

#endif
