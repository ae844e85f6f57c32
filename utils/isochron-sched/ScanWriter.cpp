#include "ScanWriter.h"
#include "LoopNest.h"
#include "ScanHelpers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned VariableBits = 31;

class ScanWriter {
public:
  ScanWriter(const ScanProgram &P, Allowance &Work);
  std::string writeLoops();
  Expected<std::string> writeProgram();

private:
  std::string spell(const ExactPolynomial &P);
  std::string spell(const RootBound &Bound, bool IsUpper, unsigned Variable);
  std::string spellEnd(const ScanNode &Loop, bool IsUpper);
  std::string spellHead(const ScanNode &Node);
  void write(const ScanTree &Tree, unsigned Indent, raw_ostream &OS);

  const ScanProgram &Source;
  const PolynomialModel &M;
  Allowance &Work;
  std::vector<std::string> Names;
  /// The most that a polynomial and a root have needed.
  unsigned Bits = 0, Degree = 0;
  /// Why the loops are not valid C.
  std::string Flaw;
};

} // namespace

ScanWriter::ScanWriter(const ScanProgram &P, Allowance &Work)
    : Source(P), M(P.M), Work(Work), Names(M.Parameters) {
  append_range(Names, P.Rows);
  append_range(Names, max_element(M.Statements, [](auto &A, auto &B) {
                        return A.Iterators.size() < B.Iterators.size();
                      })->Iterators);
}

std::string ScanWriter::spell(const ExactPolynomial &P) {
  if (P.height() > INT64_MAX)
    Flaw = "a coefficient does not fit in 64 bits";
  else
    Bits = std::max(Bits, VariableBits * totalDegree(P) +
                              bit_width(uint64_t(int64_t(P.height()))) +
                              bit_width(P.terms().size()));
  return format(P, Names);
}

std::string ScanWriter::spell(const RootBound &Bound, bool IsUpper,
                              unsigned Variable) {
  if (variablesOf(Bound.Of).size() == 1)
    if (auto Value =
            evaluate(Bound, IsUpper, std::vector<BigInt>(Variable), Work))
      return spell(constantPolynomial(*Value));
  std::vector<ExactPolynomial> Factors = coefficientsIn(Bound.Of, Variable);
  std::string Call = IsUpper != Bound.IsStrict ? "nest_floor" : "nest_ceil";
  int Step = IsUpper ? -int(Bound.IsStrict) : int(Bound.IsStrict);
  if (Factors.size() == 2) {
    ExactPolynomial Top = -Factors[0], Bottom = Factors[1];
    if (Bottom.coefficient(Bottom.leader()) < 0)
      std::tie(Top, Bottom) = std::pair(-Top, -Bottom);
    if (Bottom == 1)
      return spell(Top + Step);
    Call += "(" + spell(Top) + ", " + spell(Bottom);
  } else {
    Degree = std::max<unsigned>(Degree, Factors.size() - 1);
    std::vector<std::string> Spelt;
    for (const ExactPolynomial &Factor : reverse(Factors))
      Spelt.push_back(spell(Factor));
    Call = Factors.size() == 3 ? formatv("{0}_root({1}, {2}", Call, Bound.Index,
                                         join(Spelt, ", "))
                                     .str()
                               : formatv("nest_sturm({0}, {1}, {2}, (wide[]){{",
                                         int(IsUpper == Bound.IsStrict),
                                         Bound.Index, Factors.size() - 1)
                                         .str() +
                                     join(Spelt, ", ") + "}";
  }
  if (Step == 0)
    return Call + ")";
  return Call + (IsUpper ? ") - 1" : ") + 1");
}

std::string ScanWriter::spellEnd(const ScanNode &Loop, bool IsUpper) {
  std::string Text;
  for (const RootBound &Bound : IsUpper ? Loop.Upper : Loop.Lower) {
    std::string Next = spell(Bound, IsUpper, Loop.Variable);
    const char *Tightest = IsUpper ? "nest_min(" : "nest_max(";
    Text = Text.empty() ? Next
                        : (Tightest + Twine(Text) + ", " + Next + ")").str();
  }
  return Text;
}

