#include "isochron/Runtime/Phases.h"
#include "isochron/Runtime/Progress.h"
#include "isochron/Runtime/Team.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

/// The least work for each member that repays a wait.
constexpr Int CyclesPerWait = 5000;
/// Each block of an uneven axis has about this much work in a phase.
constexpr Int CyclesPerBlock = 20000, GrainsPerBlock = 2, MostRounds = 8;
/// A pipeline has this many stages for each member that must wait for it to
/// fill, and a needless one is not worth more members than MostPipelined.
constexpr Int StagesPerMember = 8, MostPipelined = 4;
/// A stage cuts rows of memory short, so it needs more work than other pieces.
constexpr Int CyclesPerStage = 12000;

struct Team {
  const TeamNest &Nest;
  const void *Frame;
  const Axis *Axes;
  const Workspace &Space;
  /// The most blocks that a member should get of an uneven axis.
  Int Rounds;
  /// One per member: the stages that it has finished, of all phases so far.
  Counter *Progress;
};

/// An axis cut into blocks. They are dealt out to and fro, 0 1 1 0 0 1, which
/// evens out work that grows along the axis, and gives neighbouring blocks to
/// neighbouring members.
struct Folding {
  Partition Blocks;
  Int Members;

  Int ownerOf(Int Block) const { return seatIn(Block / Members, Block); }
  Int blockOf(Int Member, Int Round) const {
    return Round * Members + seatIn(Round, Member);
  }
  Int seatIn(Int Round, Int Place) const {
    return Round % 2 ? Members - 1 - Place % Members : Place % Members;
  }

  /// How many members apart two virtual processors \p Distance apart can be.
  Int membersWithin(Int Distance) const {
    Int Shortest = Blocks.shortestPiece();
    return Shortest > 0 ? divideUp(Distance, Shortest) : Members;
  }
};

} // namespace

struct Member {
  const Team &Shared;
  Int Number, Members;
  /// The stages so far, and those up to the end of each phase's latest run.
  Int Stages;
  Int *Finished;
};

static Folding fold(const Member &Self, const Axis &Line) {
  Int High = max(Line.Low, Line.High);
  Int Room = (High - Line.Low + 1) / Line.Grain / Self.Members / GrainsPerBlock;
  Int Rounds = min(Self.Shared.Rounds, Room);
  // Only an even number of rounds evens out the work.
  Rounds = Line.IsUneven ? max(2, Rounds - Rounds % 2) : 1;
  return {Partition::evenly(Line.Low, High, Line.Grain, Self.Members * Rounds),
          Self.Members};
}

static void awaitSources(const Member &Self, const TeamPhase &Phase,
                         const Folding &Fold) {
  for (Int Which = 0; Which < Phase.NumWaits; ++Which) {
    auto [Source, Reach] = Phase.Waits[Which];
    Int Apart = Reach == Everywhere ? Self.Members : Fold.membersWithin(Reach);
    for (Int Other = max(0, Self.Number - Apart);
         Other <= min(Self.Members - 1, Self.Number + Apart); ++Other)
      if (Other != Self.Number)
        Self.Shared.Progress[Other].await(Self.Finished[Source]);
  }
}

/// Cuts \p Part down to \p Block; returns false if the phase has no rows to cut
/// and is on another block.
static bool narrow(Box &Part, const TeamPhase &Phase, Int Offset,
                   const Partition &Blocks, Int Block) {
  constexpr Int Far = Int(1) << 62;
  Int Low = Block == 0 ? -Far : Blocks.start(Block) - Offset;
  Int High =
      Block + 1 == Blocks.Count ? Far : Blocks.start(Block + 1) - 1 - Offset;
  if (Phase.Sign == 0)
    return Low <= 0 && 0 <= High;
  Int Row = Phase.OwnerRow;
  Part.Low[Row] = max(Part.Low[Row], Phase.Sign > 0 ? Low : -High);
  Part.High[Row] = min(Part.High[Row], Phase.Sign > 0 ? High : -Low);
  return true;
}

/// One stage, unless the phase is a pipeline.
static Partition cutStages(const TeamPhase &Phase, const TileBand &Band,
                           const Box &Bounds, Int Members, Int BlockCycles) {
  Int Row = Phase.StageRow;
  if (Row == NoRow || isEmpty(Band, Bounds))
    return {0, 0, 1, 1};
  Partition Stages = {Bounds.Low[Row], Bounds.High[Row], Band.Grain[Row], 1};
  Int Wanted =
      min(BlockCycles / CyclesPerStage, StagesPerMember * (Members - 1));
  Stages.Count = min(Stages.grains(), max(2 * Members, Wanted));
  return Stages;
}

