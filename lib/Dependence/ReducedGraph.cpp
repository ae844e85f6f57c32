#include "isochron/Dependence/ReducedGraph.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>
#include <set>

using namespace isochron;
using llvm::ArrayRef;

static constexpr int64_t MaxScale = 1 << 16;

llvm::Expected<ReducedGraph>
isochron::buildReducedGraph(const Model &M, ArrayRef<Dependence> Deps,
                            ArrayRef<int64_t> Sizes) {
  llvm::Expected<std::vector<DependenceCone>> Cones =
      computeCones(M, Deps, Sizes);
  if (!Cones)
    return Cones.takeError();
  ReducedGraph G;
  G.NumStatements = M.Statements.size();
  for (const Statement &S : M.Statements)
    G.Dimension = std::max(G.Dimension, S.depth());
  std::set<std::tuple<unsigned, unsigned, Generators>> Seen;
  for (const DependenceCone &Cone : *Cones) {
    Generators Distances = removeRedundant(Cone.distances(G.Dimension));
    if (Seen.emplace(Cone.Source, Cone.Sink, Distances).second)
      G.Edges.push_back(
          {Cone.Source, Cone.Sink, Cone.Origin, std::move(Distances)});
  }
  return G;
}

llvm::Expected<UniformGraph> isochron::uniformise(const ReducedGraph &G) {
  UniformGraph U{G.NumStatements, G.NumStatements, G.Dimension};
  for (const ReducedGraph::Edge &E : G.Edges)
    for (const IntVector &Distance : E.Distances)
      if (Distance[0] != 0) {
        U.Scale = std::lcm(U.Scale, Distance[0]);
        if (U.Scale > MaxScale)
          return refuse("its distances have too large a common denominator");
      }

  for (unsigned Origin = 0; Origin != G.Edges.size(); ++Origin) {
    const ReducedGraph::Edge &E = G.Edges[Origin];
    unsigned Head = E.isUniform() ? E.Sink : U.NumNodes++;
    for (const IntVector &Distance : E.Distances) {
      IntVector Weight(ArrayRef(Distance).drop_front());
      bool IsRay = Distance[0] == 0;
      if (!IsRay)
        for (int64_t &Entry : Weight)
          Entry *= U.Scale / Distance[0];
      U.Edges.push_back(
          {IsRay ? Head : E.Source, Head, std::move(Weight), Origin});
    }
    if (Head != E.Sink)
      U.Edges.push_back({Head, E.Sink, IntVector(G.Dimension), Origin});
  }
  return U;
}
