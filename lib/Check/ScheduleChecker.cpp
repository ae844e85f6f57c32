#include "OpenPairs.h"
#include "isochron/Check/Checker.h"

using namespace isochron;
using namespace llvm;

static Error checkNode(const Model &M, const ScheduleNode &Node, OpenList Open);

static Error checkBand(const Model &M, const ScheduleNode &Node,
                       OpenList Open) {
  if (Node.Children.size() != 1)
    return refuse("a band needs one child");
  if (Error E = checkForms(M, Node.Statements, Node.Rows))
    return E;
  const OpenList Reaching = Open;
  for (const Row &R : Node.Rows) {
    for (const OpenPairs &P : Node.IsPermutable ? Reaching : Open)
      if (!P.IsReorderable)
        if (Error E = P.forbidBackwards(
                M, R, Node.IsPermutable ? "permutable row" : "row"))
          return E;
    keepWithin(Open, R, 1);
  }
  return checkNode(M, Node.Children.front(), std::move(Open));
}

static Error checkNode(const Model &M, const ScheduleNode &Node,
                       OpenList Open) {
  if (Node.Kind == ScheduleNode::Leaf) {
    if (!Node.Children.empty())
      return refuse("a leaf has children");
    for (const OpenPairs &P : Open)
      if (Error E = P.forbid(M, P.Pairs, "is left unordered"))
        return E;
    return Error::success();
  }
  if (Error E = checkPartition(Node.Statements, partsOf(Node)))
    return E;
  if (Node.Kind == ScheduleNode::Band)
    return checkBand(M, Node, std::move(Open));
  Expected<std::vector<OpenList>> Lists = splitAmong(M, Open, partsOf(Node));
  if (!Lists)
    return Lists.takeError();
  for (auto [Child, List] : zip(Node.Children, *Lists))
    if (Error E = checkNode(M, Child, std::move(List)))
      return E;
  return Error::success();
}

Error isochron::checkSchedule(const Model &M, ArrayRef<Dependence> Deps,
                              const ScheduleNode &Root) {
  if (Error E = checkRoot(M, Root.Statements))
    return E;
  Budget Work(M.Ctx.get(), CheckOperations);
  if (Error E = checkNode(M, Root, openAll(Deps)))
    return E;
  return Work.check("checking the schedule");
}

Error isochron::checkTimes(const Model &M, ArrayRef<Dependence> Deps,
                           ArrayRef<isl::map> Times) {
  assert(Times.size() == M.Statements.size());
  Budget Work(M.Ctx.get(), CheckOperations);
  for (const OpenPairs &P : openAll(Deps)) {
    const isl::map &Source = Times[P.Source], &Sink = Times[P.Sink];
    isl::map Later =
        isl::manage(isl_map_lex_gt_map(Source.copy(), Sink.copy()));
    if (!P.IsReorderable)
      if (Error E =
              P.forbid(M, P.Pairs.intersect(Later), "goes backwards in time"))
        return E;
    isl::map Together = Source.apply_range(Sink.reverse());
    if (Error E = P.forbid(M, P.Pairs.intersect(Together), "is left unordered"))
      return E;
  }
  return Work.check("checking the schedule");
}
