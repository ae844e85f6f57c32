#include "isochron/Placement/Team.h"
#include "Alignment.h"
#include "Waits.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Forms.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long TeamOperations = 4'000'000, PerDependence = 5'000;
/// The tile of a phase that had none.
constexpr int64_t WholeRow = 4096;
/// Phases share an axis only if their ends are this close on it.
constexpr int64_t EndsApart = 8;

void forEachTiles(PlanNode &Node, function_ref<void(PlanNode &)> Visit) {
  if (Node.Kind == PlanNode::Tiles)
    return Visit(Node);
  for (PlanNode &Child : Node.Children)
    forEachTiles(Child, Visit);
}

/// Has the pipeline \p Tiles slide, if its first row repeats a sweep and a
/// later one is a dimension of the data, skewed by it. The outermost such
/// dimension gives each thread the longest runs of memory.
bool letSlide(const Model &M, ArrayRef<StatementLoad> Loads, PlanNode &Tiles) {
  if (!Tiles.IsThreaded || hasParallelRow(Tiles))
    return false;
  unsigned Heaviest = findHeaviest(Tiles.Statements, Loads);
  const AffineForm &Time = Tiles.Rows.front().at(Heaviest);
  if (popcount(iteratorsOf(Time)) != 1)
    return false;
  unsigned Clock = countr_zero(iteratorsOf(Time));
  auto Write = find_if(M.Statements[Heaviest].Accesses,
                       [](const Access &A) { return A.IsWrite; });
  if (Time.Iterators[Clock] != 1 ||
      Write == M.Statements[Heaviest].Accesses.end())
    return false;
  for (const isl::pw_aff &Subscript : Write->Subscripts)
    for (auto [R, Extent] : drop_begin(zip(Tiles.Rows, Tiles.Extents))) {
      const AffineForm &Form = R.at(Heaviest);
      uint32_t Data = iteratorsOf(Form) & ~iteratorsOf(Time);
      if (popcount(Data) == 1 && Data == iteratorsOf(Subscript) &&
          Data != iteratorsOf(Form) && Form.Iterators[Clock] > 0) {
        Extent.Drift = Form.Iterators[Clock];
        return true;
      }
    }
  return false;
}

class TeamBuilder {
public:
  TeamBuilder(const Model &M, ArrayRef<Dependence> Deps,
              ArrayRef<StatementLoad> Loads)
      : M(M), Deps(Deps), Loads(Loads), Leaving(M.Statements.size()) {
    for (const Dependence &D : Deps)
      Leaving[D.Source].push_back(&D);
  }

  void run(PlanNode &Root) {
    std::vector<Row> Outer;
    cutIntoPhases(Root, Outer);
    for (auto [Node, Choices, Share] :
         zip(Nodes, Phases, alignPhases(M, Loads, Phases)))
      adopt(*Node, Choices, Share);
    for (PlanNode *Node : Nodes)
      for (unsigned S : Node->Statements)
        Holders[S] = Node;
    for (PlanNode *Node : Nodes)
      balance(*Node);
    for (auto [Node, Waits] : zip(Nodes, findWaits(M, Deps, listPhases(Root))))
      Node->InTeam->Waits = Waits;
  }

private:
  /// Makes a phase of each node of tiles, and of each largest part without any.
  void cutIntoPhases(PlanNode &Node, std::vector<Row> &Outer) {
    if (Node.Kind != PlanNode::Tiles && containsTiles(Node)) {
      append_range(Outer, Node.Rows);
      for (PlanNode &Child : Node.Children)
        cutIntoPhases(Child, Outer);
      Outer.resize(Outer.size() - Node.Rows.size());
      return;
    }
    Nodes.push_back(&Node);
    Phases.push_back({Node.Statements, Outer, listChoices(Node, Outer)});
  }

  std::vector<OwnerChoice> listChoices(const PlanNode &Node,
                                       ArrayRef<Row> Outer) const {
    SmallVector<const Dependence *> Inside;
    for (unsigned S : Node.Statements)
      copy_if(Leaving[S], std::back_inserter(Inside), [&](const Dependence *D) {
        return binary_search(Node.Statements, D->Sink);
      });
    std::vector<OwnerChoice> Choices;
    if (Node.Kind == PlanNode::Tiles) {
      bool MayPipeline =
          Node.Rows.size() > 1 &&
          (!hasParallelRow(Node) || none_of(Inside, [](const Dependence *D) {
            return D->IsReorderable;
          }));
      for (auto [Which, R, Extent] : enumerate(Node.Rows, Node.Extents))
        if (Node.IsThreaded && (Extent.IsParallel || MayPipeline))
          Choices.push_back({R, !Extent.IsParallel, unsigned(Which)});
      return Choices;
    }
    for (const PlanNode *Loop = &Node; Loop->Kind == PlanNode::Loop;
         Loop = &Loop->Children.front())
      if (all_of(Inside, [&](const Dependence *D) {
            return restrictToEqual(M, *D, Outer)
                .is_subset(restrictToEqual(M, *D, Loop->Rows))
                .is_true();
          }))
        Choices.push_back({Loop->Rows.front()});
    return Choices;
  }

  /// A parallel row if there is one, and of those the longest.
  unsigned chooseStageRow(const PlanNode &Tiles, unsigned OwnerRow) const {
    unsigned Heaviest = findHeaviest(Tiles.Statements, Loads);
    auto Merit = [&](unsigned Which) {
      uint32_t Iterators = iteratorsOf(Tiles.Rows[Which].at(Heaviest));
      double Length =
          Iterators ? Loads[Heaviest].Extents[Log2_32(Iterators)] : 1;
      return std::tuple(Which != OwnerRow, Length > EndsApart,
                        Tiles.Extents[Which].IsParallel, Length);
    };
    unsigned Best = 0;
    for (unsigned Which : seq<unsigned>(Tiles.Rows.size()))
      if (Merit(Which) > Merit(Best))
        Best = Which;
    return Best;
  }

