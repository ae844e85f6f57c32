/// \file
/// What generated code asks about the x86-64 processor that it runs on.
#ifndef ISOCHRON_RUNTIME_PROCESSOR_H
#define ISOCHRON_RUNTIME_PROCESSOR_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// The levels of the x86-64 psABI that have versions of their own.
enum ProcessorLevel : Int { BaselineLevel = 1, Avx2Level = 3, Avx512Level = 4 };

/// The highest ProcessorLevel that the processor and the system support and
/// that ISOCHRON_MAX_LEVEL allows. Only the first call looks.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" Int isochron_processor_level();

} // namespace isochron::runtime

#endif
