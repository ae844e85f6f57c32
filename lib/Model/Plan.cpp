#include "isochron/Model/Plan.h"
#include "isochron/Model/Forms.h"
#include "isochron/Model/Instances.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

bool isochron::containsTiles(const PlanNode &Node) {
  return Node.Kind == PlanNode::Tiles || any_of(Node.Children, containsTiles);
}

uint64_t isochron::findRows(const PlanNode &Tiles, bool TileExtent::*Property) {
  uint64_t Rows = 0;
  for (auto [Row, Extent] : enumerate(Tiles.Extents))
    Rows |= uint64_t(Extent.*Property) << Row;
  return Rows;
}

static void collectPhases(const PlanNode &Node, std::vector<Row> &Outer,
                          std::vector<PhaseSite> &Found) {
  if (Node.InTeam)
    Found.push_back({&Node, Outer});
  if (Node.Kind == PlanNode::Tiles)
    return;
  append_range(Outer, Node.Rows);
  for (const PlanNode &Child : Node.Children)
    collectPhases(Child, Outer, Found);
  Outer.resize(Outer.size() - Node.Rows.size());
}

std::vector<PhaseSite> isochron::listPhases(const PlanNode &Root) {
  std::vector<Row> Outer;
  std::vector<PhaseSite> Found;
  collectPhases(Root, Outer, Found);
  return Found;
}

Row isochron::ownerOf(const PlanNode &Node) {
  const Phase &Share = *Node.InTeam;
  Row Owner;
  for (unsigned S : Node.Statements)
    Owner[S] = Share.Sign == 0
                   ? Share.Offset
                   : addMultiple(Share.Offset, Node.Rows[Share.OwnerRow].at(S),
                                 Share.Sign);
  return Owner;
}

static void printPhase(raw_ostream &OS, const Model &M, const PlanNode &Node) {
  const Phase &Share = *Node.InTeam;
  OS << "; phase on " << formatRow(M, ownerOf(Node)) << " of axis "
     << M.Statements[Share.Axis].Name << (Share.IsUneven ? ", cyclic" : "");
  if (Share.StageRow)
    OS << ", pipelined along " << formatRow(M, Node.Rows[*Share.StageRow]);
  for (const Phase::Wait &W : Share.Waits)
    OS << ", waits for " << M.Statements[W.Source].Name
       << (W.Reach ? " within " + itostr(*W.Reach) : " everywhere");
}

static void printValues(raw_ostream &OS, const Model &M, StringRef Label,
                        ArrayRef<OperationRef> Values) {
  for (OperationRef Value : Values) {
    const Statement &S = M.Statements[Value.Statement];
    const Operation &Op = S.Body[Value.Operation];
    OS << ", " << Label << ' ';
    if (Op.Kind == Operation::Load || Op.Kind == Operation::Store)
      OS << formatAccess(M, S, S.Accesses[Op.Ref]);
    else
      OS << S.Name << '%' << Value.Operation;
  }
}

static void printNode(raw_ostream &OS, const Model &M, const PlanNode &Node,
                      unsigned Indent) {
  OS.indent(Indent);
  switch (Node.Kind) {
  case PlanNode::Statement:
    OS << formatInstance(M.Statements[Node.Statements.front()]);
    break;
  case PlanNode::Sequence:
    OS << "sequence";
    break;
  case PlanNode::Loop:
    OS << "for " << formatRow(M, Node.Rows.front());
    if (Node.Step == PlanNode::Jam)
      OS << ", jam " << Node.Width;
    if (Node.Step == PlanNode::Lanes)
      OS << ", lanes " << Node.Width / Node.VectorLength << " x "
         << Node.VectorLength;
    break;
  case PlanNode::Tiles:
    OS << (Node.IsThreaded ? "threaded tiles" : "tiles");
    for (auto [R, Extent] : zip(Node.Rows, Node.Extents))
      OS << " [" << formatRow(M, R) << " by " << Extent.Size
         << (Extent.Drift ? ", slides " + itostr(Extent.Drift) : "")
         << (Extent.IsParallel ? ", parallel]" : "]");
    if (Node.Children.size() > 1)
      OS << ", general then fast variant";
    if (Node.InTeam)
      printPhase(OS, M, Node);
    break;
  }
  printValues(OS, M, "keep", Node.Kept);
  printValues(OS, M, "pack", Node.Packed);
  printValues(OS, M, "prefetch", Node.Prefetched);
  OS << '\n';
  for (const PlanNode &Child : Node.Children)
    printNode(OS, M, Child, Indent + 2);
}

