#include "isochron/Nonlinear/Scanning.h"
#include "isochron/Algebra/Decomposition.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

/// Each costs a level of recursion, and at least triples the cells.
constexpr unsigned MaxVariables = 16;

namespace {

class CellMerger {
public:
  CellMerger(unsigned Parameters, Allowance &Work)
      : Parameters(Parameters), Work(Work) {}

  /// The loops above \p Base, of which the first is over \p Variable.
  ScanTree scan(const Cell &Base, unsigned Variable);

private:
  /// Adjacent cells, First to Last, that share a body.
  struct Run {
    unsigned First, Last;
    ScanTree Body;
  };

  bool covers(const ScanTree &Tree, const Cell &Base, unsigned Variable);
  bool coversAll(const ScanTree &Tree, ArrayRef<Cell> Cells, unsigned Variable);
  std::vector<Run> findRuns(const Cell &Base, unsigned Variable);

  unsigned Parameters;
  Allowance &Work;
};

} // namespace

/// The position above \p Base of the first or last cell within \p Bounds.
static std::optional<unsigned> locate(ArrayRef<RootBound> Bounds, bool IsUpper,
                                      const Cell &Base, unsigned Variable) {
  if (Bounds.empty())
    return IsUpper ? Base.Above.size() - 1 : 0;
  const RootBound &Bound = Bounds.front();
  for (const Cell::Cutter &C : Base.Cutters)
    if (C.Trimmed == Bound.Of)
      if (auto Position = Bound.positionAmong(C.Sections.size(), Variable))
        return IsUpper ? C.Sections[*Position] - Bound.IsStrict
                       : C.Sections[*Position] + Bound.IsStrict;
  return std::nullopt;
}

bool CellMerger::coversAll(const ScanTree &Tree, ArrayRef<Cell> Cells,
                           unsigned Variable) {
  return all_of(Cells,
                [&](const Cell &C) { return covers(Tree, C, Variable); });
}

/// Whether \p Tree visits just the right points above \p Base. Its bounds keep
/// their order all over a cell, so their positions decide.
bool CellMerger::covers(const ScanTree &Tree, const Cell &Base,
                        unsigned Variable) {
  if (Base.IsIrrelevant)
    return true;
  if (Base.Above.empty())
    return Tree.empty() ? Base.Members == 0
                        : Tree[0].Kind == ScanNode::Statements &&
                              Tree[0].Members == Base.Members;
  if (!Work.spend(Base.Above.size()))
    return false;
  ArrayRef<Cell> Cells = Base.Above;
  unsigned Next = 0;
  for (const ScanNode &Loop : Tree) {
    std::optional<unsigned> First = locate(Loop.Lower, false, Base, Variable);
    std::optional<unsigned> Last = locate(Loop.Upper, true, Base, Variable);
    if (!First || !Last)
      return false;
    if (*First > *Last)
      continue;
    if (*First < Next ||
        !coversAll({}, Cells.slice(Next, *First - Next), Variable + 1) ||
        !coversAll(Loop.Body, Cells.slice(*First, *Last + 1 - *First),
                   Variable + 1))
      return false;
    Next = *Last + 1;
  }
  return coversAll({}, Cells.drop_front(Next), Variable + 1);
}

std::vector<CellMerger::Run> CellMerger::findRuns(const Cell &Base,
                                                  unsigned Variable) {
  ArrayRef<Cell> Cells = Base.Above;
  std::vector<Run> Runs;
  for (unsigned Position = 0; Position < Cells.size(); ++Position) {
    const Cell &Next = Cells[Position];
    if (Next.IsIrrelevant)
      continue;
    Run *Open = Runs.empty() ? nullptr : &Runs.back();
    // A loop whose inner loops are empty would cover it, but in vain.
    bool EndsLoop = Open && !Open->Body.empty() && Variable >= Parameters &&
                    covers({}, Next, Variable + 1);
    if (Open && !EndsLoop && covers(Open->Body, Next, Variable + 1)) {
      Open->Last = Position;
      continue;
    }
    Run Fresh{Position, Position, scan(Next, Variable + 1)};
    for (; !Runs.empty() && !Runs.back().Body.empty(); Runs.pop_back()) {
      unsigned First = Runs.back().First;
      if (!coversAll(Fresh.Body, Cells.slice(First, Fresh.First - First),
                     Variable + 1))
        break;
      Fresh.First = First;
    }
    Runs.push_back(std::move(Fresh));
  }
  // The context makes the outermost tests of a parameter needless.
  if (Variable < Parameters && !Runs.empty()) {
    Runs.front().First = 0;
    Runs.back().Last = Cells.size() - 1;
  }
  return Runs;
}

/// The simplest bound that ends a loop at the cell \p Position above \p Base;
/// none at infinity.
static std::vector<RootBound> boundAt(unsigned Position, bool IsUpper,
                                      const Cell &Base, unsigned Variable) {
  bool IsStrict = Position % 2 == 0;
  unsigned Section = IsUpper ? Position + IsStrict : Position - IsStrict;
  auto Cost = [&](const ExactPolynomial &P) {
    return std::pair(degreeIn(P, Variable), P.terms().size());
  };
  std::vector<RootBound> Best;
  for (const Cell::Cutter &C : Base.Cutters)
    for (auto [Index, Place] : enumerate(C.Sections))
      if (Place == Section &&
          (Best.empty() || Cost(C.Trimmed) < Cost(Best[0].Of)))
        Best = {{C.Trimmed, unsigned(Index), IsStrict}};
  return Best;
}

ScanTree CellMerger::scan(const Cell &Base, unsigned Variable) {
  ScanTree Tree;
  if (Base.Members != 0)
    Tree.emplace_back(ScanNode{ScanNode::Statements}).Members = Base.Members;
  for (Run &R : findRuns(Base, Variable)) {
    if (R.Body.empty())
      continue;
    Tree.push_back({ScanNode::Loop, Variable,
                    boundAt(R.First, false, Base, Variable),
                    boundAt(R.Last, true, Base, Variable)});
    Tree.back().Body = std::move(R.Body);
  }
  return Tree;
}

Expected<ScanTree> scanDomains(const PolynomialModel &M, Allowance &Work) {
  unsigned Parameters = M.Parameters.size(), Variables = Parameters;
  for (const PolynomialModel::Statement &S : M.Statements)
    Variables = std::max<unsigned>(Variables, Parameters + S.Iterators.size());
  if (Variables > MaxVariables)
    return refuse("there are more than " + Twine(MaxVariables) +
                  " parameters and iterators");
  std::vector<SignFormula> Domains;
  for (const PolynomialModel::Statement &S : M.Statements) {
    Domains.push_back({SignFormula::And, {S.Domain}});
    for (unsigned V = Parameters + S.Iterators.size(); V < Variables; ++V)
      Domains.back().Parts.push_back(
          SignFormula::zero(ExactPolynomial::atom(V)));
  }
  Expected<Cell> Root = decomposeSpace(Domains, M.Context, Variables, Work);
  if (!Root)
    return Root.takeError();
  ScanTree Tree = CellMerger(Parameters, Work).scan(*Root, 0);
  if (Error E = Work.check("merging the cells"))
    return E;
  if (Error E = checkBounded(Tree, Parameters))
    return E;
  return Tree;
}

} // namespace isochron
