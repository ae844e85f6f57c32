#include "isochron/Dependence/Dependences.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;

namespace {

struct Vertex {
  unsigned Statement = 0;
  /// The first statement of its component.
  unsigned Leader = 0;
  std::vector<Vertex *> Successors;
};

} // namespace

template <> struct llvm::GraphTraits<Vertex *> {
  using NodeRef = Vertex *;
  using ChildIteratorType = std::vector<Vertex *>::iterator;
  // NOLINTBEGIN(readability-identifier-naming)
  static NodeRef getEntryNode(Vertex *V) { return V; }
  static ChildIteratorType child_begin(Vertex *V) {
    return V->Successors.begin();
  }
  static ChildIteratorType child_end(Vertex *V) { return V->Successors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace {

struct Component {
  std::vector<unsigned> Statements;
  std::vector<unsigned> Successors;
  unsigned Waiting = 0;
};

/// Returns the components by their leaders. \p Root reaches every vertex.
std::map<unsigned, Component> condense(Vertex &Root) {
  std::map<unsigned, Component> Components;
  for (auto It = scc_begin(&Root); It->front() != &Root; ++It) {
    std::vector<unsigned> Members;
    for (Vertex *V : *It)
      Members.push_back(V->Statement);
    sort(Members);
    for (Vertex *V : *It)
      V->Leader = Members.front();
    Components[Members.front()].Statements = Members;
  }
  for (Vertex *From : Root.Successors)
    for (Vertex *To : From->Successors)
      if (From->Leader != To->Leader) {
        Components[From->Leader].Successors.push_back(To->Leader);
        ++Components[To->Leader].Waiting;
      }
  return Components;
}

} // namespace

std::vector<std::vector<unsigned>>
isochron::findComponents(ArrayRef<unsigned> Statements,
                         ArrayRef<std::pair<unsigned, unsigned>> Edges) {
  std::vector<Vertex> Vertices(Statements.size());
  DenseMap<unsigned, Vertex *> VertexOf;
  Vertex Root;
  for (auto [Statement, V] : zip(Statements, Vertices)) {
    V.Statement = Statement;
    VertexOf[Statement] = &V;
    Root.Successors.push_back(&V);
  }
  for (auto [From, To] : Edges)
    if (VertexOf.contains(From) && VertexOf.contains(To))
      VertexOf[From]->Successors.push_back(VertexOf[To]);

  std::map<unsigned, Component> Components = condense(Root);
  std::set<unsigned> Ready;
  for (const auto &[Leader, C] : Components)
    if (C.Waiting == 0)
      Ready.insert(Leader);
  std::vector<std::vector<unsigned>> Ordered;
  while (!Ready.empty()) {
    Component &Next = Components[Ready.extract(Ready.begin()).value()];
    Ordered.push_back(std::move(Next.Statements));
    for (unsigned Successor : Next.Successors)
      if (--Components[Successor].Waiting == 0)
        Ready.insert(Successor);
  }
  return Ordered;
}