void isochron::print(raw_ostream &OS, const Model &M, const PlanNode &Node) {
  printNode(OS, M, Node, 0);
}

/// Says what \p Node does for statement \p Which.
static void describeNode(const Model &M, const PlanNode &Node, unsigned Which,
                         SmallVectorImpl<std::string> &Phrases) {
  auto Name = [&](const Row &R) {
    return "'" + formatForm(M, M.Statements[Which], R.at(Which)) + "'";
  };
  auto Concerns = [&](OperationRef Ref) { return Ref.Statement == Which; };
  if (Node.Kind == PlanNode::Tiles && !Node.Rows.empty()) {
    Phrases.push_back("tiled " + join(map_range(Node.Rows, Name), " x "));
    if (Node.IsThreaded)
      Phrases.push_back(hasParallelRow(Node)
                            ? "threads over tiles"
                            : "threads in a pipeline of tiles");
    if (any_of(Node.Extents, [](const TileExtent &E) { return E.Drift; }))
      Phrases.push_back("threads keep their data if steps are short");
  }
  if (auto Packs = count_if(Node.Packed, Concerns))
    Phrases.push_back("packed " + itostr(Packs) +
                      (Packs == 1 ? " operand" : " operands"));
  if (Node.Kind == PlanNode::Loop && Node.Step != PlanNode::Serial)
    Phrases.push_back(utostr(Node.Width) +
                      (Node.Step == PlanNode::Jam ? " jammed rows of "
                                                  : " vector lanes of ") +
                      Name(Node.Rows.front()));
  if (!Node.Kept.empty())
    Phrases.push_back("accumulators in registers across " +
                      Name(Node.Rows.front()));
}

SmallVector<const PlanNode *, 12>
isochron::findPath(const PlanNode &Root, ArrayRef<unsigned> Statements) {
  SmallVector<const PlanNode *, 12> Nodes = {&Root};
  while (true) {
    auto Next =
        find_if(reverse(Nodes.back()->Children), [&](const PlanNode &Child) {
          return includes(Child.Statements, Statements);
        });
    if (Next == Nodes.back()->Children.rend())
      return Nodes;
    Nodes.push_back(&*Next);
  }
}

unsigned isochron::findHottest(const Model &M, const Plan &P) {
  std::vector<double> Totals;
  for (auto [S, Cycles] : zip(M.Statements, P.OriginalCycles))
    Totals.push_back(guessInstances(S) * Cycles);
  return max_element(Totals) - Totals.begin();
}

static std::string describeTeam(ArrayRef<PhaseSite> Phases) {
  unsigned Barriers = 0, Local = 0;
  for (const PhaseSite &Site : Phases) {
    const Phase &Share = *Site.Node->InTeam;
    if (any_of(Share.Waits, [](const Phase::Wait &W) { return !W.Reach; }))
      ++Barriers;
    else if (Share.StageRow || !Share.Waits.empty())
      ++Local;
  }
  return "one team if phases are short (" +
         utostr(Phases.size() - Barriers - Local) + " without waiting, " +
         utostr(Local) + " waiting for neighbours, " + utostr(Barriers) +
         " behind a barrier)";
}

std::string isochron::summarise(const Model &M, const Plan &P) {
  SmallVector<std::string> Phrases;
  unsigned Hottest = findHottest(M, P);
  for (const PlanNode *Node : findPath(P.Root, Hottest))
    describeNode(M, *Node, Hottest, Phrases);
  if (std::vector<PhaseSite> Phases = listPhases(P.Root); !Phases.empty())
    Phrases.push_back(describeTeam(Phases));
  return Phrases.empty() ? "rescheduled" : join(Phrases, ", ");
}
