#include "LoopNest.h"
#include "isochron/Model/Printer.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "isl/ast_build.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long NestOperations = 30'000'000;
constexpr StringLiteral StorageSuffix = "_cells";
constexpr StringLiteral Reserved =
    " auto break case char const continue default do double else enum extern "
    "float for goto if inline int long register restrict return short signed "
    "sizeof static struct switch typedef union unsigned void volatile while "
    "asm typeof defined compute fabs fmin fmax NEST_MIN NEST_MAX NEST_FLOOR ";

constexpr std::pair<isl_ast_expr_op_type, const char *> Macros[] = {
    {isl_ast_expr_op_min, "NEST_MIN"},
    {isl_ast_expr_op_max, "NEST_MAX"},
    {isl_ast_expr_op_fdiv_q, "NEST_FLOOR"}};

/// Runs \p Print on a printer of C, and returns what it wrote.
std::string printC(isl::ctx Ctx,
                   function_ref<isl_printer *(isl_printer *)> Print) {
  isl_printer *Printer = isl_printer_set_output_format(
      isl_printer_to_str(Ctx.get()), ISL_FORMAT_C);
  for (auto [Operator, Name] : Macros)
    Printer = isl_ast_expr_op_type_set_print_name(Printer, Operator, Name);
  Printer = Print(Printer);
  char *Raw = isl_printer_get_str(Printer);
  std::string Text = Raw ? Raw : "";
  free(Raw);
  isl_printer_free(Printer);
  return Text;
}

class NestWriter {
public:
  explicit NestWriter(const Program &P) : P(P), M(P.M), Ctx(M.Ctx.get()) {
    Names = parameterNames(M);
    if (P.IsEquations)
      for (const Array &A : M.Arrays)
        Names.push_back(A.Name);
    else
      for (const Statement &S : M.Statements)
        Names.push_back(S.Name);
    append_range(Names, make_first_range(P.Functions));
  }

  Expected<std::string> write(const Times &When) {
    for (StringRef Name : Names)
      if (isReservedInC(Name) || Name.ends_with(StorageSuffix) ||
          count(Names, Name) > 1)
        return refuse("the name '" + Name + "' cannot be used in C");
    for (const Statement &S : M.Statements)
      if (S.Domain.is_bounded().is_false())
        return refuse("the domain of '" + S.Name + "' is unbounded");

    std::vector<std::string> Arguments;
    for (const std::string &Name : parameterNames(M))
      Arguments.push_back("long " + Name);
    std::string Declarations =
        P.IsEquations ? declareVariables(Arguments) : declareStatements();
    std::string Function =
        "\nvoid compute(" +
        (Arguments.empty() ? "void" : join(Arguments, ", ")) + ") {\n" +
        writeLoops(When) + "}\n";

    std::string Text = "/* Loops over " + fresh("t") + "0, " + fresh("t") +
                       "1, ... are time; those over " + fresh("p") + "0, " +
                       fresh("p") + "1, ... are parallel. */\n";
    for (auto [Operator, Name] : Macros)
      if (StringRef(Declarations + Function).contains(Name))
        Text += printC(Ctx, [Operator = Operator](isl_printer *Printer) {
          return isl_ast_expr_op_type_print_macro(Operator, Printer);
        });
    return Text + Declarations + Function;
  }

private:
  /// A prefix that gives none of the user's names when digits follow it.
  std::string fresh(std::string Prefix) const {
    while (any_of(Names, [&](StringRef Name) {
      return Name.consume_front(Prefix) && !Name.empty() &&
             all_of(Name, isDigit);
    }))
      Prefix += '_';
    return Prefix;
  }

  std::string spell(const isl::ast_build &Build,
                    const isl::pw_aff &Value) const {
    isl::ast_expr Expression = Build.expr_from(Value);
    return printC(Ctx, [&](isl_printer *Printer) {
      return isl_printer_print_ast_expr(Printer, Expression.get());
    });
  }

  std::string declareStatements() const {
    std::string Text;
    for (const Statement &S : M.Statements)
      Text += declareStatement(S.Name, S.depth());
    return Text;
  }

  /// Stores each variable as the smallest box around the cells in use.
  std::string declareVariables(std::vector<std::string> &Arguments) const {
    std::string Text = "#include <math.h>\n";
    for (const auto &[Name, Arity] : P.Functions)
      Text += "double " + Name + "(" +
              join(std::vector<std::string>(Arity, "double"), ", ") + ");\n";
    std::vector<isl::set> Used(M.Arrays.size());
    for (const Statement &S : M.Statements)
      for (const Access &A : S.Accesses) {
        isl::set Cells = A.Relation.range().intersect_params(M.Context);
        Used[A.Array] =
            Used[A.Array].is_null() ? Cells : Used[A.Array].unite(Cells);
      }
    for (auto [A, Cells] : zip(M.Arrays, Used)) {
      isl::ast_build Build =
          isl::ast_build::from_context(Cells.params().coalesce());
      std::string Storage = A.Name + StorageSuffix.str();
      std::string Shape = A.Rank ? "" : "[1]", Cell = A.Rank ? "" : "[0]";
      std::vector<std::string> Subscripts;
      for (unsigned Dim = 0; Dim < A.Rank; ++Dim) {
        isl::pw_aff Low = Cells.dim_min(Dim).coalesce();
        Shape += "[" +
                 spell(Build,
                       Cells.dim_max(Dim).sub(Low).add_constant(1).coalesce()) +
                 "]";
        Subscripts.push_back(fresh("x") + utostr(Dim));
        std::string Origin = spell(Build, Low);
        if (!all_of(Origin, isDigit))
          Origin = "(" + Origin + ")";
        Cell += "[" +
                (Origin == "0" ? Subscripts.back()
                               : "(" + Subscripts.back() + ") - " + Origin) +
                "]";
      }
      Arguments.push_back("double " + Storage + Shape);
      Text += "#define " + A.Name + "(" + join(Subscripts, ", ") + ") " +
              Storage + Cell + "\n";
    }
    return Text;
  }

