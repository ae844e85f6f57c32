/// \file
/// Handles the arrays of variable length that a nest declares.
#ifndef ISOCHRON_LIFT_LOCALARRAYS_H
#define ISOCHRON_LIFT_LOCALARRAYS_H

#include "Scratch.h"

namespace isochron::lift {

/// Whether \p I saves or restores the stack pointer.
bool movesStack(const llvm::Instruction &I);

/// Makes each a local array of the whole nest, whose root is an alloca in the
/// prologue. That is only a name: the array must end up as a temporary, for
/// which the code generator finds storage.
llvm::Error nameLocalArrays(Scratch &Nest);

} // namespace isochron::lift

#endif
