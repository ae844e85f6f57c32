#include "isochron/Dependence/PartialResults.h"
#include "isochron/Dependence/Reductions.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Reader.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

constexpr unsigned long ExpansionOperations = 500'000;

static int64_t identityOf(Operation::Combiner Combines, unsigned Bits) {
  switch (Combines) {
  case Operation::Mul:
    return 1;
  case Operation::Min:
    return APInt::getSignedMaxValue(Bits).getSExtValue();
  case Operation::Max:
    return APInt::getSignedMinValue(Bits).getSExtValue();
  case Operation::UMin:
  case Operation::And:
    return -1;
  default:
    return 0;
  }
}

static void addAccess(Statement &S, unsigned Which, const Array &Of,
                      bool IsWrite) {
  isl::map Cells =
      isl::multi_aff(AffineForm::iterator(S.depth() - 1, S.depth()).on(S))
          .as_map();
  if (Of.Rank == 0)
    Cells = Cells.project_out(isl::dim::out, 0, 1);
  S.Accesses.push_back(
      makeAccess(Which, IsWrite, Cells.set_range_tuple(Of.Name), S.Domain));
}

/// An empty statement over the values of the innermost iterator of \p S.
static Statement besideNest(const Statement &S, StringRef Prefix, int Place) {
  std::string Name = (Prefix + S.Name).str();
  isl::set Values = S.Domain.project_out(isl::dim::set, 0, S.depth() - 1);
  Statement Beside{
      Name, Values.set_tuple_id(Name), {S.Iterators.back()}, {Place, 0}};
  Beside.Line = S.Line;
  return Beside;
}

/// The store of the reduction that statement \p Which makes, if it is to
/// expand.
static const Operation *findUpdate(const Model &M, unsigned Which) {
  const Statement &S = M.Statements[Which];
  if (S.depth() < 2)
    return nullptr;
  std::vector<Operation::Combiner> Updates = findReductions(S);
  for (const Operation &Op : S.Body) {
    if (Op.Kind != Operation::Store || Updates[Op.Ref] == Operation::None)
      continue;
    unsigned Target = S.Accesses[Op.Ref].Array;
    const Array &Of = M.Arrays[Target];
    if (Of.Rank == 0 && Of.Element.Kind == ValueType::Integer &&
        Of.Element.Bits >= 8 && Of.Element.Bits <= 64 &&
        S.Body[Op.Operands.front()].Operands.size() == 2 &&
        count_if(S.Accesses,
                 [&](const Access &A) { return A.Array == Target; }) == 2 &&
        none_of(findUsers(M, Target), [&](unsigned User) {
          return User != Which &&
                 M.Statements[User].Position.front() == S.Position.front();
        }))
      return &Op;
  }
  return nullptr;
}

static void expand(Model &M, unsigned Which, const Operation &Store) {
  Statement &S = M.Statements[Which];
  Operation Combine = S.Body[Store.Operands.front()];
  unsigned Scalar = S.Accesses[Store.Ref].Array, Partial = M.Arrays.size();
  ValueType Type = M.Arrays[Scalar].Element;
  M.Arrays.push_back(
      {M.Arrays[Scalar].Name + "_of_" + S.Name, 1, Type, /*IsTemporary=*/true});
  for (unsigned Ref = 0; Ref < S.Accesses.size(); ++Ref)
    if (S.Accesses[Ref].Array == Scalar) {
      addAccess(S, Partial, M.Arrays.back(), S.Accesses[Ref].IsWrite);
      S.Accesses[Ref] = S.Accesses.back();
      S.Accesses.pop_back();
    }

  int Place = S.Position.front();
  for (Statement &Other : M.Statements)
    Other.Position.front() +=
        (Other.Position.front() >= Place) + (Other.Position.front() > Place);
  Statement Start = besideNest(S, "start_", Place);
  Start.Indices.emplace_back(
      AffineForm{{}, {}, identityOf(Combine.Combines, Type.Bits)}.on(Start));
  addAccess(Start, Partial, M.Arrays.back(), /*IsWrite=*/true);
  Start.Body = {{Operation::Index, 0, Type}, {Operation::Store, 0, Type, {0}}};

  Statement Total = besideNest(S, "total_", Place + 2);
  addAccess(Total, Scalar, M.Arrays[Scalar], /*IsWrite=*/false);
  addAccess(Total, Partial, M.Arrays.back(), /*IsWrite=*/false);
  addAccess(Total, Scalar, M.Arrays[Scalar], /*IsWrite=*/true);
  Combine.Operands = {0, 1};
  Total.Body = {{Operation::Load, 0, Type},
                {Operation::Load, 1, Type},
                Combine,
                {Operation::Store, 2, Type, {2}}};

  for (const Statement *New : {&Start, &Total})
    M.Statements.insert(find_if(M.Statements,
                                [&](const Statement &Other) {
                                  return Other.Position.front() >
                                         New->Position.front();
                                }),
                        *New);
}

void isochron::keepPartialResults(Model &M) {
  for (unsigned Which = 0; Which < M.Statements.size(); ++Which) {
    const Operation *Store = findUpdate(M, Which);
    if (!Store)
      continue;
    Budget Work(M.Context.ctx(), ExpansionOperations);
    Model Expanded = M;
    expand(Expanded, Which, *Store);
    if (!Work.failed())
      M = std::move(Expanded);
  }
}
