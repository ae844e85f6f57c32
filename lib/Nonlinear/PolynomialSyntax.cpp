/// \file
/// Reads polynomials and conditions on them.
#include "isochron/Nonlinear/PolynomialModel.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

constexpr unsigned MaxDegree = 16;
constexpr size_t MaxProductTerms = 10'000;
constexpr int64_t MaxCoefficient = INT64_MAX;

static Error multiply(ExactPolynomial &Product, const ExactPolynomial &Factor,
                      const Token &Place) {
  if (totalDegree(Product) + totalDegree(Factor) > MaxDegree)
    return errorAt(Place, "the degree is above " + Twine(MaxDegree));
  if (Product.terms().size() * Factor.terms().size() > MaxProductTerms)
    return errorAt(Place, "this product has too many terms");
  Product = Product * Factor;
  if (Product.height() > MaxCoefficient)
    return errorAt(Place, "a coefficient does not fit in 64 bits");
  return Error::success();
}

static Expected<ExactPolynomial> takeOperand(Tokens &Run,
                                             ArrayRef<std::string> Names) {
  const Token &First = *Run.begin();
  if (!Run.empty() && First.is("("))
    return readPolynomial(takeBracketed(Run), Names);
  if (Run.empty() || (First.Kind != Token::Number && !First.isVariable()))
    return expected("a number, a name or '('", First);
  Run = Run.drop_front();
  if (First.Kind == Token::Number) {
    int64_t Value = 0;
    if (First.Text.getAsInteger(10, Value))
      return errorAt(First,
                     "'" + First.Text + "' is not an integer of 64 bits");
    return Value;
  }
  const std::string *Name = find(Names, First.Text);
  if (Name == Names.end())
    return errorAt(First,
                   "'" + First.Text + "' is not an index or a parameter");
  return ExactPolynomial::atom(Name - Names.begin());
}

static bool take(Tokens &Run, StringRef Spelling) {
  if (Run.empty() || !Run.front().is(Spelling))
    return false;
  Run = Run.drop_front();
  return true;
}

/// A number may stand before a factor without a '*'.
static Expected<ExactPolynomial> takeProduct(Tokens &Run,
                                             ArrayRef<std::string> Names) {
  ExactPolynomial Product = 1;
  bool Continues = true;
  while (Continues) {
    while (take(Run, "-"))
      Product = -Product;
    const Token &Place = *Run.begin();
    Expected<ExactPolynomial> Factor = takeOperand(Run, Names);
    if (!Factor)
      return Factor;
    unsigned Exponent = 1;
    if (take(Run, "^")) {
      if (Run.empty() || Run.front().Text.getAsInteger(10, Exponent) ||
          Exponent > MaxDegree)
        return expected("an exponent up to " + Twine(MaxDegree), *Run.begin());
      Run = Run.drop_front();
    }
    for (; Exponent != 0; --Exponent)
      if (Error E = multiply(Product, *Factor, Place))
        return E;
    Continues =
        take(Run, "*") || (Place.Kind == Token::Number && !Run.empty() &&
                           (Run.front().isVariable() || Run.front().is("(")));
  }
  return Product;
}

Expected<ExactPolynomial> readPolynomial(Tokens Run,
                                         ArrayRef<std::string> Names) {
  ExactPolynomial Sum;
  do {
    Expected<ExactPolynomial> Term = takeProduct(Run, Names);
    if (!Term)
      return Term;
    Sum += *Term;
  } while (take(Run, "+") || (!Run.empty() && Run.front().is("-")));
  if (!Run.empty())
    return expected("'+', '-' or '*'", Run.front());
  return Sum;
}

static bool isRelation(const Token &T) {
  return is_contained({"<", "<=", ">", ">=", "=", "!="}, T.Text);
}

static SignFormula relate(const ExactPolynomial &Difference,
                          StringRef Relation) {
  if (Relation == "=")
    return SignFormula::zero(Difference);
  if (Relation == "!=")
    return SignFormula::zero(Difference).complement();
  return SignFormula::nonNegative(
      (Relation[0] == '<' ? -Difference : Difference) -
      int64_t(Relation.size() == 1));
}

static Expected<SignFormula> readChain(Tokens Run,
                                       ArrayRef<std::string> Names) {
  SignFormula Chain;
  std::vector<ExactPolynomial> Left;
  StringRef Relation;
  while (true) {
    Tokens Side = Run.take_until(isRelation);
    if (Side.empty())
      return expected("a polynomial", *Run.begin());
    if (count_if(Side, std::mem_fn(&Token::opens)) !=
        count_if(Side, std::mem_fn(&Token::closes)))
      return errorAt(*Side.end(), "a comparison is used as a number");
    std::vector<ExactPolynomial> Right;
    for (Tokens Operand : splitAt(Side, ","))
      if (Error E =
              readPolynomial(Operand, Names).moveInto(Right.emplace_back()))
        return E;
    for (const ExactPolynomial &A : Left)
      for (const ExactPolynomial &B : Right)
        Chain.Parts.push_back(relate(A - B, Relation));
    Left = std::move(Right);
    Run = Run.drop_front(Side.size());
    if (Run.empty())
      break;
    Relation = Run.consume_front().Text;
  }
  if (Chain.Parts.empty())
    return expected("a comparison", *Run.begin());
  return Chain.Parts.size() == 1 ? Chain.Parts.front() : Chain;
}

Expected<SignFormula> readFormula(Tokens Run, ArrayRef<std::string> Names) {
  for (auto [Word, Kind] :
       {std::pair("or", SignFormula::Or), std::pair("and", SignFormula::And)}) {
    std::vector<Tokens> Parts = splitAt(Run, Word);
    if (Parts.size() < 2)
      continue;
    SignFormula Joined{Kind};
    for (Tokens Part : Parts)
      if (Error E =
              readFormula(Part, Names).moveInto(Joined.Parts.emplace_back()))
        return E;
    return Joined;
  }
  bool IsNegated = false;
  while (take(Run, "not"))
    IsNegated = !IsNegated;
  Tokens Rest = Run, Inside;
  if (!Run.empty() && Run.front().is("("))
    Inside = takeBracketed(Rest);
  Expected<SignFormula> F = Rest.empty() && !Inside.empty()
                                ? readFormula(Inside, Names)
                                : readChain(Run, Names);
  if (F && IsNegated)
    return F->complement();
  return F;
}

} // namespace isochron