/// Empty if the body always runs, once.
std::string ScanWriter::spellHead(const ScanNode &Node) {
  if (Node.Kind != ScanNode::Loop) {
    SignFormula Guard = Node.Guard;
    Guard.forEachLeaf([&](SignFormula &Leaf) { spell(Leaf.Tested); });
    return Guard.Parts.empty() ? "" : "if (" + format(Guard, Names) + ")";
  }
  const std::string &Name = Names[Node.Variable];
  std::string First = spellEnd(Node, false), Last = spellEnd(Node, true);
  if (Node.Variable >= M.Parameters.size())
    return "for (wide " + Name + " = " + First + "; " + Name + " <= " + Last +
           "; ++" + Name + ")";
  SmallVector<std::string, 2> Tests;
  if (!First.empty())
    Tests.push_back(Name + (First == Last ? " == " : " >= ") + First);
  if (!Last.empty() && First != Last)
    Tests.push_back(Name + " <= " + Last);
  return Tests.empty() ? "" : "if (" + join(Tests, " && ") + ")";
}

void ScanWriter::write(const ScanTree &Tree, unsigned Indent, raw_ostream &OS) {
  for (const ScanNode &Node : Tree) {
    for (uint64_t Rest = Node.Members; Rest != 0; Rest &= Rest - 1) {
      const PolynomialModel::Statement &S = M.Statements[countr_zero(Rest)];
      auto Iterators = ArrayRef(Names).slice(
          M.Parameters.size() + Source.Rows.size(), S.Iterators.size());
      OS.indent(Indent) << S.Name << '(' << join(Iterators, ", ") << ");\n";
    }
    std::string Head = spellHead(Node);
    if (Head.empty()) {
      write(Node.Body, Indent, OS);
      continue;
    }
    std::string Body;
    raw_string_ostream Inner(Body);
    write(Node.Body, Indent + 2, Inner);
    // A body of one statement has one line that is not indented further.
    bool IsBlock = count_if(split(Body, '\n'), [&](StringRef Line) {
                     return Line.find_first_not_of(" }") == Indent + 2;
                   }) != 1;
    OS.indent(Indent) << Head << (IsBlock ? " {\n" : "\n") << Body;
    if (IsBlock)
      OS.indent(Indent) << "}\n";
  }
}

std::string ScanWriter::writeLoops() {
  std::string Text;
  raw_string_ostream OS(Text);
  write(Source.Tree, 2, OS);
  return Text;
}

static std::string listTyped(StringRef Type, ArrayRef<std::string> Names) {
  if (Names.empty())
    return "void";
  return join(
      map_range(Names,
                [&](StringRef Name) { return (Type + " " + Name).str(); }),
      ", ");
}

Expected<std::string> ScanWriter::writeProgram() {
  std::vector<std::string> All = Names;
  std::string Text;
  for (const PolynomialModel::Statement &S : M.Statements) {
    All.push_back(S.Name);
    Text += declareStatement(S.Name, S.Iterators.size());
  }
  for (StringRef Name : All)
    if (isReservedInC(Name) || Name == "wide" || Name.starts_with("nest_") ||
        count(All, Name) > 1)
      return refuse("the name '" + Name + "' cannot be used in C");
  Text += "\nstatic void nest_scan(" + listTyped("wide", M.Parameters) +
          ") {\n" + writeLoops() + "}\n\nvoid compute(" +
          listTyped("long", M.Parameters) + ") { nest_scan(" +
          join(M.Parameters, ", ") + "); }\n";
  if (!Flaw.empty())
    return refuse(Flaw);
  return addScanHelpers(Text, Bits, Degree);
}

std::string isochron::writeScanLoops(const ScanProgram &P, Allowance &Work) {
  return ScanWriter(P, Work).writeLoops();
}

Expected<std::string> isochron::writeScanProgram(const ScanProgram &P,
                                                 Allowance &Work) {
  return ScanWriter(P, Work).writeProgram();
}
