#include "Statements.h"
#include "Calls.h"
#include "Payloads.h"
#include "isochron/Model/Cells.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// Vectors of odd integers are not laid out like arrays of them.
static Type *storageType(Type *T) {
  if (!T->isIntegerTy())
    return T;
  return IntegerType::get(
      T->getContext(),
      std::max<unsigned>(8, PowerOf2Ceil(T->getIntegerBitWidth())));
}

namespace {

class ModelWriter : NestFacts {
public:
  ModelWriter(const NestFacts &Facts, ArrayRef<Variable> Variables,
              std::optional<unsigned> ErrnoArray, Model &M)
      : NestFacts(Facts), Variables(Variables), ErrnoArray(ErrnoArray), M(M) {}
  OperationTables run(ArrayRef<Segment> Segments);

private:
  void addArrays();
  void place(const BasicBlock *BB);
  std::string iteratorName(const Loop *L, ArrayRef<std::string> Outer) const;
  isl::pw_aff function(const Polynomial &P) const;

  unsigned append(Operation Op);
  unsigned convert(unsigned Operand, Type *From, Type *To);
  unsigned access(Operation Op, unsigned Array, ArrayRef<Polynomial> Cell);
  unsigned accessMemory(const Instruction &Access, Operation Op);
  unsigned accessVariable(unsigned Index, Type *T,
                          std::optional<unsigned> Stored);
  unsigned compute(Instruction &I);
  unsigned get(Value *V);
  void writeBody();

  ArrayRef<Variable> Variables;
  std::optional<unsigned> ErrnoArray;
  Model &M;
  OperationTables Tables;
  /// The innermost loop of which each variable has a cell per iteration.
  SmallVector<const Loop *> Scopes;
  DenseMap<const Instruction *, SmallVector<unsigned, 1>> Written;
  DenseMap<std::pair<Type *, Type *>, Instruction *> Conversions;
  /// The loops around the last statement, and its position.
  SmallVector<const Loop *> Open;
  SmallVector<int, 5> Position{-1};

  const Segment *Current = nullptr;
  Statement S;
  DenseMap<const Value *, unsigned> Results;
};

} // namespace

void ModelWriter::addArrays() {
  for (const Layout &L : Memory.Layouts) {
    std::string Name = Nest.nameOf(L.Planes.front());
    int64_t Bytes = Nest.layout().getTypeStoreSize(L.Element);
    bool IsContiguous =
        L.IsTemporary || L.rank() == 0 ||
        (!L.Dimensions.empty() && L.Dimensions.back().Stride == Bytes);
    M.Arrays.push_back({Names.claim(Name.empty() ? "array" : Name), L.rank(),
                        describeType(L.Element), L.IsTemporary, IsContiguous,
                        L.hasRows()});
    if (IsContiguous && !L.IsTemporary && !L.isPacked() &&
        L.Dimensions.size() > 1)
      if (const Layout::Dimension &Row = L.Dimensions.end()[-2];
          !Row.LoadsPointer && Row.Stride.isConstant() &&
          Row.Stride.constant() % Bytes == 0)
        M.Arrays.back().RowLength = Row.Stride.constant() / Bytes;
  }
  for (auto [Index, V] : enumerate(Variables)) {
    const Loop *Scope = Nest.loopOf(V.Members.front());
    std::string Name;
    for (const Instruction *Member : V.Members) {
      while (Scope && !Scope->contains(Member))
        Scope = Scope->getParentLoop();
      if (Name.empty())
        Name = Nest.Names.lookup(Member);
    }
    for (const Instruction *Writer : V.Writers)
      Written[Writer].push_back(Index);
    Scopes.push_back(Scope);
    M.Arrays.push_back({Names.claim(Name.empty() ? "scalar" : Name),
                        Scope ? Scope->getLoopDepth() : 0,
                        describeType(storageType(V.Members.front()->getType())),
                        /*IsTemporary=*/true});
  }
}

std::string ModelWriter::iteratorName(const Loop *L,
                                      ArrayRef<std::string> Outer) const {
  NameTable Taken = Names;
  for (const std::string &Name : Outer)
    Taken.claim(Name);
  const PHINode *Counter = Values.iteration(L).Variable;
  std::string Name = Counter ? Nest.Names.lookup(Counter) : "";
  return Taken.claim(Name.empty() ? std::string(1, "ijklmnop"[Outer.size()])
                                  : Name);
}

/// Sets the position and the iterators of the next statement, which is in \p
/// BB.
void ModelWriter::place(const BasicBlock *BB) {
  while (!Open.empty() && !Open.back()->contains(BB)) {
    Open.pop_back();
    Position.pop_back();
  }
  ++Position.back();
  size_t Shared = Open.size();
  for (const Loop *L = Nest.Loops.getLoopFor(BB);
       L && L->getLoopDepth() > Shared; L = L->getParentLoop()) {
    Open.insert(Open.begin() + Shared, L);
    Position.push_back(0);
  }
  S.Position = Position;
  for (const Loop *L : Open)
    S.Iterators.push_back(iteratorName(L, S.Iterators));
}

