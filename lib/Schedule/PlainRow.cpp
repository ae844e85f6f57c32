/// \file
/// Finds a row of a permutable band without linear programming: gives each
/// statement one of its iterators or subscripts, by branch and bound.
#include "Shifts.h"
#include "isochron/Model/Forms.h"
#include "llvm/ADT/STLExtras.h"
#include <climits>
#include <set>

using namespace isochron;
using llvm::ArrayRef;

namespace {

// What a choice costs. Far dependences between statements weigh most, then
// array dimensions that two statements sweep with different rows. That a
// statement's own dependences are far says little if it must take that
// dimension in some row anyway.
constexpr int64_t FarCost = 10'000, FarOutputCost = 30'000;
constexpr int64_t MisalignedCostPerRank = 3'000;
constexpr int64_t OwnFarCost = 200, SpreadCost = 10;
/// Ties between the deepest statements weigh this much more than the rest.
constexpr int64_t DeepWeight = 100;
constexpr int64_t SubscriptCost = 2, NoGainCost = 1;

/// Larger coefficients in a subscript are strides, not skews.
constexpr int64_t MaxCoefficient = 4;

struct Choice {
  IntVector Form;
  int64_t Cost = 0;
  /// (array, dimension) where Form is the subscript, and (array, ~dimension)
  /// where it is the opposite.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 4> Sweeps;
};

/// What ties a statement to another one, or to itself.
struct Tie {
  llvm::SmallVector<const DependenceCone *, 2> Cones;
  llvm::SmallVector<unsigned, 2> Arrays;
};

struct Node {
  std::vector<Choice> Choices;
  std::map<unsigned, Tie> Ties;
  const Choice *Chosen = nullptr;
};

class PlainSearch {
public:
  explicit PlainSearch(const BandProblem &Problem);

  ArrayRef<Choice> seeds() const { return Nodes.at(Order.front()).Choices; }

  /// The cheapest legal row found in which the leader takes \p Seed.
  std::optional<Row> complete(const Choice &Seed);

private:
  /// A choice with the cost of all the choices up to it.
  using Option = std::pair<int64_t, const Choice *>;

  void orderStatements();
  std::optional<int64_t> price(unsigned Which, const Choice &Own,
                               const Choice &Other, const Tie &T) const;
  std::optional<int64_t> price(unsigned Which, const Choice &C) const;
  std::vector<Option> listOptions(unsigned Which, int64_t CostSoFar) const;
  std::optional<Row> finish() const;

  const BandProblem &Problem;
  std::map<unsigned, Node> Nodes;
  std::vector<unsigned> Order;
};

} // namespace

/// The iterator coefficients of \p Subscript, if it is affine and they are
/// small.
static std::optional<IntVector> findLinearPart(const isl::pw_aff &Subscript) {
  std::optional<AffineForm> Whole = asAffineForm(Subscript, LONG_MAX);
  if (!Whole || llvm::any_of(Whole->Iterators, [](int64_t Coefficient) {
        return std::abs(Coefficient) > MaxCoefficient;
      }))
    return std::nullopt;
  IntVector Form(Whole->Iterators.begin(), Whole->Iterators.end());
  makePrimitive(Form);
  return Form;
}

static std::vector<Choice> listChoices(const BandProblem &Problem,
                                       unsigned Which) {
  const Statement &S = Problem.M.Statements[Which];
  std::vector<Choice> Choices;
  auto Add = [&](const IntVector &Form, int64_t Cost) -> Choice & {
    auto Known =
        llvm::find_if(Choices, [&](const Choice &C) { return C.Form == Form; });
    return Known != Choices.end() ? *Known
                                  : Choices.emplace_back(Choice{Form, Cost});
  };
  for (unsigned I = 0; I != S.depth(); ++I)
    Add(IntVector(ArrayRef(AffineForm::iterator(I, S.depth()).Iterators)), 0);
  Add(IntVector(S.depth()), 0);
  for (const Access &A : S.Accesses)
    for (auto [Dimension, Subscript] : llvm::enumerate(A.Subscripts)) {
      std::optional<IntVector> Form = findLinearPart(Subscript);
      if (!Form || isZero(*Form))
        continue;
      Add(*Form, SubscriptCost).Sweeps.emplace_back(A.Array, Dimension);
      Add(negated(*Form), 2 * SubscriptCost)
          .Sweeps.emplace_back(A.Array, ~Dimension);
    }
  for (Choice &C : Choices)
    C.Cost += Problem.gains(Which, C.Form) ? 0 : NoGainCost;
  if (Problem.mustGain(Which))
    llvm::erase_if(Choices, [&](const Choice &C) {
      return !Problem.gains(Which, C.Form);
    });
  return Choices;
}

