/// \file
/// Finds the largest nests of a function that can be transformed, and tells the
/// user about each.
#ifndef ISOCHRON_PLUGIN_NESTSEARCH_H
#define ISOCHRON_PLUGIN_NESTSEARCH_H

#include "isochron/Plugin/GeneratedCode.h"
#include "isochron/Plugin/Options.h"
#include "isochron/Plugin/SourceReport.h"

namespace isochron {

/// In pipelines and in remarks.
constexpr char PassName[] = "isochron";

/// What the functions of a module leave for the end of the pipeline.
struct ModuleOutput {
  GeneratedCode Code;
  SourceReport Report;
};

/// Transforms what it can of \p F, outermost nests first, and returns whether
/// it did. A nest is tried and remarked on once, however often it is inlined.
bool transformFunction(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                       const Options &Opts, ModuleOutput &Output);

} // namespace isochron

#endif
