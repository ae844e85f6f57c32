#include "isochron/Lift/Description.h"
#include "State.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include <charconv>

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

static StringRef symbolOf(const Instruction &I) {
  const auto *Compare = dyn_cast<CmpInst>(&I);
  // Predicates end in their relation: "slt", "oeq", "une".
  StringRef Name =
      Compare ? CmpInst::getPredicateName(Compare->getPredicate()).take_back(2)
              : I.getOpcodeName();
  return StringSwitch<StringRef>(Name)
      .Cases({"add", "fadd"}, "+")
      .Cases({"sub", "fsub", "fneg"}, "-")
      .Cases({"mul", "fmul"}, "*")
      .Cases({"sdiv", "udiv", "fdiv"}, "/")
      .Cases({"srem", "urem"}, "%")
      .Cases({"lshr", "ashr"}, ">>")
      .Case("shl", "<<")
      .Case("and", "&")
      .Case("or", "|")
      .Case("xor", "^")
      .Case("select", "?")
      .Case("eq", "==")
      .Case("ne", "!=")
      .Case("lt", "<")
      .Case("le", "<=")
      .Case("gt", ">")
      .Case("ge", ">=")
      .Default("");
}

static NestDescription::Operator describeOperator(const Instruction &I) {
  if (StringRef Symbol = symbolOf(I); !Symbol.empty())
    return {Symbol.str()};
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return {I.getOpcodeName(), /*IsCall=*/true};
  StringRef Name = Call->getCalledFunction()->getName();
  if (Name.consume_front("llvm."))
    Name = Intrinsic::getBaseName(Call->getIntrinsicID()).split('.').second;
  return {Name.str(), /*IsCall=*/true};
}

static std::string spellNumber(const ConstantFP &Number) {
  char Text[32];
  const APFloat &Value = Number.getValue();
  return {
      Text,
      Number.getType()->isFloatTy()
          ? std::to_chars(Text, std::end(Text), Value.convertToFloat()).ptr
          : std::to_chars(Text, std::end(Text), Value.convertToDouble()).ptr};
}

static std::string spell(const isl::ast_expr &Expression) {
  constexpr size_t Longest = 300;
  std::string Text = Expression.to_C_str();
  return Text.size() > Longest ? Text.substr(0, Longest) + "..." : Text;
}

/// "0 .. n - 1".
static std::string spell(const lift::Interval &Pieces) {
  auto Spell = [](const Extrema &Ends) {
    std::string Low = spell(Ends.Low), High = spell(Ends.High);
    return Low == High ? Low : Low + " .. " + High;
  };
  return join(map_range(Pieces, Spell), ", ");
}

namespace {

class Describer {
public:
  explicit Describer(const LiftedNest::State &S) : S(S) {}

  NestDescription run() {
    describeSizes();
    describeRanges();
    describeArrays();
    for (const Value *Input : S.Tables.Inputs)
      Result.Inputs.push_back(spellInvariant(Input));
    for (const Instruction *Payload : S.Tables.Payloads)
      Result.Payloads.push_back(describeOperator(*Payload));
    return std::move(Result);
  }

private:
  void add(StringRef Subject, std::string Failure) {
    if (none_of(Result.Guards, [&](auto &G) { return G.Failure == Failure; }))
      Result.Guards.push_back({Subject.str(), std::move(Failure)});
  }

  std::string spellInvariant(const Value *V, unsigned Fuel = 3) const {
    if (const auto *Integer = dyn_cast<ConstantInt>(V))
      return toString(Integer->getValue(), 10, Integer->getBitWidth() > 1);
    if (const auto *Number = dyn_cast<ConstantFP>(V))
      return spellNumber(*Number);
    if (std::string Name = S.Nest.nameOf(V); !Name.empty())
      return Name;
    const auto *Binary = dyn_cast<BinaryOperator>(V);
    if (!Binary || Fuel == 0 || symbolOf(*Binary).empty())
      return "unnamed";
    return formatv(
        "({0} {1} {2})", spellInvariant(Binary->getOperand(0), Fuel - 1),
        symbolOf(*Binary), spellInvariant(Binary->getOperand(1), Fuel - 1));
  }

  std::string spellTerm(const Monomial &Product, int64_t Scale) const {
    std::vector<std::string> Factors;
    if (Scale != 1 || Product.empty())
      Factors.push_back(itostr(Scale));
    for (unsigned Atom : Product)
      Factors.push_back(spellInvariant(S.Values.atom(Atom).Source));
    return join(Factors, " * ");
  }

  std::string spellStride(const Layout::Dimension &D) const {
    std::vector<std::string> Terms;
    for (const auto &[Product, Scale] : reverse(D.Stride.terms()))
      Terms.push_back(spellTerm(Product, Scale));
    return join(Terms, " + ");
  }

  /// "A[0 .. n - 1][0 .. m - 1]".
  std::string spellCells(unsigned Array) const {
    std::string Text = S.M.Arrays[Array].Name;
    if (const auto &Extent = S.Guards.Extents[Array])
      for (const lift::Interval &Subscripts : Extent->Cells)
        Text += "[" + spell(Subscripts) + "]";
    return S.Memory->Layouts[Array].IsGathered
               ? Text + ", wherever its data may lead,"
               : Text;
  }

  void describeSizes() {
    if (S.M.numParameters() != 0)
      add("Sizes", formatv("{0} needs more than {1} bits",
                           join(parameterNames(S.M), " or "), ParameterBits));
    for (const GuardPlan::Exclusion &Wrong : S.Guards.Exclusions)
      add("Sizes", spell(Wrong.Applies));
  }

  void describeRanges() {
    for (const GuardPlan::Range &R : S.Guards.Ranges) {
      std::vector<std::string> Terms;
      for (const auto &[Factor, Values] : R.Terms)
        Terms.push_back((Factor.empty() ? "" : spellTerm(Factor, 1) + " * ") +
                        "(" + spell(Values) + ")");
      add("Wrapping",
          formatv("{0} does not fit {1} {2} bits", join(Terms, " + "), R.Bits,
                  R.IsSigned ? "signed" : "unsigned"));
    }
  }

  void describeArrays() {
    auto Stride = [&](const Layout::Dimension &D) { return spellStride(D); };
    for (auto [Array, Extent, L] :
         zip_first(seq<unsigned>(S.Guards.Extents.size()), S.Guards.Extents,
                   S.Memory->Layouts))
      if (Extent && L.IsWritten && L.rank() > 1 && S.Guards.MayOverlap != Array)
        add("Shape",
            formatv("two cells of {0} coincide, with {1}", spellCells(Array),
                    L.hasRows()
                        ? "rows that a table points to"
                        : "strides of " +
                              join(map_range(L.Dimensions, Stride), " and ") +
                              " bytes"));
    for (auto [First, Second] : S.Guards.Rivals)
      add("Overlap", spellCells(First) + " overlaps " + spellCells(Second));
    for (auto [Load, Array] : S.Guards.Hoisted)
      add("Overlap", spellCells(Array) + " holds " + spellInvariant(Load) +
                         ", which is read once");
  }

  const LiftedNest::State &S;
  NestDescription Result;
};

} // namespace

NestDescription LiftedNest::describe() const { return Describer(*S).run(); }
