#include "StorageRules.h"
#include "isochron/Check/Violation.h"
#include "isochron/Model/Printer.h"

using namespace isochron;
using namespace llvm;

namespace {

bool touchesMemory(const Operation &Op) {
  return Op.Kind == Operation::Load || Op.Kind == Operation::Store;
}

bool isUnder(const Model &M, const PlanNode &Node, OperationRef Ref) {
  return is_contained(Node.Statements, Ref.Statement) &&
         Ref.Operation < M.Statements[Ref.Statement].Body.size();
}

/// Dependences join distinct instances, so one instance's own accesses need a
/// test of their own.
Error forbidOverlap(const Model &M, unsigned Which, const Operation &First,
                    const Operation &Second, const Twine &Rule) {
  const Statement &S = M.Statements[Which];
  const Access &A = S.Accesses[First.Ref], &B = S.Accesses[Second.Ref];
  if (A.Array != B.Array)
    return Error::success();
  return Violation::unlessEmpty(
      M, Which, Which, A.Relation.intersect(B.Relation).domain().identity(),
      Rule);
}

/// Whether only Serial loops and sequences lead from \p Node to \p Which.
bool isSerialDownTo(const PlanNode &Node, unsigned Which) {
  if (!is_contained(Node.Statements, Which))
    return true;
  if (Node.Kind == PlanNode::Tiles ||
      (Node.Kind == PlanNode::Loop && Node.Step != PlanNode::Serial))
    return false;
  return all_of(Node.Children, [&](const PlanNode &Child) {
    return isSerialDownTo(Child, Which);
  });
}

/// For each access of \p S, whether it uses the register of \p Store.
std::vector<bool> findRegisterAccesses(const Statement &S,
                                       const Operation &Store) {
  auto AreSame = [](const isl::pw_aff &A, const isl::pw_aff &B) {
    return isl_pw_aff_plain_is_equal(A.get(), B.get()) == isl_bool_true;
  };
  const Access &Cell = S.Accesses[Store.Ref];
  std::vector<bool> InRegister(S.Accesses.size());
  InRegister[Store.Ref] = true;
  for (const Operation &Op : S.Body)
    if (Op.Kind == Operation::Load && !Op.Offset &&
        S.Accesses[Op.Ref].Array == Cell.Array &&
        equal(S.Accesses[Op.Ref].Subscripts, Cell.Subscripts, AreSame))
      InRegister[Op.Ref] = true;
  return InRegister;
}

Error checkRegister(const Model &M, ArrayRef<Dependence> Deps, OperationRef Ref,
                    const OpenList &Open, ArrayRef<const PlanNode *> Loops) {
  const Statement &S = M.Statements[Ref.Statement];
  const Operation &Store = S.Body[Ref.Operation];
  const Access &Cell = S.Accesses[Store.Ref];
  std::string Kept = "the kept cell " + formatAccess(M, S, Cell);
  isl::map SameCell = Cell.Relation.apply_range(Cell.Relation.reverse());
  if (Error E = Violation::unlessEmpty(
          M, Ref.Statement, Ref.Statement,
          findTies(M, Ref.Statement, Loops).subtract(SameCell),
          "changes " + Kept))
    return E;

  std::vector<bool> InRegister = findRegisterAccesses(S, Store);
  if (none_of(zip(S.Accesses, InRegister), [](auto Entry) {
        return std::get<1>(Entry) && !std::get<0>(Entry).IsUncertain;
      }))
    if (Error E = Violation::unlessEmpty(M, Ref.Statement, Ref.Statement,
                                         S.Domain.identity(),
                                         "may never touch " + Kept))
      return E;
  for (auto [Position, Op] : enumerate(S.Body))
    if (touchesMemory(Op) && !InRegister[Op.Ref] &&
        (Op.Kind == Operation::Store || Position > Ref.Operation))
      if (Error E = forbidOverlap(M, Ref.Statement, Store, Op,
                                  "touches " + Kept + " in memory"))
        return E;

  for (const OpenPairs &P : Open) {
    bool IsThroughRegister = false;
    for (unsigned Position : P.Dependences) {
      const Dependence &D = Deps[Position];
      bool AtSource = D.Source == Ref.Statement && InRegister[D.SourceAccess];
      bool AtSink = D.Sink == Ref.Statement && InRegister[D.SinkAccess];
      IsThroughRegister |= AtSource;
      if (AtSource != AtSink)
        if (Error E = P.forbid(M, P.Pairs, "touches " + Kept + " in memory"))
          return E;
    }
    for (const PlanNode *Loop : Loops)
      if (IsThroughRegister && Loop->Step != PlanNode::Serial)
        if (Error E = P.forbidApart(M, Loop->Rows.front(),
                                    "shares " + Kept + " within a gang"))
          return E;
  }
  return Error::success();
}

/// The loads that operation \p Last of \p S depends on, by position.
std::vector<unsigned> findLoadsFeeding(const Statement &S, unsigned Last) {
  std::vector<unsigned> Loads;
  std::vector<bool> IsNeeded(Last + 1);
  IsNeeded[Last] = true;
  for (unsigned Position = Last + 1; Position-- > 0;) {
    const Operation &Op = S.Body[Position];
    if (!IsNeeded[Position])
      continue;
    if (Op.Kind == Operation::Load)
      Loads.push_back(Position);
    for (unsigned Operand : Op.inputs())
      IsNeeded[Operand] = true;
  }
  return Loads;
}

Error checkEarlyLoad(const Model &M, ArrayRef<Dependence> Deps,
                     OperationRef Ref, const OpenList &Open) {
  const Statement &S = M.Statements[Ref.Statement];
  const Operation &Load = S.Body[Ref.Operation];
  std::string Rule =
      "writes the packed cell " + formatAccess(M, S, S.Accesses[Load.Ref]);
  for (const Operation &Op : ArrayRef(S.Body).take_front(Ref.Operation))
    if (Op.Kind == Operation::Store)
      if (Error E = forbidOverlap(M, Ref.Statement, Op, Load, Rule))
        return E;

  auto MayPrecedeLoad = [&](unsigned Position) {
    const Dependence &D = Deps[Position];
    return (D.Sink == Ref.Statement && D.SinkAccess == Load.Ref) ||
           (D.IsReorderable && D.Source == Ref.Statement &&
            D.SourceAccess == Load.Ref);
  };
  for (const OpenPairs &P : Open)
    if (any_of(P.Dependences, MayPrecedeLoad))
      if (Error E = P.forbid(M, P.Pairs, Rule))
        return E;
  return Error::success();
}

} // namespace