PlainSearch::PlainSearch(const BandProblem &Problem) : Problem(Problem) {
  std::map<unsigned, unsigned> LastUser;
  for (unsigned Which : Problem.Statements) {
    Nodes[Which].Choices = listChoices(Problem, Which);
    for (const Access &A : Problem.M.Statements[Which].Accesses) {
      unsigned &Last = LastUser.try_emplace(A.Array, Which).first->second;
      if (Last == Which)
        continue;
      Nodes[Which].Ties[Last].Arrays.push_back(A.Array);
      Nodes[Last].Ties[Which].Arrays.push_back(A.Array);
      Last = Which;
    }
  }
  for (const DependenceCone &Cone : Problem.Cones) {
    Nodes.at(Cone.Source).Ties[Cone.Sink].Cones.push_back(&Cone);
    if (Cone.Source != Cone.Sink)
      Nodes.at(Cone.Sink).Ties[Cone.Source].Cones.push_back(&Cone);
  }
  orderStatements();
}

/// Breadth first from the leader, so that each choice is held by earlier ones.
void PlainSearch::orderStatements() {
  std::set<unsigned> Seen;
  auto Visit = [&](unsigned Which) {
    if (Seen.insert(Which).second)
      Order.push_back(Which);
  };
  Visit(Problem.leader());
  size_t Next = 0;
  for (unsigned Root : Problem.Statements) {
    for (; Next != Order.size(); ++Next)
      for (unsigned Other : llvm::make_first_range(Nodes[Order[Next]].Ties))
        Visit(Other);
    Visit(Root);
  }
}

static bool isMisaligned(unsigned Array, const Choice &A, const Choice &B) {
  auto InArray = [&](auto Sweep) { return Sweep.first == Array; };
  for (auto Sweep : llvm::make_filter_range(A.Sweeps, InArray))
    if (llvm::is_contained(B.Sweeps, Sweep))
      return false;
  return llvm::any_of(A.Sweeps, InArray) || llvm::any_of(B.Sweeps, InArray);
}

std::optional<int64_t> PlainSearch::price(unsigned Which, const Choice &Own,
                                          const Choice &Other,
                                          const Tie &T) const {
  int64_t Cost = 0, RoundTrip = 0;
  bool IsCycle = T.Cones.size() == 2;
  for (const DependenceCone *Cone : T.Cones) {
    std::optional<DistanceRange> Range =
        measureDistances(*Cone, (Cone->Source == Which ? Own : Other).Form,
                         (Cone->Sink == Which ? Own : Other).Form);
    if (!Range)
      return std::nullopt;
    bool IsOwn = Cone->Source == Cone->Sink;
    IsCycle |= IsOwn;
    RoundTrip += Range->Least;
    if (!Range->IsFar)
      Cost += SpreadCost * (Range->Greatest - Range->Least);
    else if (IsOwn && Problem.mustGain(Which))
      Cost += OwnFarCost;
    else if (Problem.Deps[Cone->Origin].Kind == Dependence::Output)
      Cost += FarOutputCost;
    else
      Cost += FarCost;
  }
  if (IsCycle && RoundTrip < 0)
    return std::nullopt;
  for (unsigned Array : T.Arrays)
    if (isMisaligned(Array, Own, Other))
      Cost += MisalignedCostPerRank * Problem.M.Arrays[Array].Rank;
  return Cost;
}

