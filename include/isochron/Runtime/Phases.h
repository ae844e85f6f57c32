/// \file
/// What generated code calls to run a whole nest on one team of threads. The
/// rules are those of Phase in Model/Plan.h. Every field is 64 bits wide.
#ifndef ISOCHRON_RUNTIME_PHASES_H
#define ISOCHRON_RUNTIME_PHASES_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// A line of virtual processors. Those beyond its ends go with the ends.
struct Axis {
  Int Low, High;
  /// Blocks are multiples of this, if there are enough.
  Int Grain;
  Int IsUneven;
  /// It has work worth sharing, so it must be long enough for the team.
  Int IsHeavy;
};

constexpr Int Everywhere = -1, NoRow = -1;

struct PhaseWait {
  /// The number of a phase.
  Int Source;
  /// In virtual processors, or Everywhere.
  Int Reach;
};

struct TeamPhase {
  Int Number, Axis, Sign, OwnerRow, StageRow;
  /// Whether it starts threads of its own when there is no team.
  Int IsThreaded;
  Int NumWaits;
  const PhaseWait *Waits;
};

/// One thread's state.
struct Member;

struct TeamNest {
  /// Runs the loops around the phases, and calls isochron_run_phase().
  void (*Body)(const void *Frame, Member *, char *Private);
  Int NumAxes, NumPhases;
  /// Some phase is a pipeline only so that its data stays in place.
  Int HasNeedlessPipeline;
};

extern "C" {

/// Runs the nest's body on every member of a team, if \p Cycles of work in
/// \p Steps runs of phases suit one. Otherwise it runs on the caller alone, and
/// each phase shares its own tiles among threads.
void isochron_run_team(const TeamNest *Nest, const void *Frame,
                       const Axis *Axes, const Workspace *Space, Int Cycles,
                       Int Steps);

/// Waits as \p Phase says, then runs this member's part of \p Bounds. All
/// members must make the same calls.
void isochron_run_phase(const TileBand *Band, const void *Frame,
                        const Box *Bounds, Member *Self, const TeamPhase *Phase,
                        Int Offset, Int Cycles);
}

} // namespace isochron::runtime

#endif
