#include "Kernel.h"
#include "Traffic.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/SmallSet.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Cycles on a typical out-of-order core.
constexpr double CallCycles = 20, ForwardingCycles = 6, LoopEntryCycles = 18,
                 JumpCycles = 2, LockstepCycles = 20, ShuffleCycles = 4,
                 WindowCycles = 40;
/// The prefetcher follows this many rows at once, and a third as many whose
/// addresses are evenly spaced.
constexpr double MostStreams = 48;

/// The demand on each kind of execution unit in one iteration.
struct Demand {
  double Loads = 0, Stores = 0, Arithmetic = 0, Shuffles = 0, Unpipelined = 0,
         Stalls = 0;
  /// For each array, the rows that are walked at once.
  SmallDenseMap<unsigned, double, 8> Streams;

  double cycles() const {
    double Busiest = std::max({Loads / 2, Stores, (Arithmetic + Shuffles) / 2,
                               Shuffles / 1.5, Unpipelined});
    // The second term breaks ties in favour of fewer instructions.
    return Busiest + Stalls +
           0.06 * (Loads + 3 * Stores + Arithmetic + Shuffles);
  }
};

/// A loop as one statement sees it.
struct Motion {
  Vector Direction;
  uint32_t Iterators = 0;
  double Width = 1, Extent = 1;
};

class KernelDesigner {
public:
  KernelDesigner(const LoopSpace &Space, unsigned Which, const Walk &W);
  Kernel design();

private:
  enum LaneLayout : uint8_t { Uniform, Consecutive, Interleaved, Scattered };

  bool moves(unsigned Op, const Motion &Along) const;
  double copiesOf(unsigned Op) const;
  LaneLayout layoutOf(unsigned Access) const;
  bool jumps(unsigned Access) const;
  bool isAlongRows(unsigned Access, const Motion &Along) const;
  bool isTransposed(unsigned Access) const;
  bool mayKeep(unsigned Access, const EnclosingLoop &Loop) const;
  void chooseKept();
  bool isStable(unsigned Op) const;
  double packedElements(unsigned Op) const;
  bool gainsFromPacking(unsigned Op) const;
  void choosePacked();
  double countDistinctLoads(unsigned Op);
  void addAccess(unsigned Op, double Copies, Demand &Into) const;
  void addLoad(unsigned Op, Demand &Into);
  void addCompute(unsigned Op, double Copies, Demand &Into) const;
  bool isInLockstep(const EnclosingLoop &Loop) const;
  double raggedness() const;
  double pathCycles(function_ref<bool(const Pattern &)> Carried,
                    bool ThroughMemory) const;
  double chainCycles(double Work) const;
  double iterationCycles();

  const LoopSpace &Space;
  const Machine &Target;
  unsigned Which;
  const Statement &S;
  const Profile &P;
  const Walk &W;
  SmallVector<Motion, 8> Motions;
  Motion Jam, Lanes, Inner;
  std::optional<unsigned> InnerLoop;
  double VectorLength = 1, Vectors = 1;
  /// For each kept cell, the iterations for which it stays in its register.
  SmallDenseMap<unsigned, double, 2> KeptFor;
  SmallBitVector IsNeeded, IsPacked;
  SmallSet<uint64_t, 32> LoadsSeen;
  Kernel Result;
};

} // namespace

KernelDesigner::KernelDesigner(const LoopSpace &Space, unsigned Which,
                               const Walk &W)
    : Space(Space), Target(Space.N.Options.Target), Which(Which),
      S(Space.N.M.Statements[Which]), P(Space.N.Profiles[Which]), W(W),
      IsNeeded(S.Body.size()), IsPacked(S.Body.size()) {
  SmallVector<unsigned, 8> Order;
  for (const EnclosingLoop &Loop : W.Loops)
    Order.push_back(Loop.Row);
  for (auto [Position, Loop, Direction] :
       enumerate(W.Loops, Space.directions(Which, Order))) {
    Motions.push_back({Direction, iteratorsMovedBy(Direction),
                       static_cast<double>(Loop.Width), Loop.Extent});
    if (Direction.empty())
      continue;
    if (Loop.Extent > Loop.Width) {
      Inner = Motions.back();
      InnerLoop = Position;
    }
    if (Loop.Step == PlanNode::Jam)
      Jam = Motions.back();
    if (Loop.Step == PlanNode::Lanes) {
      Lanes = Motions.back();
      VectorLength = Loop.VectorLength;
      Vectors = Lanes.Width / VectorLength;
    }
  }
}

