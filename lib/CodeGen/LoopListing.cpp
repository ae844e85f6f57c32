#include "isochron/CodeGen/LoopListing.h"
#include "Evaluator.h"
#include "Program.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"
#include "isl/id_to_ast_expr.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long ListingOperations = 30'000'000;

/// What the names in the syntax trees stand for at one place.
class Renaming {
public:
  explicit Renaming(isl::ctx Ctx)
      : Ctx(Ctx), Meanings(isl::id_to_ast_expr::alloc(Ctx, 0)) {}

  void rename(const std::string &Name, const std::string &To) {
    Meanings = Meanings.set(
        idOf(Name), isl::manage(isl_ast_expr_from_id(idOf(To).release())));
  }
  void define(const std::string &Name, const isl::ast_expr &As) {
    Meanings = Meanings.set(idOf(Name), translate(As));
  }
  std::string spell(const isl::ast_expr &Expression) const {
    isl::ast_expr Plain = translate(Expression);
    return Plain.is_null() ? "" : Plain.to_C_str();
  }

private:
  isl::ast_expr translate(const isl::ast_expr &Expression) const {
    return isl::manage(
        isl_ast_expr_substitute_ids(Expression.copy(), Meanings.copy()));
  }
  isl::id idOf(const std::string &Name) const {
    return isl::id::alloc(Ctx, Name, nullptr);
  }

  isl::ctx Ctx;
  isl::id_to_ast_expr Meanings;
};

/// Writes a step as assignments. A value that is used twice gets a name.
class StepWriter {
public:
  StepWriter(const Model &M, const NestDescription &Names, const Step &S,
             const Renaming &Place)
      : M(M), Names(Names), S(S), Place(Place), Values(S.Body.size()) {}

  std::vector<std::string> write() {
    std::vector<unsigned> Uses(S.Body.size());
    for (unsigned Position : S.Order)
      for (unsigned Operand : S.Body[Position].Operands)
        ++Uses[Operand];
    std::vector<std::string> Lines;
    for (unsigned Position : S.Order) {
      const Operation &Op = S.Body[Position];
      Values[Position] = spell(Op);
      if (Op.Kind == Operation::Store) {
        Lines.push_back(
            (Op.Predicate ? "if (" + Values[*Op.Predicate].Text + ") " : "") +
            Values[Position].Text + " = " + Values[Op.Operands[0]].Text + ";");
      } else if (Op.Kind == Operation::Compute && Uses[Position] > 1) {
        std::string Name = "v" + utostr(Position);
        Lines.push_back(Name + " = " + Values[Position].Text + ";");
        Values[Position] = {Name};
      }
    }
    return Lines;
  }

private:
  struct Phrase {
    std::string Text;
    bool NeedsBrackets = false;

    std::string asOperand() const {
      return NeedsBrackets ? "(" + Text + ")" : Text;
    }
  };

  Phrase spell(const Operation &Op) const {
    if (Op.Kind == Operation::Input)
      return {Names.Inputs[Op.Ref]};
    if (Op.Kind == Operation::Compute)
      return spellCompute(Op);
    if (Op.Kind == Operation::Index) {
      std::string Text = Place.spell(S.Indices[Op.Ref]);
      return {Text, StringRef(Text).contains(' ')};
    }
    const Step::Cell &Cell = S.Accesses[Op.Ref];
    std::string Text = Cell.Array < M.Arrays.size()
                           ? M.Arrays[Cell.Array].Name
                           : "packed" + utostr(Cell.Array - M.Arrays.size());
    for (const isl::ast_expr &Subscript : Cell.Subscripts)
      Text += "[" + Place.spell(Subscript) + "]";
    return {Op.Offset ? Text + "[+ " + Values[*Op.Offset].Text + " bytes]"
                      : Text};
  }

