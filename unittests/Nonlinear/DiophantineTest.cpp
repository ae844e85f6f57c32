#include "isochron/Nonlinear/Diophantine.h"
#include "isochron/Solver/Vector.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;
using namespace llvm;

namespace {

const QuasiPolynomial P = QuasiPolynomial::variable();

/// A lattice at one value of the parameter.
class Points {
public:
  Points(const ParametricSolutions &All, int64_t At) {
    const std::optional<Lattice> &L = All.at(At);
    if (!L)
      return;
    auto Evaluate = [&](const Lattice::Vector &V) {
      IntVector Values;
      for (const RationalPolynomial &Entry : V)
        Values.push_back(int64_t(Entry.at(At)));
      return Values;
    };
    Origin = Evaluate(L->Point);
    for (const Lattice::Vector &V : L->Basis)
      Basis.push_back(Evaluate(V));
  }

  bool contains(IntVector X) const {
    if (Origin.empty())
      return false;
    for (auto [Own, Start] : zip_equal(X, Origin))
      Own -= Start;
    for (const IntVector &V : Basis) {
      size_t Pivot = find_if(V, [](int64_t N) { return N != 0; }) - V.begin();
      int64_t Times = X[Pivot] / V[Pivot];
      for (auto [Own, Step] : zip_equal(X, V))
        Own -= Times * Step;
    }
    return isZero(X);
  }

private:
  IntVector Origin;
  std::vector<IntVector> Basis;
};

/// Visits the vectors of \p Size entries from \p Low to \p High, in order.
void forEachPoint(size_t Size, int64_t Low, int64_t High,
                  function_ref<void(const IntVector &)> Visit,
                  IntVector Start = {}) {
  if (Start.size() == Size)
    return Visit(Start);
  for (Start.push_back(Low); Start.back() <= High; ++Start.back())
    forEachPoint(Size, Low, High, Visit, Start);
}

TEST(Diophantine, SolvableForOddValuesOnly) {
  ParametricSolutions S = cantFail(solveDiophantine({{4}, {2}, {P * -1}}, {1}));
  for (int64_t At = -50; At <= 50; ++At) {
    EXPECT_EQ(S.at(At).has_value(), At % 2 != 0);
    Points Found(S, At);
    forEachPoint(2, -3, 3, [&](const IntVector &T) {
      int64_t J = -(2 * At + 2) * T[0] - At * T[1] + (At + 1) / 2;
      EXPECT_EQ(Found.contains({T[0], J, 1 - 4 * T[0] - 2 * T[1]}),
                At % 2 != 0);
    });
  }
}

TEST(Diophantine, FinitelyManyValues) {
  ParametricSolutions S = cantFail(solveDiophantine({{P}}, {6}));
  std::vector<int64_t> Solvable;
  for (int64_t At = -50; At <= 50; ++At)
    if (S.at(At))
      Solvable.push_back(At);
  EXPECT_EQ(Solvable, (std::vector<int64_t>{-6, -3, -2, -1, 1, 2, 3, 6}));
}

/// The pairs of A[p*i + 2j] in a box, then those with no access between them.
std::pair<int, int> countPairs(const ParametricSolutions &S, int64_t At,
                               int64_t M) {
  Points Found(S, At);
  int All = 0, Consecutive = 0;
  forEachPoint(2, 0, M, [&](const IntVector &From) {
    bool IsNext = true;
    forEachPoint(2, 0, M, [&](const IntVector &To) {
      if (!(From < To) || !Found.contains({From[0], From[1], To[0], To[1]}))
        return;
      ++All;
      if (!std::exchange(IsNext, false))
        return;
      ++Consecutive;
      EXPECT_EQ(To, At % 2 == 0 ? (IntVector{From[0] + 1, From[1] - At / 2})
                                : (IntVector{From[0] + 2, From[1] - At}));
    });
  });
  return {All, Consecutive};
}

TEST(Diophantine, StridedWrites) {
  PolynomialModel M =
      cantFail(readPolynomialModel("domain { S[i, j] : 0 <= i, j <= m }\n"
                                   "write { S[i, j] -> A[p*i + 2j] }",
                                   "model"));
  std::vector<Conflict> Found = cantFail(findConflicts(M));
  ASSERT_EQ(Found.size(), 1U);
  const ParametricSolutions &S = Found.front().Instances;
  for (auto [At, All, Consecutive] : {std::tuple(0, 50, 20),
                                      {1, 15, 12},
                                      {2, 30, 16},
                                      {3, 6, 6},
                                      {4, 15, 12},
                                      {5, 0, 0},
                                      {8, 4, 4}})
    for (int Sign : {1, -1})
      EXPECT_EQ(countPairs(S, Sign * At, 4), std::pair(All, Consecutive));
  for (int64_t At = -20; At <= 20; ++At)
    countPairs(S, At, 8);
}

TEST(Diophantine, AgreesWithEnumeration) {
  std::mt19937 Random(11);
  auto Small = [&] { return static_cast<int64_t>(Random() % 7) - 3; };
  auto Draw = [&] {
    QuasiPolynomial Constant = Small();
    return Random() % 3 == 0 ? P * Small() + Constant : Constant;
  };
  int Solved = 0, Hits = 0;
  for (int Trial = 0; Trial < 60; ++Trial) {
    QuasiMatrix A(2 + Random() % 2);
    std::vector<QuasiPolynomial> B(1 + Random() % 2);
    for (QuasiPolynomial &Entry : B) {
      Entry = Draw();
      for (std::vector<QuasiPolynomial> &Row : A)
        Row.push_back(Draw());
    }
    std::optional<ParametricSolutions> S =
        expectedToOptional(solveDiophantine(A, B));
    Solved += S.has_value();
    for (int64_t At = -50; S && At <= 50; ++At) {
      std::vector<IntVector> Equations(B.size());
      for (auto [Column, Equation] : enumerate(Equations)) {
        for (const std::vector<QuasiPolynomial> &Row : A)
          Equation.push_back(int64_t(Row[Column].at(At)));
        Equation.push_back(int64_t(B[Column].at(At)));
      }
      Points Found(*S, At);
      forEachPoint(A.size(), -2, 2, [&](const IntVector &X) {
        bool Solves = all_of(Equations, [&](const IntVector &E) {
          return dot(X, E) == E.back();
        });
        Hits += Solves;
        ASSERT_EQ(Found.contains(X), Solves) << Trial << " at " << At;
      });
    }
  }
  EXPECT_GE(Solved, 55);
  EXPECT_GE(Hits, 1000);
}

} // namespace