bool KernelDesigner::moves(unsigned Op, const Motion &Along) const {
  if (!(P.OperationIterators[Op] & Along.Iterators))
    return false;
  const Operation &O = S.Body[Op];
  return O.Kind != Operation::Load || O.Predicate ||
         movesAlong(P.Accesses[O.Ref], Along.Direction);
}

double KernelDesigner::copiesOf(unsigned Op) const {
  return (moves(Op, Jam) ? Jam.Width : 1) * (moves(Op, Lanes) ? Vectors : 1);
}

KernelDesigner::LaneLayout KernelDesigner::layoutOf(unsigned Access) const {
  const AccessShape &Shape = P.Accesses[Access];
  if (!movesAlong(Shape, Lanes.Direction))
    return Uniform;
  if (Shape.Irregular & Lanes.Iterators)
    return Scattered;
  const Array &Of = Space.N.M.Arrays[S.Accesses[Access].Array];
  Vector Step = stepAlong(Shape, Lanes.Direction);
  uint32_t Moved = iteratorsMovedBy(Step);
  // A temporary that moves along the chosen row is laid out along it.
  if (Of.IsTemporary && Space.TemporaryRow &&
      any_of(zip(W.Loops, Motions), [&](auto Entry) {
        auto [Loop, Along] = Entry;
        return Loop.Row == Space.TemporaryRow &&
               movesAlong(Shape, Along.Direction);
      }))
    return W.find(PlanNode::Lanes)->Row == Space.TemporaryRow &&
                   popcount(Moved) == 1
               ? Consecutive
               : Scattered;
  if (!Of.IsContiguous || Moved != 1U << (Step.size() - 1))
    return Scattered;
  if (Step.back() == 1)
    return Consecutive;
  bool MayLeaveGaps = W.IsOriginal || !S.Accesses[Access].IsWrite ||
                      Target.hasMasksFor(Of.Element.Bits);
  return Step.back() == -1 ||
                 (MayLeaveGaps && Step.back() > 0 && Step.back() <= 4)
             ? Interleaved
             : Scattered;
}

/// Whether the innermost loop goes from row to row of a large array, which
/// defeats the prefetcher, and wears out the TLB and the cache's sets.
bool KernelDesigner::jumps(unsigned Access) const {
  Vector Step = stepAlong(P.Accesses[Access], Inner.Direction);
  const Array &Of = Space.N.M.Arrays[S.Accesses[Access].Array];
  return !W.IsSmall && !Step.empty() &&
         !(Of.IsTemporary && W.OpenInTile && Space.HasLocalTemporaries) &&
         iteratorsMovedBy(Step) & ((1U << (Step.size() - 1)) - 1);
}

bool KernelDesigner::isAlongRows(unsigned Access, const Motion &Along) const {
  Vector Step = stepAlong(P.Accesses[Access], Along.Direction);
  return !Step.empty() && iteratorsMovedBy(Step) == 1U << (Step.size() - 1) &&
         std::abs(Step.back()) == 1 &&
         Space.N.M.Arrays[S.Accesses[Access].Array].IsContiguous;
}

/// Whether jammed rows turn a scattered access into a block.
bool KernelDesigner::isTransposed(unsigned Access) const {
  return Jam.Width <= VectorLength && isAlongRows(Access, Jam) &&
         !(P.Accesses[Access].Irregular & Lanes.Iterators) &&
         !S.Accesses[Access].IsUncertain;
}

bool KernelDesigner::mayKeep(unsigned Access, const EnclosingLoop &Loop) const {
  uint64_t Gangs = 0;
  for (const EnclosingLoop &Other : W.Loops)
    if (Other.Step != PlanNode::Serial)
      Gangs |= Other.bit();
  unsigned Cell = P.Accesses[Access].Cell;
  return none_of(*Loop.Open, [&](const Pattern *Open) {
    bool From = P.Accesses[Open->pairs().SourceAccess].Cell == Cell;
    bool To = P.Accesses[Open->pairs().SinkAccess].Cell == Cell;
    return From != To || (From && Open->differsIn(Gangs));
  });
}

