#include "BreakEven.h"
#include "isochron/Isl/Constraints.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

/// A loop of this length is mostly past its edges.
constexpr double LongLoop = 64;

static bool hasFastVariant(const PlanNode &Node) {
  return Node.Kind == PlanNode::Tiles && Node.Children.size() > 1;
}

static bool isSkewed(ArrayRef<int64_t> Coefficients) {
  return count_if(Coefficients, [](int64_t C) { return C != 0; }) > 1;
}

/// Whether short loops would leave statement \p Which mostly in the slow parts
/// of \p Node: the general variant, ragged edges, or the start of a loop.
static bool needsLongLoops(const PlanNode &Node, unsigned Which) {
  if (hasFastVariant(Node))
    return true;
  if (Node.Kind == PlanNode::Loop &&
      (Node.Statements.size() > 1 ||
       isSkewed(Node.Rows.front().at(Which).Iterators)))
    return true;
  return any_of(Node.Children, [&](const PlanNode &Child) {
    return is_contained(Child.Statements, Which) &&
           needsLongLoops(Child, Which);
  });
}

/// The original's cycles below which \p P is not worth starting.
static double findLeastWork(const Model &M, const Plan &P, double Saved) {
  // Guards, buffers and the first tile; the least work that threads speed up.
  constexpr double SetUpCycles = 3000, ThreadedCycles = 200'000,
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
      : M(N.M), S(M.Statements[Which]), Own(N.Profiles[Which]), P(P),
        Which(Which), Least(S.depth(), 1) {}

  PaddedCost inOriginal();
  PaddedCost inPlan();

private:
  void raise(unsigned Dim, double Length) {
    // The cost model has priced a loop that it knew to be short.
    Least[Dim] = std::max<int64_t>(
        Least[Dim], std::lround(std::min(Length, Own.Extents[Dim])));
  }
  double gain() const { return P.OriginalCycles[Which] / PlannedCycles; }
  bool crossesRows(const Vector &Direction) const;
  void addGang(const PlanNode &Loop, const Vector &Direction);
  void addDiagonal();
  void addPack(unsigned Operation);

  const Model &M;
  const Statement &S;
  const Profile &Own;
  const Plan &P;
  unsigned Which;
  SmallVector<int64_t, 4> Least;
  double PlannedCycles = 0;
  bool Packs = false;
};

} // namespace

PaddedCost LengthFinder::inOriginal() {
  constexpr double ShortestRunCycles = 8;
  if (S.depth() > 0)
    raise(S.depth() - 1, ShortestRunCycles / P.OriginalCycles[Which]);
  return {P.OriginalCycles[Which], Least};
}

/// Whether neighbours along \p Direction are in different rows of an array that
/// is used where it lies.
bool LengthFinder::crossesRows(const Vector &Direction) const {
  return !Packs && any_of(zip(S.Accesses, Own.Accesses), [&](auto Entry) {
    auto [A, Shape] = Entry;
    Vector Step = stepAlong(Shape, Direction);
    return !M.Arrays[A.Array].IsTemporary && Step.size() > 1 &&
           iteratorsMovedBy(Step) & ~(1U << (Step.size() - 1));
  });
}

void LengthFinder::addGang(const PlanNode &Loop, const Vector &Direction) {
  // Calls are made one by one, and only for the members that exist.
  if (any_of(S.Body,
             [](const Operation &Op) { return Op.Cost == Operation::Call; }))
    return;
  // A lone row runs at half speed. Masks cost half a vector at the end of a
  // loop, and more if time skews it or it is loaded lane by lane.
  ArrayRef<int64_t> Form = Loop.Rows.front().at(Which).Iterators;
  bool IsSkewed = isSkewed(Form) && Form.front() != 0;
  double Length =
      Loop.Step == PlanNode::Jam
          ? 2
          : Loop.VectorLength * (IsSkewed || crossesRows(Direction) ? 3 : 1.5);
  uint32_t Moved = iteratorsMovedBy(Direction);
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    if (!(Moved >> Dim & 1))
      continue;
    raise(Dim, Length);
    // Where the lanes' ranges do not overlap, they are slower than before. On a
    // wavefront, too, each starts later than the last.
    for (unsigned Inner = Dim + 1; Inner < S.depth(); ++Inner)
      if (Loop.Step == PlanNode::Lanes &&
          (Moved >> Inner & 1 || slidesWith(S.Domain, Inner, Dim)))
        raise(Inner, 3 * Loop.Width * gain());
  }
}

/// The costs are those of the fast variant, which runs only far from the
/// diagonal. In a band, little is.
void LengthFinder::addDiagonal() {
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    bool IsBand = any_of(seq(Dim), [&](unsigned Outer) {
      return slidesWith(S.Domain, Dim, Outer);
    });
    raise(Dim, IsBand ? LongLoop * gain() : LongLoop);
  }
}

/// A pack is repaid by the one loop that uses its values again.
void LengthFinder::addPack(unsigned Operation) {
  constexpr double CyclesPerByte = 0.3;
  Packs = true;
  uint32_t Reusing =
      ~Own.OperationIterators[Operation] & ((1U << S.depth()) - 1);
  if (popcount(Reusing) == 1)
    raise(countr_zero(Reusing),
          CyclesPerByte * S.Body[Operation].Type.Bits / 8 / PlannedCycles);
}

PaddedCost LengthFinder::inPlan() {
  SmallVector<const PlanNode *> Loops;
  SmallVector<const AffineForm *> Forms;
  auto Path = findPath(P.Root, Which);
  PlannedCycles = Path.back()->CyclesPerInstance;
  for (const PlanNode *Node : Path) {
    if (hasFastVariant(*Node))
      addDiagonal();
    for (OperationRef Value : Node->Packed)
      if (Value.Statement == Which)
        addPack(Value.Operation);
    if (Node->Kind == PlanNode::Loop) {
      Loops.push_back(Node);
      Forms.push_back(&Node->Rows.front().at(Which));
    }
  }
  uint32_t Innermost = 0;
  for (auto [Loop, Direction] : zip(Loops, findDirections(Forms, S.depth()))) {
    if (Loop->Step != PlanNode::Serial)
      addGang(*Loop, Direction);
    if (!Direction.empty())
      Innermost = iteratorsMovedBy(Direction);
  }
  if (Innermost)
    raise(Log2_32(Innermost), Path.back()->StartUpLength);
  return {PlannedCycles, Least};
}

void isochron::estimateBreakEven(const Nest &N, double Saved, Plan &P) {
  P.BreakEvenCycles = findLeastWork(N.M, P, Saved);
  for (unsigned S : P.Root.Statements) {
    P.OriginalPadded.push_back(LengthFinder(N, P, S).inOriginal());
    P.PlannedPadded.push_back(LengthFinder(N, P, S).inPlan());
  }
}
