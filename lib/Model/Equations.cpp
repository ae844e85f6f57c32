#include "isochron/Model/Equations.h"
#include "EquationSyntax.h"
#include "isochron/Model/Reader.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long ReadOperations = 20'000'000;
/// The upper bound of indices that no condition mentions.
constexpr StringLiteral DefaultSize = "N";

struct LibraryFunction {
  StringLiteral Name, NameInC;
  /// Zero for two or more.
  unsigned Arity;
};
constexpr LibraryFunction Library[] = {
    {"min", "fmin", 0},  {"max", "fmax", 0},    {"abs", "fabs", 1},
    {"sqrt", "sqrt", 1}, {"exp", "exp", 1},     {"log", "log", 1},
    {"sin", "sin", 1},   {"cos", "cos", 1},     {"tan", "tan", 1},
    {"pow", "pow", 2},   {"floor", "floor", 1}, {"ceil", "ceil", 1}};

using Names = std::vector<std::string>;

void addOnce(Names &All, StringRef Name) {
  if (!is_contained(All, Name))
    All.push_back(Name.str());
}

/// The names that the left side of \p E uses, other than \p Parameters.
Names findIndices(const EquationText &E, const Names &Parameters) {
  Names Indices;
  for (Tokens Argument : E.Left.Arguments)
    for (const Token &T : Argument)
      if (T.isVariable() && !is_contained(Parameters, T.Text))
        addOnce(Indices, T.Text);
  return Indices;
}

class EquationReader {
public:
  EquationReader(const SystemText &Text, EquationSystem &System)
      : Text(Text), System(System), M(System.M), Parameters(Text.Parameters) {}

  Error read() {
    if (Error E = findParameters())
      return E;
    if (Error E = readContext())
      return E;
    for (const EquationText &Equation : Text.Equations)
      if (Error E = readEquation(Equation))
        return E;
    return Error::success();
  }

private:
  Error findParameters() {
    for (const EquationText &E : Text.Equations)
      for (const std::string &Index : findIndices(E, Parameters))
        addOnce(AllIndices, Index);
    for (Tokens Condition : Text.Domains)
      for (const Token &T : Condition)
        if (T.isVariable() && !is_contained(AllIndices, T.Text))
          addOnce(Parameters, T.Text);
    for (const EquationText &E : Text.Equations) {
      Names Own = findIndices(E, Parameters);
      for (const Token &T : E.Condition) {
        if (!T.isVariable() || is_contained(Own, T.Text))
          continue;
        if (is_contained(AllIndices, T.Text))
          return errorAt(T,
                         "'" + T.Text +
                             "' is an index elsewhere but not here; if it is "
                             "a parameter, add 'parameters " +
                             T.Text + "'");
        addOnce(Parameters, T.Text);
      }
      if (!hasDefaultDomain(E) || Own.empty())
        continue;
      if (is_contained(AllIndices, DefaultSize))
        return errorAt(*E.Left.Name, "the equation needs a domain");
      addOnce(Parameters, DefaultSize);
    }
    return Error::success();
  }

  bool hasDefaultDomain(const EquationText &E) const {
    return E.Condition.empty() && Text.Domains.empty();
  }

  Expected<isl::set> parseSet(const Names &Indices, const Twine &Condition,
                              const Token &Place) {
    Expected<isl::map> Set =
        parseRelation(M.Ctx.get(), Parameters,
                      "[" + join(Indices, ", ") + "] : " + Condition, Place);
    if (!Set)
      return Set.takeError();
    return Set->range();
  }

  /// The values of \p Indices for which \p Hidden can satisfy \p Condition.
  Expected<isl::set> parseCondition(Tokens Condition, Names Indices,
                                    const Names &Hidden = {}) {
    unsigned Count = Indices.size();
    for (const std::string &Name : Hidden)
      addOnce(Indices, Name);
    if (Error E = checkAffine(Condition, withParameters(Indices)))
      return E;
    Expected<isl::set> Set =
        parseSet(Indices, spellCondition(Condition), Condition.front());
    if (!Set)
      return Set.takeError();
    return Set->project_out(isl::dim::set, Count, Indices.size() - Count);
  }