void KernelDesigner::chooseKept() {
  for (auto [Position, Op] : enumerate(S.Body)) {
    if (Op.Kind != Operation::Store || S.Accesses[Op.Ref].IsUncertain)
      continue;
    std::optional<unsigned> Outermost;
    double Iterations = 1;
    for (unsigned L = W.Loops.size(); L-- > 0;) {
      const EnclosingLoop &Loop = W.Loops[L];
      if (Loop.Step != PlanNode::Serial || !Loop.HasOneStatement ||
          movesAlong(P.Accesses[Op.Ref], Motions[L].Direction) ||
          !mayKeep(Op.Ref, Loop))
        break;
      if (Motions[L].Direction.empty())
        continue;
      Outermost = L;
      Iterations *= Loop.Extent;
    }
    if (!Outermost)
      continue;
    Result.Kept.emplace_back(Position, *Outermost);
    KeptFor[P.Accesses[Op.Ref].Cell] = Iterations;
  }
}

/// Whether \p Op has the same value at the start of the tile as in its place.
bool KernelDesigner::isStable(unsigned Op) const {
  const Operation &O = S.Body[Op];
  if (O.Predicate || O.Offset || O.Kind == Operation::Store)
    return false;
  if (O.Kind == Operation::Load) {
    for (auto [Index, Other] : enumerate(S.Accesses))
      if (Other.IsWrite && P.Accesses[Index].Cell == P.Accesses[O.Ref].Cell)
        return false;
    // An instance's own stores are no dependence, so they are ruled out here.
    for (const Operation &Earlier : ArrayRef(S.Body).take_front(Op))
      if (Earlier.Kind == Operation::Store &&
          S.Accesses[Earlier.Ref].Array == S.Accesses[O.Ref].Array)
        return false;
    return none_of(*W.OpenInTile, [&](const Pattern *Open) {
      return Open->pairs().Sink == Which && Open->pairs().SinkAccess == O.Ref;
    });
  }
  return all_of(O.Operands, [&](unsigned From) { return isStable(From); });
}

/// The size of the buffer that would hold \p Op for one tile.
double KernelDesigner::packedElements(unsigned Op) const {
  double Elements = 1;
  for (auto [Loop, Along] : zip(W.Loops, Motions))
    if (P.OperationIterators[Op] & Along.Iterators)
      Elements *= W.TileExtents[Loop.Row];
  return Elements;
}

bool KernelDesigner::gainsFromPacking(unsigned Op) const {
  const Operation &O = S.Body[Op];
  if (O.Type.Bits < 8 || !moves(Op, Inner))
    return false;
  double Reuse = 1;
  for (auto [Loop, Along] : zip(W.Loops, Motions))
    if (Along.Iterators && !(P.OperationIterators[Op] & Along.Iterators))
      Reuse *= W.TileExtents[Loop.Row] / Along.Width;
  if (Reuse < 3 || packedElements(Op) * O.Type.Bits / 8 >
                       static_cast<double>(Target.L2Bytes))
    return false;
  if (O.Kind == Operation::Compute)
    return (O.Cost != Operation::Free ||
            any_of(O.Operands,
                   [&](unsigned From) { return gainsFromPacking(From); })) &&
           isStable(Op);
  if (O.Kind != Operation::Load || !isStable(Op))
    return false;
  if (layoutOf(O.Ref) > Consecutive)
    return true;
  return jumps(O.Ref);
}

void KernelDesigner::choosePacked() {
  // Bodies share subexpressions, and the tests above recurse.
  constexpr unsigned LongestPackedBody = 48;
  bool MayPack = W.OpenInTile && S.Body.size() <= LongestPackedBody;
  for (unsigned Op = S.Body.size(); Op-- > 0;) {
    const Operation &O = S.Body[Op];
    if (O.Kind == Operation::Store || O.Cost == Operation::Call)
      IsNeeded.set(Op);
    if (!IsNeeded[Op])
      continue;
    if (MayPack && gainsFromPacking(Op)) {
      IsPacked.set(Op);
      Result.Packed.push_back(Op);
      continue;
    }
    for (unsigned From : O.Operands)
      IsNeeded.set(From);
    for (std::optional<unsigned> From : {O.Predicate, O.Offset})
      if (From)
        IsNeeded.set(*From);
  }
}

