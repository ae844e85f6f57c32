/// \file
/// Emits a planned loop nest as IR.
#ifndef ISOCHRON_CODEGEN_NESTEMITTER_H
#define ISOCHRON_CODEGEN_NESTEMITTER_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Lift/Bindings.h"
#include "isochron/Mapping/Machine.h"
#include "isochron/Model/Plan.h"
#include "llvm/IR/IRBuilder.h"

namespace isochron {

struct EmitOptions {
  Machine Target;
  /// Run, and start threads, whatever the size.
  bool Force = false;
};

/// Emits an i1 that says whether the nest is large enough, for \p Parameters,
/// to repay its guards and set-up. The code is short and has no branch.
llvm::Value *emitSizeTest(llvm::IRBuilderBase &B, const Model &M, const Plan &P,
                          llvm::ArrayRef<llvm::Value *> Parameters);

/// Emits \p P at the end of the builder's block, and leaves the builder at the
/// end of the block that follows the nest. If some loop is too short for the
/// plan, or buffers cannot be had, the code branches to \p Bail before it has
/// changed anything.
///
/// Tile bodies become internal functions of the same module, with the current
/// function's attributes, and the functions of Runtime/Tiles.h are declared
/// there. On failure the function is unfinished and must be thrown away.
llvm::Error emitNest(llvm::IRBuilderBase &B, const Model &M,
                     llvm::ArrayRef<Dependence> Deps, const Plan &P,
                     const Bindings &Values, llvm::BasicBlock *Bail,
                     const EmitOptions &Options);

} // namespace isochron

#endif
