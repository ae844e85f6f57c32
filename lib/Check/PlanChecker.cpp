#include "StorageRules.h"
#include "TeamRules.h"
#include "isochron/Check/Checker.h"

using namespace isochron;
using namespace llvm;

namespace {

/// What lies above a node.
struct Ancestry {
  SmallVector<const PlanNode *, 8> Loops;
  const PlanNode *Jam = nullptr, *Lanes = nullptr;
  bool IsThreaded = false;
};

Error checkLoopShape(const PlanNode &Node, const Ancestry &Above) {
  if (Node.Rows.size() != 1 || Node.Children.size() != 1)
    return refuse("a loop needs one row and one child");
  if (Node.Width == 0 || Node.VectorLength == 0 ||
      Node.Width % Node.VectorLength != 0)
    return refuse("a loop's width is not a multiple of its vector length");
  if ((Node.Step == PlanNode::Jam && Above.Jam) ||
      (Node.Step == PlanNode::Lanes && Above.Lanes))
    return refuse("two gangs of one kind are nested");
  return checkPartition(Node.Statements, partsOf(Node));
}

Error checkTilesShape(const PlanNode &Node, const Ancestry &Above,
                      size_t NumDependences) {
  if (Above.Jam || Above.Lanes)
    return refuse("tiles are inside a gang");
  if (Above.IsThreaded && Node.IsThreaded)
    return refuse("threads are inside threads");
  if (Node.Children.empty() || Node.Children.size() > 2)
    return refuse("tiles need one variant or two");
  if (Node.Extents.size() != Node.Rows.size() ||
      any_of(Node.Extents, [](const TileExtent &Extent) {
        return std::min({Extent.Size, Extent.MinSize, Extent.Grain}) < 1;
      }))
    return refuse("tiles need positive sizes for each row");
  for (unsigned Position : Node.Absent)
    if (Position >= NumDependences || Node.Children.size() != 2)
      return refuse("an absent dependence, or its fast variant, is missing");
  for (const PlanNode &Variant : Node.Children)
    if (Error E = checkPartition(Node.Statements, {Variant.Statements}))
      return E;
  return Error::success();
}

class PlanChecker {
public:
  PlanChecker(const Model &M, ArrayRef<Dependence> Deps) : M(M), Deps(Deps) {}

  Error check(const PlanNode &Node, OpenList Open, const Ancestry &Above,
              bool IsVariant = false) {
    if (Error E = checkForms(M, Node.Statements, Node.Rows))
      return E;
    if (!IsVariant && !Node.Packed.empty())
      return refuse("values are packed outside a tile");
    if (Error E = checkPacked(M, Deps, Node, Open))
      return E;
    if (Error E = checkKept(M, Deps, Node, Open, Above.Loops))
      return E;
    switch (Node.Kind) {
    case PlanNode::Statement:
      return checkStatement(Node, std::move(Open), Above);
    case PlanNode::Sequence:
      return checkSequence(Node, Open, Above);
    case PlanNode::Loop:
      return checkLoop(Node, std::move(Open), Above);
    case PlanNode::Tiles:
      return checkTiles(Node, std::move(Open), Above);
    }
    llvm_unreachable("unknown kind of node");
  }

private:
  Error checkStatement(const PlanNode &Node, OpenList Open,
                       const Ancestry &Above) {
    if (Node.Statements.size() != 1 || !Node.Children.empty())
      return refuse("a statement node needs one statement and no child");
    unsigned Which = Node.Statements.front();
    isl::map Ties = findTies(M, Which, Above.Loops);
    for (int Dim = 0; Dim < int(M.Statements[Which].depth()); ++Dim)
      if (Error E = Violation::unlessEmpty(
              M, Which, Which,
              isl::manage(isl_map_order_lt(Ties.copy(), isl_dim_in, Dim,
                                           isl_dim_out, Dim)),
              "is told apart by no loop"))
        return E;

    // What the Jam loop does not separate can differ only in the lanes.
    if (Above.Jam)
      keepWithin(Open, Above.Jam->Rows.front(), 1);
    for (const OpenPairs &P : Open)
      if (!all_of(P.Dependences,
                  [&](unsigned D) { return loadsFirst(Deps[D]); }))
        if (Error E = P.forbid(M, P.Pairs, "runs in two lanes at once"))
          return E;
    return Error::success();
  }

