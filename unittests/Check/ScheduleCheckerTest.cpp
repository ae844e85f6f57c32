#include "isochron/Check/Checker.h"
#include "isochron/Model/Reader.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;
using namespace llvm;

namespace {

constexpr const char *Stencil = R"(domain { S[i, j] : 0 <= i, j < 5 }
  read { S[i, j] -> A[i - 1, j + 1]; S[i, j] -> A[i, j - 1] }
  write { S[i, j] -> A[i, j] })";

ScheduleNode band(ArrayRef<AffineForm> Forms, bool IsPermutable = false) {
  ScheduleNode Node{
      ScheduleNode::Band, {0}, {}, IsPermutable, {{ScheduleNode::Leaf, {0}}}};
  for (const AffineForm &Form : Forms)
    Node.Rows.push_back({{0, Form}});
  return Node;
}

TEST(ScheduleChecker, BandsAndLeaves) {
  Model M = cantFail(readModel(Stencil));
  std::vector<Dependence> Deps = cantFail(computeDependences(M));
  auto Judge = [&](const ScheduleNode &Root) {
    return toString(checkSchedule(M, Deps, Root));
  };
  AffineForm I{{1}}, J{{0, 1}}, Skewed{{1, 1}};
  EXPECT_EQ(Judge(band({I, J})), "");
  EXPECT_EQ(Judge(band({I, Skewed}, true)), "");
  EXPECT_EQ(Judge(band({I, J}, true)),
            "S[0, 1] -> S[1, 0] goes backwards in the permutable row j");
  EXPECT_EQ(Judge(band({I})), "S[0, 0] -> S[0, 1] is left unordered");
  EXPECT_EQ(Judge({}), "the root does not hold each statement once");
}

TEST(ScheduleChecker, SequencesAndTimes) {
  Model M = cantFail(readModel(R"(
    domain [N] -> { S[i] : 0 <= i < N; T[i] : 0 <= i < N }
    write { S[i] -> A[i] } read { T[i] -> A[i - 1] })"));
  std::vector<Dependence> Deps = cantFail(computeDependences(M));
  ScheduleNode S{ScheduleNode::Leaf, {0}}, T{ScheduleNode::Leaf, {1}};
  ScheduleNode Root{ScheduleNode::Sequence, {0, 1}, {}, false, {S, T}};
  EXPECT_EQ(toString(checkSchedule(M, Deps, Root)), "");
  Root.Children = {T, S};
  EXPECT_EQ(toString(checkSchedule(M, Deps, Root)),
            "S[0] -> T[1] goes backwards in a sequence when N = 2");

  auto Judge = [&](StringRef Text) {
    Expected<std::vector<isl::map>> Times = readTimes(M, Text, "f");
    return toString(Times ? checkTimes(M, Deps, *Times) : Times.takeError());
  };
  EXPECT_EQ(Judge("{ S[i] -> [floor(i/4)]; T[i] -> [floor(i/4), 1] }"), "");
  EXPECT_EQ(Judge("{ S[i] -> [i + 1]; T[i] -> [i] }"),
            "S[0] -> T[1] is left unordered when N = 2");
  EXPECT_EQ(Judge("{ S[i] -> [N - i]; T[i] -> [i] }"),
            "S[0] -> T[1] goes backwards in time when N = 2");
  EXPECT_EQ(Judge("{ S[i] -> [0] : i > 0; T[i] -> [1] }"),
            "f:1:1: error: an instance of 'S' has no time");
  EXPECT_EQ(Judge("{ S[i] -> [0]; T[i] -> [1]; T[i] -> [2] }"),
            "f:1:1: error: an instance of 'T' has several times");
}

TEST(ScheduleChecker, AgreesWithDistancesOnRandomRows) {
  Model M = cantFail(readModel(Stencil));
  std::vector<Dependence> Deps = cantFail(computeDependences(M));
  std::mt19937 Random(2);
  auto Pick = [&] { return int64_t(Random() % 4) - 1; };
  unsigned Legal = 0;
  for (int Trial = 0; Trial < 100; ++Trial) {
    int64_t A = Pick(), B = Pick(), C = Pick(), D = Pick();
    auto TimeOf = [&](int64_t I, int64_t J) {
      return std::pair(A * I + B * J, C * I + D * J);
    };
    bool IsLegal = TimeOf(1, -1) > TimeOf(0, 0) && TimeOf(0, 1) > TimeOf(0, 0);
    Legal += IsLegal;
    Error E = checkSchedule(M, Deps, band({{{A, B}}, {{C, D}}}));
    EXPECT_EQ(!E, IsLegal);
    handleAllErrors(std::move(E), [&](const Violation &V) {
      EXPECT_GE(TimeOf(V.Source.Iterators[0], V.Source.Iterators[1]),
                TimeOf(V.Sink.Iterators[0], V.Sink.Iterators[1]));
    });
  }
  EXPECT_GT(Legal, 5U);
}

} // namespace