isl::pw_aff ModelWriter::function(const Polynomial &P) const {
  isl::pw_aff F = isl::manage(
      isl_pw_aff_set_tuple_id(Isl.function(P, S.depth()).release(), isl_dim_in,
                              S.Domain.get_tuple_id().release()));
  if (isl_pw_aff_n_piece(F.get()) <= 1)
    return F;
  // One piece that is right on the whole domain serves everywhere.
  isl::set Instances = S.Domain.intersect_params(M.Context);
  isl::pw_aff Simple = F.intersect_domain(Instances).coalesce();
  if (isl_pw_aff_n_piece(Simple.get()) != 1)
    return Simple.gist(Instances);
  Simple.foreach_piece([&](const isl::set &, const isl::aff &Piece) {
    F = Piece;
    return isl::stat::ok();
  });
  return F;
}

unsigned ModelWriter::append(Operation Op) {
  S.Body.push_back(std::move(Op));
  return S.Body.size() - 1;
}

template <typename T> static unsigned intern(SetVector<T> &Table, T Entry) {
  if (Table.insert(Entry))
    return Table.size() - 1;
  return find(Table, Entry) - Table.begin();
}

unsigned ModelWriter::convert(unsigned Operand, Type *From, Type *To) {
  if (From == To)
    return Operand;
  Instruction *&Cast = Conversions[{From, To}];
  if (!Cast) {
    auto Place = Nest.prologue().getTerminator()->getIterator();
    Value *Any = PoisonValue::get(From);
    Cast = From->isIntegerTy() && To->isIntegerTy()
               ? CastInst::CreateIntegerCast(Any, To, false, "", Place)
               : CastInst::CreateBitOrPointerCast(Any, To, "", Place);
  }
  return append({Operation::Compute,
                 intern<const Instruction *>(Tables.Payloads, Cast),
                 describeType(To),
                 {Operand}});
}

unsigned ModelWriter::access(Operation Op, unsigned Array,
                             ArrayRef<Polynomial> Cell) {
  Access A;
  A.Array = Array;
  A.IsWrite = Op.Kind == Operation::Store;
  A.IsUncertain = Op.Predicate || Op.Offset;
  for (const Polynomial &Subscript : Cell)
    A.Subscripts.push_back(function(Subscript));
  A.Relation = cellsAt(S.Domain, A.Subscripts, M.Arrays[Array].Name);
  Op.Ref = S.Accesses.size();
  Op.Type = M.Arrays[Array].Element;
  S.Accesses.push_back(std::move(A));
  return append(std::move(Op));
}

/// Does \p Op to the cell of \p Access.
unsigned ModelWriter::accessMemory(const Instruction &Access, Operation Op) {
  const Reference &R = Memory.reference(&Access);
  Type *Element = Memory.Layouts[R.Array].Element;
  Type *Used = getLoadStoreType(&Access);
  if (Op.Kind == Operation::Load)
    return convert(access(Op, R.Array, R.Subscripts), Element, Used);
  Op.Operands.front() = convert(Op.Operands.front(), Used, Element);
  return access(Op, R.Array, R.Subscripts);
}

unsigned ModelWriter::accessVariable(unsigned Index, Type *T,
                                     std::optional<unsigned> Stored) {
  SmallVector<Polynomial> Cell;
  for (const Loop *L = Scopes[Index]; L; L = L->getParentLoop())
    Cell.insert(Cell.begin(), Polynomial::atom(Values.iteration(L).Atom));
  unsigned Array = Memory.Layouts.size() + Index;
  if (!Stored)
    return convert(access({Operation::Load}, Array, Cell), storageType(T), T);
  return access(
      {Operation::Store, 0, {}, {convert(*Stored, T, storageType(T))}}, Array,
      Cell);
}

unsigned ModelWriter::compute(Instruction &I) {
  Operation Op;
  for (Value *Operand : Flow.operands(&I))
    Op.Operands.push_back(get(Operand));
  if (Flow.isCopy(&I))
    return Op.Operands.front();
  if (Nest.predicateOf(&I))
    Op.Predicate = Op.Operands.pop_back_val();
  if (isa<LoadInst, StoreInst>(I)) {
    Op.Kind = isa<LoadInst>(I) ? Operation::Load : Operation::Store;
    if (Memory.reference(&I).Offset)
      Op.Offset = Op.Operands.pop_back_val();
    return accessMemory(I, Op);
  }
  Op.Ref = intern<const Instruction *>(Tables.Payloads, &I);
  Op.Type = describeType(I.getType());
  Op.Cost = costOf(I);
  Op.Combines = combinerOf(I);
  return append(Op);
}