  std::string writeInstance(const isl::ast_build &Build) const {
    isl::map Instances =
        isl::map::from_union_map(Build.get_schedule()).reverse();
    if (Instances.is_null())
      return "";
    std::string Name = Instances.range_tuple_id().name();
    auto S = find_if(M.Statements, [&](auto &T) { return T.Name == Name; });
    isl::pw_multi_aff Point = Instances.as_pw_multi_aff();
    std::string Text;
    for (const Fragment &Part : P.Formulas[S - M.Statements.begin()]) {
      if (Part.Kind == Fragment::Verbatim) {
        Text += Part.Text;
      } else if (Part.Kind == Fragment::Iterator) {
        std::string Value = spell(Build, Point.at(Part.Ref));
        Text += P.IsEquations ? "(" + Value + ")" : Value;
      } else {
        const Access &A = S->Accesses[Part.Ref];
        std::vector<std::string> Subscripts;
        for (const isl::pw_aff &Subscript : A.Subscripts)
          Subscripts.push_back(spell(Build, Subscript.pullback(Point)));
        Text += M.Arrays[A.Array].Name + "(" + join(Subscripts, ", ") + ")";
      }
    }
    return Text + ";";
  }

  std::string writeLoops(const Times &When) const {
    // After the time come the statement's number and its iterators.
    unsigned Depth = 0;
    for (const Statement &S : M.Statements)
      Depth = std::max(Depth, S.depth());
    isl::union_map Schedule = isl::union_map::empty(Ctx);
    for (auto [Which, S] : enumerate(M.Statements)) {
      std::vector<Row> Rows(1 + Depth, {{unsigned(Which), {}}});
      Rows[0][Which].Constant = int64_t(Which);
      for (unsigned Dim = 0; Dim < S.depth(); ++Dim)
        Rows[1 + Dim][Which] = AffineForm::iterator(Dim, S.depth());
      Schedule = Schedule.unite(When[Which].flat_range_product(
          isl::map::from_multi_aff(applyRows(M, Which, Rows))));
    }
    isl::id_list Counters(Ctx, 0);
    for (int Dim = 0; Dim < When[0].range_tuple_dim().release(); ++Dim)
      Counters = Counters.add(isl::id(Ctx, fresh("t") + itostr(Dim)));
    Counters = Counters.add(isl::id(Ctx, fresh("s") + "0"));
    for (unsigned Dim = 0; Dim < Depth; ++Dim)
      Counters = Counters.add(isl::id(Ctx, fresh("p") + utostr(Dim)));

    isl_options_set_ast_print_outermost_block(M.Ctx.get(), 0);
    isl_options_set_ast_iterator_type(M.Ctx.get(), "long");
    isl::ast_node Root =
        isl::manage(isl_ast_build_set_iterators(
                        isl_ast_build_from_context(M.Context.copy()),
                        Counters.release()))
            .set_at_each_domain([&](isl::ast_node Node, isl::ast_build Build) {
              return isl::manage(isl_ast_node_set_annotation(
                  Node.release(),
                  isl_id_alloc(M.Ctx.get(), writeInstance(Build).c_str(),
                               nullptr)));
            })
            .node_from_schedule_map(Schedule);
    return printC(Ctx, [&](isl_printer *Printer) {
      return isl_ast_node_print(Root.get(), isl_printer_set_indent(Printer, 2),
                                isl_ast_print_options_set_print_user(
                                    isl_ast_print_options_alloc(M.Ctx.get()),
                                    printAnnotation, nullptr));
    });
  }

  static isl_printer *printAnnotation(isl_printer *Printer,
                                      isl_ast_print_options *Options,
                                      isl_ast_node *Node, void *) {
    isl_ast_print_options_free(Options);
    isl::id Line = isl::manage(isl_ast_node_get_annotation(Node));
    return isl_printer_end_line(isl_printer_print_str(
        isl_printer_start_line(Printer), isl_id_get_name(Line.get())));
  }

  const Program &P;
  const Model &M;
  isl::ctx Ctx;
  /// The user's names that appear in the code.
  std::vector<std::string> Names;
};

} // namespace

Expected<std::string> isochron::writeLoopNest(const Program &P,
                                              const Times &When) {
  Budget Work(P.M.Ctx.get(), NestOperations);
  Expected<std::string> Text = NestWriter(P).write(When);
  if (Text)
    if (Error E = Work.check("writing the loop nest"))
      return E;
  return Text;
}

bool isochron::isReservedInC(StringRef Name) {
  return Reserved.contains((" " + Name + " ").str());
}

std::string isochron::declareStatement(const std::string &Name,
                                       unsigned Depth) {
  std::vector<std::string> Types(Depth, "long");
  return "#ifndef " + Name + "\nvoid " + Name + "(" +
         (Types.empty() ? "void" : join(Types, ", ")) + ");\n#endif\n";
}
