#include "KernelDesigner.h"
#include "Traffic.h"

using namespace isochron;
using namespace isochron::kernel;
using namespace llvm;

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
  // Only our own loops are split where a subscript is clamped.
  if ((Shape.Irregular | (W.IsOriginal ? Shape.Clamped : 0)) & Lanes.Iterators)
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
  // The lanes of a buffer tend to fall into one cache set.
  if (layoutOf(O.Ref) == Scattered &&
      Space.N.M.Arrays[S.Accesses[O.Ref].Array].IsTemporary)
    Into.Stalls +=
        Copies * VectorLength / (isTransposed(O.Ref) ? Jam.Width : 1);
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
    // Offsets that depend on data must first leave their vector.
    Into.Shuffles += Copies * VectorLength * (O.Offset ? 2.3 : 1.3);
    break;
  }
}

void KernelDesigner::addLoad(unsigned Op, Demand &Into) {
  unsigned Access = S.Body[Op].Ref;
  double Copies = countDistinctLoads(Op);
  SharesLoads |= Copies < copiesOf(Op);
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

double KernelDesigner::iterationCycles() {
  double Trips = std::max(1.0, Inner.Extent / Inner.Width);
  Demand Steady, Entry;
  double Registers =
      KeptFor.empty() ? 2 + 2 * Vectors : !Target.HasFusedMultiplyAdd;
  double Accumulating = 0, StartUp = LoopEntryCycles;
  for (unsigned Op : IsNeeded.set_bits()) {
    const Operation &O = S.Body[Op];
    double Copies = copiesOf(Op);
    if (IsPacked[Op]) {
      Steady.Loads += Copies;
    } else if (O.isAccess() && KeptFor.count(P.Accesses[O.Ref].Cell)) {
      Demand Once;
      addAccess(Op, Copies, Once);
      StartUp += Once.cycles();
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
    Result.IsScattered |= O.isAccess() && !IsPacked[Op] && !O.Offset &&
                          moves(Op, Inner) && layoutOf(O.Ref) == Scattered;
    // A value stays live across the iterations or jammed rows that share it.
    if (O.Kind == Operation::Load || IsPacked[Op])
      Registers += !moves(Op, Inner) || (Jam.Width > 1 && !moves(Op, Jam))
                       ? Copies
                       : !KeptFor.empty();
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
  // Lane-by-lane accesses make a long block, over which the back end is
  // quadratic.
  Work *= std::max(1.0, (Steady.Loads + Steady.Stores) / MostAccessesInBlock);
  if (any_of(W.Loops, [&](const EnclosingLoop &L) { return isInLockstep(L); }))
    Work = InnerLoop && isInLockstep(W.Loops[*InnerLoop])
               ? 3 * Work + LockstepCycles
               : 1.4 * Work;
  double Chain = chainCycles(Work);
  Result.IsLatencyBound = Chain > 0.5 * Work &&
                          (Lanes.Width == 1 || Chain > 1.5 * Work) &&
                          KeptFor.empty();
  Result.StartUpLength =
      (StartUp + Entry.cycles()) / std::max(Work, Chain) * Inner.Width;
  return std::max(Work, Chain) + 0.05 * std::min(Work, Chain) + Accumulating +
         (Entry.cycles() + LoopEntryCycles) / Trips;
}

/// Whether the jammed rows share a cell, a block or a chain, or replace a whole
/// loop. If not, they only save some of its overhead.
bool KernelDesigner::jamSavesAccesses() const {
  if (Jam.Width == 1 || Jam.Width >= Jam.Extent || !KeptFor.empty() ||
      SharesLoads || (InnerLoop && !W.Loops[*InnerLoop].Open->empty()))
    return true;
  return any_of(IsNeeded.set_bits(), [&](unsigned Op) {
    const Operation &O = S.Body[Op];
    return (O.isAccess() || IsPacked[Op]) && moves(Op, Inner) &&
           (IsPacked[Op] || !movesAlong(P.Accesses[O.Ref], Jam.Direction) ||
            isAlongRows(O.Ref, Jam));
  });
}

Kernel KernelDesigner::design() {
  chooseKept();
  // The lanes of an accumulator decide its layout, whatever was assumed.
  if (Space.TemporaryRow && any_of(KeptFor.keys(), [&](unsigned Cell) {
        return Space.N.M.Arrays[S.Accesses[Cell].Array].IsTemporary &&
               layoutOf(Cell) == Scattered;
      }))
    return {HUGE_VAL};
  choosePacked();
  findStreams();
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
  if (!jamSavesAccesses())
    PerInstance *= 1 + 0.04 * (Jam.Width - 1);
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