  Phrase spellCompute(const Operation &Op) const {
    const auto &[Name, IsCall] = Names.Payloads[Op.Ref];
    std::vector<std::string> Operands;
    for (unsigned From : Op.Operands)
      Operands.push_back(IsCall ? Values[From].Text : Values[From].asOperand());
    if (IsCall)
      return {Name + "(" + join(Operands, ", ") + ")"};
    if (Operands.size() == 3)
      return {Operands[0] + " ? " + Operands[1] + " : " + Operands[2], true};
    return {Operands.size() == 1 ? Name + Operands[0]
                                 : join(Operands, " " + Name + " "),
            true};
  }

  const Model &M;
  const NestDescription &Names;
  const Step &S;
  const Renaming &Place;
  std::vector<Phrase> Values;
};

class LoopWriter {
public:
  LoopWriter(const Model &M, const Program &Code, const NestDescription &Names)
      : M(M), Code(Code), Names(Names), Here{Renaming(M.Ctx.get())} {}

  void write(const isl::ast_node &Node, const PlanNode *Loop = nullptr) {
    isl_ast_node *Raw = Node.get();
    switch (isl_ast_node_get_type(Raw)) {
    case isl_ast_node_block:
      isl::manage(isl_ast_node_block_get_children(Raw))
          .foreach ([&](const isl::ast_node &Child) {
            write(Child, Loop);
            return isl::stat::ok();
          });
      return;
    case isl_ast_node_mark:
      return write(
          isl::manage(isl_ast_node_mark_get_node(Raw)),
          Code.Loops.at(isl::manage(isl_ast_node_mark_get_id(Raw)).get_name()));
    case isl_ast_node_if:
      return writeBlock(
          "if (" + spell(isl_ast_node_if_get_cond(Raw)) + ")", {}, [&] {
            write(isl::manage(isl_ast_node_if_get_then_node(Raw)), Loop);
          });
    case isl_ast_node_for:
      return writeFor(Raw, Loop);
    case isl_ast_node_user:
      return writeLeaf(isl::manage(isl_ast_node_user_get_expr(Raw)));
    case isl_ast_node_error:
      return;
    }
  }

  std::string Text;

private:
  struct Scope {
    Renaming Ids;
    /// The rows of the loops and tiles around, by the names of their counters.
    std::map<std::string, std::string> Counters;
    unsigned Depth = 0;
  };

  std::string spell(isl_ast_expr *Expression) const {
    return Here.Ids.spell(isl::manage(Expression));
  }

  void writeLine(const Twine &Line) {
    Text += std::string(2 * size_t(Here.Depth), ' ') + Line.str() + "\n";
  }

  void writeBlock(const Twine &Head, ArrayRef<std::string> Notes,
                  function_ref<void()> Body) {
    writeLine(Head + (Notes.empty() ? "" : "  // ") + join(Notes, "; "));
    SaveAndRestore Deeper(Here.Depth, Here.Depth + 1);
    Body();
  }

  /// An iterator lends its name to a row. Other new names are put in \p Notes.
  std::string nameCounter(const Row &R, std::vector<std::string> &Notes) {
    std::string Whole = formatRow(M, R), Name = "c0";
    for (const auto &[Known, Meaning] : Here.Counters)
      if (Meaning == Whole)
        return Known;
    for (const auto &[Which, Form] : R)
      if (std::string Own = formatForm(M, M.Statements[Which], Form);
          is_contained(M.Statements[Which].Iterators, Own))
        Name = Own;
    for (unsigned Number = 1; !Here.Counters.emplace(Name, Whole).second;)
      Name = "c" + utostr(Number++);
    if (Name != Whole)
      Notes.push_back(Name + " = " + Whole);
    return Name;
  }