/// Jammed rows of a stencil read each other's cells; those load once.
double KernelDesigner::countDistinctLoads(unsigned Op) {
  unsigned Access = S.Body[Op].Ref;
  const AccessShape &Shape = P.Accesses[Access];
  if (Shape.Irregular & Jam.Iterators)
    return copiesOf(Op);
  hash_code Family = hash_value(S.Accesses[Access].Array);
  for (const Vector &Slopes : Shape.Slopes)
    for (double Slope : Slopes)
      Family = hash_combine(Family, std::lround(Slope * 16));
  Vector Step = stepAlong(Shape, Jam.Direction);
  double Distinct = 0;
  for (int Member = 0; Member < Jam.Width; ++Member) {
    hash_code Cell = Family;
    for (auto [Constant, PerMember] : zip(Shape.Constants, Step))
      Cell = hash_combine(Cell, std::lround(Constant + Member * PerMember));
    Distinct += LoadsSeen.insert(Cell).second;
  }
  return Distinct * (moves(Op, Lanes) ? Vectors : 1);
}

void KernelDesigner::addAccess(unsigned Op, double Copies, Demand &Into) const {
  const Operation &O = S.Body[Op];
  double &Unit = O.Kind == Operation::Store ? Into.Stores : Into.Loads;
  double Lines = layoutOf(O.Ref) == Scattered ? VectorLength
                 : layoutOf(O.Ref) == Uniform ? 0.2
                                              : 1;
  Lines *= isAlongRows(O.Ref, Jam) ? std::max(1.0, Copies / Jam.Width) : Copies;
  if (jumps(O.Ref))
    Into.Stalls += Lines * JumpCycles;
  else if (!W.IsSmall && moves(Op, Inner) &&
           !Space.N.M.Arrays[S.Accesses[O.Ref].Array].IsTemporary) {
    double &Streams = Into.Streams[S.Accesses[O.Ref].Array];
    Streams = std::max(Streams, Lines);
  }
  switch (layoutOf(O.Ref)) {
  case Uniform:
    Unit += Copies;
    break;
  case Consecutive: // It often straddles two lines.
    Unit += Copies * (1 + Target.VectorBits / 1024.0);
    if (O.Predicate && Target.MinMaskedBits == 0)
      Into.Unpipelined += Copies * VectorLength * 2;
    break;
  case Interleaved: {
    double Pieces =
        W.IsOriginal
            ? 1
            : std::abs(stepAlong(P.Accesses[O.Ref], Lanes.Direction).back());
    Unit += Copies * Pieces * 1.5;
    Into.Shuffles +=
        Copies * std::max(1.0, Pieces - (O.Kind == Operation::Load));
    break;
  }
  case Scattered:
    if (isTransposed(O.Ref)) {
      Unit += Copies * VectorLength / Jam.Width * 1.5;
      Into.Shuffles +=
          Copies * (VectorLength / Jam.Width - 1 + std::log2(Jam.Width));
      break;
    }
    Unit += Copies * VectorLength;
    Into.Shuffles += Copies * VectorLength * 1.3;
    break;
  }
}

void KernelDesigner::addLoad(unsigned Op, Demand &Into) {
  unsigned Access = S.Body[Op].Ref;
  double Copies = countDistinctLoads(Op);
  if (layoutOf(Access) != Scattered || !isTransposed(Access))
    return addAccess(Op, Copies, Into);
  // What other rows have stored is shifted into place, and what lies beyond a
  // block is gathered.
  bool IsPassed =
      InnerLoop && any_of(*W.Loops[*InnerLoop].Open, [&](const Pattern *Open) {
        return Open->pairs().Sink == Which &&
               Open->pairs().SinkAccess == Access;
      });
  if (!IsPassed && Copies == copiesOf(Op))
    return addAccess(Op, Copies, Into);
  double Gathered = IsPassed ? Vectors : Copies;
  Into.Loads += Gathered * VectorLength;
  Into.Shuffles += Gathered * VectorLength + (IsPassed ? Copies : 0);
}

void KernelDesigner::addCompute(unsigned Op, double Copies,
                                Demand &Into) const {
  const Operation &O = S.Body[Op];
  bool IsVector = moves(Op, Lanes);
  bool IsFloat = O.Type.Kind == ValueType::Float;
  switch (O.Cost) {
  case Operation::Free:
    break;
  case Operation::Simple:
  case Operation::Multiply:
    // Integer units are more plentiful, and unfused pairs use separate ones.
    Into.Arithmetic +=
        Copies * (!IsFloat                                                ? 0.8
                  : O.Operands.size() == 3 && !Target.HasFusedMultiplyAdd ? 1.5
                  : O.Cost == Operation::Simple                           ? 0.7
                                                                          : 1);
    break;
  case Operation::Divide:
    Into.Unpipelined += Copies * (!IsVector ? 4.5
                                  : IsFloat ? 8
                                            : 4.5 * VectorLength);
    break;
  case Operation::Call:
    Into.Unpipelined += Copies * CallCycles * (IsVector ? VectorLength : 1);
    break;
  }
}

