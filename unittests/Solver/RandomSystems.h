/// \file
/// Small random polyhedra, and their points by enumeration.
#ifndef ISOCHRON_UNITTESTS_SOLVER_RANDOMSYSTEMS_H
#define ISOCHRON_UNITTESTS_SOLVER_RANDOMSYSTEMS_H

#include "isochron/Solver/Farkas.h"
#include "isochron/Solver/LinearProgram.h"
#include <random>

namespace isochron::test {

class Random {
public:
  explicit Random(unsigned Seed) : Engine(Seed) {}

  unsigned below(unsigned Limit) { return Engine() % Limit; }
  int64_t between(int64_t Low, int64_t High) {
    return Low + below(High - Low + 1);
  }
  IntVector vector(unsigned Size, int64_t Low, int64_t High) {
    IntVector V(Size);
    for (int64_t &Entry : V)
      Entry = between(Low, High);
    return V;
  }
  Polyhedron polyhedron(unsigned Dimension, unsigned Rows, int64_t Largest) {
    Polyhedron P{Dimension};
    for (unsigned Row = 0; Row != Rows; ++Row)
      P.Inequalities.push_back(vector(1 + Dimension, -Largest, Largest));
    return P;
  }

private:
  std::mt19937 Engine;
};

/// Intersects \p P with a cube.
inline void confine(Polyhedron &P, int64_t Low, int64_t High) {
  for (unsigned Axis = 1; Axis <= P.Dimension; ++Axis)
    for (int Sign : {1, -1}) {
      IntVector &Row = P.Inequalities.emplace_back(1 + P.Dimension);
      Row[0] = Sign > 0 ? -Low : High;
      Row[Axis] = Sign;
    }
}

inline bool contains(const Polyhedron &P, llvm::ArrayRef<int64_t> Point,
                     int64_t Denominator = 1) {
  return llvm::all_of(P.Inequalities, [&](llvm::ArrayRef<int64_t> Row) {
    return Row[0] * Denominator + dot(Row.drop_front(), Point) >= 0;
  });
}

/// The integer points of \p P in a cube.
inline std::vector<IntVector> pointsOf(const Polyhedron &P, int64_t Low,
                                       int64_t High) {
  std::vector<IntVector> Points;
  for (IntVector Point(P.Dimension, Low);;) {
    if (contains(P, Point))
      Points.push_back(Point);
    unsigned Axis = 0;
    for (; Axis != P.Dimension && Point[Axis] == High; ++Axis)
      Point[Axis] = Low;
    if (Axis == P.Dimension)
      return Points;
    ++Point[Axis];
  }
}

/// The first variables of any program.
inline std::vector<LinearExpr> variables(unsigned Count) {
  LinearProgram Program;
  std::vector<LinearExpr> Variables(Count);
  for (LinearExpr &Variable : Variables)
    Variable = Program.addVariable();
  return Variables;
}

/// The part of \p P where no coordinate is negative or, if \p IsSigned, all of
/// it.
inline LinearProgram toProgram(const Polyhedron &P, bool IsSigned = false) {
  LinearProgram Program;
  std::vector<LinearExpr> Unknowns{1};
  for (unsigned Axis = 0; Axis != P.Dimension; ++Axis)
    Unknowns.push_back(IsSigned ? Program.addSignedVariable()
                                : Program.addVariable());
  for (const IntVector &Row : P.Inequalities)
    Program.requireNonNegative(dot(Unknowns, Row));
  return Program;
}

} // namespace isochron::test

#endif
