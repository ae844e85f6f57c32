#include "PointOrder.h"
#include "Traffic.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Explores every choice, or only those of a given arrangement.
class Arranger {
public:
  explicit Arranger(const LoopSpace &Space) : Space(Space) {}

  Arrangement distribute(ArrayRef<unsigned> Statements, const Patterns &Open,
                         const Walk &W, const Arrangement *Fixed);

private:
  Arrangement arrangeComponent(ArrayRef<unsigned> Statements,
                               const Patterns &Open, const Walk &W,
                               const Arrangement *Fixed);
  Arrangement enterLoop(ArrayRef<unsigned> Statements, const Patterns &Open,
                        Walk W, LoopChoice Choice, const Arrangement *Fixed);
  Arrangement finish(ArrayRef<unsigned> Statements, const Patterns &Open,
                     const Walk &W);
  SmallVector<unsigned, 8> remainingRows(ArrayRef<unsigned> Statements,
                                         const Walk &W) const;
  SmallVector<LoopChoice, 32> listChoices(ArrayRef<unsigned> Statements,
                                          ArrayRef<unsigned> Rows,
                                          const Patterns &Open,
                                          const Walk &W) const;
  void addGangs(ArrayRef<unsigned> Statements, unsigned Row,
                const Patterns &Open, const Walk &W,
                SmallVectorImpl<LoopChoice> &Choices) const;

  const LoopSpace &Space;
};

} // namespace

static Patterns select(const Patterns &Open,
                       function_ref<bool(const Pattern &)> Wanted) {
  Patterns Selected;
  copy_if(Open, std::back_inserter(Selected),
          [&](const Pattern *P) { return Wanted(*P); });
  return Selected;
}

Arrangement Arranger::distribute(ArrayRef<unsigned> Statements,
                                 const Patterns &Open, const Walk &W,
                                 const Arrangement *Fixed) {
  if (Statements.size() == 1)
    return arrangeComponent(Statements, Open, W, Fixed);
  std::vector<std::pair<unsigned, unsigned>> Edges;
  for (const Pattern *P : Open)
    if (!P->pairs().IsReorderable)
      Edges.emplace_back(P->pairs().Source, P->pairs().Sink);
  std::vector<std::vector<unsigned>> Parts = findComponents(Statements, Edges);
  if (Parts.size() == 1)
    return arrangeComponent(Statements, Open, W, Fixed);
  Arrangement Sequence{Statements.vec()};
  for (auto [Position, Part] : enumerate(Parts)) {
    sort(Part);
    ArrayRef<unsigned> Members = Part;
    Patterns Within = select(Open, [&](const Pattern &P) {
      return is_contained(Members, P.pairs().Source) &&
             is_contained(Members, P.pairs().Sink);
    });
    Sequence.Children.push_back(arrangeComponent(
        Part, Within, W, Fixed ? &Fixed->Children[Position] : nullptr));
    Sequence.Price += Sequence.Children.back().Price;
    if (!Sequence.Price.isPossible())
      break;
  }
  return Sequence;
}

SmallVector<unsigned, 8> Arranger::remainingRows(ArrayRef<unsigned> Statements,
                                                 const Walk &W) const {
  SmallVector<unsigned, 8> Rows;
  for (unsigned Row : Space.Geometries.at(Statements.front()).Rows)
    if (none_of(W.Loops, [&](const LoopChoice &L) { return L.Row == Row; }) &&
        all_of(Statements,
               [&](unsigned S) { return Space.Rows[Row].count(S); }))
      Rows.push_back(Row);
  return Rows;
}

/// Whether lanes along \p Row would hold two instances of a statement that
/// depend on each other, whatever loops follow.
static bool joinsLanes(const Pattern &P, uint64_t Row) {
  return (P.Backward & Row) ||
         (P.pairs().Source == P.pairs().Sink &&
          (P.Forward | P.Backward) == Row && !P.ReadsFirst);
}