isl::map isochron::findTies(const Model &M, unsigned Which,
                            ArrayRef<const PlanNode *> Loops) {
  const isl::set &Domain = M.Statements[Which].Domain;
  OpenPairs Ties{Which, Which, false,
                 isl::map::from_domain_and_range(Domain, Domain)};
  for (const PlanNode *Loop : Loops)
    Ties.Pairs = Ties.within(Loop->Rows.front(), 1);
  return Ties.Pairs;
}

Error isochron::checkKept(const Model &M, ArrayRef<Dependence> Deps,
                          const PlanNode &Node, const OpenList &Open,
                          ArrayRef<const PlanNode *> Loops) {
  for (OperationRef Ref : Node.Kept) {
    if (!isUnder(M, Node, Ref))
      return refuse("a kept operation is not under its loop");
    const Statement &S = M.Statements[Ref.Statement];
    const Operation &Store = S.Body[Ref.Operation];
    if (Store.Kind != Operation::Store || Store.Offset ||
        S.Accesses[Store.Ref].Relation.is_single_valued().is_false())
      return refuse(S.Name + " keeps what is not a store to a known cell");
    if (Node.Kind != PlanNode::Loop || !isSerialDownTo(Node, Ref.Statement))
      return refuse(S.Name + " keeps a cell across more than serial loops");
    if (Error E = checkRegister(M, Deps, Ref, Open, Loops))
      return E;
  }
  return Error::success();
}

Error isochron::checkPacked(const Model &M, ArrayRef<Dependence> Deps,
                            const PlanNode &Node, const OpenList &Open) {
  for (OperationRef Ref : Node.Packed) {
    if (!isUnder(M, Node, Ref))
      return refuse("a packed operation is not under its node");
    const Statement &S = M.Statements[Ref.Statement];
    if (S.Body[Ref.Operation].Kind == Operation::Store)
      return refuse(S.Name + " packs a store");
    for (unsigned Load : findLoadsFeeding(S, Ref.Operation))
      if (Error E = checkEarlyLoad(M, Deps, {Ref.Statement, Load}, Open))
        return E;
  }
  return Error::success();
}
