#include "isochron/Model/Printer.h"
#include "isochron/Model/Forms.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include <climits>

using namespace isochron;
using namespace llvm;

namespace {

std::string takeString(char *Text) {
  std::string Result = Text ? Text : "null";
  free(Text);
  return Result;
}

void appendTerm(std::string &Sum, int64_t Coefficient, StringRef Name) {
  if (Coefficient == 0)
    return;
  if (!Sum.empty())
    Sum += Coefficient < 0 ? " - " : " + ";
  else if (Coefficient < 0)
    Sum += "-";
  if (AbsoluteValue(Coefficient) != 1 || Name.empty())
    Sum += utostr(AbsoluteValue(Coefficient));
  Sum += Name;
}

std::string formatFunction(const Model &M, const Statement &S,
                           const isl::pw_aff &Function) {
  isl::pw_aff Simple = Function.gist(S.Domain);
  if (std::optional<AffineForm> Form = asAffineForm(Simple, LONG_MAX))
    return formatForm(M, S, *Form);
  return takeString(isl_pw_aff_to_str(Simple.get()));
}

std::string formatType(ValueType Type) {
  if (Type.Kind == ValueType::Pointer)
    return "ptr";
  return (Type.Kind == ValueType::Float ? "f" : "i") + utostr(Type.Bits);
}

void printOperation(raw_ostream &OS, const Model &M, const Statement &S,
                    const Operation &Op) {
  static constexpr StringLiteral Costs[] = {"free", "simple", "multiply",
                                            "divide", "call"};
  static constexpr StringLiteral Combiners[] = {
      "", "add", "mul", "min", "max", "umin", "umax", "and", "or", "xor"};
  switch (Op.Kind) {
  case Operation::Load:
  case Operation::Store:
    OS << (Op.Kind == Operation::Load ? "load " : "store ")
       << formatAccess(M, S, S.Accesses[Op.Ref]);
    break;
  case Operation::Index:
    OS << "index " << formatFunction(M, S, S.Indices[Op.Ref]);
    break;
  case Operation::Input:
    OS << "input #" << Op.Ref;
    break;
  case Operation::Compute:
    OS << "compute #" << Op.Ref << ' ' << Costs[Op.Cost];
    break;
  }
  for (unsigned Operand : Op.Operands)
    OS << " %" << Operand;
  if (Op.Offset)
    OS << " offset %" << *Op.Offset;
  if (Op.Predicate)
    OS << " if %" << *Op.Predicate;
  if (Op.Combines != Operation::None)
    OS << " combines " << Combiners[Op.Combines];
  OS << " : " << formatType(Op.Type) << '\n';
}

void printStatement(raw_ostream &OS, const Model &M, const Statement &S) {
  OS << "statement " << formatInstance(S) << " at (";
  interleaveComma(S.Position, OS);
  OS << ")\n  domain " << toString(S.Domain) << '\n';
  for (auto [Position, Op] : enumerate(S.Body))
    printOperation(OS << "  %" << Position << " = ", M, S, Op);
  if (S.Body.empty())
    for (const Access &A : S.Accesses)
      OS << (A.IsWrite ? "  write " : "  read ") << formatAccess(M, S, A)
         << '\n';
}

} // namespace

std::vector<std::string> isochron::parameterNames(const Model &M) {
  std::vector<std::string> Names;
  for (unsigned Dim = 0; Dim < M.numParameters(); ++Dim)
    Names.emplace_back(
        isl_set_get_dim_name(M.Context.get(), isl_dim_param, Dim));
  return Names;
}

std::string isochron::toString(const isl::set &Set) {
  return takeString(isl_set_to_str(Set.get()));
}

std::string isochron::toString(const isl::map &Map) {
  return takeString(isl_map_to_str(Map.get()));
}

std::string isochron::formatForm(const Model &M, const Statement &S,
                                 const AffineForm &Form) {
  std::string Sum;
  for (auto [Coefficient, Name] : zip(Form.Iterators, S.Iterators))
    appendTerm(Sum, Coefficient, Name);
  for (auto [Coefficient, Name] : zip(Form.Parameters, parameterNames(M)))
    appendTerm(Sum, Coefficient, Name);
  appendTerm(Sum, Form.Constant, "");
  return Sum.empty() ? "0" : Sum;
}

std::string isochron::formatRow(const Model &M, const Row &R) {
  std::vector<std::string> Forms, Labelled;
  for (const auto &[Which, Form] : R) {
    Forms.push_back(formatForm(M, M.Statements[Which], Form));
    Labelled.push_back(M.Statements[Which].Name + ": " + Forms.back());
  }
  if (!Forms.empty() && all_equal(Forms))
    return Forms.front();
  return "{" + join(Labelled, ", ") + "}";
}

std::string isochron::formatInstance(const Statement &S) {
  return S.Name + "[" + join(S.Iterators, ", ") + "]";
}

std::string isochron::formatAccess(const Model &M, const Statement &S,
                                   const Access &A) {
  std::string Text = M.Arrays[A.Array].Name;
  for (const isl::pw_aff &Subscript : A.Subscripts)
    Text += "[" + formatFunction(M, S, Subscript) + "]";
  return A.IsUncertain ? Text + "?" : Text;
}

void isochron::print(raw_ostream &OS, const Model &M) {
  OS << "context " << toString(M.Context) << '\n';
  for (const Array &A : M.Arrays)
    OS << "array " << A.Name << " rank " << A.Rank << ' '
       << formatType(A.Element) << (A.IsTemporary ? " temporary" : "")
       << (A.IsContiguous ? "" : " strided") << '\n';
  for (const Statement &S : M.Statements)
    printStatement(OS, M, S);
}

void isochron::print(raw_ostream &OS, const Model &M, const ScheduleNode &Node,
                     unsigned Indent) {
  OS.indent(Indent);
  switch (Node.Kind) {
  case ScheduleNode::Leaf:
    interleaveComma(Node.Statements, OS, [&](unsigned Which) {
      OS << formatInstance(M.Statements[Which]);
    });
    break;
  case ScheduleNode::Sequence:
    OS << "sequence";
    break;
  case ScheduleNode::Band:
    OS << (Node.IsPermutable ? "permutable band (" : "band (");
    interleaveComma(Node.Rows, OS,
                    [&](const Row &R) { OS << formatRow(M, R); });
    OS << ')';
    break;
  }
  OS << '\n';
  for (const ScheduleNode &Child : Node.Children)
    print(OS, M, Child, Indent + 2);
}
