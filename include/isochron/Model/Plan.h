/// \file
/// A schedule together with the way the machine runs it: tiles, threads, vector
/// lanes, registers and packed operands. The mapper writes plans, the checker
/// judges them and the code generator obeys them.
///
/// Below, a pair of dependent instances is *open* at a node if both statements
/// are under the node and nothing above is sure to order the two.
#ifndef ISOCHRON_MODEL_PLAN_H
#define ISOCHRON_MODEL_PLAN_H

#include "isochron/Model/Schedule.h"

namespace isochron {

/// A value that one statement computes, by its place in the statement's body.
struct OperationRef {
  unsigned Statement = 0;
  unsigned Operation = 0;
};

/// One row of a tiled band. The cuts along it may fall anywhere, so legality
/// cannot rest on the sizes.
struct TileExtent {
  /// Tiles are at most this long.
  int64_t Size = 1;
  /// A tile is not cut below this in search of a part fit for the fast variant.
  int64_t MinSize = 1;
  /// Cuts fall on multiples of this from the tile's start, where they can.
  int64_t Grain = 1;
  /// Threads may run tiles that differ in this row at once, without waiting:
  /// every open pair is at distance zero in it.
  bool IsParallel = false;
  /// The size grows and shrinks with the cache that the tile is made to fit.
  bool FollowsCache = false;
  /// If positive, the first row is time, and the data moves this far along this
  /// row in each step. Threads may then keep their data by sliding with it.
  int64_t Drift = 0;
};

/// How a team of threads shares a Tiles node. Every member runs the loops and
/// sequences above the phases, and of each phase the instances that are on its
/// own virtual processors. Nothing but the waits orders different members.
struct Phase {
  /// Before it starts the phase, a member waits until others have finished the
  /// latest run of the phase whose first statement is Source.
  struct Wait {
    unsigned Source = 0;
    /// Only those with a virtual processor this close to one of its own, if it
    /// is set and both phases are on one axis.
    std::optional<int64_t> Reach;
  };

  /// Names a line of virtual processors, by the statement that spans it. The
  /// line is dealt out to the members once, for all phases on it.
  unsigned Axis = 0;
  /// An instance is on the processor Sign * Rows[OwnerRow] + Offset. Offset has
  /// no iterators. If Sign is zero, one member runs the whole phase.
  int Sign = 0;
  unsigned OwnerRow = 0;
  AffineForm Offset;
  /// If set, the members form a pipeline whose stages are cut from this row,
  /// and no open pair goes backwards in any row. If not, every open pair is on
  /// one processor.
  std::optional<unsigned> StageRow;
  /// The work is uneven along the axis, so each member gets several blocks.
  bool IsUneven = false;
  std::vector<Wait> Waits;
};

struct PlanNode {
  enum NodeKind : uint8_t {
    /// The one statement in Statements. The loops above it have fixed all its
    /// iterators. A pair still open here must differ in a Jam loop around it,
    /// or lead from a load to a store that comes later in the body.
    Statement,
    /// Children, one after another.
    Sequence,
    /// Rows[0] in increasing order around the only child. No open pair goes
    /// backwards in it.
    Loop,
    /// Cuts the space of Rows into boxes, and runs a child on the instances in
    /// each. No open pair goes backwards in any row, and all stay open below.
    /// A second child is the fast variant: see Absent.
    Tiles,
  };

  /// How a Loop takes its values. Jam and Lanes take Width consecutive values
  /// at once, from any start, and run the child once for the whole gang; pairs
  /// less than Width apart stay open. A statement then runs for each Jam value
  /// in turn, and for all lanes together. Above a statement there is at most
  /// one Jam and one Lanes loop, and no Tiles node is below either.
  enum Stepping : uint8_t { Serial, Jam, Lanes };

  NodeKind Kind = Statement;
  /// Every statement at or below this node, ascending.
  std::vector<unsigned> Statements;
  std::vector<Row> Rows;
  std::vector<PlanNode> Children;

