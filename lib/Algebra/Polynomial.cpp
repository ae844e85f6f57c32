#include "isochron/Algebra/Polynomial.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"
#include <numeric>

using namespace llvm;

namespace isochron {

/// These return whether the result overflowed. The least int64_t counts as
/// overflow, since it has no magnitude.
static bool addTo(int64_t &Sum, int64_t Term) {
  return AddOverflow(Sum, Term, Sum) || Sum == INT64_MIN;
}
static bool addTo(BigInt &Sum, const BigInt &Term) {
  Sum += Term;
  return false;
}
static bool scale(int64_t &Product, int64_t Factor) {
  return MulOverflow(Product, Factor, Product) != 0;
}
static bool scale(BigInt &Product, const BigInt &Factor) {
  Product *= Factor;
  return false;
}

std::optional<Monomial> divide(const Monomial &Dividend,
                               const Monomial &Divisor) {
  Monomial Quotient;
  std::set_difference(Dividend.begin(), Dividend.end(), Divisor.begin(),
                      Divisor.end(), std::back_inserter(Quotient));
  if (Quotient.size() + Divisor.size() != Dividend.size())
    return std::nullopt;
  return Quotient;
}

template <typename Number>
void BasicPolynomial<Number>::add(const Monomial &M,
                                  const Number &Coefficient) {
  if (Coefficient == 0)
    return;
  auto Term = Coefficients.try_emplace(M).first;
  bool Overflows = addTo(Term->second, Coefficient);
  HasOverflowed |= Overflows;
  if (Overflows || Term->second == 0)
    Coefficients.erase(Term);
}

template <typename Number>
Number BasicPolynomial<Number>::coefficient(const Monomial &M) const {
  auto Term = Coefficients.find(M);
  return Term == Coefficients.end() ? Number(0) : Term->second;
}

template <typename Number> Number BasicPolynomial<Number>::content() const {
  using std::abs, std::gcd;
  Number Divisor(0);
  for (const auto &Term : Coefficients)
    Divisor = gcd(Divisor, abs(Term.second));
  return Divisor;
}

template <typename Number> Number BasicPolynomial<Number>::height() const {
  using std::abs;
  Number Height(HasOverflowed ? INT64_MAX : 0);
  for (const auto &Term : Coefficients)
    Height = std::max(Height, abs(Term.second));
  return Height;
}

template <typename Number>
BasicPolynomial<Number>
BasicPolynomial<Number>::shrink(const Number &Divisor) const {
  BasicPolynomial Result = *this;
  for (auto &Term : Result.Coefficients)
    Term.second /= Divisor;
  return Result;
}

template <typename Number>
BasicPolynomial<Number>
BasicPolynomial<Number>::reduce(const BasicPolynomial &Divisor) {
  const auto &[Leader, Scale] = *Divisor.Coefficients.rbegin();
  BasicPolynomial Quotient;
  for (auto Term = Coefficients.rbegin(); Term != Coefficients.rend();) {
    std::optional<Monomial> Rest = divide(Term->first, Leader);
    if (!Rest || Term->second % Scale != 0 || HasOverflowed) {
      ++Term;
      continue;
    }
    BasicPolynomial Step(*Rest, Term->second / Scale);
    Quotient += Step;
    *this -= Step * Divisor;
    Term = Coefficients.rbegin();
  }
  return Quotient;
}

template <typename Number>
BasicPolynomial<Number> &
BasicPolynomial<Number>::operator+=(const BasicPolynomial &Other) {
  HasOverflowed |= Other.HasOverflowed;
  for (const auto &[M, Coefficient] : Other.Coefficients)
    add(M, Coefficient);
  return *this;
}

template <typename Number>
BasicPolynomial<Number>
BasicPolynomial<Number>::operator*(const BasicPolynomial &Other) const {
  BasicPolynomial Product;
  Product.HasOverflowed = HasOverflowed || Other.HasOverflowed;
  for (const auto &[Left, LeftScale] : Coefficients)
    for (const auto &[Right, RightScale] : Other.Coefficients) {
      Monomial M;
      std::merge(Left.begin(), Left.end(), Right.begin(), Right.end(),
                 std::back_inserter(M));
      Number Scale = LeftScale;
      Product.HasOverflowed |= scale(Scale, RightScale);
      Product.add(M, Scale);
    }
  return Product;
}

template class BasicPolynomial<int64_t>;
template class BasicPolynomial<BigInt>;

unsigned totalDegree(const ExactPolynomial &P) {
  return P.isZero() ? 0 : P.leader().size();
}

unsigned degreeIn(const ExactPolynomial &P, unsigned Variable) {
  unsigned Degree = 0;
  for (const Monomial &M : make_first_range(P.terms()))
    Degree = std::max<unsigned>(Degree, count(M, Variable));
  return Degree;
}

SmallVector<unsigned> variablesOf(const ExactPolynomial &P) {
  SmallVector<unsigned> Variables;
  for (const Monomial &M : make_first_range(P.terms()))
    append_range(Variables, M);
  sort(Variables);
  Variables.erase(unique(Variables), Variables.end());
  return Variables;
}

std::vector<ExactPolynomial> coefficientsIn(const ExactPolynomial &P,
                                            unsigned Variable) {
  std::vector<ExactPolynomial> Factors(degreeIn(P, Variable) + 1);
  for (const auto &[M, Scale] : P.terms()) {
    Monomial Rest = M;
    erase(Rest, Variable);
    Factors[M.size() - Rest.size()] += ExactPolynomial(Rest, Scale);
  }
  return Factors;
}

ExactPolynomial power(const ExactPolynomial &Base, unsigned Exponent) {
  ExactPolynomial Result = 1;
  for (; Exponent != 0; --Exponent)
    Result = Result * Base;
  return Result;
}

ExactPolynomial derivative(const ExactPolynomial &P, unsigned Variable) {
  ExactPolynomial Result;
  for (const auto &[M, Scale] : P.terms())
    if (std::optional<Monomial> Rest = divide(M, Monomial{Variable}))
      Result += ExactPolynomial(*Rest, Scale * count(M, Variable));
  return Result;
}

ExactPolynomial substitute(const ExactPolynomial &P, unsigned Variable,
                           const ExactPolynomial &Numerator,
                           const ExactPolynomial &Denominator) {
  std::vector<ExactPolynomial> Factors = coefficientsIn(P, Variable);
  ExactPolynomial Result = Factors.back(), Scale = 1;
  for (const ExactPolynomial &Factor : drop_begin(reverse(Factors))) {
    Scale = Scale * Denominator;
    Result = Result * Numerator + Factor * Scale;
  }
  return Result;
}

ExactPolynomial renumber(const ExactPolynomial &P, ArrayRef<unsigned> Numbers) {
  ExactPolynomial Result;
  for (const auto &[M, Scale] : P.terms()) {
    Monomial Renamed;
    for (unsigned Variable : M)
      Renamed.push_back(Numbers[Variable]);
    sort(Renamed);
    Result += ExactPolynomial(Renamed, Scale);
  }
  return Result;
}

BigInt evaluate(const ExactPolynomial &P, ArrayRef<BigInt> Values) {
  BigInt Sum;
  for (const auto &[M, Scale] : P.terms()) {
    BigInt Term = Scale;
    for (unsigned Variable : M)
      Term *= Values[Variable];
    Sum += Term;
  }
  return Sum;
}

ExactPolynomial primitivePart(const ExactPolynomial &P) {
  return P.shrink(P.content());
}

std::string format(const ExactPolynomial &P, ArrayRef<std::string> Names) {
  std::string Text;
  raw_string_ostream OS(Text);
  for (const auto &[M, Scale] : reverse(P.terms())) {
    if (!Text.empty())
      OS << (Scale < 0 ? " - " : " + ");
    else if (Scale < 0)
      OS << '-';
    if (M.empty() || abs(Scale) != 1)
      OS << abs(Scale) << (M.empty() ? "" : "*");
    interleave(M, OS, [&](unsigned Variable) { OS << Names[Variable]; }, "*");
  }
  return Text.empty() ? "0" : Text;
}

} // namespace isochron
