#include "Conflicts.h"
#include "isochron/Nonlinear/Diophantine.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Prints the instances of one conflict in terms of free integers. One that is
/// an unknown of the first instance has its name; the others are t1, t2, ...
class LatticePrinter {
public:
  LatticePrinter(const PolynomialModel &M, const Conflict &C, const Lattice &L);
  void print(raw_ostream &OS) const;

private:
  RationalPolynomial valueOf(size_t Unknown) const;
  std::string spell(size_t Unknown) const;
  std::string instance(const PolynomialModel::Statement &S, size_t First) const;

  const Conflict &C;
  const Lattice &L;
  std::vector<std::string> Unknowns;
  /// Of p, then of the factor of each basis vector.
  std::vector<std::string> Names;
};

} // namespace

LatticePrinter::LatticePrinter(const PolynomialModel &M, const Conflict &C,
                               const Lattice &L)
    : C(C), L(L), Names{C.Parameter ? M.Parameters[*C.Parameter] : ""} {
  for (unsigned Other : C.Others)
    Unknowns.push_back(M.Parameters[Other]);
  append_range(Unknowns, C.First->Iterators);
  unsigned Free = 0;
  for (unsigned Factor : seq_inclusive<unsigned>(1, L.Basis.size())) {
    std::string Name;
    for (auto [Position, Own] : enumerate(Unknowns))
      if (Name.empty() && valueOf(Position) == ExactPolynomial::atom(Factor))
        Name = Own;
    while (Name.empty()) {
      Name = "t" + utostr(++Free);
      if (is_contained(M.namesIn(*C.First), Name))
        Name.clear();
    }
    Names.push_back(Name);
  }
}

RationalPolynomial LatticePrinter::valueOf(size_t Unknown) const {
  RationalPolynomial Sum = L.Point[Unknown];
  for (auto [Position, Step] : enumerate(L.Basis))
    Sum = Sum + Step[Unknown] * ExactPolynomial::atom(Position + 1);
  return Sum;
}

std::string LatticePrinter::spell(size_t Unknown) const {
  RationalPolynomial Value = valueOf(Unknown);
  std::string Text = format(Value.numerator(), Names);
  if (Value.denominator() == 1)
    return Text;
  if (Value.numerator().terms().size() > 1)
    Text = "(" + Text + ")";
  raw_string_ostream(Text) << '/' << Value.denominator();
  return Text;
}

std::string LatticePrinter::instance(const PolynomialModel::Statement &S,
                                     size_t First) const {
  std::vector<std::string> Values;
  for (size_t Unknown : seq(First, First + S.Iterators.size()))
    Values.push_back(spell(Unknown));
  return S.Name + "[" + join(Values, ", ") + "]";
}

void LatticePrinter::print(raw_ostream &OS) const {
  OS << instance(*C.First, C.Others.size()) << " and "
     << instance(*C.Second, Unknowns.size());
  for (size_t Other : seq(C.Others.size()))
    if (spell(Other) != Unknowns[Other])
      OS << ", if " << Unknowns[Other] << " = " << spell(Other);
}

static std::string describe(const PolynomialModel &M,
                            const PolynomialModel::Statement &S,
                            const PolynomialModel::Image &Access) {
  std::vector<std::string> Subscripts;
  for (const ExactPolynomial &Subscript : Access.Subscripts)
    Subscripts.push_back(format(Subscript, M.namesIn(S)));
  bool IsWrite = Access.Kind == PolynomialModel::Image::Write;
  return S.Name + (IsWrite ? " writes " : " reads ") + Access.Target + "[" +
         join(Subscripts, ", ") + "]";
}

static void print(raw_ostream &OS, const PolynomialModel &M,
                  const Conflict &C) {
  auto PrintCase = [&](const Twine &When, const std::optional<Lattice> &L) {
    OS << "  " << When << ": ";
    if (L)
      LatticePrinter(M, C, *L).print(OS);
    OS << (L ? "\n" : "none\n");
  };
  OS << describe(M, *C.First, *C.FirstAccess) << ", "
     << describe(M, *C.Second, *C.SecondAccess) << '\n';
  std::string P = C.Parameter ? M.Parameters[*C.Parameter] : "";
  auto Period = static_cast<int64_t>(C.Instances.Classes.size());
  for (int64_t Residue : seq(Period)) {
    std::vector<std::string> Tests;
    if (Period > 1)
      Tests.push_back(P + " mod " + itostr(Period) + " = " + itostr(Residue));
    for (int64_t Value : make_first_range(C.Instances.Exceptions))
      if (mod(Value, Period) == Residue)
        Tests.push_back(P + " != " + itostr(Value));
    PrintCase(Tests.empty() ? "always" : join(Tests, ", "),
              C.Instances.Classes[Residue]);
  }
  for (const auto &[Value, L] : C.Instances.Exceptions)
    PrintCase(P + " = " + Twine(Value), L);
}

ExitStatus isochron::reportConflicts(StringRef Text, StringRef File) {
  Expected<PolynomialModel> M = readPolynomialModel(Text, File);
  if (!M)
    return fail(M.takeError());
  Expected<std::vector<Conflict>> Conflicts = findConflicts(*M);
  if (!Conflicts)
    return fail(Conflicts.takeError(), File + ": error: ");
  if (Conflicts->empty())
    outs() << "nothing is written\n";
  for (const Conflict &C : *Conflicts)
    print(outs(), *M, C);
  return Success;
}