/// What \p C adds to the choices made so far; nothing if it conflicts with one.
std::optional<int64_t> PlainSearch::price(unsigned Which,
                                          const Choice &C) const {
  int64_t Cost = C.Cost;
  for (const auto &[Other, T] : Nodes.at(Which).Ties) {
    const Choice *Theirs = Other == Which ? &C : Nodes.at(Other).Chosen;
    if (!Theirs)
      continue;
    std::optional<int64_t> Part = price(Which, C, *Theirs, T);
    if (!Part)
      return std::nullopt;
    bool IsDeep =
        Other != Which && Problem.mustGain(Which) && Problem.mustGain(Other);
    Cost += *Part * (IsDeep ? DeepWeight : 1);
  }
  return Cost;
}

/// The cheapest comes last.
std::vector<PlainSearch::Option>
PlainSearch::listOptions(unsigned Which, int64_t CostSoFar) const {
  std::vector<Option> Options;
  for (const Choice &C : Nodes.at(Which).Choices)
    if (std::optional<int64_t> Cost = price(Which, C))
      Options.emplace_back(CostSoFar + *Cost, &C);
  llvm::sort(Options, std::greater<>());
  return Options;
}

std::optional<Row> PlainSearch::finish() const {
  Row R;
  for (const auto &[Which, N] : Nodes)
    llvm::append_range(R[Which].Iterators, N.Chosen->Form);
  if (!chooseShifts(Problem, R) || Problem.separates(R))
    return std::nullopt;
  return R;
}

std::optional<Row> PlainSearch::complete(const Choice &Seed) {
  for (Node &N : llvm::make_second_range(Nodes))
    N.Chosen = nullptr;
  std::optional<int64_t> SeedCost = price(Order.front(), Seed);
  if (!SeedCost)
    return std::nullopt;

  std::optional<Row> Best;
  int64_t BestCost = INT64_MAX;
  std::vector<std::vector<Option>> Stack{{{*SeedCost, &Seed}}};
  size_t MaxSteps = 300 + 4 * Order.size();
  for (size_t Steps = 0; !Stack.empty() && Steps < MaxSteps;) {
    Node &Current = Nodes.at(Order[Stack.size() - 1]);
    if (Stack.back().empty() || Stack.back().back().first >= BestCost) {
      Current.Chosen = nullptr;
      Stack.pop_back();
      continue;
    }
    int64_t Cost = 0;
    std::tie(Cost, Current.Chosen) = Stack.back().back();
    Stack.back().pop_back();
    if (Stack.size() != Order.size()) {
      ++Steps;
      Stack.push_back(listOptions(Order[Stack.size()], Cost));
      continue;
    }
    Steps += Order.size();
    if (std::optional<Row> Found = finish()) {
      Best = std::move(Found);
      BestCost = Cost;
    }
  }
  return Best;
}

/// 0 if all distances in \p R are zero, 1 if they are short, otherwise 2.
static unsigned classifyDistances(const BandProblem &Problem, const Row &R) {
  unsigned Class = 0;
  for (const DependenceCone &Cone : Problem.Cones) {
    const AffineForm &Source = R.at(Cone.Source), &Sink = R.at(Cone.Sink);
    std::optional<DistanceRange> Range =
        measureDistances(Cone, Source.Iterators, Sink.Iterators);
    if (!Range || Range->IsFar)
      return 2;
    if (Range->Greatest + Sink.Constant != Source.Constant)
      Class = 1;
  }
  return Class;
}

std::optional<Row> isochron::findPlainRow(const BandProblem &Problem) {
  PlainSearch Search(Problem);
  std::optional<Row> Best;
  // Iterators before subscripts, then short distances, then the source's order.
  std::pair<int64_t, unsigned> BestRank;
  for (const Choice &Seed : Search.seeds()) {
    if (Best && std::pair(Seed.Cost, 0U) >= BestRank)
      continue;
    std::optional<Row> Found = Search.complete(Seed);
    if (!Found)
      continue;
    std::pair Rank(Seed.Cost, classifyDistances(Problem, *Found));
    if (!Best || Rank < BestRank) {
      Best = std::move(Found);
      BestRank = Rank;
    }
  }
  return Best;
}
