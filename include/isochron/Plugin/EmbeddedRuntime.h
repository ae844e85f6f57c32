/// \file
/// The bitcode of lib/Runtime, which the plugin carries inside it.
#ifndef ISOCHRON_PLUGIN_EMBEDDEDRUNTIME_H
#define ISOCHRON_PLUGIN_EMBEDDEDRUNTIME_H

#include "llvm/IR/Module.h"

namespace isochron {

/// The runtime, made fit to link into \p User. Only the functions of
/// Runtime/Tiles.h are external.
std::unique_ptr<llvm::Module> loadRuntime(llvm::Module &User);

} // namespace isochron

#endif
