/// \file
/// Moves arrays between the program and the device.
///
/// On the device an array is a dense box around the cells that the nest
/// touches. The host has an image with the same layout. Loops over exactly the
/// cells that are needed fill it and empty it, so the program's arrays may have
/// any strides, or be tables of rows.
#ifndef ISOCHRON_LIB_CODEGEN_GPUTRANSFERS_H
#define ISOCHRON_LIB_CODEGEN_GPUTRANSFERS_H

#include "GpuProgram.h"

namespace isochron {

/// One direction of the copies.
struct GpuTransfer {
  /// The part of an image that travels, along its outermost dimension.
  struct Slab {
    isl::ast_expr Exists;
    Interval Bounds;
  };
  /// By array.
  std::map<unsigned, Slab> Slabs;
  /// Its arrays are the nest's, and then their images.
  GpuLevel Loops;
};

/// The dimensions are those of the skewed subscripts.
struct DeviceLayout : Buffer {
  llvm::SmallVector<int64_t, 3> Skew;
};

struct GpuTransfers {
  /// By array, for those in the device's memory.
  std::map<unsigned, DeviceLayout> Layouts;
  GpuTransfer In, Out;
};

/// The dimension of \p Layout with the longest stride.
unsigned outermostOf(const Buffer &Layout);

/// Must run under a budget. Refuses arrays whose cells cannot be listed, or
/// cannot be read safely, beforehand.
llvm::Error lowerTransfers(const Model &M, llvm::ArrayRef<Dependence> Deps,
                           const GpuPlan &P, GpuTransfers &Out);

/// \p Arrays are as in GpuTransfer::Loops.
void emitTransfer(llvm::IRBuilderBase &B, const GpuTransfer &T,
                  llvm::ArrayRef<ArrayBinding> Arrays, Evaluator Values);

} // namespace isochron

#endif