/// Whether \p Loop must test, in each iteration, which members of the gangs
/// around it run which of its statements.
bool KernelDesigner::isInLockstep(const EnclosingLoop &Loop) const {
  uint64_t Gangs = 0;
  for (const EnclosingLoop &Outer : make_range(W.Loops.begin(), &Loop))
    Gangs |= Outer.Step == PlanNode::Serial ? 0 : Outer.bit();
  return !Loop.HasOneStatement && any_of(*Loop.Open, [&](const Pattern *Open) {
    return Open->differsIn(Gangs);
  });
}

/// The extra share of time at the edges of a skewed domain, where the members
/// of a gang start and end apart.
double KernelDesigner::raggedness() const {
  double Share = 0;
  for (auto [Position, Gang] : enumerate(Motions))
    for (const Motion &Inside : drop_begin(Motions, Position + 1))
      for (auto [Apart, Length, Extent] :
           zip(Gang.Direction, Inside.Direction, P.Extents))
        if (Length != 0)
          Share += 3 * std::abs(Apart) * (Gang.Width - 1) / Extent;
  return Share;
}

/// The longest path to a store from a load that awaits a pair \p Carried.
double KernelDesigner::pathCycles(function_ref<bool(const Pattern &)> Carried,
                                  bool ThroughMemory) const {
  SmallVector<double, 8> Arrival(S.Accesses.size(), -HUGE_VAL);
  const EnclosingLoop *Across = W.find(PlanNode::Lanes);
  for (const Pattern *Open : *W.Loops[*InnerLoop].Open) {
    const Dependence &D = Open->pairs();
    if (D.Sink != Which || D.Kind != Dependence::Flow || !Carried(*Open))
      continue;
    bool Shifts = Across && Open->differsIn(Across->bit());
    double Wait = KeptFor.count(P.Accesses[D.SinkAccess].Cell) ? 0
                  : !ThroughMemory ? Shifts * ShuffleCycles
                  : Shifts || layoutOf(D.SinkAccess) == Scattered
                      ? 3 * ForwardingCycles
                      : ForwardingCycles;
    Arrival[D.SinkAccess] = std::max(Arrival[D.SinkAccess], Wait);
  }
  SmallVector<double, 32> Ready(S.Body.size(), -HUGE_VAL);
  double Longest = 0;
  for (auto [Op, O] : enumerate(S.Body)) {
    for (unsigned From : O.Operands)
      Ready[Op] = std::max(Ready[Op], Ready[From]);
    if (O.Kind == Operation::Load)
      Ready[Op] = Arrival[O.Ref];
    else if (O.Kind == Operation::Store)
      Longest = std::max(Longest, Ready[Op]);
    else if (O.Cost == Operation::Simple)
      Ready[Op] += O.Type.Kind == ValueType::Float ? 3 : 1.5;
    else if (O.Cost == Operation::Multiply)
      Ready[Op] += 4;
    else if (O.Cost != Operation::Free)
      Ready[Op] += O.Cost == Operation::Divide ? 14 : 2 * CallCycles;
  }
  return Longest;
}

/// The least time from one iteration of the innermost loop to the next.
double KernelDesigner::chainCycles(double Work) const {
  if (!InnerLoop)
    return 0;
  const EnclosingLoop &Loop = W.Loops[*InnerLoop];
  const EnclosingLoop *Jammed = W.find(PlanNode::Jam);
  uint64_t JamBit = Jammed ? Jammed->bit() : 0;
  double Carried = pathCycles(
      [&](const Pattern &Open) {
        return Open.differsIn(Loop.bit()) &&
               !Open.differsIn(JamBit & ~Loop.bit());
      },
      /*ThroughMemory=*/true);
  double Passed =
      (Jam.Width - 1) * pathCycles(
                            [&](const Pattern &Open) {
                              return Open.differsIn(JamBit) &&
                                     !Open.differsIn(Loop.bit() & ~JamBit);
                            },
                            /*ThroughMemory=*/false);
  // A chain through the rows alone overlaps with the next iterations', as far
  // as the core looks ahead.
  if (Jammed == &Loop)
    return Carried + Passed;
  if (Inner.Extent <= 8 * Inner.Width)
    return Carried + 1.2 * Passed;
  return Carried + Passed * (Carried > 0 ? 0.8 : Work / (Work + WindowCycles));
}

