#include "isochron/Algebra/QuasiPolynomial.h"
#include "isochron/Support/Rationing.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

/// Over all residue classes of one problem.
constexpr unsigned MaxDivisions = 100'000;

RationalPolynomial::RationalPolynomial(const ExactPolynomial &Numerator,
                                       const BigInt &Denominator) {
  BigInt Common = gcd(Numerator.content(), abs(Denominator));
  if (Denominator < 0)
    Common = -Common;
  Top = Numerator.shrink(Common);
  Bottom = Denominator / Common;
}

BigInt RationalPolynomial::at(int64_t X) const {
  return floorDiv(evaluate(Top, BigInt(X)), Bottom);
}

RationalPolynomial
RationalPolynomial::operator+(const RationalPolynomial &Other) const {
  return {Top * constantPolynomial(Other.Bottom) +
              Other.Top * constantPolynomial(Bottom),
          Bottom * Other.Bottom};
}

RationalPolynomial
RationalPolynomial::operator*(const RationalPolynomial &Other) const {
  return {Top * Other.Top, Bottom * Other.Bottom};
}

static BigInt leadingCoefficient(const ExactPolynomial &P) {
  return P.coefficient(P.leader());
}

Expected<std::vector<int64_t>>
isochron::integerRoots(const RationalPolynomial &P) {
  // A root other than zero divides the lowest term, and obeys Cauchy's bound.
  const ExactPolynomial &Top = P.numerator();
  BigInt Lowest = abs(Top.terms().begin()->second) / Top.content();
  BigInt Bound =
      std::min(Lowest, Top.height() / abs(leadingCoefficient(Top)) + 1);
  if (Bound > MaxExceptionalValue)
    return refuse("the parameter may have exceptional values beyond " +
                  Twine(MaxExceptionalValue));
  std::vector<int64_t> Roots;
  for (int64_t X : seq_inclusive(-int64_t(Bound), int64_t(Bound)))
    if ((X == 0 || Lowest % X == 0) && evaluate(Top, BigInt(X)) == 0)
      Roots.push_back(X);
  return Roots;
}

QuasiPolynomial::QuasiPolynomial(std::vector<RationalPolynomial> ByResidue)
    : Constituents(std::move(ByResidue)) {
  int64_t Period = 1;
  while (period() % Period != 0 ||
         !std::equal(Constituents.begin() + Period, Constituents.end(),
                     Constituents.begin()))
    ++Period;
  Constituents.resize(Period);
}

const RationalPolynomial &QuasiPolynomial::constituent(int64_t X) const {
  return Constituents[mod(X, period())];
}

namespace {

struct ResidueClass {
  int64_t Modulus = 1, Residue = 0;

  /// The fractional part of \p P, if it is the same throughout the class. By
  /// finite differences, one member more than the degree settles that.
  std::optional<RationalPolynomial>
  fractionOf(const RationalPolynomial &P) const {
    auto Part = [&](int64_t Member) {
      return mod(evaluate(P.numerator(), BigInt(Residue + Member * Modulus)),
                 P.denominator());
    };
    for (unsigned Member = 1; Member <= totalDegree(P.numerator()); ++Member)
      if (Part(Member) != Part(0))
        return std::nullopt;
    return RationalPolynomial(constantPolynomial(Part(0)), P.denominator());
  }
};

} // namespace

bool QuasiPolynomial::isEntire() const {
  return all_of(seq(period()), [&](int64_t Residue) {
    return ResidueClass{period(), Residue}.fractionOf(constituent(Residue)) ==
           RationalPolynomial();
  });
}

template <typename Operator>
static QuasiPolynomial pointwise(const QuasiPolynomial &A,
                                 const QuasiPolynomial &B, Operator Apply) {
  std::vector<RationalPolynomial> Result;
  for (int64_t Residue : seq(std::lcm(A.period(), B.period())))
    Result.push_back(Apply(A.constituent(Residue), B.constituent(Residue)));
  return QuasiPolynomial(std::move(Result));
}

QuasiPolynomial QuasiPolynomial::operator+(const QuasiPolynomial &Other) const {
  return pointwise(*this, Other, std::plus<>());
}

QuasiPolynomial QuasiPolynomial::operator*(const QuasiPolynomial &Other) const {
  return pointwise(*this, Other, std::multiplies<>());
}

