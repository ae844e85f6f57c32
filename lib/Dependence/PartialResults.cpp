#include "isochron/Dependence/PartialResults.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Dependence/Reductions.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Reader.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

constexpr unsigned long ExpansionOperations = 500'000;

/// As bits. A floating-point minimum or maximum has none, since its flags may
/// rule out infinities.
static std::optional<int64_t> identityOf(Operation::Combiner Combines,
                                         ValueType Type) {
  bool IsFloat = Type.Kind == ValueType::Float;
  if (IsFloat && Combines != Operation::Add && Combines != Operation::Mul)
    return std::nullopt;
  switch (Combines) {
  case Operation::Mul:
    return !IsFloat          ? 1
           : Type.Bits == 32 ? bit_cast<int32_t>(1.0F)
                             : bit_cast<int64_t>(1.0);
  case Operation::Min:
    return APInt::getSignedMaxValue(Type.Bits).getSExtValue();
  case Operation::Max:
    return APInt::getSignedMinValue(Type.Bits).getSExtValue();
  case Operation::UMin:
  case Operation::And:
    return -1;
  default:
    return 0;
  }
}

std::vector<Accumulation> isochron::findAccumulations(const Model &M,
                                                      unsigned Which) {
  const Statement &S = M.Statements[Which];
  std::vector<Operation::Combiner> Updates = findReductions(S);
  std::vector<Accumulation> Found;
  for (auto [Position, Op] : enumerate(S.Body)) {
    if (Op.Kind != Operation::Store || Op.Offset ||
        Updates[Op.Ref] == Operation::None)
      continue;
    const Access &Cell = S.Accesses[Op.Ref];
    ValueType Type = M.Arrays[Cell.Array].Element;
    unsigned LeastBits = Type.Kind == ValueType::Float ? 32 : 8;
    if (Type.Bits < LeastBits || Type.Bits > 64 ||
        count_if(S.Accesses,
                 [&](const Access &A) { return A.Array == Cell.Array; }) != 2)
      continue;
    unsigned Loop = 0;
    for (const isl::pw_aff &Subscript : Cell.Subscripts)
      Loop = std::max<unsigned>(Loop, bit_width(iteratorsOf(Subscript)));
    for (unsigned User : findUsers(M, Cell.Array))
      if (User != Which)
        Loop = std::max(Loop, countSharedLoops(S, M.Statements[User]));
    if (Loop < S.depth())
      Found.push_back({Which, unsigned(Position), Loop});
  }
  return Found;
}

/// An empty statement at \p Place in depth \p Loop, over the iterators of \p S
/// that \p Keep leaves.
static Statement besideLoops(const Statement &S, StringRef Prefix,
                             const isl::map &Keep, unsigned Loop, unsigned Kept,
                             int Place) {
  std::string Name = (Prefix + S.Name).str();
  Statement Beside{Name, S.Domain.apply(Keep).set_tuple_id(Name), S.Iterators,
                   S.Position};
  Beside.Iterators.erase(Beside.Iterators.begin() + Loop,
                         Beside.Iterators.begin() + Kept);
  Beside.Position.resize(Loop);
  Beside.Position.push_back(Place);
  Beside.Position.resize(Beside.depth() + 1);
  Beside.Line = S.Line;
  return Beside;
}

/// Frees the places on either side of \p Position's in depth \p Loop.
static void makeRoom(Model &M, SmallVector<int, 5> Position, unsigned Loop) {
  for (Statement &Other : M.Statements)
    if (Other.depth() >= Loop &&
        std::equal(Position.begin(), Position.begin() + Loop,
                   Other.Position.begin())) {
      int &Place = Other.Position[Loop];
      Place += (Place >= Position[Loop]) + (Place > Position[Loop]);
    }
}

void isochron::expandAccumulation(Model &M, Accumulation Sum, unsigned Kept) {
  Statement &S = M.Statements[Sum.Statement];
  const Operation &Store = S.Body[Sum.Store];
  Operation Combine = S.Body[Store.Operands.front()];
  unsigned Whole = S.Accesses[Store.Ref].Array, Partial = M.Arrays.size();
  ValueType Type = M.Arrays[Whole].Element;
  std::string Name = M.Arrays[Whole].Name + "_of_" + S.Name;
  M.Arrays.push_back(
      {Name, Sum.Loop + S.depth() - Kept, Type, /*IsTemporary=*/true});
  isl::map Keep = isl::set::universe(S.Domain.get_space())
                      .identity()
                      .project_out(isl::dim::out, Sum.Loop, Kept - Sum.Loop);
  isl::map Cells = S.Accesses[Store.Ref].Relation.apply_domain(Keep);
  auto AddAccess = [&](Statement &To, unsigned Array, bool IsWrite) {
    isl::map Touched = Array == Partial
                           ? isl::set::universe(To.Domain.get_space())
                                 .identity()
                                 .set_range_tuple(Name)
                           : Cells.set_domain_tuple(To.Name);
    To.Accesses.push_back(makeAccess(Array, IsWrite, Touched, To.Domain));
  };
  for (Access &A : S.Accesses)
    if (A.Array == Whole)
      A = makeAccess(Partial, A.IsWrite, Keep.set_range_tuple(Name), S.Domain);

  makeRoom(M, S.Position, Sum.Loop);
  int Place = S.Position[Sum.Loop];
  Statement Start = besideLoops(S, "start_", Keep, Sum.Loop, Kept, Place - 1);
  AddAccess(Start, Partial, /*IsWrite=*/true);
  Start.Body = {{Operation::Index, 0, Type}, {Operation::Store, 0, Type, {0}}};
  if (std::optional<int64_t> Identity = identityOf(Combine.Combines, Type)) {
    Start.Indices.emplace_back(AffineForm{{}, {}, *Identity}.on(Start));
  } else {
    AddAccess(Start, Whole, /*IsWrite=*/false);
    Start.Body.front() = {Operation::Load, 1, Type};
  }

  Statement Total = besideLoops(S, "total_", Keep, Sum.Loop, Kept, Place + 1);
  AddAccess(Total, Whole, /*IsWrite=*/false);
  AddAccess(Total, Partial, /*IsWrite=*/false);
  AddAccess(Total, Whole, /*IsWrite=*/true);
  Combine.Operands = {0, 1};
  Total.Body = {{Operation::Load, 0, Type},
                {Operation::Load, 1, Type},
                Combine,
                {Operation::Store, 2, Type, {2}}};

  for (const Statement *New : {&Start, &Total})
    M.Statements.insert(find_if(M.Statements,
                                [&](const Statement &Other) {
                                  return New->Position < Other.Position;
                                }),
                        *New);
}

void isochron::keepPartialResults(Model &M) {
  for (unsigned Which = 0; Which < M.Statements.size(); ++Which)
    for (Accumulation Sum : findAccumulations(M, Which)) {
      const Statement &S = M.Statements[Which];
      const Array &Of = M.Arrays[S.Accesses[S.Body[Sum.Store].Ref].Array];
      if (S.depth() < 2 || Sum.Loop != 0 || Of.Rank != 0 ||
          Of.Element.Kind != ValueType::Integer)
        continue;
      Budget Work(M.Context.ctx(), ExpansionOperations);
      Model Expanded = M;
      expandAccumulation(Expanded, Sum, S.depth() - 1);
      if (!Work.failed())
        M = std::move(Expanded);
      break;
    }
}
