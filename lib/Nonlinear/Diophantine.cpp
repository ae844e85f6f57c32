#include "isochron/Nonlinear/Diophantine.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using namespace llvm;

const std::optional<Lattice> &ParametricSolutions::at(int64_t P) const {
  auto Own = Exceptions.find(P);
  return Own != Exceptions.end()
             ? Own->second
             : Classes[mod(P, static_cast<int64_t>(Classes.size()))];
}

/// The rows [-b 1 0] and [A 0 I] span the vectors (x*A - s*b, s, x). In their
/// echelon form, those that start with zeros have x*A = s*b.
static QuasiMatrix homogenise(const QuasiMatrix &A,
                              ArrayRef<QuasiPolynomial> B) {
  QuasiMatrix Rows(1);
  for (const QuasiPolynomial &Entry : B)
    Rows.front().push_back(Entry * -1);
  append_range(Rows, A);
  for (auto [Number, Row] : enumerate(Rows)) {
    Row.resize(B.size() + Rows.size());
    Row[B.size() + Number] = 1;
  }
  return Rows;
}

namespace {

/// The solutions of x*A = s*b in one residue class.
struct Kernel {
  /// The least s, which belongs to the point; zero if s always is.
  RationalPolynomial Scale;
  Lattice Solutions;

  Kernel(const QuasiMatrix &Rows, size_t Equations, int64_t Residue) {
    for (const std::vector<QuasiPolynomial> &Row : Rows) {
      Lattice::Vector V;
      for (const QuasiPolynomial &Entry : Row)
        V.push_back(Entry.constituent(Residue));
      ArrayRef<RationalPolynomial> Entries = V;
      if (!all_of(Entries.take_front(Equations),
                  [](const RationalPolynomial &P) { return P.isZero(); }))
        continue;
      if (V[Equations].isZero()) {
        Solutions.Basis.push_back(Entries.drop_front(Equations + 1));
        continue;
      }
      Scale = V[Equations];
      Solutions.Point = Entries.drop_front(Equations + 1);
    }
  }

  std::optional<Lattice> unscaled() const {
    return Scale == 1 ? std::optional(Solutions) : std::nullopt;
  }
};

} // namespace

static Expected<std::optional<Lattice>> solveAt(QuasiMatrix System,
                                                size_t Equations, int64_t P) {
  for (std::vector<QuasiPolynomial> &Row : System)
    for (QuasiPolynomial &Entry : Row)
      Entry = RationalPolynomial(constantPolynomial(Entry.at(P)));
  Expected<Echelon> Form = findEchelonForm(System, Equations);
  if (!Form)
    return Form.takeError();
  return Kernel(Form->Rows, Equations, 0).unscaled();
}

Expected<ParametricSolutions>
isochron::solveDiophantine(const QuasiMatrix &A, ArrayRef<QuasiPolynomial> B) {
  if (A.size() > MaxUnknowns)
    return refuse("there are more than " + Twine(MaxUnknowns) + " unknowns");
  QuasiMatrix System = homogenise(A, B);
  Expected<Echelon> Form = findEchelonForm(System, B.size());
  if (!Form)
    return Form.takeError();
  ParametricSolutions Result;
  int64_t Period = periodOf(Form->Rows);
  for (int64_t Residue : seq(Period)) {
    Kernel K(Form->Rows, B.size(), Residue);
    Result.Classes.push_back(K.unscaled());
    if (K.Scale.numerator().isConstant())
      continue;
    for (int64_t Unit : {1, -1}) {
      Expected<std::vector<int64_t>> Roots = integerRoots(K.Scale - Unit);
      if (!Roots)
        return Roots.takeError();
      for (int64_t P : *Roots)
        if (mod(P, Period) == Residue)
          Form->Exceptions.insert(P);
    }
  }
  for (int64_t P : Form->Exceptions) {
    Expected<std::optional<Lattice>> Own = solveAt(System, B.size(), P);
    if (!Own)
      return Own.takeError();
    if (*Own || Result.at(P))
      Result.Exceptions[P] = *Own;
  }
  return Result;
}