int64_t isochron::periodOf(const QuasiMatrix &A) {
  int64_t Period = 1;
  for (const std::vector<QuasiPolynomial> &Row : A)
    for (const QuasiPolynomial &Entry : Row)
      Period = std::min<int64_t>(std::lcm(Period, Entry.period()), INT32_MAX);
  return Period;
}

/// The quotient over the rationals.
static RationalPolynomial longDivide(RationalPolynomial Rest,
                                     const RationalPolynomial &Divisor) {
  RationalPolynomial Quotient;
  const ExactPolynomial &By = Divisor.numerator();
  while (!Rest.isZero()) {
    std::optional<Monomial> Power =
        divide(Rest.numerator().leader(), By.leader());
    if (!Power)
      break;
    RationalPolynomial Term(
        {*Power, leadingCoefficient(Rest.numerator()) * Divisor.denominator()},
        leadingCoefficient(By) * Rest.denominator());
    Quotient = Quotient + Term;
    Rest = Rest - Term * Divisor;
  }
  return Quotient;
}

namespace {

using Row = std::vector<RationalPolynomial>;
using Matrix = std::vector<Row>;

/// Row operations within one residue class. A division may need a finer class,
/// and then the work starts again on each of its parts.
class Reducer {
public:
  /// Applies \p Reduce, which says whether it could finish, in every class.
  static Expected<QuasiMatrix>
  run(const QuasiMatrix &A, function_ref<bool(Reducer &, Matrix &)> Reduce);

  /// Subtracts from \p Target the multiple of \p Source that leaves a remainder
  /// in \p Column.
  bool reduce(Row &Target, const Row &Source, size_t Column);
  /// Euclid's algorithm on \p Column, from row \p Top down.
  bool eliminate(Matrix &A, size_t Top, size_t Column);
  bool toEchelonForm(Matrix &A, size_t FirstReduced);

private:
  ResidueClass Class;
  /// After a failure, the number of parts into which to split the class.
  int64_t Parts = 1;
  int64_t DivisionsLeft = static_cast<int64_t>(grantOperations(MaxDivisions));
};

} // namespace

bool Reducer::reduce(Row &Target, const Row &Source, size_t Column) {
  if (--DivisionsLeft < 0)
    return false;
  RationalPolynomial Quotient = longDivide(Target[Column], Source[Column]);
  std::optional<RationalPolynomial> Fraction = Class.fractionOf(Quotient);
  if (!Fraction) {
    // The fractional part repeats with the denominator.
    const BigInt &Period = Quotient.denominator();
    BigInt Missing = Period / gcd(Period, BigInt(Class.Modulus));
    for (Parts = 2; Parts <= MaxPeriod && Missing % Parts != 0;)
      ++Parts;
    return false;
  }
  Quotient = Quotient - *Fraction;
  for (auto [Entry, Other] : zip(Target, Source))
    Entry = Entry - Quotient * Other;
  return true;
}

bool Reducer::eliminate(Matrix &A, size_t Top, size_t Column) {
  for (Row &Below : drop_begin(A, Top + 1))
    while (!Below[Column].isZero()) {
      if (!reduce(A[Top], Below, Column))
        return false;
      std::swap(A[Top], Below);
    }
  const ExactPolynomial &Pivot = A[Top][Column].numerator();
  if (!Pivot.isZero() && leadingCoefficient(Pivot) < 0)
    for (RationalPolynomial &Entry : A[Top])
      Entry = Entry * -1;
  return true;
}

bool Reducer::toEchelonForm(Matrix &A, size_t FirstReduced) {
  size_t Top = 0;
  for (size_t Column = 0; Top < A.size() && Column < A[Top].size(); ++Column) {
    if (!eliminate(A, Top, Column))
      return false;
    if (A[Top][Column].isZero())
      continue;
    if (Column >= FirstReduced && A[Top][Column] == 1)
      for (size_t Above = 0; Above < Top; ++Above)
        if (!reduce(A[Above], A[Top], Column))
          return false;
    ++Top;
  }
  return true;
}

static Matrix constituents(const QuasiMatrix &A, int64_t Residue) {
  Matrix Result(A.size());
  for (auto [To, From] : zip(Result, A))
    for (const QuasiPolynomial &Entry : From)
      To.push_back(Entry.constituent(Residue));
  return Result;
}