void Arranger::addGangs(ArrayRef<unsigned> Statements, unsigned Row,
                        const Patterns &Open, const Walk &W,
                        SmallVectorImpl<LoopChoice> &Choices) const {
  const Machine &Target = Space.N.Options.Target;
  unsigned Bits = 8, Operations = 0;
  for (unsigned S : Statements) {
    Bits = std::max(Bits, Space.N.Profiles[S].ElementBits);
    Operations += Space.N.M.Statements[S].Body.size();
  }
  // Copies of the body are bounded by the registers and by the code's size.
  constexpr unsigned LongestGangBody = 400;
  unsigned MaxCopies = std::clamp(LongestGangBody / std::max(Operations, 1U),
                                  1U, Target.VectorRegisters * 3 / 4);
  // A statement that runs rarely beside its neighbours is not worth copies.
  auto MostInstances = [&](ArrayRef<unsigned> Among) {
    double Most = 0;
    for (unsigned S : Among)
      Most = std::max(Most, Space.N.Profiles[S].Instances);
    return Most;
  };
  if (MostInstances(Statements) * 200 < MostInstances(Space.G.Statements))
    MaxCopies = 1;
  const EnclosingLoop *Jam = W.find(PlanNode::Jam);
  const EnclosingLoop *Lanes = W.find(PlanNode::Lanes);
  double Extent = W.Extents[Row];
  if (!Jam)
    for (unsigned Width : {2, 4, 8})
      if (Width <= Extent &&
          Width * (Lanes ? Lanes->Width / Lanes->VectorLength : 1) <= MaxCopies)
        Choices.push_back({Row, PlanNode::Jam, Width, 1});
  if (Lanes || Extent < 2 ||
      any_of(
          Open,
          [&](const Pattern *P) { return joinsLanes(*P, uint64_t(1) << Row); }))
    return;
  unsigned Length = std::min<uint64_t>(
      Target.VectorBits / Bits, PowerOf2Ceil(static_cast<uint64_t>(Extent)));
  for (unsigned Vectors : {1, 2, 3, 4})
    if (Length > 1 && Length * Bits >= 128 &&
        (Vectors == 1 || Vectors * Length <= Extent) &&
        Vectors * (Jam ? Jam->Width : 1) <= MaxCopies)
      Choices.push_back({Row, PlanNode::Lanes, Vectors * Length, Length});
}

SmallVector<LoopChoice, 32> Arranger::listChoices(ArrayRef<unsigned> Statements,
                                                  ArrayRef<unsigned> Rows,
                                                  const Patterns &Open,
                                                  const Walk &W) const {
  // Serial loops keep their order, so the rows that one passes over must still
  // find a gang. Around one statement, the two gangs are adjacent.
  unsigned GangsLeft = !W.find(PlanNode::Jam) + !W.find(PlanNode::Lanes);
  if (Space.N.StepsLeft <= 0 ||
      (GangsLeft == 1 && W.Loops.back().Step == PlanNode::Serial &&
       W.Loops.back().HasOneStatement))
    GangsLeft = 0;
  unsigned LastSerial = 0;
  for (const EnclosingLoop &Loop : W.Loops)
    if (Loop.Step == PlanNode::Serial &&
        !Space.N.countsBlocks(Space.Rows[Loop.Row]))
      LastSerial = Loop.Row;
  SmallVector<LoopChoice, 32> Choices;
  for (auto [Passed, Row] : enumerate(Rows)) {
    uint64_t Bit = uint64_t(1) << Row;
    if (any_of(Open, [&](const Pattern *P) {
          return (P->Backward & Bit) && !P->pairs().IsReorderable;
        }))
      continue;
    // Inside the loops of its block, it would have one iteration.
    if (Space.N.countsBlocks(Space.Rows[Row]))
      return {{Row}};
    if (Passed <= GangsLeft && Row >= LastSerial)
      Choices.push_back({Row});
    // Inside a gang or another loop, it would drag their bounds along.
    if (Space.isSkewedTime(Row) && !Choices.empty())
      break;
    if (GangsLeft != 0)
      addGangs(Statements, Row, Open, W, Choices);
  }
  return Choices;
}

Arrangement Arranger::arrangeComponent(ArrayRef<unsigned> Statements,
                                       const Patterns &Open, const Walk &W,
                                       const Arrangement *Fixed) {
  SmallVector<unsigned, 8> Rows = remainingRows(Statements, W);
  if (Rows.empty())
    return finish(Statements, Open, W);
  if (Fixed)
    return enterLoop(Statements, Open, W, *Fixed->Loop, &Fixed->Children[0]);
  Arrangement Best;
  Best.Price = Cost::impossible();
  for (LoopChoice Choice : listChoices(Statements, Rows, Open, W)) {
    if (Space.N.StepsLeft <= 0 && Best.Price.isPossible())
      break;
    Arrangement Candidate = enterLoop(Statements, Open, W, Choice, nullptr);
    if (Candidate.Price.total() < Best.Price.total())
      Best = std::move(Candidate);
  }
  return Best;
}