  /// Makes \p Node a node of tiles that is shared as \p Share says.
  void adopt(PlanNode &Node, const PhaseChoices &Options, Phase Share) const {
    if (Node.Kind != PlanNode::Tiles) {
      PlanNode Tiles{PlanNode::Tiles, Node.Statements};
      if (Share.Sign != 0) {
        Tiles.Rows = {Options.Choices[Share.OwnerRow].Forms};
        Tiles.Extents = {{WholeRow, 1, 1, /*IsParallel=*/true}};
        if (Share.OwnerRow == 0 && Node.Step == PlanNode::Lanes)
          Tiles.Extents.front().Grain = Node.VectorLength;
      }
      Tiles.Children.push_back(std::move(Node));
      Node = std::move(Tiles);
    }
    Share.OwnerRow = Share.Sign ? Options.Choices[Share.OwnerRow].TileRow : 0;
    if (Share.Sign != 0 && !Node.Extents[Share.OwnerRow].IsParallel)
      Share.StageRow = chooseStageRow(Node, Share.OwnerRow);
    Node.InTeam = std::move(Share);
  }

  /// The first and the last virtual processor of statement \p S.
  const std::array<isl::pw_aff, 2> &endsOf(unsigned S) {
    auto [Known, IsNew] = Ends.try_emplace(S);
    if (IsNew) {
      isl_set *Used = isl_set_remove_divs(
          M.Statements[S]
              .Domain.apply(applyRows(M, S, ownerOf(*Holders.at(S))).as_map())
              .release());
      Known->second[0] = isl::manage(isl_set_dim_min(isl_set_copy(Used), 0));
      Known->second[1] = isl::manage(isl_set_dim_max(Used, 0));
    }
    return Known->second;
  }

  bool spansItsAxis(unsigned S, unsigned Axis) {
    return S == Axis || all_of(zip(endsOf(S), endsOf(Axis)), [&](auto Pair) {
             isl::pw_aff Gap = std::get<0>(Pair)
                                   .sub(std::get<1>(Pair))
                                   .intersect_params(M.Context);
             return all_of(std::array{Gap, Gap.neg()}, [](isl::pw_aff Side) {
               return isl::manage(isl_pw_aff_max_val(Side.release()))
                   .le(EndsApart)
                   .is_true();
             });
           });
  }

  /// Whether the other loops of \p S have other bounds on other processors.
  bool isUneven(unsigned S, uint32_t Iterators) const {
    if (popcount(Iterators) != 1)
      return Iterators != 0;
    unsigned Dim = countr_zero(Iterators), Depth = M.Statements[S].depth();
    isl::set Domain =
        isl::manage(isl_set_remove_divs(M.Statements[S].Domain.copy()));
    isl_set *Line = isl_set_eliminate(Domain.copy(), isl_dim_set, 0, Dim);
    Line = isl_set_eliminate(Line, isl_dim_set, Dim + 1, Depth - Dim - 1);
    return isl::manage(isl_set_eliminate(Domain.copy(), isl_dim_set, Dim, 1))
        .intersect(isl::manage(Line))
        .is_subset(Domain)
        .is_false();
  }

  /// Heavy work that would fall on a part of its axis gets an axis of its own,
  /// and work that varies along an axis has it dealt out in several blocks.
  void balance(PlanNode &Node) {
    Phase &Share = *Node.InTeam;
    if (!Node.IsThreaded || Share.Sign == 0)
      return;
    unsigned Heaviest = findHeaviest(Node.Statements, Loads);
    if (!spansItsAxis(Heaviest, Share.Axis))
      Share.Axis = Heaviest;
    Share.IsUneven =
        Loads[Heaviest].Cycles > 0.1 * Loads[Share.Axis].Cycles &&
        isUneven(Heaviest, iteratorsOf(Node.Rows[Share.OwnerRow].at(Heaviest)));
  }

  const Model &M;
  ArrayRef<Dependence> Deps;
  ArrayRef<StatementLoad> Loads;
  std::vector<SmallVector<const Dependence *>> Leaving;
  std::vector<PlanNode *> Nodes;
  std::vector<PhaseChoices> Phases;
  std::map<unsigned, const PlanNode *> Holders;
  std::map<unsigned, std::array<isl::pw_aff, 2>> Ends;
};

/// How often threads start under \p Node; a loop counts for two.
unsigned countForks(const PlanNode &Node) {
  unsigned Forks = Node.IsThreaded;
  for (const PlanNode &Child : Node.Children)
    Forks += countForks(Child);
  return Node.Kind == PlanNode::Loop ? 2 * std::min(Forks, 1U) : Forks;
}

} // namespace

void isochron::placeOnThreads(const Model &M, ArrayRef<Dependence> Deps,
                              ArrayRef<StatementLoad> Loads, PlanNode &Root) {
  Budget Work(M.Context.ctx(), TeamOperations + PerDependence * Deps.size());
  bool Slides = false;
  forEachTiles(Root,
               [&](PlanNode &Tiles) { Slides |= letSlide(M, Loads, Tiles); });
  if (Slides || countForks(Root) < 2)
    return;
  PlanNode Team = Root;
  TeamBuilder(M, Deps, Loads).run(Team);
  if (!Work.failed())
    Root = std::move(Team);
}