static bool hasHighDegree(const Matrix &A) {
  return any_of(A, [](const Row &R) {
    return any_of(R, [](const RationalPolynomial &P) {
      return totalDegree(P.numerator()) > MaxQuasiDegree;
    });
  });
}

using Pieces = std::vector<std::pair<ResidueClass, Matrix>>;

/// \p Parts cover the integers, and each modulus divides \p Period.
static QuasiMatrix assemble(const Pieces &Parts, int64_t Period) {
  QuasiMatrix Result(Parts.front().second.size());
  for (auto [I, Entries] : enumerate(Result))
    for (size_t J = 0; J < Parts.front().second[I].size(); ++J) {
      Row ByResidue(Period);
      for (const auto &[Class, A] : Parts)
        for (int64_t X = Class.Residue; X < Period; X += Class.Modulus)
          ByResidue[X] = A[I][J];
      Entries.emplace_back(std::move(ByResidue));
    }
  return Result;
}

Expected<QuasiMatrix>
Reducer::run(const QuasiMatrix &A,
             function_ref<bool(Reducer &, Matrix &)> Reduce) {
  Reducer R;
  Pieces Done;
  std::vector<ResidueClass> Pending;
  int64_t Period = 1;
  auto Split = [&](ResidueClass Whole, int64_t Count) {
    Period = std::lcm(Period, Whole.Modulus * Count);
    for (int64_t Part = 0; Part < Count && Period <= MaxPeriod; ++Part)
      Pending.push_back(
          {Whole.Modulus * Count, Whole.Residue + Part * Whole.Modulus});
  };
  Split({}, periodOf(A));
  while (!Pending.empty() && Period <= MaxPeriod) {
    R.Class = Pending.back();
    Pending.pop_back();
    Matrix Work = constituents(A, R.Class.Residue);
    if (hasHighDegree(Work))
      return refuse("the parameter has a degree above " +
                    Twine(MaxQuasiDegree));
    if (Reduce(R, Work))
      Done.emplace_back(R.Class, std::move(Work));
    else if (R.DivisionsLeft < 0)
      return refuse("solving it takes more than " + Twine(MaxDivisions) +
                    " divisions");
    else
      Split(R.Class, R.Parts);
  }
  if (Period > MaxPeriod)
    return refuse("the cases of the parameter have a period above " +
                  Twine(MaxPeriod));
  return assemble(Done, Period);
}

Expected<QuasiDivision> isochron::divide(const QuasiPolynomial &Dividend,
                                         const QuasiPolynomial &Divisor) {
  Expected<QuasiMatrix> Rows =
      Reducer::run({{Dividend, 0}, {Divisor, -1}}, [](Reducer &R, Matrix &A) {
        return A[1][0].isZero() || R.reduce(A[0], A[1], 0);
      });
  if (!Rows)
    return Rows.takeError();
  return QuasiDivision{Rows->front()[1], Rows->front()[0]};
}

Expected<Echelon> isochron::findEchelonForm(const QuasiMatrix &A,
                                            size_t FirstReduced) {
  Echelon Result;
  auto Reduce = [&](Reducer &R, Matrix &Work) {
    return R.toEchelonForm(Work, FirstReduced);
  };
  if (Error E = Reducer::run(A, Reduce).moveInto(Result.Rows))
    return E;
  int64_t Period = periodOf(Result.Rows);
  for (int64_t Residue : seq(Period))
    for (const Row &R : constituents(Result.Rows, Residue)) {
      auto Pivot = find_if(R, [](const auto &P) { return !P.isZero(); });
      if (Pivot == R.end())
        break;
      Expected<std::vector<int64_t>> Roots = integerRoots(*Pivot);
      if (!Roots)
        return Roots.takeError();
      for (int64_t X : *Roots)
        if (mod(X, Period) == Residue)
          Result.Exceptions.insert(X);
    }
  return Result;
}

Expected<QuasiGcd> isochron::extendedGcd(const QuasiPolynomial &A,
                                         const QuasiPolynomial &B) {
  Expected<QuasiMatrix> Rows =
      Reducer::run({{A, 1, 0}, {B, 0, 1}}, [](Reducer &R, Matrix &Work) {
        return R.eliminate(Work, 0, 0);
      });
  if (!Rows)
    return Rows.takeError();
  const std::vector<QuasiPolynomial> &Top = Rows->front();
  return QuasiGcd{Top[0], Top[1], Top[2]};
}
