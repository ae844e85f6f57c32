#include "isochron/Model/Plan.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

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
         << (Extent.IsParallel ? ", parallel]" : "]");
    if (Node.Children.size() > 1)
      OS << ", general then fast variant";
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

/// Describes the loops around statement \p Which, in the fast variant if there
/// is one.
static void describePath(const Model &M, const PlanNode &Node, unsigned Which,
                         SmallVectorImpl<std::string> &Phrases) {
  auto Name = [&](const Row &R) {
    return "'" + formatForm(M, M.Statements[Which], R.at(Which)) + "'";
  };
  auto Concerns = [&](OperationRef Ref) { return Ref.Statement == Which; };
  if (Node.Kind == PlanNode::Tiles) {
    Phrases.push_back("tiled " + join(map_range(Node.Rows, Name), " x "));
    if (Node.IsThreaded)
      Phrases.push_back(
          any_of(Node.Extents, [](const TileExtent &E) { return E.IsParallel; })
              ? "threads over tiles"
              : "threads in a pipeline of tiles");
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
  for (const PlanNode &Child : reverse(Node.Children))
    if (is_contained(Child.Statements, Which))
      return describePath(M, Child, Which, Phrases);
}

unsigned isochron::findHottest(const Model &M, const Plan &P) {
  auto Weight = [&](unsigned S) {
    return std::pair(M.Statements[S].depth(), P.OriginalCycles[S]);
  };
  return *max_element(P.Root.Statements, [&](unsigned L, unsigned R) {
    return Weight(L) < Weight(R);
  });
}

std::string isochron::summarise(const Model &M, const Plan &P) {
  SmallVector<std::string> Phrases;
  describePath(M, P.Root, findHottest(M, P), Phrases);
  return Phrases.empty() ? "rescheduled" : join(Phrases, ", ");
}
