/// \file
/// Ties the names in a Model to IR values.
#ifndef ISOCHRON_LIFT_BINDINGS_H
#define ISOCHRON_LIFT_BINDINGS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Alignment.h"

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace isochron {

/// An address starts at Base. Each dimension, outermost first, adds its
/// subscript times its stride and then, for a table of rows, loads a pointer.
struct ArrayBinding {
  struct Dimension {
    llvm::Value *ByteStride = nullptr; ///< An i64, constant where it is known.
    bool LoadsPointer = false;
    /// The bytes by which each step exceeds the one before, as between the rows
    /// of a packed triangle. ByteStride is then the step from 0 to 1.
    int64_t Growth = 0;
  };

  llvm::Value *Base = nullptr;
  llvm::SmallVector<Dimension, 3> Dimensions;
  llvm::Align Alignment;
};

struct Bindings {
  /// One i64 per parameter of the model, less than 2^32 in magnitude.
  llvm::SmallVector<llvm::Value *> Parameters;
  /// By position in the model. Temporary arrays are null or past the end.
  llvm::SmallVector<ArrayBinding, 4> Arrays;
  /// What Operation::Input refers to.
  llvm::SmallVector<llvm::Value *> Inputs;
  /// What Operation::Compute refers to: a scalar instruction to imitate, whose
  /// operands (a call's arguments) match the operation's one for one.
  llvm::SmallVector<const llvm::Instruction *> Payloads;
  /// Null, or an i1 that is true if only a model folded by a stride may hold.
  llvm::Value *RowsOverlap = nullptr;
};

} // namespace isochron

#endif
