/// \file
/// Finds the boxes of cells that a kernel can keep in shared memory.
#ifndef ISOCHRON_LIB_MAPPING_GPUWINDOWS_H
#define ISOCHRON_LIB_MAPPING_GPUWINDOWS_H

#include "GpuPhase.h"

namespace isochron {

/// How the cells of an array follow some rows: in every access, each subscript
/// is one of Extent values from Origin, a form in the values of the rows.
struct Reach {
  Window AtPoint;
  bool IsWritten = false;
  /// Over a whole run of the nest.
  double Accesses = 0;

  /// For boxes of \p Sizes in the last rows, and single values of the others.
  Window over(llvm::ArrayRef<int64_t> Sizes) const;
};

/// For those of the program's arrays that stay near the point of \p Rows in
/// \p Statements, the most used first.
std::vector<Reach> findReaches(const Nest &N,
                               llvm::ArrayRef<unsigned> Statements,
                               llvm::ArrayRef<Row> Rows);

/// Adds \p New if there is room. The elements along \p Innermost are adjacent,
/// and those of a warp, which are \p WarpStep apart, fall in different banks.
bool addWindow(SharedMemory &Shared, const Model &M, Window New,
               unsigned Innermost, const Vector &WarpStep);

} // namespace isochron

#endif
