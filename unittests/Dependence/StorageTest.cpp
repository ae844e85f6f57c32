#include "isochron/Dependence/Storage.h"
#include "Bodies.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;
using namespace llvm;

namespace {

using Vector = std::vector<long>;

Vector coordinatesOf(const isl::point &Point) {
  Vector Values;
  isl::multi_val All = Point.get_multi_val();
  for (int Dim = 0; Dim < All.size().release(); ++Dim)
    Values.push_back(All.at(Dim).get_num_si());
  return Values;
}

/// Runs \p M with hashes for values, and returns the cells that outlive it.
std::map<std::pair<unsigned, Vector>, size_t> run(const Model &M) {
  std::map<Vector, std::pair<const Statement *, isl::point>> Instances;
  for (const Statement &S : M.Statements)
    EXPECT_TRUE(S.Domain
                    .foreach_point([&](isl::point Point) {
                      Vector Time = {S.Position[0]};
                      for (auto [Value, Place] :
                           zip(coordinatesOf(Point), drop_begin(S.Position)))
                        Time.insert(Time.end(), {Value, Place});
                      EXPECT_TRUE(
                          Instances.try_emplace(Time, &S, Point).second);
                      return isl::stat::ok();
                    })
                    .is_ok());

  std::map<std::pair<unsigned, Vector>, size_t> Memory;
  for (const auto &[Time, Instance] : Instances) {
    const auto &[S, Point] = Instance;
    std::vector<size_t> Values;
    for (const Operation &Op : S->Body) {
      hash_code Value = hash_combine_range(Time);
      for (unsigned Operand : Op.Operands)
        Value = hash_combine(Value, Values[Operand]);
      Values.push_back(Value);
      if (Op.Kind != Operation::Load && Op.Kind != Operation::Store)
        continue;
      const Access &A = S->Accesses[Op.Ref];
      std::pair<unsigned, Vector> Cell = {A.Array, {}};
      for (const isl::pw_aff &Subscript : A.Subscripts)
        Cell.second.push_back(Subscript.eval(Point).get_num_si());
      EXPECT_EQ(
          Cell.second,
          coordinatesOf(isl::set(Point).apply(A.Relation).sample_point()));
      if (Op.Kind == Operation::Store)
        Memory[Cell] = Values[Op.Operands[0]];
      else
        Values.back() = Memory.count(Cell) ? Memory[Cell] : 0;
    }
  }
  for (auto It = Memory.begin(); It != Memory.end();)
    It = M.Arrays[It->first.first].IsTemporary ? Memory.erase(It) : ++It;
  return Memory;
}

/// Returns the new arrays with their ranks, then the new statements' domains.
std::string privatise(Model &M) {
  Model Before = M;
  privatiseStorage(M);
  EXPECT_TRUE(M.numParameters() > 0 || run(Before) == run(M));
  std::string Summary;
  for (const Array &A : drop_begin(M.Arrays, Before.Arrays.size()))
    Summary += formatv("{0}/{1} ", A.Name, A.Rank);
  for (const Statement &S : M.Statements)
    if (StringRef(S.Name).starts_with("keep_"))
      Summary += toString(S.Domain.detect_equalities());
  return Summary;
}

std::string privatise(StringRef Text) {
  Model M = readWithBodies(Text);
  return privatise(M);
}

constexpr const char *ScratchRow = R"(
  domain { S[i, j] : 0 <= i < 3 and 0 <= j < 4;
           T[i, k] : 0 <= i < 3 and 0 <= k < 4 }
  read { S[i, j] -> A[i, j]; T[i, k] -> t[3 - k] }
  write { S[i, j] -> t[j]; T[i, k] -> A[i, k] })";

TEST(Storage, FreesTheOuterLoopAndKeepsLastValues) {
  Model M = readWithBodies(ScratchRow);
  EXPECT_EQ(privatise(M), "t_private/2 { keep_t[i = 2, i1] : 0 <= i1 <= 3 }");
  for (const Dependence &D : cantFail(computeDependences(M)))
    EXPECT_GT(D.Level, 0U);
  EXPECT_EQ(privatise(ScratchRow + std::string("temporary { t }")),
            "t_private/2 ");
}

TEST(Storage, LeavesValuesThatMayCrossIterations) {
  EXPECT_EQ(privatise(ScratchRow + std::string("read { T[i, k] -> t[k + 1] }")),
            "");
  Model Guarded = readWithBodies(ScratchRow);
  Guarded.Statements[0].Accesses[1].IsUncertain = true;
  EXPECT_EQ(privatise(Guarded), "");
  Model Indirect = readWithBodies(ScratchRow);
  Indirect.Statements[1].Body[1].Offset = 0;
  EXPECT_EQ(privatise(Indirect), "");
}

TEST(Storage, LeavesArraysThatOnlyTimeOrNothingReuses) {
  EXPECT_EQ(privatise(R"(
    domain { S[t, i] : 0 <= t, i < 3; T[t, j] : 0 <= t, j < 3 }
    read { S[t, i] -> A[i]; T[t, j] -> B[j] }
    write { S[t, i] -> B[i]; T[t, j] -> A[j] })"),
            "");
}

TEST(Storage, GivesEachLoopItsOwnScalar) {
  EXPECT_EQ(privatise(R"(temporary { w }
    domain { S[i, j] : 0 <= j < i < 4; T[i, j] : 0 <= j < i < 4;
             U[i, k] : 0 <= i <= k < 4; V[i, k] : 0 <= i <= k < 4 }
    read { S[i, j] -> A[j, i]; T[i, j] -> w[]; V[i, k] -> w[] }
    write { S[i, j] -> w[]; T[i, j] -> A[i, j];
            U[i, k] -> w[]; V[i, k] -> A[i, k] })"),
            "w_private/2 w_private2/2 ");
}

TEST(Storage, DropsSubscriptsThatIteratorsFix) {
  EXPECT_EQ(privatise(R"(temporary { t }
    domain [N] -> { S[i, j] : 0 <= i, j < N; T[i, j] : 0 <= i, j < N }
    read { T[i, j] -> t[i] } write { S[i, j] -> t[i]; T[i, j] -> A[i, j] })"),
            "t_private/2 ");
}

TEST(Storage, KeepsResultsOfRandomNests) {
  std::mt19937 Random(3);
  auto Pick = [&](ArrayRef<const char *> Choices) {
    return Choices[Random() % Choices.size()];
  };
  unsigned Changed = 0;
  for (int Trial = 0; Trial < 150; ++Trial) {
    std::string Text;
    for (int Which = 0; Which < 4; ++Which) {
      const char *Inner = Pick({"j", "j", "k"});
      std::string Instance = formatv("S{0}[i, {1}]", Which, Inner);
      auto Cell = [&] {
        return formatv("{0} -> t[{1}]", Instance,
                       Pick({"0", "0", "0", Inner, Inner, "i"}))
            .str();
      };
      Text += formatv("domain {{ {0} : 0 <= i < 3 and 0 <= {1} <= {2} }\n",
                      Instance, Inner, Pick({"2", "2", "i", "2 - i"}));
      if (Which > 0 && Random() % 2)
        Text += "read { " + Cell() + " }\n";
      if (Which == 0 || Random() % 2)
        Text += "write { " + Cell() + " }\n";
      Text +=
          formatv("write {{ {0} -> A{1}[i, {2}] }\n", Instance, Which, Inner);
    }
    SCOPED_TRACE(Text += Pick({"", "temporary { t }"}));
    Changed += !privatise(Text).empty();
  }
  EXPECT_GT(Changed, 50U);
}

} // namespace