double KernelDesigner::iterationCycles() {
  double Trips = std::max(1.0, Inner.Extent / Inner.Width);
  Demand Steady, Entry;
  double Registers = 2 + (KeptFor.empty() ? 2 * Vectors : 0), Accumulating = 0;
  for (unsigned Op : IsNeeded.set_bits()) {
    const Operation &O = S.Body[Op];
    double Copies = copiesOf(Op);
    bool IsAccess = O.Kind == Operation::Load || O.Kind == Operation::Store;
    if (IsPacked[Op]) {
      Steady.Loads += Copies;
    } else if (IsAccess && KeptFor.count(P.Accesses[O.Ref].Cell)) {
      Demand Once;
      addAccess(Op, Copies, Once);
      Accumulating +=
          (Once.cycles() + LoopEntryCycles) / KeptFor[P.Accesses[O.Ref].Cell];
      Registers += O.Kind == Operation::Store ? Copies : 0;
      continue;
    } else if (O.Kind == Operation::Store) {
      // Of the members that write one cell, only the last one stores.
      bool IsShared = !movesAlong(P.Accesses[O.Ref], Jam.Direction) &&
                      moves(Op, Jam) && !O.Predicate;
      addAccess(Op, IsShared ? Copies / Jam.Width : Copies, Steady);
    } else if (O.Kind == Operation::Load) {
      addLoad(Op, moves(Op, Inner) ? Steady : Entry);
    } else if (O.Kind == Operation::Compute) {
      addCompute(Op, Copies, moves(Op, Inner) ? Steady : Entry);
    }
    // A value stays live across the iterations or jammed rows that share it.
    if ((O.Kind == Operation::Load || IsPacked[Op]) &&
        (!moves(Op, Inner) || (Jam.Width > 1 && !moves(Op, Jam))))
      Registers += Copies;
  }
  double Spills = std::max(0.0, Registers - Target.VectorRegisters);
  double AllStreams = 0;
  for (double Streams : Steady.Streams.values()) {
    AllStreams += Streams;
    Steady.Stalls +=
        Streams > MostStreams / 3 ? 0.3 * Streams * Inner.Width : 0;
  }
  Steady.Stalls += 0.6 * std::max(0.0, AllStreams - MostStreams) * Inner.Width;
  double Work = Steady.cycles() + 0.5 + 0.5 * Spills;
  if (any_of(W.Loops, [&](const EnclosingLoop &L) { return isInLockstep(L); }))
    Work = InnerLoop && isInLockstep(W.Loops[*InnerLoop])
               ? 3 * Work + LockstepCycles
               : 1.4 * Work;
  double Chain = chainCycles(Work);
  Result.IsLatencyBound = Chain > 0.5 * Work &&
                          (Lanes.Width == 1 || Chain > 1.5 * Work) &&
                          KeptFor.empty();
  return std::max(Work, Chain) + 0.05 * std::min(Work, Chain) + Accumulating +
         (Entry.cycles() + LoopEntryCycles) / Trips;
}

Kernel KernelDesigner::design() {
  chooseKept();
  choosePacked();
  double PerInstance = iterationCycles() / (Jam.Width * Lanes.Width);
  // What does not fill a gang runs in narrower ones, at about half the speed.
  PerInstance *= 1 + 1.5 * std::fmod(Jam.Extent, Jam.Width) / Jam.Extent;
  double Filled = std::ceil(Lanes.Extent / VectorLength) * VectorLength;
  PerInstance *= (Filled + 0.5 * std::fmod(Filled, Lanes.Width) +
                  (Filled > Lanes.Extent ? VectorLength : 0)) /
                 Lanes.Extent;
  PerInstance *= 1 + raggedness();
  // Among equals, prefer less code.
  PerInstance *= (Jam.Width > 1 ? 1.08 : 1) + 0.002 * Jam.Width * Vectors;
  Result.Cycles = PerInstance * P.Instances;
  for (unsigned Op : Result.Packed) {
    const Operation &O = S.Body[Op];
    bool IsTransposed =
        O.Kind == Operation::Load && layoutOf(O.Ref) == Scattered;
    Result.Cycles += packedElements(Op) *
                     (O.Type.Bits / 64.0 + (IsTransposed ? 1 : 0.2)) *
                     countVisits(Space, Which, W.TileExtents);
  }
  return std::move(Result);
}

Kernel isochron::designKernel(const LoopSpace &Space, unsigned Which,
                              const Walk &W) {
  return KernelDesigner(Space, Which, W).design();
}
