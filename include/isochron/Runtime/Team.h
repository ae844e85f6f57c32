/// \file
/// Runs one function on several threads, as if they were all the caller.
#ifndef ISOCHRON_RUNTIME_TEAM_H
#define ISOCHRON_RUNTIME_TEAM_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// Calls \p Work once on each of at most \p Threads threads, numbered from 0,
/// and waits for them. Fewer may be granted, down to the caller alone. They run
/// in the caller's floating-point modes, and an errno that one sets becomes the
/// caller's.
void runOnTeam(Int Threads, void (*Work)(void *Job, Int Thread), void *Job);

} // namespace isochron::runtime

#endif
