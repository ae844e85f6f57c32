/// \file
/// Integer points of octagons. Node 2v stands for the variable v and node
/// 2v + 1 for its negation, which turns every inequality into differences.
#include "isochron/Solver/DifferenceSystem.h"
#include "isochron/Solver/TwoVariable.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;

/// Rounds node \p Start up, with every node that \p Forces to follow. Returns
/// false, and changes nothing, if a node and its negation would both go up.
static bool roundUp(unsigned Start,
                    llvm::ArrayRef<std::vector<unsigned>> Forces,
                    std::vector<bool> &IsUp) {
  std::vector<unsigned> Raised{Start};
  IsUp[Start] = true;
  for (size_t Next = 0; Next != Raised.size(); ++Next)
    for (unsigned Node : Forces[Raised[Next]]) {
      if (IsUp[Node ^ 1]) {
        for (unsigned Undone : Raised)
          IsUp[Undone] = false;
        return false;
      }
      if (!IsUp[Node])
        Raised.push_back(Node);
      IsUp[Node] = true;
    }
  return true;
}

Solution TwoVariableSystem::solveOctagon() const {
  assert(shape() != Shape::Tvpi && "not an octagon");
  if (IsContradictory)
    return {Solution::Infeasible};
  std::vector<Difference> System;
  for (const Inequality &I : Inequalities) {
    llvm::DynamicAPInt Floor = floorDiv(I.C.numerator(), I.C.denominator());
    if (abs(Floor) > INT32_MAX)
      return {Solution::OutOfBudget};
    int64_t Least = -static_cast<int64_t>(Floor);
    unsigned X = 2 * I.X + (I.A < 0), Y = 2 * I.Y + (I.B < 0);
    if (I.X == I.Y)
      System.push_back({X ^ 1, X, 2 * Least});
    else
      System.insert(System.end(), {{Y ^ 1, X, Least}, {X ^ 1, Y, Least}});
  }
  Solution Nodes = solveDifferences(2 * NumVariables, System);
  if (!Nodes)
    return Nodes;

  // Half the difference of a variable's two nodes is a solution. Only an
  // inequality that it meets exactly restricts how its halves are rounded, and
  // if there is an integer point then some rounding is one.
  auto Twice = [&](unsigned Node) {
    return Nodes.Numerators[Node] - Nodes.Numerators[Node ^ 1];
  };
  std::vector<std::vector<unsigned>> Forces(Nodes.Numerators.size());
  for (const Difference &D : System)
    if (Twice(D.To) - Twice(D.From) == 2 * D.Least)
      Forces[D.From].push_back(D.To);
  std::vector<bool> IsUp(Forces.size());
  Solution Point{Solution::Found};
  for (unsigned Node = 0; Node != Forces.size(); Node += 2) {
    bool IsHalf = Twice(Node) % 2 != 0;
    if (IsHalf && !IsUp[Node] && !IsUp[Node + 1] &&
        !roundUp(Node + 1, Forces, IsUp) && !roundUp(Node, Forces, IsUp))
      return {Solution::Infeasible};
    Point.Numerators.push_back((Twice(Node) + IsUp[Node] - IsUp[Node + 1]) / 2);
  }
  return Point;
}