  Names withParameters(Names Indices) const {
    append_range(Indices, Parameters);
    return Indices;
  }

  Error readContext() {
    const Token &First = *Text.Equations.front().Left.Name;
    Expected<isl::set> All = parseSet({}, "true", First);
    if (!All)
      return All.takeError();
    M.Context = All->params();
    for (Tokens Condition : Text.Contexts) {
      Expected<isl::set> Set = parseCondition(Condition, {});
      if (!Set)
        return Set.takeError();
      M.Context = M.Context.intersect(Set->params());
      if (M.Context.is_empty().is_true())
        return errorAt(Condition.front(), "no parameter values satisfy this");
    }
    return Error::success();
  }

  Expected<isl::set> readDomain(const EquationText &E, const Names &Indices) {
    const Token &Place = *E.Left.Name;
    Expected<isl::set> Domain = parseSet(
        Indices,
        hasDefaultDomain(E) && !Indices.empty()
            ? ("1 <= " + join(Indices, ", ") + " <= " + DefaultSize).str()
            : "true",
        Place);
    std::vector<Tokens> Conditions = Text.Domains;
    if (!E.Condition.empty())
      Conditions.push_back(E.Condition);
    for (Tokens Condition : Conditions) {
      if (!Domain)
        break;
      Expected<isl::set> Part = parseCondition(Condition, Indices, AllIndices);
      if (!Part)
        return Part.takeError();
      *Domain = Domain->intersect(*Part);
    }
    if (!Domain)
      return Domain;
    if (Domain->intersect_params(M.Context).is_empty().is_true())
      return errorAt(Place, "the equation's domain is empty");
    if (Domain->is_bounded().is_false())
      return errorAt(Place, "the equation's domain is unbounded");
    return Domain->coalesce();
  }

  size_t countDefinitions(StringRef Name, const EquationText *End) const {
    return std::count_if(
        Text.Equations.data(), End,
        [&](const EquationText &E) { return E.Left.Name->is(Name); });
  }

  size_t countDefinitions(StringRef Name) const {
    return countDefinitions(Name, ArrayRef(Text.Equations).end());
  }

  std::string nameStatement(const EquationText &E) const {
    std::string Name = E.Left.Name->Text.str();
    if (countDefinitions(Name) > 1)
      Name += "_" + utostr(countDefinitions(Name, &E) + 1);
    return Name;
  }

  Error readEquation(const EquationText &E) {
    Indices = findIndices(E, Parameters);
    Expected<isl::set> Domain = readDomain(E, Indices);
    if (!Domain)
      return Domain.takeError();
    Statement &S = M.Statements.emplace_back();
    S.Name = nameStatement(E);
    while (any_of(drop_end(M.Statements),
                  [&](auto &T) { return T.Name == S.Name; }))
      S.Name += "_";
    S.Line = E.Left.Name->Line;
    S.Domain =
        isl::manage(isl_set_set_tuple_name(Domain->release(), S.Name.c_str()));
    S.Iterators.assign(Indices.begin(), Indices.end());
    S.Position.resize(S.depth() + 1);
    S.Position[0] = int(M.Statements.size()) - 1;

    if (Error Failure = findArray(E.Left).takeError())
      return Failure;
    Formula &F = System.Formulas.emplace_back();
    emit(" = ");
    if (Error Failure = readExpression(E.Right))
      return Failure;
    if (Error Failure = readCell(E.Left, true))
      return Failure;
    std::rotate(F.begin(), F.end() - 1, F.end());
    return checkSingleAssignment(*E.Left.Name);
  }

  Error checkSingleAssignment(const Token &Place) const {
    const Access &New = M.Statements.back().Accesses.back();
    isl::map Cells = New.Relation.intersect_params(M.Context);
    if (isl_map_is_injective(Cells.get()) == isl_bool_false)
      return errorAt(Place, "the equation defines a value twice");
    for (const Statement &S : drop_end(M.Statements))
      if (const Access &Old = S.Accesses.back();
          Old.Array == New.Array &&
          Old.Relation.range().is_disjoint(Cells.range()).is_false())
        return errorAt(Place, "the equation on line " + Twine(S.Line) +
                                  " defines some of the same values");
    return Error::success();
  }