  /// On a Statement: accesses whose rows are fetched ahead, a mere hint.
  std::vector<OperationRef> Prefetched;
  /// On a Statement, estimates: its time apart from cache misses, and the
  /// values of its innermost loop that take as long as starting that loop does.
  double CyclesPerInstance = 0, StartUpLength = 0;

  // Loop.
  Stepping Step = Serial;
  unsigned Width = 1;
  /// For Lanes, the length of one vector; it divides Width.
  unsigned VectorLength = 1;
  /// For Lanes, a hint: they load or store element by element. Masks make that
  /// many times slower, so an incomplete vector runs one lane at a time.
  bool IsScattered = false;
  /// Stores whose cell stays in a register while this Serial loop runs. The
  /// cell does not change with any loop from here down, none of which is a
  /// gang. The statement's loads with the same subscripts use the register too,
  /// and no pair open here joins one of these accesses to any other access, or
  /// joins two members of a gang through them.
  std::vector<OperationRef> Kept;

  // Tiles.
  static constexpr unsigned MaxTileRows = 8;
  std::vector<TileExtent> Extents;
  /// Tiles run on several threads: freely along the parallel rows, or, if there
  /// is none, as a pipeline in which a tile waits for all tiles that are
  /// nowhere ahead of it. No threaded node is below another.
  bool IsThreaded = false;
  /// Dependences, by position, that the fast variant ignores. It runs only on
  /// boxes that hold no open pair of them.
  std::vector<unsigned> Absent;
  /// The program may choose other sizes when it runs.
  bool IsResizable = false;
  /// The cache that a tile is made to fit: 1, 2, or 0 for none.
  unsigned CacheLevel = 0;
  /// If one node has this, every statement is under exactly one that has. The
  /// plan must also be right without them.
  std::optional<Phase> InTeam;

  /// On a child of Tiles: values computed for the whole box before the child
  /// runs, into a buffer laid out for the lanes. No open pair leads from a
  /// write to a load that such a value depends on.
  std::vector<OperationRef> Packed;
};

/// What a statement costs when its loops may be short.
struct PaddedCost {
  double CyclesPerInstance = 0;
  /// Each loop takes as long as if it had at least so many iterations.
  llvm::SmallVector<int64_t, 4> LeastLengths;
};

struct Plan {
  PlanNode Root;
  /// Estimated cycles per instance of each statement, in the original nest and
  /// under this plan on one thread.
  std::vector<double> OriginalCycles, PlannedCycles;
  /// By statement.
  std::vector<PaddedCost> OriginalPadded, PlannedPadded;
  /// Whether the cost model expects a gain on large inputs.
  bool IsProfitable = false;
  /// The original is faster while it takes fewer cycles than this.
  double BreakEvenCycles = 0;
  /// On fewer threads the original is as fast.
  int64_t LeastThreads = 1;
};

/// The nodes from \p Root down that hold all of \p Statements, through the fast
/// variant of tiles that have one.
llvm::SmallVector<const PlanNode *, 12>
findPath(const PlanNode &Root, llvm::ArrayRef<unsigned> Statements);

/// Whether \p Node or a node under it is one of tiles.
bool containsTiles(const PlanNode &Node);

/// One bit for each row of \p Tiles that has \p Property.
uint64_t findRows(const PlanNode &Tiles, bool TileExtent::*Property);

inline bool hasParallelRow(const PlanNode &Tiles) {
  return findRows(Tiles, &TileExtent::IsParallel) != 0;
}

/// A phase of a team, and the loops around it.
struct PhaseSite {
  const PlanNode *Node = nullptr;
  std::vector<Row> Outer;
};

/// The phases under \p Root, in the order of the text.
std::vector<PhaseSite> listPhases(const PlanNode &Root);

/// The virtual processor of each instance under \p Node, which is a phase.
Row ownerOf(const PlanNode &Node);

/// Prints one node per line, indented.
void print(llvm::raw_ostream &OS, const Model &M, const PlanNode &Node);

/// The statement that is expected to take longest.
unsigned findHottest(const Model &M, const Plan &P);

/// What the plan does, in the source's names, as a phrase for a remark.
std::string summarise(const Model &M, const Plan &P);

} // namespace isochron

#endif