unsigned ModelWriter::get(Value *V) {
  if (auto Known = Results.find(V); Known != Results.end())
    return Known->second;
  unsigned Result = 0;
  ValueType Type = describeType(V->getType());
  if (Nest.isInvariant(V)) {
    Result = append({Operation::Input, intern(Tables.Inputs, V), Type});
  } else if (const Polynomial *Index = Flow.asIndex(V)) {
    Result = append({Operation::Index, unsigned(S.Indices.size()), Type});
    S.Indices.push_back(function(*Index));
  } else {
    const Supply &How = Current->Supplies.at(V);
    Result = How.Kind == Supply::ReadVariable
                 ? accessVariable(How.Variable, V->getType(), std::nullopt)
             : How.Kind == Supply::Reload
                 ? accessMemory(*How.Access, {Operation::Load})
                 : compute(*cast<Instruction>(V));
  }
  return Results[V] = Result;
}

void ModelWriter::writeBody() {
  Results.clear();
  // What comes from before must be read before anything is written.
  for (Instruction *I : Current->Instructions)
    for (Value *V : isa<PHINode>(I) ? SmallVector<Value *>{I}
                                    : SmallVector<Value *>(Flow.operands(I)))
      if (Current->Supplies.contains(V))
        get(V);
  bool SetsErrno = false;
  for (Instruction *I : Current->Instructions) {
    unsigned Result = isa<PHINode>(I) ? get(I) : compute(*I);
    Results[I] = Result;
    for (unsigned Index : Written.lookup(I))
      accessVariable(Index, I->getType(), Result);
    SetsErrno |= errnoValuesOf(*I) != NoErrno;
    if (I->getDebugLoc() && I->getDebugLoc().getLine() != 0)
      S.Line = I->getDebugLoc().getLine();
  }
  if (SetsErrno && ErrnoArray)
    access(
        {Operation::Store, 0, {}, {access({Operation::Load}, *ErrnoArray, {})}},
        *ErrnoArray, {});
}

OperationTables ModelWriter::run(ArrayRef<Segment> Segments) {
  addArrays();
  for (const Segment &Next : Segments) {
    const BasicBlock *BB = Next.First->getParent();
    isl::set Domain = Isl.domain(BB).intersect_params(M.Context);
    if (Domain.is_empty().is_true())
      continue;
    Current = &Next;
    S = {Names.claim("S" + std::to_string(M.Statements.size()))};
    S.Domain = Domain.coalesce().gist_params(M.Context).coalesce().set_tuple_id(
        isl::id::alloc(Isl.Ctx, S.Name, nullptr));
    place(BB);
    writeBody();
    M.Statements.push_back(std::move(S));
  }
  // A regrouped sum may overflow where the original does not.
  for (const Instruction *Payload : Tables.Payloads)
    if (Payload->getType()->isIntegerTy())
      const_cast<Instruction *>(Payload)->dropPoisonGeneratingFlags();
  return std::move(Tables);
}

OperationTables lift::buildStatements(const NestFacts &Facts,
                                      ArrayRef<Variable> Variables,
                                      ArrayRef<Segment> Segments,
                                      std::optional<unsigned> ErrnoArray,
                                      Model &M) {
  return ModelWriter(Facts, Variables, ErrnoArray, M).run(Segments);
}

/// Applies \p Visit to each isl object of the statements of \p M.
template <typename Visitor> static void forEachObject(Model &M, Visitor Visit) {
  for (Statement &S : M.Statements) {
    Visit(S.Domain);
    for_each(S.Indices, Visit);
    for (Access &A : S.Accesses) {
      Visit(A.Relation);
      for_each(A.Subscripts, Visit);
    }
  }
}

/// Gives \p Object the parameters of \p Space, then only those it uses.
static void realign(isl::set &Object, const isl::space &Space) {
  Object = isl::manage(isl_set_align_params(
      isl_set_drop_unused_params(Object.release()), Space.copy()));
}

static void realign(isl::map &Object, const isl::space &Space) {
  Object = isl::manage(isl_map_align_params(
      isl_map_drop_unused_params(Object.release()), Space.copy()));
}

static void realign(isl::pw_aff &Object, const isl::space &Space) {
  Object = isl::manage(isl_pw_aff_align_params(
      isl_pw_aff_drop_unused_params(Object.release()), Space.copy()));
}

SmallVector<unsigned> lift::alignParameters(const Spaces &Isl, Model &M) {
  isl::space Used = isl::space::params_alloc(Isl.Ctx, 0);
  forEachObject(M, [&](auto &Object) {
    realign(Object, Used);
    Used = Object.get_space().params();
  });
  SmallVector<unsigned> Kept;
  isl::space Ordered = isl::space::params_alloc(Isl.Ctx, 0);
  for (unsigned I = 0; I < Isl.parameters().size(); ++I) {
    isl::id Id = Isl.parameterId(I);
    if (isl_space_find_dim_by_id(Used.get(), isl_dim_param, Id.get()) < 0) {
      M.Context = M.Context.project_out_param(Id);
      continue;
    }
    Kept.push_back(I);
    Ordered = Ordered.add_param(Id);
  }
  M.Context = M.Context.remove_divs().align_params(Ordered);
  forEachObject(M, [&](auto &Object) { realign(Object, Ordered); });
  return Kept;
}
