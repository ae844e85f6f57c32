#include "isochron/Placement/Placement.h"
#include "isochron/Check/Checker.h"
#include "isochron/Model/Equations.h"
#include "isochron/Model/Printer.h"
#include "isochron/Placement/Volume.h"
#include "gtest/gtest.h"
#include "isl/ilp.h"
#include <random>
#include <set>

using namespace isochron;
using namespace llvm;

namespace {

constexpr const char *PaperExample = R"(
  X[i, j, k] = Y[j, i - 1, 0] + 2   for 1 <= i <= N, 0 <= j, k <= N
  Y[i, j, k] = X[0, 0, k - 1] / 5   for 0 <= i, j <= N, 1 <= k <= N)";

PlacementProblem byVariable(StringRef Text) {
  return cantFail(poseByVariable(cantFail(readEquations(Text)).M));
}

PlacementProblem byStatement(StringRef Text) {
  Model M = cantFail(readEquations(Text)).M;
  ValueFlow Flow = cantFail(findDefinitions(M));
  return cantFail(poseByStatement(M, Flow, Flow.Flows));
}

std::string format(const PlacementProblem &Problem, ArrayRef<Row> Rows) {
  std::string Text;
  for (const Row &R : Rows)
    Text += formatRow(Problem.Sites, R) + ";";
  return Text;
}

void expectCausal(const PlacementProblem &Problem, const Placement &P) {
  std::vector<isl::map> Times;
  for (unsigned Site = 0; Site < Problem.NumComputing; ++Site)
    Times.push_back(
        isl::map::from_multi_aff(applyRows(Problem.Sites, Site, P.Time)));
  Model Computing = Problem.Sites;
  Computing.Statements.resize(Problem.NumComputing);
  EXPECT_EQ(toString(checkTimes(Computing, Problem.Causality, Times)), "");
}

TEST(Placement, UtilizationSetsOfThePaper) {
  PlacementProblem Problem = byVariable(PaperExample);
  ASSERT_EQ(Problem.Transfers.size(), 2U);
  const Transfer &P = Problem.Transfers[0], &Q = Problem.Transfers[1];
  EXPECT_EQ(P.EmissionDimension, 2U);
  EXPECT_EQ(Q.EmissionDimension, 1U);
  EXPECT_EQ(P.UtilizationVectors, (std::vector<IntVector>{{0, 0, 1}}));
  EXPECT_EQ(Q.UtilizationVectors.size(), 2U);
  EXPECT_EQ(P.Vertices.size(), 2U);
  EXPECT_EQ(Q.Vertices.size(), 4U);
  isl::ctx Ctx = Problem.Sites.Ctx.get();
  EXPECT_TRUE(P.Vertices[0].Reader.is_equal(isl::map(
      Ctx,
      "[N] -> { Y[i, j, 0] -> X[j + 1, i, 0] : 0 <= i <= N and 0 <= j < N }")));
  EXPECT_TRUE(Q.Vertices[0].Reader.is_equal(
      isl::map(Ctx, "[N] -> { X[0, 0, k] -> Y[0, 0, k + 1] : 0 <= k < N }")));
}

TEST(Placement, TreeOfThePaper) {
  PlacementProblem Problem = byVariable(PaperExample);
  Placement P = cantFail(findPlacement(Problem, {2, true}));
  std::map<std::pair<Strategy, Strategy>, CommunicationCost> Costs;
  for (const Leaf &L : P.Leaves) {
    Costs[{L.Choices[0].How, L.Choices[1].How}] = L.Cost;
    // Only the weak condition localises the second read, from its first vertex.
    EXPECT_GE(L.Choices[1].How, Strategy::Spread);
    EXPECT_EQ(L.Choices[0].Vertex + L.Choices[1].Vertex, 0U);
  }
  EXPECT_EQ(P.Leaves.size(), 14U);
  EXPECT_EQ(Costs.size(), 14U);
  EXPECT_FALSE(Costs.count({Strategy::Aligned, Strategy::Spread}));
  CommunicationCost Both = Costs[{Strategy::Spread, Strategy::Spread}];
  EXPECT_EQ(Both.Local, (IntVector{0, 0, 0, 2}));
  CommunicationCost Worst = Costs[{Strategy::Distant, Strategy::Distant}];
  EXPECT_EQ(Worst.Distant, (IntVector{0, 1, 1, 0}));
  EXPECT_EQ(Worst.Local, (IntVector{0, 0, 0, 2}));
}

