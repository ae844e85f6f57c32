#include "Polynomial.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <numeric>

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

std::optional<Monomial> lift::divide(const Monomial &Dividend,
                                     const Monomial &Divisor) {
  Monomial Quotient;
  std::set_difference(Dividend.begin(), Dividend.end(), Divisor.begin(),
                      Divisor.end(), std::back_inserter(Quotient));
  if (Quotient.size() + Divisor.size() != Dividend.size())
    return std::nullopt;
  return Quotient;
}

void Polynomial::add(const Monomial &M, int64_t Coefficient) {
  int64_t &Sum = Coefficients[M];
  // The least int64_t has no magnitude.
  if (AddOverflow(Sum, Coefficient, Sum) || Sum == INT64_MIN) {
    HasOverflowed = true;
    Sum = 0;
  }
  if (Sum == 0)
    Coefficients.erase(M);
}

int64_t Polynomial::coefficient(const Monomial &M) const {
  auto Term = Coefficients.find(M);
  return Term == Coefficients.end() ? 0 : Term->second;
}

int64_t Polynomial::content() const {
  int64_t Divisor = 0;
  for (const auto &Term : Coefficients)
    Divisor = std::gcd(Divisor, Term.second);
  return Divisor;
}

int64_t Polynomial::height() const {
  int64_t Height = HasOverflowed ? INT64_MAX : 0;
  for (const auto &Term : Coefficients)
    Height = std::max(Height, std::abs(Term.second));
  return Height;
}

Polynomial Polynomial::shrink(int64_t Divisor) const {
  Polynomial Result = *this;
  for (auto &Term : Result.Coefficients)
    Term.second /= Divisor;
  return Result;
}

Polynomial Polynomial::reduce(const Polynomial &Divisor) {
  const auto &[Leader, Scale] = *Divisor.Coefficients.rbegin();
  Polynomial Quotient;
  for (auto Term = Coefficients.rbegin(); Term != Coefficients.rend();) {
    std::optional<Monomial> Rest = divide(Term->first, Leader);
    if (!Rest || Term->second % Scale != 0 || HasOverflowed) {
      ++Term;
      continue;
    }
    Polynomial Step(*Rest, Term->second / Scale);
    Quotient += Step;
    *this -= Step * Divisor;
    Term = Coefficients.rbegin();
  }
  return Quotient;
}

Polynomial &Polynomial::operator+=(const Polynomial &Other) {
  HasOverflowed |= Other.HasOverflowed;
  for (const auto &[M, Coefficient] : Other.Coefficients)
    add(M, Coefficient);
  return *this;
}

Polynomial Polynomial::operator*(const Polynomial &Other) const {
  Polynomial Product;
  Product.HasOverflowed = HasOverflowed || Other.HasOverflowed;
  for (const auto &[Left, LeftScale] : Coefficients)
    for (const auto &[Right, RightScale] : Other.Coefficients) {
      Monomial M;
      std::merge(Left.begin(), Left.end(), Right.begin(), Right.end(),
                 std::back_inserter(M));
      int64_t Scale = 0;
      Product.HasOverflowed |= MulOverflow(LeftScale, RightScale, Scale) != 0;
      Product.add(M, Scale);
    }
  return Product;
}
