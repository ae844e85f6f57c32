#include "Trees.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

using namespace isochron;
using llvm::ArrayRef;

static constexpr unsigned long OperationsPerDependence = 500'000;
static constexpr size_t MaxRows = 64;

ScheduleNode isochron::makeSequence(std::vector<ScheduleNode> Children) {
  if (Children.size() < 2)
    return Children.empty() ? ScheduleNode() : std::move(Children.front());
  ScheduleNode Node{ScheduleNode::Sequence};
  for (const ScheduleNode &Child : Children)
    llvm::append_range(Node.Statements, Child.Statements);
  llvm::sort(Node.Statements);
  Node.Children = std::move(Children);
  return Node;
}

ScheduleNode isochron::makeBand(std::vector<Row> Rows, bool IsPermutable,
                                ScheduleNode Child) {
  if (Child.Kind == ScheduleNode::Band && !Child.IsPermutable &&
      !IsPermutable) {
    Child.Rows.insert(Child.Rows.begin(), Rows.begin(), Rows.end());
    return Child;
  }
  ScheduleNode Node{ScheduleNode::Band, Child.Statements, std::move(Rows),
                    IsPermutable};
  Node.Children.push_back(std::move(Child));
  return Node;
}

std::vector<unsigned> isochron::allStatements(const Model &M) {
  std::vector<unsigned> All(M.Statements.size());
  std::iota(All.begin(), All.end(), 0);
  return All;
}

static std::vector<Part> splitPart(Part Whole, unsigned MaxJoint) {
  std::vector<std::pair<unsigned, unsigned>> Edges, BothWays;
  for (const Dependence &D : Whole.Deps) {
    Edges.emplace_back(D.Source, D.Sink);
    BothWays.insert(BothWays.end(), {{D.Source, D.Sink}, {D.Sink, D.Source}});
  }
  if (MaxJoint > 1)
    for (const std::vector<unsigned> &Connected :
         findComponents(Whole.Statements, BothWays))
      if (Connected.size() <= MaxJoint)
        for (unsigned Which : Connected)
          Edges.insert(Edges.end(),
                       {{Which, Connected[0]}, {Connected[0], Which}});

  std::vector<Part> Parts;
  llvm::DenseMap<unsigned, unsigned> PartOf;
  for (std::vector<unsigned> &Members :
       findComponents(Whole.Statements, Edges)) {
    llvm::sort(Members);
    std::vector<Row> Outer(Whole.Outer.size());
    for (unsigned Which : Members) {
      PartOf[Which] = Parts.size();
      for (auto [Own, All] : llvm::zip_equal(Outer, Whole.Outer))
        Own[Which] = All.at(Which);
    }
    Parts.push_back({std::move(Members), {}, std::move(Outer)});
  }
  for (Dependence &D : Whole.Deps)
    if (unsigned Home = PartOf.at(D.Source); Home == PartOf.at(D.Sink))
      Parts[Home].Deps.push_back(std::move(D));
  return Parts;
}

/// What remains of \p P under \p Rows.
static llvm::Expected<Part> descend(const Model &M, Part P,
                                    ArrayRef<Row> Rows) {
  std::vector<Dependence> Left;
  for (Dependence &D : P.Deps) {
    Budget Work(M.Ctx.get(), OperationsPerDependence);
    D.Relation = restrictToEqual(M, D, Rows);
    if (D.Relation.is_empty().is_false())
      Left.push_back(std::move(D));
    if (llvm::Error Failure = Work.check("scheduling"))
      return Failure;
  }
  P.Deps = std::move(Left);
  llvm::append_range(P.Outer, Rows);
  return P;
}

static llvm::Expected<ScheduleNode>
growPart(const Model &M, Part P, BandChooser Choose, unsigned MaxJoint) {
  if (P.Outer.size() > MaxRows)
    return refuse("its schedule needs too many rows");
  llvm::Expected<ScheduleNode> Top = Choose(P);
  if (!Top)
    return Top;
  if (Top->Kind == ScheduleNode::Leaf)
    return ScheduleNode{ScheduleNode::Leaf, std::move(P.Statements)};
  llvm::Expected<Part> Rest = descend(M, std::move(P), Top->Rows);
  if (!Rest)
    return Rest.takeError();
  llvm::Expected<ScheduleNode> Child =
      growTree(M, std::move(*Rest), Choose, MaxJoint);
  if (!Child)
    return Child;
  return makeBand(std::move(Top->Rows), Top->IsPermutable, std::move(*Child));
}

llvm::Expected<ScheduleNode> isochron::growTree(const Model &M, Part Whole,
                                                BandChooser Choose,
                                                unsigned MaxJoint) {
  std::vector<ScheduleNode> Children;
  for (Part &P : splitPart(std::move(Whole), MaxJoint)) {
    llvm::Expected<ScheduleNode> Child =
        growPart(M, std::move(P), Choose, MaxJoint);
    if (!Child)
      return Child;
    Children.push_back(std::move(*Child));
  }
  return makeSequence(std::move(Children));
}