TEST(Placement, BestLeafOfThePaper) {
  PlacementProblem Problem = byVariable(PaperExample);
  Placement P = cantFail(findPlacement(Problem, {2}));
  EXPECT_TRUE(P.IsComplete);
  EXPECT_EQ(P.Best.Choices[0].How, Strategy::Aligned);
  EXPECT_EQ(P.Best.Choices[1].How, Strategy::ShiftedSpread);
  EXPECT_EQ(P.Best.Cost.Distant, (IntVector{0, 0, 0, 0}));
  EXPECT_EQ(P.Best.Cost.Local, (IntVector{0, 1, 0, 1}));
  EXPECT_EQ(format(Problem, P.Time), "i + j + k;");
  EXPECT_EQ(format(Problem, P.Space), "{X: i, Y: j + 1};{X: j, Y: i};");
  EXPECT_FALSE(isBroadcast(Problem, P, Problem.Transfers[0]));
  EXPECT_TRUE(isBroadcast(Problem, P, Problem.Transfers[1]));
}

TEST(Placement, TiltsTimeToGainRank) {
  // Processor i needs no messages, but then time must advance along j too.
  PlacementProblem Problem = byStatement(R"(
    a(i, j) = a(i - 1, j) + w(i) * v(i) + b(i, j)
    b(i, j) = b(i - 1, j) * u(i))");
  Placement P = cantFail(findPlacement(Problem, {1, true}));
  EXPECT_TRUE(any_of(P.Leaves, [&](const Leaf &L) {
    return all_of(zip(Problem.Transfers, L.Choices), [](auto Pair) {
      return std::get<0>(Pair).Vertices.empty() ||
             std::get<1>(Pair).How == Strategy::Aligned;
    });
  }));
}

TEST(Placement, SpreadsFromRationalVertices) {
  PlacementProblem Problem = byStatement(R"(
    x(i) = 1                for 0 <= i <= N
    y(i, j) = x(i)          for 0 <= i <= 2j <= 2N, i <= N)");
  Placement P = cantFail(findPlacement(Problem, {2, true}));
  std::set<Strategy> FromFirst;
  for (const Leaf &L : P.Leaves)
    if (L.Choices[0].Vertex == 0)
      FromFirst.insert(L.Choices[0].How);
  // The vertex (i, ceil(i/2)) is near x(i), but cannot always be on it.
  EXPECT_EQ(FromFirst, (std::set{Strategy::ShiftedSpread, Strategy::Distant}));
}

TEST(Placement, StopsAtItsBudgetWithALeaf) {
  Placement P = cantFail(findPlacement(byVariable(PaperExample), {2, true, 1}));
  EXPECT_FALSE(P.IsComplete);
  EXPECT_EQ(P.Leaves.size(), 1U);
}

TEST(Placement, FoldsOntoProcessors) {
  PlacementProblem Problem = byStatement(
      "a(t, i) = a(t - 1, i - 1) + a(t - 1, i + 1) for 1 <= t, i <= N");
  erase_if(Problem.Transfers, [](const Transfer &T) { return T.From != 0; });
  std::vector<Row> Space = {{{0, {{0, 1}}}, {1, {{0, 1}}}}};
  Traffic Blocks = cantFail(countTraffic(Problem, Space, {10}, {4}));
  EXPECT_EQ(Blocks.Load, (std::vector<int64_t>{20, 30, 20, 30}));
  EXPECT_EQ(Blocks.Messages, 9 * 3 * 2);
  Traffic Cyclic = cantFail(countTraffic(Problem, Space, {10}, {4, 1}));
  EXPECT_EQ(Cyclic.Load, (std::vector<int64_t>{30, 30, 20, 20}));
  EXPECT_EQ(Cyclic.Messages, 9 * 9 * 2);
}