void isochron_run_phase(const TileBand *Band, const void *Frame,
                        const Box *Bounds, Member *Self, const TeamPhase *Phase,
                        Int Offset, Int Cycles) {
  const Team &T = Self->Shared;
  char *Private = T.Space.privateOf(Self->Number);
  if (Self->Members == 1) {
    if (Phase->IsThreaded)
      return isochron_run_tiles_threaded(Band, Frame, Bounds, &T.Space, Cycles);
    return isochron_run_tiles(Band, Frame, Bounds, Private);
  }
  Folding Fold = fold(*Self, T.Axes[Phase->Axis]);
  Int Blocks = Fold.Blocks.Count, Rounds = Blocks / Fold.Members;
  Partition Stages =
      cutStages(*Phase, *Band, *Bounds, Fold.Members, Cycles / Blocks);
  bool HasWaited = false;
  // Blocks run in the order of the owner's row. All stages count, even empty
  // ones, so that waiting for the block before waits for all before that.
  Int Step = Phase->Sign < 0 ? -1 : 1;
  for (Int Turn = 0; Turn < Rounds; ++Turn) {
    Int Block = Fold.blockOf(Self->Number, Step > 0 ? Turn : Rounds - 1 - Turn);
    Int Before = Block - Step;
    Box Part = *Bounds;
    bool IsOwn = narrow(Part, *Phase, Offset, Fold.Blocks, Block) &&
                 !isEmpty(*Band, Part);
    if (IsOwn && !HasWaited)
      awaitSources(*Self, *Phase, Fold);
    HasWaited |= IsOwn;
    for (Int Stage = 0; Stage < Stages.Count; ++Stage) {
      ++Self->Stages;
      if (Stages.Count > 1) {
        Part.Low[Phase->StageRow] = Stages.start(Stage);
        Part.High[Phase->StageRow] = Stages.start(Stage + 1) - 1;
      }
      if (Phase->StageRow != NoRow && 0 <= Before && Before < Blocks &&
          Fold.ownerOf(Before) != Self->Number)
        T.Progress[Fold.ownerOf(Before)].await(Self->Stages);
      if (IsOwn)
        isochron_run_tiles(Band, Frame, &Part, Private);
      T.Progress[Self->Number].publish(Self->Stages);
    }
  }
  Self->Finished[Phase->Number] = Self->Stages;
}

static void runBody(void *Job, Int Number, Int Members) {
  const Team &T = *static_cast<Team *>(Job);
  auto *Finished =
      static_cast<Int *>(__builtin_alloca(T.Nest.NumPhases * sizeof(Int)));
  for (Int Phase = 0; Phase < T.Nest.NumPhases; ++Phase)
    Finished[Phase] = 0;
  Member Self = {T, Number, Members, 0, Finished};
  T.Nest.Body(T.Frame, &Self, T.Space.privateOf(Number));
}

/// Returns 1 where phases that share their own tiles would do better.
static Int countMembers(const TeamNest &Nest, const Axis *Axes,
                        const Workspace &Space, Int Cycles, Int StepCycles) {
  constexpr Int ShortestBlock = 4;
  if (Cycles == Unlimited)
    return Space.Threads;
  Int Members =
      min(countLockstepThreads(Space, Cycles), StepCycles / CyclesPerWait);
  if (Members < 2 || StepCycles / Members > LongestLockstep ||
      (Nest.HasNeedlessPipeline && Members > MostPipelined))
    return 1;
  for (const Axis *Line = Axes; Line != Axes + Nest.NumAxes; ++Line)
    if (Line->IsHeavy && Line->High - Line->Low + 1 < ShortestBlock * Members)
      return 1;
  return Members;
}

void isochron_run_team(const TeamNest *Nest, const void *Frame,
                       const Axis *Axes, const Workspace *Space, Int Cycles,
                       Int Steps) {
  Int StepCycles = Cycles / max(1, Steps);
  Int Members = countMembers(*Nest, Axes, *Space, Cycles, StepCycles);
  Int Rounds = min(StepCycles / Members / CyclesPerBlock, MostRounds);
  void *Memory = __builtin_alloca((Members + 1) * sizeof(Counter));
  Team T = {*Nest, Frame, Axes, *Space, Rounds, makeCounters(Memory, Members)};
  if (Members == 1)
    runBody(&T, 0, 1);
  else
    runOnTeam(Members, runBody, &T);
}

} // namespace isochron::runtime
