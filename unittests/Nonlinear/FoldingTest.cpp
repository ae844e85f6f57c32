#include "isochron/Nonlinear/Folding.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Reader.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "gtest/gtest.h"
#include <random>
#include <set>

using namespace isochron;
using namespace llvm;

namespace {

/// Of the original loops, in order.
using Instance = std::vector<int64_t>;
using Pairs = std::set<std::pair<Instance, Instance>>;

int64_t evaluate(const AffineForm &F, ArrayRef<int64_t> Parameters) {
  int64_t Sum = F.Constant;
  for (auto [Scale, Value] : zip(F.Parameters, Parameters))
    Sum += Scale * Value;
  return Sum;
}

/// The dependent pairs of a nest whose last loop is cut, and starts at zero.
Pairs listPairs(const FoldedModel &F, ArrayRef<Dependence> Deps,
                std::vector<int64_t> Parameters, int64_t Length) {
  Parameters.push_back(Length);
  for (const AffineForm &Form : F.Dividends) {
    int64_t Dividend = evaluate(Form, Parameters);
    Parameters.push_back(divideFloorSigned(Dividend, Length));
    Parameters.push_back(mod(Dividend, Length));
  }
  Pairs Found;
  for (const Dependence &D : Deps) {
    isl::set Both = D.Relation.wrap();
    for (auto [Position, Value] : enumerate(Parameters))
      Both = Both.fix_si(isl::dim::param, Position, static_cast<int>(Value));
    int Depth = static_cast<int>(F.M.Statements[D.Source].depth());
    Both.foreach_point([&](const isl::point &Point) {
      Instance Ends[2];
      for (int Dim = 0; Dim < 2 * Depth; ++Dim)
        Ends[Dim / Depth].push_back(
            Point.get_coordinate_val(isl::dim::set, Dim).get_num_si());
      for (Instance &End : Ends) {
        End[Depth - 2] = End[Depth - 2] * Length + End.back();
        End.pop_back();
      }
      Found.emplace(Ends[0], Ends[1]);
      return isl::stat::ok();
    });
  }
  return Found;
}

/// The pairs of \p All of which one writes Address, and the other writes it too
/// or reads it \p Shift further on.
Pairs enumeratePairs(ArrayRef<Instance> All, int64_t Shift,
                     function_ref<int64_t(const Instance &)> Address) {
  Pairs Found;
  for (const Instance &First : All)
    for (const Instance &Second : All)
      if (First < Second && is_contained({int64_t(0), Shift, -Shift},
                                         Address(First) - Address(Second)))
        Found.emplace(First, Second);
  return Found;
}

TEST(Folding, LagRisesByOneRow) {
  Model M = cantFail(readModel("domain [m, n] -> { S[i] : 0 <= i < m }\n"
                               "read { S[i] -> a[i] }\n"
                               "write { S[i] -> a[i + n] }",
                               "model"));
  std::vector<FoldedModel> Cases = cantFail(foldLoops(M, std::nullopt, {}));
  ASSERT_EQ(Cases.size(), 1U);
  const FoldedModel &F = Cases.front();
  std::vector<Dependence> Deps = cantFail(computeDependences(F.M));
  Row Time;
  for (unsigned Which = 0; Which < F.M.Statements.size(); ++Which)
    Time[Which] = AffineForm::iterator(0, 2);
  for (const Dependence &D : Deps)
    EXPECT_TRUE(distancesIn(F.M, D, Time)
                    .is_subset(isl::set(M.Ctx.get(), "{ [1] }"))
                    .is_true());
  std::vector<Instance> All;
  for (int64_t I = 0; I < 53; ++I)
    All.push_back({I});
  for (int64_t N = 1; N <= 50; ++N)
    EXPECT_EQ(listPairs(F, Deps, {53, N}, N),
              enumeratePairs(All, N, [](const Instance &I) { return I[0]; }));
}

/// Compares A[p*i + Step*j] = A[p*i + Step*j + Shift] with enumeration.
void checkStride(int64_t Step, int64_t Shift, int64_t Rows, int64_t Columns) {
  Model M = cantFail(
      readModel(formatv("domain [m] -> {{ S[i, j] : 0 <= i < {0} and "
                        "0 <= j < m }\n"
                        "read {{ S[i, j] -> A[i, {1}j + {2}]; S[i, j] -> x[i]; "
                        "S[i, j] -> h[j] }\n"
                        "write {{ S[i, j] -> A[i, {1}j] }",
                        Rows, Step, Shift)
                    .str(),
                "model"));
  unsigned Array =
      find_if(M.Arrays, [](const auto &A) { return A.Name == "A"; }) -
      M.Arrays.begin();
  std::vector<FoldedModel> Cases =
      cantFail(foldLoops(M, StridedArray{Array, {0, 1}}, {1, true}));
  std::vector<Instance> All;
  for (int64_t Point = 0; Point < Rows * Columns; ++Point)
    All.push_back({Point / Columns, Point % Columns});
  int Covered = 0;
  for (const FoldedModel &F : Cases) {
    std::vector<Dependence> Deps = cantFail(computeDependences(F.M));
    for (int64_t P = -50; P <= 50; ++P) {
      if (mod(P, F.Modulus) != F.Residue || P / F.Divisor < 1)
        continue;
      ++Covered;
      ASSERT_EQ(listPairs(F, Deps, {Columns}, P / F.Divisor),
                enumeratePairs(
                    All, Shift,
                    [&](const Instance &I) { return P * I[0] + Step * I[1]; }))
          << "step " << Step << ", shift " << Shift << ", p = " << P;
    }
  }
  EXPECT_EQ(Covered, 100);
}

TEST(Folding, StridesAgreeWithEnumeration) {
  checkStride(2, 0, 5, 5);
  std::mt19937 Random(3);
  for (int64_t Step = 1; Step <= MaxFoldedStep; ++Step) {
    int64_t Shift = Random() % 2 ? 1 : -1;
    checkStride(Step, Shift, Step + 1, 14 + static_cast<int64_t>(Random() % 9));
  }
}

} // namespace
