/// \file
/// Builds plans by hand, and asks the checker about them.
#ifndef ISOCHRON_UNITTESTS_PLANS_H
#define ISOCHRON_UNITTESTS_PLANS_H

#include "isochron/Check/Checker.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

namespace isochron::plans {

inline const AffineForm I{{1}}, J{{0, 1}}, K{{0, 0, 1}}, MinusI{{-1}},
    MinusJ{{0, -1}};

inline PlanNode statement(unsigned Which = 0) {
  return {PlanNode::Statement, {Which}};
}

inline PlanNode sequence(std::vector<PlanNode> Children) {
  PlanNode Node{PlanNode::Sequence};
  for (const PlanNode &Child : Children)
    llvm::append_range(Node.Statements, Child.Statements);
  llvm::sort(Node.Statements);
  Node.Children = std::move(Children);
  return Node;
}

inline PlanNode around(PlanNode::NodeKind Kind,
                       llvm::ArrayRef<AffineForm> Forms,
                       const PlanNode &Child) {
  PlanNode Node{
      Kind, Child.Statements, std::vector<Row>(Forms.size()), {Child}};
  for (auto [R, Form] : llvm::zip(Node.Rows, Forms))
    for (unsigned Which : Child.Statements)
      R[Which] = Form;
  return Node;
}

inline PlanNode loop(const AffineForm &Form,
                     const PlanNode &Child = statement()) {
  return around(PlanNode::Loop, Form, Child);
}

inline PlanNode jam(const AffineForm &Form, unsigned Width,
                    const PlanNode &Child = statement()) {
  PlanNode Node = loop(Form, Child);
  Node.Step = PlanNode::Jam;
  Node.Width = Width;
  return Node;
}

inline PlanNode lanes(const AffineForm &Form, unsigned Width,
                      const PlanNode &Child = statement()) {
  PlanNode Node = jam(Form, Width, Child);
  Node.Step = PlanNode::Lanes;
  Node.VectorLength = Width;
  return Node;
}

inline PlanNode tiles(llvm::ArrayRef<AffineForm> Forms, int64_t Size,
                      const PlanNode &Child) {
  PlanNode Node = around(PlanNode::Tiles, Forms, Child);
  Node.Extents.assign(Forms.size(), {Size});
  return Node;
}

inline PlanNode threaded(PlanNode Node,
                         std::optional<unsigned> ParallelRow = {}) {
  Node.IsThreaded = true;
  if (ParallelRow)
    Node.Extents[*ParallelRow].IsParallel = true;
  return Node;
}

inline PlanNode keeping(unsigned Operation, PlanNode Node) {
  Node.Kept.push_back({0, Operation});
  return Node;
}

inline PlanNode packing(unsigned Operation, PlanNode Node) {
  Node.Packed.push_back({0, Operation});
  return Node;
}

/// Whether the verdict on \p Root holds \p Phrase; a legal plan's is "legal".
inline testing::AssertionResult says(const Model &M, const PlanNode &Root,
                                     llvm::StringRef Phrase) {
  llvm::Error E = checkPlan(M, llvm::cantFail(computeDependences(M)), Root);
  std::string Verdict = E ? llvm::toString(std::move(E)) : "legal";
  return testing::AssertionResult(llvm::StringRef(Verdict).contains(Phrase))
         << Verdict;
}

} // namespace isochron::plans

#endif
