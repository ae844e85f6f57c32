#include "isochron/Schedule/DarteVivien.h"
#include "NullCycles.h"
#include "Trees.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using llvm::ArrayRef;
using llvm::Expected;

namespace {

class Decomposer {
public:
  Decomposer(const UniformGraph &G, CycleForm Form) : G(G), Form(Form) {}

  Expected<ScheduleNode> split(ArrayRef<unsigned> Statements,
                               ArrayRef<unsigned> Edges, unsigned Level);

  Decomposition Result;

private:
  Expected<ScheduleNode> carry(Decomposition::Step Step);
  llvm::Error findWitness(ArrayRef<unsigned> NullEdges);

  const UniformGraph &G;
  CycleForm Form;
};

} // namespace

static llvm::Error outOfBudget() {
  return refuse("the Darte-Vivien decomposition exceeded its budget");
}

/// The strongly connected components of \p Statements, in order, each with its
/// share of \p Edges. A virtual node goes with its statements.
static std::vector<Decomposition::Step> findSteps(const UniformGraph &G,
                                                  ArrayRef<unsigned> Statements,
                                                  ArrayRef<unsigned> Edges,
                                                  unsigned Level) {
  std::map<unsigned, std::pair<unsigned, unsigned>> Ends;
  for (unsigned Which : Edges) {
    const UniformGraph::Edge &E = G.Edges[Which];
    auto &[Source, Sink] = Ends[E.Origin];
    Source = G.isVirtual(E.From) ? Source : E.From;
    Sink = G.isVirtual(E.To) ? Sink : E.To;
  }
  std::vector<Decomposition::Step> Steps;
  llvm::DenseMap<unsigned, unsigned> StepOf;
  for (std::vector<unsigned> &Members : findComponents(
           Statements, llvm::to_vector(llvm::make_second_range(Ends)))) {
    llvm::sort(Members);
    for (unsigned Which : Members)
      StepOf[Which] = Steps.size();
    Steps.push_back({Level, std::move(Members)});
  }
  for (unsigned Which : Edges) {
    auto [Source, Sink] = Ends[G.Edges[Which].Origin];
    if (StepOf.at(Source) == StepOf.at(Sink))
      Steps[StepOf.at(Source)].Edges.push_back(Which);
  }
  return Steps;
}

Expected<ScheduleNode> Decomposer::split(ArrayRef<unsigned> Statements,
                                         ArrayRef<unsigned> Edges,
                                         unsigned Level) {
  std::vector<ScheduleNode> Children;
  for (Decomposition::Step &Step : findSteps(G, Statements, Edges, Level)) {
    if (Step.Edges.empty()) {
      Children.push_back({ScheduleNode::Leaf, std::move(Step.Statements)});
      continue;
    }
    Expected<ScheduleNode> Child = carry(std::move(Step));
    if (!Child || !Result.isComputable())
      return Child;
    Children.push_back(std::move(*Child));
  }
  return makeSequence(std::move(Children));
}

llvm::Error Decomposer::findWitness(ArrayRef<unsigned> NullEdges) {
  std::optional<std::vector<unsigned>> Walk =
      Component(G, NullEdges, Form).findZeroWalk();
  if (!Walk)
    return outOfBudget();
  for (unsigned Which : *Walk)
    Result.ZeroCycle.push_back(NullEdges[Which]);
  return llvm::Error::success();
}

Expected<ScheduleNode> Decomposer::carry(Decomposition::Step Step) {
  Result.Depth = std::max(Result.Depth, Step.Level);
  Component C(G, Step.Edges, Form);
  std::optional<std::vector<bool>> IsNull = C.findNullEdges();
  if (!IsNull)
    return outOfBudget();

  // A dependence is carried only if all of its vertices are.
  llvm::DenseSet<unsigned> KeptOrigins;
  std::vector<unsigned> NullEdges;
  for (auto [Place, Which] : llvm::enumerate(Step.Edges))
    if ((*IsNull)[Place]) {
      NullEdges.push_back(Which);
      if (!G.isVirtual(G.Edges[Which].From))
        KeptOrigins.insert(G.Edges[Which].Origin);
    }
  std::vector<bool> Carried;
  for (unsigned Which : Step.Edges) {
    bool IsKept = KeptOrigins.contains(G.Edges[Which].Origin);
    Carried.push_back(!IsKept && !G.isVirtual(G.Edges[Which].From));
    if (IsKept)
      Step.Kept.push_back(Which);
  }
  if (Step.Kept.size() == Step.Edges.size()) {
    Result.Steps.push_back(std::move(Step));
    if (llvm::Error Failure = findWitness(NullEdges))
      return Failure;
    return ScheduleNode();
  }

  std::optional<Component::Hyperplane> H = C.findHyperplane(Carried);
  if (!H || maxNorm(H->Vector) > INT32_MAX)
    return outOfBudget();
  Row Times;
  for (unsigned Which : Step.Statements) {
    for (int64_t Coefficient : H->Vector)
      Times[Which].Iterators.push_back(Coefficient * G.Scale);
    Times[Which].Constant = H->Shifts.at(Which);
  }
  Step.Vector = std::move(H->Vector);
  Result.Steps.push_back(Step);
  Expected<ScheduleNode> Child =
      split(Step.Statements, Step.Kept, Step.Level + 1);
  if (!Child)
    return Child;
  return makeBand({std::move(Times)}, /*IsPermutable=*/false,
                  std::move(*Child));
}

Expected<Decomposition> isochron::decompose(const UniformGraph &G,
                                            CycleForm Form) {
  Decomposer D(G, Form);
  Expected<ScheduleNode> Schedule =
      D.split(llvm::to_vector(llvm::seq(G.NumStatements)),
              llvm::to_vector(llvm::seq<unsigned>(G.Edges.size())), 1);
  if (!Schedule)
    return Schedule.takeError();
  if (D.Result.isComputable())
    D.Result.Schedule = std::move(*Schedule);
  return std::move(D.Result);
}

/// Drops the coefficients of the zeros with which instances were padded.
static void dropPadding(const Model &M, ScheduleNode &Node) {
  for (Row &R : Node.Rows)
    for (auto &[Which, Form] : R)
      Form.Iterators.truncate(M.Statements[Which].depth());
  for (ScheduleNode &Child : Node.Children)
    dropPadding(M, Child);
}

static Expected<Decomposition> decomposeModel(const Model &M,
                                              ArrayRef<Dependence> Deps,
                                              ArrayRef<int64_t> Sizes,
                                              CycleForm Form) {
  Expected<ReducedGraph> Reduced = buildReducedGraph(M, Deps, Sizes);
  if (!Reduced)
    return Reduced.takeError();
  Expected<UniformGraph> Uniform = uniformise(*Reduced);
  if (!Uniform)
    return Uniform.takeError();
  return decompose(*Uniform, Form);
}

Expected<ScheduleNode>
isochron::findDarteVivienSchedule(const Model &M, ArrayRef<Dependence> Deps,
                                  CycleForm Form) {
  IntVector Sizes = findSizes(M, allStatements(M));
  Expected<Decomposition> D = decomposeModel(M, Deps, Sizes, Form);
  if (D && !D->isComputable() && !Sizes.empty())
    D = decomposeModel(M, Deps, {}, Form);
  if (!D)
    return D.takeError();
  if (!D->isComputable())
    return refuse("its distance vectors form a cycle of weight zero");
  dropPadding(M, D->Schedule);
  return std::move(D->Schedule);
}