TEST(Placement, BalancesATriangle) {
  PlacementProblem Problem = byStatement(
      "a(i, j, k) = a(i, j, k - 1) for 1 <= k < i <= N, k < j <= N");
  Placement P = cantFail(findPlacement(Problem, {2}));
  auto Imbalance = [&](unsigned Block) {
    return cantFail(countTraffic(Problem, P.Space, {65}, {16, Block}))
        .imbalance();
  };
  EXPECT_GT(Imbalance(16), 2);
  EXPECT_LT(Imbalance(0), 1.2);
}

TEST(Placement, KeepsTheGridOffTheOuterTime) {
  // The grid (i, t) would need fewer messages, and leave most of itself idle.
  PlacementProblem Problem = byStatement(R"(
    a(t, i, j) = a(t, i, j - 1) + a(t, i, j - 2) + a(t - 1, i, N + 1 - j))");
  Placement P = cantFail(findPlacement(Problem, {2}));
  for (const Row &R : P.Space)
    EXPECT_EQ(R.at(0).Iterators[0], 0) << format(Problem, P.Space);
}

TEST(Placement, KeepsOffsetsFromGrowing) {
  PlacementProblem Problem = byStatement(R"(
    b(i) = a(i) + a(i - 1)
    c(i) = b(N + 1 - i) + b(N - i) + a(N + 2 - i))");
  Placement P = cantFail(findPlacement(Problem, {1}));
  EXPECT_LE(cantFail(countTraffic(Problem, P.Space, {400}, {4})).Messages, 12);
}

TEST(Placement, AlignsALongChainWindowByWindow) {
  std::string Text = "a0(i, j) = image(i, j)\n";
  for (int Stage = 1; Stage < 40; ++Stage)
    Text += "a" + std::to_string(Stage) + "(i, j) = a" +
            std::to_string(Stage - 1) +
            (Stage % 3 ? "(j, i)\n" : "(N + 1 - i, j)\n");
  PlacementProblem Problem = byStatement(Text);
  Placement P = cantFail(findPlacement(Problem, {2}));
  EXPECT_FALSE(P.IsComplete);
  Traffic Placed = cantFail(countTraffic(Problem, P.Space, {8}, {4}));
  EXPECT_EQ(Placed.Messages, 0);
  EXPECT_EQ(Placed.imbalance(), 1);
  EXPECT_GT(cantFail(countTraffic(Problem, P.Unaligned, {8}, {4})).Messages,
            1000);
}

TEST(Placement, RunsALongCycleInItsOwnTimeLoop) {
  std::string Text = "a0(t, i, j) = a59(t - 1, i, j)\n";
  for (int Stage = 1; Stage < 60; ++Stage)
    Text += "a" + std::to_string(Stage) + "(t, i, j) = a" +
            std::to_string(Stage - 1) +
            (Stage % 2 ? "(t, j, i)\n" : "(t, i, j)\n");
  PlacementProblem Problem = byStatement(Text);
  Placement P = cantFail(findPlacement(Problem, {2}));
  expectCausal(Problem, P);
  EXPECT_EQ(cantFail(countTraffic(Problem, P.Space, {4}, {4})).Messages, 0);
}

IntVector evaluate(ArrayRef<Row> Rows, unsigned Site, ArrayRef<int64_t> Point,
                   int64_t Size) {
  IntVector Values;
  for (const Row &R : Rows) {
    const AffineForm &Form = R.at(Site);
    Values.push_back(dot(Form.Iterators, Point) + dot(Form.Parameters, Size) +
                     Form.Constant);
  }
  return Values;
}

