/// \file
/// Joins parts of a plan.
#ifndef ISOCHRON_LIB_MAPPING_SEQUENCE_H
#define ISOCHRON_LIB_MAPPING_SEQUENCE_H

#include "isochron/Model/Plan.h"
#include "llvm/ADT/STLExtras.h"

namespace isochron {

/// Runs \p Nodes one after another; a single node stands for itself.
inline PlanNode makeSequence(std::vector<PlanNode> Nodes) {
  if (Nodes.size() == 1)
    return std::move(Nodes.front());
  PlanNode Whole{PlanNode::Sequence};
  for (const PlanNode &Node : Nodes)
    llvm::append_range(Whole.Statements, Node.Statements);
  llvm::sort(Whole.Statements);
  Whole.Children = std::move(Nodes);
  return Whole;
}

} // namespace isochron

#endif