  Expected<unsigned> findArray(const Mention &Cell) {
    StringRef Name = Cell.Name->Text;
    if (is_contained(withParameters(Indices), Name) ||
        System.Functions.count(Name.str()))
      return errorAt(*Cell.Name, "'" + Name + "' already has another meaning");
    auto It = find_if(M.Arrays, [&](const Array &A) { return A.Name == Name; });
    if (It == M.Arrays.end())
      It = M.Arrays.insert(It, {Name.str(), unsigned(Cell.Arguments.size())});
    if (It->Rank != Cell.Arguments.size())
      return errorAt(*Cell.Name, "'" + Name + "' had " + Twine(It->Rank) +
                                     " subscripts before");
    return It - M.Arrays.begin();
  }

  Error readCell(const Mention &Cell, bool IsWrite) {
    Expected<unsigned> Array = findArray(Cell);
    if (!Array)
      return Array.takeError();
    Names Subscripts;
    for (Tokens Argument : Cell.Arguments) {
      if (Argument.empty())
        return expected("a subscript", *Argument.begin());
      if (Error E = checkAffine(Argument, withParameters(Indices)))
        return E;
      Subscripts.push_back(spell(Argument));
    }
    Expected<isl::map> Cells = parseRelation(
        M.Ctx.get(), Parameters,
        "[" + join(Indices, ", ") + "] -> [" + join(Subscripts, ", ") + "]",
        *Cell.Name);
    if (!Cells)
      return Cells.takeError();
    Statement &S = M.Statements.back();
    isl::map Named = isl::manage(isl_map_set_tuple_name(
        isl_map_set_tuple_name(Cells->release(), isl_dim_in, S.Name.c_str()),
        isl_dim_out, M.Arrays[*Array].Name.c_str()));
    Access A = makeAccess(*Array, IsWrite, Named, S.Domain);
    if (A.IsUncertain || A.Subscripts.size() != Subscripts.size() ||
        S.Domain.is_subset(A.Relation.domain()).is_false())
      return errorAt(
          *Cell.Name,
          "a subscript is not always one integer; round with floor()");
    System.Formulas.back().push_back(
        {Fragment::Cell, "", unsigned(S.Accesses.size())});
    S.Accesses.push_back(std::move(A));
    return Error::success();
  }

  void emit(const Twine &Code) {
    System.Formulas.back().push_back({Fragment::Verbatim, Code.str()});
  }

  /// Operators keep C's precedence, so they are copied as they stand.
  Error readExpression(Tokens Run) {
    int Questions = 0;
    while (true) {
      for (; !Run.empty() && (Run[0].is("-") || Run[0].is("+"));
           Run = Run.drop_front())
        emit(Run[0].Text + (Run.begin()[1].is(Run[0].Text) ? " " : ""));
      if (Run.empty())
        return expected("a value", *Run.begin());
      bool IsNumber = Run.front().Kind == Token::Number;
      if (Error E = readOperand(Run))
        return E;
      if (Run.empty())
        return Questions ? expected("':'", *Run.begin()) : Error::success();
      const Token &Sign = Run.front();
      if (IsNumber && (Sign.isVariable() || Sign.is("("))) {
        emit(" * ");
        continue;
      }
      Questions += int(Sign.is("?")) - int(Sign.is(":"));
      if (Questions < 0 ||
          !is_contained({"+", "-", "*", "/", "<", "<=", ">", ">=", "=",
                         "!=", "and", "or", "?", ":"},
                        Sign.Text))
        return expected("an operator", Sign);
      emit(" " +
           (Sign.is("=")     ? "=="
            : Sign.is("and") ? "&&"
            : Sign.is("or")  ? "||"
                             : Sign.Text) +
           " ");
      Run = Run.drop_front();
    }
  }

