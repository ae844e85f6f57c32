/// \file
/// Cuts the blocks of a nest into statements, and decides how each gets the
/// values that were computed before it.
#ifndef ISOCHRON_LIFT_SEGMENTS_H
#define ISOCHRON_LIFT_SEGMENTS_H

#include "Variables.h"

namespace isochron::lift {

/// How a statement gets a value from before it.
struct Supply {
  enum Way : uint8_t { ReadVariable, Reload, Recompute };
  Way Kind = Recompute;
  unsigned Variable = 0;
  llvm::Instruction *Access = nullptr; ///< Whose cell to reload.
};

/// The instructions from First to Last of one block.
struct Segment {
  llvm::Instruction *First = nullptr, *Last = nullptr;
  /// Those that its writes need, in order.
  llvm::SmallVector<llvm::Instruction *> Instructions;
  /// For every other computed value that it needs, directly or not.
  llvm::DenseMap<const llvm::Value *, Supply> Supplies;
};

/// Each write ends a segment, unless a later one of the block shares costly
/// work with it or needs what it overwrites. Adds to \p Variables those that
/// carry other values between blocks.
llvm::Expected<std::vector<Segment>>
findSegments(Scratch &Nest, DataFlow &Flow, Arrays &Memory,
             std::vector<Variable> &Variables);

} // namespace isochron::lift

#endif
