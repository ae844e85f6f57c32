/// \file
/// A statement in numbers, for the cost model: how long its loops typically are
/// and how its subscripts move. Nothing here decides legality.
#ifndef ISOCHRON_LIB_MAPPING_PROFILE_H
#define ISOCHRON_LIB_MAPPING_PROFILE_H

#include "isochron/Model/Schedule.h"

namespace isochron {

using Vector = llvm::SmallVector<double, 6>;

struct AccessShape {
  /// The slope of each subscript in each iterator, and its constant.
  llvm::SmallVector<Vector, 3> Slopes;
  Vector Constants;
  /// One bit per iterator that moves the access.
  uint32_t Iterators = 0;
  /// Those that do so through a division or data, and through a case split.
  uint32_t Irregular = 0, Clamped = 0;
  /// The statement's first access with the same subscripts.
  unsigned Cell = 0;
  bool IsAlwaysTouched = true;
  /// The instance that writes the cell may also write it, or then read it,
  /// under other subscripts.
  bool HasOtherName = false;
};

struct Profile {
  /// Trip counts: exact bounds where there are any, else a guess.
  Vector Extents;
  double Instances = 1;
  /// One bit per iterator that only counts blocks of an inner one.
  uint32_t BlockCounters = 0;
  /// The forms that are the same in all instances.
  std::vector<AffineForm> Equalities;
  std::vector<AccessShape> Accesses;
  /// For each operation, one bit per iterator that its value depends on through
  /// subscripts and indices.
  std::vector<uint32_t> OperationIterators;
  /// The size of the elements that set the vector length.
  unsigned ElementBits = 8;
};

Profile profileStatement(const Model &M, const Statement &S);

/// For each of \p Forms, the step in iterator space that raises it by one and
/// keeps the others; empty for a form that the earlier ones determine.
///
/// The forms (t, t + i) give the steps (1, -1) and (0, 1).
std::vector<Vector> findDirections(llvm::ArrayRef<const AffineForm *> Forms,
                                   unsigned Depth);

/// One bit per iterator that \p Direction moves.
uint32_t iteratorsMovedBy(const Vector &Direction);

/// How far each subscript moves along \p Direction.
Vector stepAlong(const AccessShape &Shape, const Vector &Direction);

/// Whether the access can change cell along \p Direction.
bool movesAlong(const AccessShape &Shape, const Vector &Direction);

} // namespace isochron

#endif
