/// \file
/// Describes instructions and types in the terms of the model.
#ifndef ISOCHRON_LIFT_PAYLOADS_H
#define ISOCHRON_LIFT_PAYLOADS_H

#include "isochron/Model/Model.h"
#include "llvm/IR/Instruction.h"

namespace isochron::lift {

ValueType describeType(llvm::Type *T);
Operation::CostClass costOf(const llvm::Instruction &I);
Operation::Combiner combinerOf(const llvm::Instruction &I);

} // namespace isochron::lift

#endif
