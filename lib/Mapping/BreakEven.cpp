#include "BreakEven.h"
#include "isochron/Isl/Constraints.h"

using namespace isochron;
using namespace llvm;

/// Whether short loops would leave statement \p Which mostly in the slow parts
/// of \p Node: the general variant, ragged edges, or the start of a loop.
static bool needsLongLoops(const PlanNode &Node, unsigned Which) {
  if (Node.Kind == PlanNode::Tiles && Node.Children.size() > 1)
    return true;
  if (Node.Kind == PlanNode::Loop) {
    if (Node.Statements.size() > 1 ||
        count_if(Node.Rows.front().at(Which).Iterators,
                 [](int64_t C) { return C != 0; }) > 1)
      return true;
  }
  return any_of(Node.Children, [&](const PlanNode &Child) {
    return is_contained(Child.Statements, Which) &&
           needsLongLoops(Child, Which);
  });
}

/// The original's cycles below which \p P is not worth starting.
static double findLeastWork(const Model &M, const Plan &P, double Saved) {
  // Guards, buffers and the first tile; the least work that threads speed up.
  constexpr double SetUpCycles = 3000, ThreadedCycles = 200'000, LongLoop = 64,
                   TableCycles = 30'000;
  // A small saving is also an uncertain one.
  double Cycles = Saved > 0.15 ? SetUpCycles / (Saved * Saved) : ThreadedCycles;
  // The guards list the rows of tables on the heap, and sort them.
  if (any_of(M.Arrays, [](const Array &A) { return A.IsTable; }))
    Cycles = std::max(Cycles, TableCycles);
  unsigned Hottest = findHottest(M, P), Depth = M.Statements[Hottest].depth();
  if (needsLongLoops(P.Root, Hottest))
    Cycles = std::max(Cycles, 2 * P.OriginalCycles[Hottest] *
                                  std::pow(LongLoop, std::min(Depth, 3U)));
  // The diagonal of a triangle runs slowly, and one sweep has no reuse to
  // make up for that.
  constexpr double LongSide = 110;
  if (Depth == 2 &&
      isl_set_is_box(M.Statements[Hottest].Domain.get()) == isl_bool_false)
    Cycles = std::max(Cycles, LongSide * LongSide * P.OriginalCycles[Hottest]);
  return Cycles;
}

/// Whether both bounds of iterator \p Inner move with iterator \p Outer, as in
/// a band matrix.
static bool slidesWith(const isl::set &Domain, unsigned Inner, unsigned Outer) {
  DimensionBounds Bounds = boundsOn(plainHull(Domain), Inner);
  auto Moves = [&](const isl::aff &Bound) {
    return isl_aff_involves_dims(Bound.get(), isl_dim_in, Outer, 1) ==
           isl_bool_true;
  };
  return any_of(Bounds.Lower, Moves) && any_of(Bounds.Upper, Moves);
}

namespace {

/// Finds the lengths below which the loops of one statement get no cheaper.
class LengthFinder {
public:
  LengthFinder(const Nest &N, const Plan &P, unsigned Which)
      : S(N.M.Statements[Which]), Own(N.Profiles[Which]), P(P), Which(Which),
        Least(S.depth(), 1) {}

  LoopLengths inOriginal();
  LoopLengths inPlan();

private:
  void raise(unsigned Dim, double Length) {
    // The cost model has priced a loop that it knew to be short.
    Least[Dim] = std::max<int64_t>(
        Least[Dim], std::lround(std::min(Length, Own.Extents[Dim])));
  }
  void addGang(const PlanNode &Loop, const Vector &Direction);
  void addPack(unsigned Operation);

  const Statement &S;
  const Profile &Own;
  const Plan &P;
  unsigned Which;
  LoopLengths Least;
};

} // namespace

LoopLengths LengthFinder::inOriginal() {
  constexpr double ShortestRunCycles = 8;
  if (S.depth() > 0)
    raise(S.depth() - 1, ShortestRunCycles / P.OriginalCycles[Which]);
  return Least;
}

void LengthFinder::addGang(const PlanNode &Loop, const Vector &Direction) {
  // Calls are made one by one, and only for the members that exist.
  if (any_of(S.Body,
             [](const Operation &Op) { return Op.Cost == Operation::Call; }))
    return;
  bool IsSkewed = count_if(Loop.Rows.front().at(Which).Iterators,
                           [](int64_t C) { return C != 0; }) > 1;
  double Gain = P.OriginalCycles[Which] / P.PlannedCycles[Which];
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    if (!(iteratorsMovedBy(Direction) >> Dim & 1))
      continue;
    // A lone row runs at half speed, and a masked vector at each end of a loop
    // costs two whole ones.
    raise(Dim, Loop.Step == PlanNode::Jam ? 2
               : IsSkewed                 ? 4 * Loop.VectorLength
                                          : 2 * Loop.VectorLength);
    // Where the members' ranges do not overlap, they are slower than before.
    for (unsigned Inner = Dim + 1; Inner < S.depth(); ++Inner)
      if (Loop.Step == PlanNode::Lanes && slidesWith(S.Domain, Inner, Dim))
        raise(Inner, 4 * Loop.Width * Gain);
  }
}

/// A pack is repaid by the one loop that uses its values again.
void LengthFinder::addPack(unsigned Operation) {
  constexpr double CyclesPerByte = 0.3;
  uint32_t Reusing =
      ~Own.OperationIterators[Operation] & ((1U << S.depth()) - 1);
  if (popcount(Reusing) == 1)
    raise(countr_zero(Reusing), CyclesPerByte * S.Body[Operation].Type.Bits /
                                    8 / P.PlannedCycles[Which]);
}

LoopLengths LengthFinder::inPlan() {
  SmallVector<const PlanNode *> Loops;
  SmallVector<const AffineForm *> Forms;
  for (const PlanNode *Node : findPath(P.Root, Which)) {
    for (OperationRef Value : Node->Packed)
      if (Value.Statement == Which)
        addPack(Value.Operation);
    if (Node->Kind == PlanNode::Loop) {
      Loops.push_back(Node);
      Forms.push_back(&Node->Rows.front().at(Which));
    }
  }
  for (auto [Loop, Direction] : zip(Loops, findDirections(Forms, S.depth())))
    if (Loop->Step != PlanNode::Serial)
      addGang(*Loop, Direction);
  return Least;
}

void isochron::estimateBreakEven(const Nest &N, double Saved, Plan &P) {
  P.BreakEvenCycles = findLeastWork(N.M, P, Saved);
  for (unsigned S : P.Root.Statements) {
    P.OriginalLeast.push_back(LengthFinder(N, P, S).inOriginal());
    P.PlannedLeast.push_back(LengthFinder(N, P, S).inPlan());
  }
}
