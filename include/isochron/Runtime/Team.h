/// \file
/// Runs one function on several threads, as if they were all the caller.
#ifndef ISOCHRON_RUNTIME_TEAM_H
#define ISOCHRON_RUNTIME_TEAM_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// The least work that repays waking one more thread.
constexpr Int CyclesPerThread = 10000;
/// The least work that repays handing out one more piece, or waiting for one.
constexpr Int CyclesPerPiece = 2500;
/// With more work than this for each thread between two waits, its data has
/// left its cache, and taking work from slower threads gains more.
constexpr Int LongestLockstep = 250000;

/// The most threads that should wait for each other often in \p Cycles of work.
/// Each needs a core, or every wait would cost a switch between threads.
Int countLockstepThreads(const Workspace &Space, Int Cycles);

using TeamWork = void (*)(void *Job, Int Thread, Int Granted);

/// Calls \p Work once on each of at most \p Threads threads, numbered from 0,
/// and waits for them. Fewer may be granted, down to the caller alone. They run
/// in the caller's floating-point modes, and an errno or an exception flag that
/// one sets becomes the caller's.
void runOnTeam(Int Threads, TeamWork Work, void *Job);

} // namespace isochron::runtime

#endif
