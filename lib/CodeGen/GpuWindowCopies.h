/// \file
/// Has a block work on windows in shared memory instead of the arrays.
#ifndef ISOCHRON_LIB_CODEGEN_GPUWINDOWCOPIES_H
#define ISOCHRON_LIB_CODEGEN_GPUWINDOWCOPIES_H

#include "GpuProgram.h"

namespace isochron {

/// \p L holds the instances of one box. Redirects their accesses, and adds
/// phases that fill the windows before them and empty the windows after.
void addWindowCopies(GpuLevel &L, const GpuPlan &Whole);

/// Appends the windows of \p L to \p Bound, for the box that \p Values has
/// bound.
void bindWindows(llvm::IRBuilderBase &B, const GpuLevel &L,
                 const Evaluator &Values, llvm::Value *Shared, Bindings &Bound);

} // namespace isochron

#endif