  void noteGang(const PlanNode &Loop, std::vector<std::string> &Notes) const {
    if (Loop.Step == PlanNode::Jam)
      Notes.push_back(formatv("{0} at a time, jammed", Loop.Width));
    if (Loop.Step == PlanNode::Lanes && Loop.Rows.empty())
      Notes.emplace_back("in vector lanes");
    else if (Loop.Step == PlanNode::Lanes)
      Notes.push_back(formatv("{0} x {1} vector lanes",
                              Loop.Width / Loop.VectorLength,
                              Loop.VectorLength));
    for (OperationRef Store : Loop.Kept) {
      const Statement &S = M.Statements[Store.Statement];
      Notes.push_back(
          formatAccess(M, S, S.Accesses[S.Body[Store.Operation].Ref]) +
          " stays in a register");
    }
  }

  void writeFor(isl_ast_node *For, const PlanNode *Loop) {
    SaveAndRestore Outside(Here);
    std::vector<std::string> Notes;
    // The loops that fill a pack have no row.
    std::string Name = Loop && !Loop->Rows.empty()
                           ? nameCounter(Loop->Rows.front(), Notes)
                           : "p" + utostr(Here.Depth);
    if (Loop)
      noteGang(*Loop, Notes);
    Here.Ids.rename(nameOf(isl::manage(isl_ast_node_for_get_iterator(For))),
                    Name);
    std::string Stride = spell(isl_ast_node_for_get_inc(For));
    writeBlock(formatv("for ({0} = {1}; {2}; {0}{3})", Name,
                       spell(isl_ast_node_for_get_init(For)),
                       spell(isl_ast_node_for_get_cond(For)),
                       Stride == "1" ? "++" : " += " + Stride),
               Notes,
               [&] { write(isl::manage(isl_ast_node_for_get_body(For))); });
  }

  void writeLeaf(const isl::ast_expr &Call) {
    SaveAndRestore Outside(Here);
    SmallVector<isl::ast_expr, 4> Operands = operandsOf(Call);
    if (Operands.empty())
      return;
    std::string Name = nameOf(Operands.front());
    auto Tiles = Code.Calls.find(Name);
    bool IsStep = Tiles == Code.Calls.end();
    for (auto [Position, Argument] : enumerate(drop_begin(Operands)))
      Here.Ids.define(IsStep ? iteratorName(Position) : outerName(Position),
                      Argument);
    if (!IsStep)
      return writeTiles(Tiles->second);
    for (const std::string &Line :
         StepWriter(M, Names, Code.Steps.at(Name), Here.Ids).write())
      writeLine(Line);
  }

  void writeTiles(const TileCall &Call) {
    const PlanNode &Node = *Call.Node;
    std::vector<std::string> Sides, Notes;
    for (auto [Position, R, Extent] : enumerate(Node.Rows, Node.Extents)) {
      std::string Name = nameCounter(R, Notes);
      Here.Ids.rename(lowName(Position), Name + "_low");
      Here.Ids.rename(highName(Position), Name + "_high");
      Sides.push_back(formatv("{0} by {1}", Name, Extent.Size));
    }
    if (Node.IsThreaded)
      Notes.emplace_back("on threads");
    writeBlock("for each tile of " + join(Sides, ", "), Notes, [&] {
      if (Call.Variants.size() == 1)
        return write(Call.Variants.front());
      writeBlock("if (a close dependence may lie in it)",
                 {"halved until small"}, [&] { write(Call.Variants.front()); });
      writeBlock("else", {"the fast variant"},
                 [&] { write(Call.Variants.back()); });
    });
  }

  const Model &M;
  const Program &Code;
  const NestDescription &Names;
  Scope Here;
};

} // namespace

Expected<std::string> isochron::listLoops(const Model &M,
                                          ArrayRef<Dependence> Deps,
                                          const Plan &P, const Machine &Target,
                                          const NestDescription &Names) {
  Program Code;
  {
    Budget Work(M.Ctx.get(), ListingOperations);
    Code = lowerPlan(M, Deps, P, Target);
    if (Error Failure = Work.check("generating its loops"))
      return Failure;
  }
  LoopWriter Writer(M, Code, Names);
  Writer.write(Code.Root);
  return std::move(Writer.Text);
}