Arrangement Arranger::enterLoop(ArrayRef<unsigned> Statements,
                                const Patterns &Open, Walk W, LoopChoice Choice,
                                const Arrangement *Fixed) {
  --Space.N.StepsLeft;
  W.Loops.push_back(
      {Choice, W.Extents[Choice.Row], &Open, Statements.size() == 1});
  double Misses = narrowRow(Space, Statements, W, Choice.Row, Choice.Width);
  Patterns Inside = select(Open, [&](const Pattern &P) {
    return Choice.Step != PlanNode::Serial || !P.differsIn(Choice.bit());
  });
  Arrangement Loop{Statements.vec(), Choice};
  Loop.Children.push_back(distribute(Statements, Inside, W, Fixed));
  Loop.Price = Loop.Children.back().Price;
  Loop.Price.Memory += Misses;
  return Loop;
}

/// Each copy of a statement takes time to compile, so in a long nest a gang
/// must gain in proportion to its size.
static double surchargeForCopies(const Model &M, const Walk &W) {
  constexpr double PerCopy = 0.05;
  if (!isLongNest(M))
    return 1;
  unsigned Copies = 1;
  for (const EnclosingLoop &Loop : W.Loops)
    Copies *= Loop.Width / Loop.VectorLength;
  return 1 + PerCopy * (Copies - 1);
}

Arrangement Arranger::finish(ArrayRef<unsigned> Statements,
                             const Patterns &Open, const Walk &W) {
  Arrangement Leaf{Statements.vec()};
  const EnclosingLoop *Jam = W.find(PlanNode::Jam);
  if (Statements.size() > 1 || any_of(Open, [&](const Pattern *P) {
        return !P->ReadsFirst && (!Jam || !P->differsIn(Jam->bit()));
      })) {
    Leaf.Price = Cost::impossible();
    return Leaf;
  }
  Leaf.Design = designKernel(Space, Statements.front(), W);
  Leaf.Price.Compute = Leaf.Design.Cycles * surchargeForCopies(Space.N.M, W);
  return Leaf;
}

Arrangement isochron::arrangePoints(const LoopSpace &Space,
                                    const Patterns &Open, const Walk &W) {
  return Arranger(Space).distribute(Space.G.Statements, Open, W, nullptr);
}

Arrangement isochron::reprice(const LoopSpace &Space, const Arrangement &Fixed,
                              const Patterns &Open, const Walk &W) {
  return Arranger(Space).distribute(Space.G.Statements, Open, W, &Fixed);
}

void isochron::forEachNode(const Arrangement &Root,
                           function_ref<void(const Arrangement &)> Visit) {
  Visit(Root);
  for (const Arrangement &Child : Root.Children)
    forEachNode(Child, Visit);
}

static void convert(const LoopSpace &Space, const Arrangement &From,
                    PlanNode &To, PlanNode &Root, bool Prefetches,
                    SmallVector<PlanNode *, 8> Loops) {
  To.Statements = From.Statements;
  if (From.Children.empty()) {
    unsigned S = From.Statements.front();
    To.CyclesPerInstance = From.Design.Cycles / Space.N.Profiles[S].Instances;
    To.StartUpLength = From.Design.StartUpLength;
    for (PlanNode *Loop : Loops)
      Loop->IsScattered |=
          Loop->Step == PlanNode::Lanes && From.Design.IsScattered;
    for (auto [Store, Loop] : From.Design.Kept)
      Loops[Loop]->Kept.push_back({S, Store});
    for (unsigned Op : From.Design.Packed)
      Root.Packed.push_back({S, Op});
    if (Prefetches)
      for (unsigned Op : From.Design.Streams)
        To.Prefetched.push_back({S, Op});
    return;
  }
  To.Kind = From.Loop ? PlanNode::Loop : PlanNode::Sequence;
  if (From.Loop) {
    To.Rows.push_back(Space.Rows[From.Loop->Row]);
    To.Step = From.Loop->Step;
    To.Width = From.Loop->Width;
    To.VectorLength = From.Loop->VectorLength;
    Loops.push_back(&To);
  }
  To.Children.resize(From.Children.size());
  for (auto [Child, Into] : zip(From.Children, To.Children))
    convert(Space, Child, Into, Root, Prefetches, Loops);
}

PlanNode isochron::toPlan(const LoopSpace &Space, const Arrangement &Root) {
  PlanNode Node;
  // Elsewhere a prefetch would only take the place of a load.
  bool IsMemoryBound = Root.Price.Memory > Root.Price.Compute;
  convert(Space, Root, Node, Node, IsMemoryBound, {});
  return Node;
}