void compareWithEnumeration(const PlacementProblem &Problem, const Placement &P,
                            const Transfer &T, Strategy How) {
  constexpr int Size = 5;
  std::set<std::pair<IntVector, IntVector>> Messages;
  std::set<IntVector> Offsets;
  EXPECT_TRUE(
      T.Readers.fix_si(isl::dim::param, 0, Size)
          .wrap()
          .foreach_point([&](isl::point Pair) {
            IntVector Both;
            for (int Dim = 0; Dim < 4; ++Dim)
              Both.push_back(
                  Pair.get_coordinate_val(isl::dim::set, Dim).get_num_si());
            IntVector Value(ArrayRef(Both).take_front(2));
            IntVector From = evaluate(P.Space, T.From, Value, Size);
            IntVector To =
                evaluate(P.Space, T.To, ArrayRef(Both).take_back(2), Size);
            if (From != To)
              Messages.emplace(Value, To);
            Offsets.insert(
                {To.front() - From.front(), To.back() - From.back()});
            return isl::stat::ok();
          })
          .is_ok());
  PointCount Predicted = cantFail(countMessages(Problem, P.Space, T));
  EXPECT_EQ(Predicted.at({Size}).get_num_si(), long(Messages.size()));
  EXPECT_TRUE(How != Strategy::Aligned || Messages.empty());
  EXPECT_TRUE(How != Strategy::Shifted || Offsets.size() <= 1);
}

/// With a real processor for each virtual one, every message counts, though one
/// that several transfers need counts once.
void compareFolded(const PlacementProblem &Problem, ArrayRef<Row> Space) {
  constexpr int Size = 4;
  if (Space.size() != 1)
    return;
  auto AtSize = [](const isl::map &Pairs) {
    return Pairs.fix_si(isl::dim::param, 0, Size);
  };
  const Model &M = Problem.Sites;
  isl::set Used = isl::set::empty(applyRows(M, 0, Space).get_space().range());
  for (unsigned Site = 0; Site < Problem.NumComputing; ++Site)
    Used = Used.unite(M.Statements[Site].Domain.apply(
        AtSize(applyRows(M, Site, Space).as_map())));
  // Inputs beyond the ends would be moved in, so they are left out.
  PlacementProblem Inner = Problem;
  erase_if(Inner.Transfers,
           [&](const Transfer &T) { return T.From >= Problem.NumComputing; });
  std::map<unsigned, isl::map> BySource;
  for (const Transfer &T : Inner.Transfers) {
    isl::map Pairs = AtSize(findMessages(Inner, Space, T));
    isl::map &All = BySource[T.From];
    All = All.is_null() ? Pairs : All.unite(Pairs);
  }
  long Expected = 0;
  for (const isl::map &Pairs : make_second_range(BySource))
    Expected += isl::manage(isl_set_count_val(Pairs.wrap().get())).get_num_si();
  unsigned Processors =
      Used.dim_max_val(0).sub(Used.dim_min_val(0)).get_num_si() + 1;
  EXPECT_EQ(
      cantFail(countTraffic(Inner, Space, {Size}, {Processors, 1})).Messages,
      Expected);
}

TEST(Placement, PredictsTheVolumesOfRandomSystems) {
  std::mt19937 Random(5);
  auto Pick = [&] {
    const char *Choices[] = {"i",     "j", "i - 1", "j + 1",
                             "N - i", "1", "i + j", "2j"};
    return Choices[Random() % std::size(Choices)];
  };
  std::set<Strategy> Seen;
  for (unsigned Trial = 0; Trial < 30; ++Trial) {
    std::string Text = "a(i, j) = a(i - 1, j)\n";
    for (const char *Start : {"b(i, j) = a(", "0\nc(i, j) = b(", "a("})
      for (const char *Part : {Start, Pick(), ", ", Pick(), ") + "})
        Text += Part;
    Text += "c(i, j - 1)";
    SCOPED_TRACE(Text);
    PlacementProblem Problem = byStatement(Text);
    Placement P =
        cantFail(findPlacement(Problem, {1 + Trial % 2, false, 1000}));
    for (auto [T, Taken] : zip(Problem.Transfers, P.Best.Choices)) {
      compareWithEnumeration(Problem, P, T, Taken.How);
      Seen.insert(Taken.How);
    }
    compareFolded(Problem, P.Space);
    expectCausal(Problem, P);
  }
  EXPECT_EQ(Seen.size(), 5U);
}

} // namespace
