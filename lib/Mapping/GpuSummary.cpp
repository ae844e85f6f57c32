#include "GpuPhase.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

/// Describes the nodes around statement \p Which.
static std::string describePath(const GpuPlan &P, unsigned Which) {
  auto Names = [&](ArrayRef<Row> Rows) {
    SmallVector<std::string> Each;
    for (const Row &R : Rows)
      Each.push_back("'" + formatForm(P.M, P.M.Statements[Which], R.at(Which)) +
                     "'");
    return join(Each, " x ");
  };
  SmallVector<std::string> Phrases;
  const SharedMemory *Shared = nullptr;
  bool IsInKernel = false;
  for (const PlanNode *Node : findPath(P.Root, Which)) {
    if (Node->Kind == PlanNode::Loop)
      Phrases.push_back(Names(Node->Rows) +
                        (IsInKernel ? " between barriers" : " on the host"));
    if (Node->IsThreaded) {
      IsInKernel = true;
      Shared = P.sharedBy(*Node);
      if (!Node->Rows.empty() && !Node->Extents.front().IsParallel)
        Phrases.push_back("wavefronts of tiles in " + Names(Node->Rows));
    }
    if (isPhase(*Node) || (Shared && !Shared->Operands.empty())) {
      Phrases.push_back(Node->Rows.empty()
                            ? "one thread"
                            : "threads over " + Names(Node->Rows));
      break;
    }
  }
  if (Shared)
    Phrases.push_back(
        Shared->Operands.empty()
            ? "tiles of arrays in shared memory"
            : "operands in shared memory, accumulators in registers");
  return join(Phrases, ", ");
}

std::string isochron::summarise(const GpuPlan &P) {
  auto Weight = [&](unsigned S) {
    return std::pair(P.M.Statements[S].depth(), P.M.Statements[S].Body.size());
  };
  return describePath(
      P, *max_element(P.Root.Statements, [&](unsigned L, unsigned R) {
        return Weight(L) < Weight(R);
      }));
}