/// Fills in the parameters of \p C, whose equations are \p Gaps.
static Error findParameters(const PolynomialModel &M,
                            ArrayRef<ExactPolynomial> Gaps, Conflict &C) {
  std::set<unsigned> Multiplied, Used;
  for (const ExactPolynomial &Gap : Gaps)
    for (const Monomial &Term : make_first_range(Gap.terms())) {
      if (Term.size() > 1 && Term[Term.size() - 2] >= M.Parameters.size())
        return refuse("a subscript of " + C.FirstAccess->Target +
                      " multiplies two iterators");
      for (unsigned V : Term)
        if (V < M.Parameters.size())
          (Term.size() > 1 ? Multiplied : Used).insert(V);
    }
  if (Multiplied.size() > 1)
    return refuse("the subscripts of " + C.FirstAccess->Target +
                  " multiply by both " + M.Parameters[*Multiplied.begin()] +
                  " and " + M.Parameters[*Multiplied.rbegin()] +
                  "; only one parameter may be non-linear");
  if (!Multiplied.empty())
    C.Parameter = *Multiplied.begin();
  copy_if(Used, std::back_inserter(C.Others),
          [&](unsigned V) { return V != C.Parameter; });
  return Error::success();
}

static Error solveConflict(const PolynomialModel &M, Conflict &C) {
  unsigned Parameters = M.Parameters.size(), Own = C.First->Iterators.size();
  unsigned Variables = Parameters + Own + C.Second->Iterators.size();
  auto Shifted = to_vector(seq(Parameters));
  append_range(Shifted, seq(Parameters + Own, Variables));
  if (C.FirstAccess->Subscripts.size() != C.SecondAccess->Subscripts.size())
    return refuse(C.FirstAccess->Target + " has two numbers of subscripts");
  std::vector<ExactPolynomial> Gaps;
  for (auto [A, B] : zip(C.FirstAccess->Subscripts, C.SecondAccess->Subscripts))
    Gaps.push_back(A - renumber(B, Shifted));
  if (Error E = findParameters(M, Gaps, C))
    return E;

  std::vector<unsigned> Unknowns = C.Others;
  append_range(Unknowns, seq(Parameters, Variables));
  SmallVector<unsigned> ToFirst(Variables, 0);
  QuasiMatrix A(Unknowns.size());
  std::vector<QuasiPolynomial> B;
  for (ExactPolynomial Gap : Gaps) {
    for (auto [Row, Unknown] : zip(A, Unknowns)) {
      std::vector<ExactPolynomial> Powers = coefficientsIn(Gap, Unknown);
      Powers.resize(2);
      Row.emplace_back(RationalPolynomial(renumber(Powers[1], ToFirst)));
      Gap = Powers[0];
    }
    B.emplace_back(RationalPolynomial(renumber(-Gap, ToFirst)));
  }
  return solveDiophantine(A, B).moveInto(C.Instances);
}

Expected<std::vector<Conflict>>
isochron::findConflicts(const PolynomialModel &M) {
  using Image = PolynomialModel::Image;
  std::vector<std::pair<const PolynomialModel::Statement *, const Image *>> All;
  for (Image::Role Kind : {Image::Write, Image::Read})
    for (const PolynomialModel::Statement &S : M.Statements)
      for (const Image &Access : S.Images)
        if (Access.Kind == Kind)
          All.emplace_back(&S, &Access);
  std::vector<Conflict> Found;
  for (auto [Position, First] : enumerate(All))
    for (const auto &Second : drop_begin(All, Position)) {
      if (First.second->Kind != Image::Write ||
          First.second->Target != Second.second->Target)
        continue;
      Found.push_back({First.first, Second.first, First.second, Second.second});
      if (Error E = solveConflict(M, Found.back()))
        return E;
    }
  return Found;
}
