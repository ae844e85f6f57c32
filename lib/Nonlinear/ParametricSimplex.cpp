/// \file
/// The lexicographic dual simplex method, on a tableau of polynomials over one
/// denominator. Each entry is a minor of the input, so divisions are exact.
#include "isochron/Nonlinear/Elimination.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

namespace {

class Tableau {
public:
  Tableau(const ParametricSystem &System, SignOracle &Signs);
  std::optional<RationalVector> solve();

private:
  using Row = std::vector<ExactPolynomial>;

  bool isCheaper(const Row &Violated, unsigned A, unsigned B);
  void pivot(const Row &Violated, unsigned Column);

  SignOracle &Signs;
  unsigned Unknowns;
  /// The unknowns and then the inequalities, in terms of the columns.
  std::vector<Row> Rows;
  ExactPolynomial Denominator = 1;
};

} // namespace

Tableau::Tableau(const ParametricSystem &System, SignOracle &Signs)
    : Signs(Signs), Unknowns(System.Unknowns) {
  for (unsigned Unknown = 0; Unknown < Unknowns; ++Unknown)
    Rows.emplace_back(Unknowns + 1)[Unknown] = 1;
  for (const ExactPolynomial &P : System.Inequalities)
    Rows.push_back(System.rowOf(P));
}

/// Whether mending \p Violated by column \p A raises the solution less.
bool Tableau::isCheaper(const Row &Violated, unsigned A, unsigned B) {
  for (const Row &R : ArrayRef(Rows).take_front(Unknowns))
    if (int Sign = Signs.sign(Signs.Work.multiply(R[A], Violated[B]) -
                              Signs.Work.multiply(R[B], Violated[A])))
      return Sign < 0;
  return false;
}

void Tableau::pivot(const Row &Violated, unsigned Column) {
  for (Row &R : Rows)
    for (unsigned Other = 0; Other <= Unknowns; ++Other)
      if (Other != Column)
        R[Other] = (Signs.Work.multiply(R[Other], Violated[Column]) -
                    Signs.Work.multiply(R[Column], Violated[Other]))
                       .reduce(Denominator);
  Denominator = Violated[Column];
}

std::optional<RationalVector> Tableau::solve() {
  while (!Signs.isAbandoned()) {
    auto Violated =
        find_if(Rows, [&](const Row &R) { return Signs.isNegative(R.back()); });
    if (Violated == Rows.end()) {
      RationalVector Least{{}, Denominator};
      for (const Row &R : ArrayRef(Rows).take_front(Unknowns))
        Least.Numerators.push_back(R.back());
      return Least;
    }
    std::optional<unsigned> Best;
    for (unsigned Column = 0; Column < Unknowns; ++Column)
      if (Signs.sign((*Violated)[Column]) > 0 &&
          (!Best || isCheaper(*Violated, Column, *Best)))
        Best = Column;
    if (!Best)
      break;
    pivot(Row(*Violated), *Best);
  }
  return std::nullopt;
}

std::optional<RationalVector> findLeastSolution(const ParametricSystem &System,
                                                SignOracle &Signs) {
  return Tableau(System, Signs).solve();
}

} // namespace isochron
