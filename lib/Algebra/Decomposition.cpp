#include "isochron/Algebra/Decomposition.h"
#include "Projection.h"
#include "isochron/Algebra/RealRoots.h"
#include "isochron/Algebra/Resultant.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;

namespace isochron {

namespace {

/// Builds the cells above one sample point after another.
class Lifter {
public:
  Lifter(ArrayRef<SignFormula> Formulas, const SignFormula &Context,
         unsigned Variables, Allowance &Work);

  /// \p IsSingle says that the cell is just the sample point.
  Cell lift(bool IsSingle);

  bool StopsAtFirst = false, HasFound = false;

private:
  struct Section {
    RealNumber Root;
    /// The cutters that vanish on it.
    SmallVector<unsigned, 2> Cutters;
  };
  /// A polynomial of the formulas.
  struct Input {
    /// The cutters of its last variable that divide it.
    SmallVector<unsigned, 2> Factors;
    std::optional<int> Sign;
  };

  std::vector<Section> findSections(Cell &Base);
  Rational sampleSector(MutableArrayRef<Section> Sections, unsigned Position);
  Cell liftAt(const Section &Sample, bool IsBaseSingle, bool IsSection);

  ArrayRef<SignFormula> Formulas;
  const SignFormula &Context;
  Allowance &Work;
  RealPoint Point;
  std::vector<std::vector<ExactPolynomial>> Levels;
  std::map<ExactPolynomial, Input> Inputs;
};

} // namespace

Lifter::Lifter(ArrayRef<SignFormula> Formulas, const SignFormula &Context,
               unsigned Variables, Allowance &Work)
    : Formulas(Formulas), Context(Context), Work(Work), Point(Work) {
  SignFormula All{SignFormula::And, Formulas};
  All.Parts.push_back(Context);
  All.forEachLeaf([&](SignFormula &Leaf) { Inputs[Leaf.Tested]; });
  Levels = project(to_vector_of<ExactPolynomial, 0>(make_first_range(Inputs)),
                   Variables, Work);
  for (auto &[P, Known] : Inputs) {
    if (P.isConstant()) {
      Known.Sign = signOf(P.constant());
      continue;
    }
    for (auto [Position, Cutter] : enumerate(Levels[variablesOf(P).back()]))
      if (Work.spend(P.terms().size()) && divideExactly(P, Cutter))
        Known.Factors.push_back(Position);
  }
}

std::vector<Lifter::Section> Lifter::findSections(Cell &Base) {
  std::vector<Section> Sections;
  for (auto [Cutter, P] : enumerate(Levels[Point.size()])) {
    Base.Cutters.push_back({Point.trim(P)});
    for (RealNumber &Root : Point.roots(P)) {
      auto Place = Sections.begin();
      int Order = 1;
      while (Place != Sections.end() &&
             (Order = Point.compare(Root, Place->Root)) > 0)
        ++Place;
      if (Order != 0)
        Place = Sections.insert(Place, {Root});
      else if (Root.isRational())
        Place->Root = Root;
      Place->Cutters.push_back(Cutter);
    }
  }
  for (auto [Position, S] : enumerate(Sections))
    for (unsigned Cutter : S.Cutters)
      Base.Cutters[Cutter].Sections.push_back(2 * Position + 1);
  return Sections;
}

/// A point of the sector that ends at the section \p Position.
Rational Lifter::sampleSector(MutableArrayRef<Section> Sections,
                              unsigned Position) {
  if (Sections.empty())
    return 0;
  if (Position == 0)
    return {Sections.front().Root.ceil() - 1, BigInt(1)};
  if (Position == Sections.size())
    return {Sections.back().Root.floor() + 1, BigInt(1)};
  return Point.between(Sections[Position - 1].Root, Sections[Position].Root);
}

Cell Lifter::liftAt(const Section &Sample, bool IsBaseSingle, bool IsSection) {
  if (IsBaseSingle && Sample.Root.floor() != Sample.Root.ceil())
    return {/*IsIrrelevant=*/true};
  if ((StopsAtFirst && HasFound) || !Work.spend(Inputs.size()))
    return {};
  unsigned Variable = Point.size();
  Point.push(Sample.Root);
  SmallVector<Input *> Settled;
  for (auto &[P, Known] : Inputs) {
    if (Known.Sign || variablesOf(P).back() != Variable)
      continue;
    bool Vanishes = any_of(Known.Factors, [&](unsigned Cutter) {
      return is_contained(Sample.Cutters, Cutter);
    });
    Known.Sign = Vanishes ? 0 : Point.sign(P);
    Settled.push_back(&Known);
  }
  Cell Result = lift(IsBaseSingle && IsSection);
  for (Input *Known : Settled)
    Known->Sign.reset();
  Point.pop();
  return Result;
}

Cell Lifter::lift(bool IsSingle) {
  auto SignOf = [&](const ExactPolynomial &P) { return Inputs[P].Sign; };
  if (Context.decide(SignOf) == false)
    return {/*IsIrrelevant=*/true};
  Cell Result;
  for (auto [Position, F] : enumerate(Formulas))
    Result.Members |= uint64_t(F.decide(SignOf) != false) << Position;
  if (Result.Members == 0 || Point.size() == Levels.size()) {
    HasFound |= Result.Members != 0;
    return Result;
  }
  Result.Members = 0;
  std::vector<Section> Sections = findSections(Result);
  for (unsigned Position = 0; Position <= Sections.size(); ++Position) {
    Result.Above.push_back(
        liftAt({sampleSector(Sections, Position)}, IsSingle, false));
    if (Position < Sections.size())
      Result.Above.push_back(liftAt(Sections[Position], IsSingle, true));
  }
  return Result;
}

Expected<Cell> decomposeSpace(ArrayRef<SignFormula> Formulas,
                              const SignFormula &Context, unsigned Variables,
                              Allowance &Work) {
  if (Formulas.size() > MaxDecomposedFormulas)
    return refuse("there are more than " + Twine(MaxDecomposedFormulas) +
                  " domains");
  Cell Root = Lifter(Formulas, Context, Variables, Work).lift(true);
  if (Error E = Work.check("the cylindrical decomposition"))
    return E;
  return Root;
}

bool mayHold(SignFormula F, Allowance &Work) {
  // Variables that do not occur would only deepen the tree.
  std::set<unsigned> Used;
  F.forEachLeaf([&](SignFormula &Leaf) {
    for (unsigned Variable : variablesOf(Leaf.Tested))
      Used.insert(Variable);
  });
  std::vector<unsigned> Numbers(Used.empty() ? 0 : *Used.rbegin() + 1);
  for (auto [Position, Variable] : enumerate(Used))
    Numbers[Variable] = Position;
  F.forEachLeaf(
      [&](SignFormula &Leaf) { Leaf.Tested = renumber(Leaf.Tested, Numbers); });

  SignFormula Everywhere;
  Lifter Search(F, Everywhere, Used.size(), Work);
  Search.StopsAtFirst = true;
  Search.lift(true);
  return Search.HasFound || Work.isSpent();
}

} // namespace isochron