  /// Whether all lanes have made the source access before any makes the sink.
  bool loadsFirst(const Dependence &D) const {
    bool HasLoaded = false;
    for (const Operation &Op : M.Statements[D.Source].Body) {
      HasLoaded |= Op.Kind == Operation::Load && Op.Ref == D.SourceAccess;
      if (Op.Kind == Operation::Store && Op.Ref == D.SinkAccess)
        return HasLoaded;
    }
    return false;
  }

  Error checkSequence(const PlanNode &Node, const OpenList &Open,
                      const Ancestry &Above) {
    if (Error E = checkPartition(Node.Statements, partsOf(Node)))
      return E;
    Expected<std::vector<OpenList>> Lists = splitAmong(M, Open, partsOf(Node));
    if (!Lists)
      return Lists.takeError();
    for (auto [Child, List] : zip(Node.Children, *Lists))
      if (Error E = check(Child, std::move(List), Above))
        return E;
    return Error::success();
  }

  Error checkLoop(const PlanNode &Node, OpenList Open, Ancestry Above) {
    if (Error E = checkLoopShape(Node, Above))
      return E;
    const Row &R = Node.Rows.front();
    for (const OpenPairs &P : Open)
      if (!P.IsReorderable || Node.Step == PlanNode::Lanes)
        if (Error E = P.forbidBackwards(M, R, "loop over"))
          return E;
    keepWithin(Open, R, Node.Step == PlanNode::Serial ? 1 : Node.Width);
    Above.Loops.push_back(&Node);
    if (Node.Step != PlanNode::Serial)
      (Node.Step == PlanNode::Jam ? Above.Jam : Above.Lanes) = &Node;
    return check(Node.Children.front(), std::move(Open), Above);
  }

  Error checkTileRows(const PlanNode &Node, const OpenList &Open) {
    bool IsPipeline = Node.IsThreaded && !hasParallelRow(Node);
    for (auto [R, Extent] : zip(Node.Rows, Node.Extents))
      for (const OpenPairs &P : Open) {
        if (Extent.IsParallel) {
          if (Error E = P.forbidApart(M, R, "crosses a parallel row"))
            return E;
        } else if (!P.IsReorderable || IsPipeline) {
          if (Error E = P.forbidBackwards(M, R, "tiled row"))
            return E;
        }
      }
    return Error::success();
  }

  Error checkTiles(const PlanNode &Node, OpenList Open, Ancestry Above) {
    if (Error E = checkTilesShape(Node, Above, Deps.size()))
      return E;
    if (Error E = checkTileRows(Node, Open))
      return E;
    if (!Node.IsResizable)
      for (auto [R, Extent] : zip(Node.Rows, Node.Extents))
        keepWithin(Open, R, Extent.Size);
    Above.IsThreaded |= Node.IsThreaded;
    if (Error E = check(Node.Children.front(), Open, Above, true))
      return E;
    if (Node.Children.size() == 1)
      return Error::success();

    for (OpenPairs &P : Open)
      erase_if(P.Dependences, [&](unsigned Position) {
        return is_contained(Node.Absent, Position);
      });
    erase_if(Open, [](const OpenPairs &P) { return P.Dependences.empty(); });
    return check(Node.Children.back(), std::move(Open), Above, true);
  }

  const Model &M;
  ArrayRef<Dependence> Deps;
};

} // namespace

Error isochron::checkPlan(const Model &M, ArrayRef<Dependence> Deps,
                          const PlanNode &Root) {
  if (Error E = checkRoot(M, Root.Statements))
    return E;
  Budget Work(M.Ctx.get(), CheckOperations);
  if (Error E = PlanChecker(M, Deps).check(Root, openAll(Deps), {}))
    return E;
  if (Error E = checkTeam(M, Deps, Root))
    return E;
  return Work.check("checking the plan");
}
