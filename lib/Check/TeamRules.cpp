#include "TeamRules.h"
#include "OpenPairs.h"
#include "isochron/Check/StorageReuse.h"
#include "isochron/Model/Forms.h"

using namespace isochron;
using namespace llvm;

namespace {

class TeamChecker {
public:
  TeamChecker(const Model &M, ArrayRef<PhaseSite> Phases)
      : M(M), Phases(Phases), PhaseOf(findPhaseOfEach(M, Phases)) {
    for (const PhaseSite &Site : Phases)
      Owners.merge(ownerOf(*Site.Node));
  }

  /// Pairs in one run of one phase.
  Error checkInside(OpenPairs P) const {
    const auto &[Node, Outer] = siteOf(P.Source);
    if (Node != siteOf(P.Sink).Node || Node->InTeam->Sign == 0)
      return Error::success();
    for (const Row &R : Outer)
      P.Pairs = P.within(R, 1);
    if (!Node->InTeam->StageRow)
      return P.forbidApart(M, Owners, "joins two processors within a phase");
    for (const Row &R : Node->Rows)
      if (Error E = P.forbidBackwards(M, R, "pipelined row"))
        return E;
    return Error::success();
  }

  /// Pairs in different runs, of which the one of \p Later may be the second.
  Error checkAcross(const OpenPairs &P, unsigned Earlier,
                    unsigned Later) const {
    const PlanNode &From = *siteOf(Earlier).Node, &To = *siteOf(Later).Node;
    auto Wait = find_if(To.InTeam->Waits, [&](const Phase::Wait &W) {
      return W.Source == From.Statements.front();
    });
    bool Waits = Wait != To.InTeam->Waits.end();
    if (Waits && !Wait->Reach)
      return Error::success();
    if (From.InTeam->Axis != To.InTeam->Axis)
      return P.forbid(M, P.Pairs, "joins two axes without a barrier");
    int64_t Reach = Waits ? *Wait->Reach : 0;
    for (const isl::map &Far :
         {P.atLeast(Owners, Reach + 1), P.atMost(Owners, -Reach - 1)}) {
      OpenPairs Unordered{P.Source, P.Sink, false, Far};
      if (Error E = &From == &To ? forbidOtherRuns(Unordered)
                                 : P.forbid(M, Far, NotAwaited))
        return E;
    }
    return Error::success();
  }

private:
  static constexpr StringLiteral NotAwaited =
      "joins processors that do not wait for each other";

  const PhaseSite &siteOf(unsigned S) const { return Phases[PhaseOf[S]]; }

  Error forbidOtherRuns(const OpenPairs &P) const {
    if (P.Pairs.is_empty().is_false())
      for (const Row &R : siteOf(P.Source).Outer)
        if (Error E = P.forbidApart(M, R, NotAwaited))
          return E;
    return Error::success();
  }

  const Model &M;
  ArrayRef<PhaseSite> Phases;
  std::vector<unsigned> PhaseOf;
  Row Owners;
};

Error checkShape(const Model &M, const PlanNode &Node,
                 ArrayRef<const PlanNode *> Holders) {
  const Phase &Share = *Node.InTeam;
  size_t Rows = Node.Rows.size();
  if (std::abs(Share.Sign) > 1 || (Share.Sign != 0 && Share.OwnerRow >= Rows) ||
      iteratorsOf(Share.Offset) ||
      Share.Offset.Parameters.size() > M.numParameters())
    return refuse("a phase's processors do not follow one of its rows");
  if (Share.StageRow && (Share.Sign == 0 || *Share.StageRow >= Rows ||
                         *Share.StageRow == Share.OwnerRow))
    return refuse("a pipeline needs one row for its members, one for stages");
  if (Share.Axis >= Holders.size() ||
      Holders[Share.Axis]->InTeam->Axis != Share.Axis)
    return refuse("an axis is spanned by no statement on it");
  for (const Phase::Wait &W : Share.Waits)
    if (W.Source >= Holders.size() || W.Reach.value_or(0) < 0 ||
        Holders[W.Source]->Statements.front() != W.Source)
      return refuse("a wait names no phase, or has a negative reach");
  return Error::success();
}

size_t countPhases(const PlanNode &Node) {
  size_t Count = Node.InTeam.has_value();
  for (const PlanNode &Child : Node.Children)
    Count += countPhases(Child);
  return Count;
}

Error checkShapes(const Model &M, const PlanNode &Root,
                  ArrayRef<PhaseSite> Phases) {
  std::vector<ArrayRef<unsigned>> Parts;
  for (const PhaseSite &Site : Phases)
    if (Site.Node->Kind == PlanNode::Tiles)
      Parts.push_back(Site.Node->Statements);
  if (Parts.size() != countPhases(Root))
    return refuse("a phase is not an outermost node of tiles");
  if (Error E = checkPartition(Root.Statements, Parts)) {
    consumeError(std::move(E));
    return refuse("a statement is in no phase of the team");
  }
  std::vector<const PlanNode *> Holders;
  for (unsigned Position : findPhaseOfEach(M, Phases))
    Holders.push_back(Phases[Position].Node);
  for (const PhaseSite &Site : Phases)
    if (Error E = checkShape(M, *Site.Node, Holders))
      return E;
  return Error::success();
}

} // namespace

Error isochron::checkTeam(const Model &M, ArrayRef<Dependence> Deps,
                          const PlanNode &Root) {
  if (countPhases(Root) == 0)
    return Error::success();
  std::vector<PhaseSite> Phases = listPhases(Root);
  if (Error E = checkShapes(M, Root, Phases))
    return E;
  TeamChecker Checker(M, Phases);
  OpenList Open = openAll(Deps);
  for (const OpenPairs &P : Open)
    if (Error E = Checker.checkInside(P))
      return E;
  append_range(Open, openAll(findStorageReuse(M, Phases)));
  for (const OpenPairs &P : Open) {
    if (Error E = Checker.checkAcross(P, P.Source, P.Sink))
      return E;
    if (P.IsReorderable)
      if (Error E = Checker.checkAcross(P, P.Sink, P.Source))
        return E;
  }
  return Error::success();
}
