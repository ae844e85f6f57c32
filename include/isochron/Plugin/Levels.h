/// \file
/// The levels of x86-64 above a host's own, and how code for them is kept to
/// the host's results.
#ifndef ISOCHRON_PLUGIN_LEVELS_H
#define ISOCHRON_PLUGIN_LEVELS_H

#include "isochron/Plugin/Options.h"
#include "llvm/IR/Function.h"

namespace isochron {

struct Level {
  /// As -march spells it.
  llvm::StringLiteral Name;
  /// A runtime::ProcessorLevel.
  int64_t Number;
};

/// The levels that nests of \p Host may have versions for, narrowest first.
llvm::ArrayRef<Level> widerLevels(const llvm::Function &Host,
                                  const Options &Opts);

/// Adds the instructions of \p L to those that \p F may use.
void raiseTo(const Level &L, llvm::Function &F);

/// Whether \p Payload could give other bits at another level, in spite of
/// forbidFusion().
bool dependsOnLevel(const llvm::Instruction &Payload);

/// Has \p F round every product, as a processor with no fused multiply-add
/// does.
void forbidFusion(llvm::Function &F);

} // namespace isochron

#endif