  Error readOperand(Tokens &Run) {
    const Token &First = Run.front();
    if (First.Kind == Token::Number) {
      emit(First.Text + (all_of(First.Text, isDigit) ? ".0" : ""));
      Run = Run.drop_front();
      return Error::success();
    }
    if (First.is("("))
      return readArguments({takeBracketed(Run)});
    if (First.Kind != Token::Name)
      return expected("a value", First);

    Mention Used = takeMention(Run);
    if (isCall(Used))
      return readCall(Used);
    if (!Used.Arguments.empty() ||
        !is_contained(withParameters(Indices), First.Text))
      return readCell(Used, false);
    emit("(double)");
    if (is_contained(Parameters, First.Text))
      emit(First.Text);
    else
      System.Formulas.back().push_back(
          {Fragment::Iterator, "",
           unsigned(find(Indices, First.Text) - Indices.begin())});
    return Error::success();
  }

  static const LibraryFunction *findInLibrary(StringRef Name) {
    const auto *It =
        find_if(Library, [&](const auto &Known) { return Known.Name == Name; });
    return It == std::end(Library) ? nullptr : It;
  }

  /// A name that no equation defines is an input, unless it is in the library
  /// or has an argument that reads a variable.
  bool isCall(const Mention &Used) const {
    StringRef Name = Used.Name->Text;
    if (!Used.HasParentheses || countDefinitions(Name) > 0)
      return false;
    if (findInLibrary(Name) || System.Functions.count(Name.str()))
      return true;
    return any_of(Used.Arguments, [&](Tokens Argument) {
      return any_of(Argument, [&](const Token &T) {
        return T.isVariable() &&
               ((&T)[1].opens() || countDefinitions(T.Text) > 0);
      });
    });
  }

  Error readCall(const Mention &Call) {
    std::string Name = Call.Name->Text.str();
    const LibraryFunction *Known = findInLibrary(Name);
    if (is_contained(withParameters(Indices), Name) ||
        any_of(M.Arrays, [&](const Array &A) { return A.Name == Name; }))
      return errorAt(*Call.Name, "'" + Name + "' already has another meaning");
    unsigned Given = Call.Arguments.size();
    unsigned Arity = Known
                         ? Known->Arity
                         : System.Functions.emplace(Name, Given).first->second;
    if (Arity == 0 ? Given < 2 : Given != Arity)
      return errorAt(*Call.Name, "'" + Name + "' takes " +
                                     (Arity ? utostr(Arity) : "2 or more") +
                                     " arguments");
    ArrayRef<Tokens> Rest = Call.Arguments;
    for (; Arity == 0 && Rest.size() > 2; Rest = Rest.drop_front()) {
      emit(Known->NameInC + "(");
      if (Error E = readExpression(Rest.front()))
        return E;
      emit(", ");
    }
    emit(Known ? Known->NameInC.str() : Name);
    if (Error E = readArguments(Rest))
      return E;
    emit(std::string(Given - Rest.size(), ')'));
    return Error::success();
  }

  Error readArguments(ArrayRef<Tokens> Arguments) {
    for (const Tokens &Argument : Arguments) {
      emit(&Argument == Arguments.begin() ? "(" : ", ");
      if (Error E = readExpression(Argument))
        return E;
    }
    emit(")");
    return Error::success();
  }

  const SystemText &Text;
  EquationSystem &System;
  Model &M;
  Names Parameters, AllIndices;
  /// Those of the equation being read.
  Names Indices;
};

} // namespace

Expected<EquationSystem> isochron::readEquations(StringRef Text,
                                                 StringRef File) {
  Expected<std::vector<Token>> All = scan(Text, File);
  if (!All)
    return All.takeError();
  Expected<SystemText> Parts = splitSystem(*All);
  if (!Parts)
    return Parts.takeError();
  EquationSystem System;
  System.M.Ctx = makeIslContext();
  {
    Budget Work(System.M.Ctx.get(), ReadOperations);
    if (Error E = EquationReader(*Parts, System).read())
      return E;
    if (Work.failed())
      return errorAt(All->front(), "the system is too complex to read");
  }
  return System;
}
