#include "isochron/Model/Unroll.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"
#include "isl/ilp.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

namespace {
constexpr unsigned long UnrollingOperations = 5'000'000;
constexpr unsigned LongestBody = 256;
/// A loop over outputs could fill the lanes, so it has to be shorter.
constexpr long MostOutputs = 4, MostTerms = 7;
} // namespace

void isochron::forEachOperand(Operation &Op,
                              function_ref<void(unsigned &)> Visit) {
  for_each(Op.Operands, Visit);
  for (std::optional<unsigned> *Extra : {&Op.Predicate, &Op.Offset})
    if (*Extra)
      Visit(**Extra);
}

/// Appends to \p Into the instances of \p From that \p Instance gives.
static void append(Statement &Into, const Statement &From,
                   const isl::multi_aff &Instance) {
  unsigned First = Into.Body.size();
  for (Operation Op : From.Body) {
    forEachOperand(Op, [&](unsigned &Operand) { Operand += First; });
    if (Op.isAccess())
      Op.Ref += Into.Accesses.size();
    else if (Op.Kind == Operation::Index)
      Op.Ref += Into.Indices.size();
    Into.Body.push_back(std::move(Op));
  }
  for (Access A : From.Accesses) {
    A.Relation = A.Relation.preimage_domain(Instance);
    for (isl::pw_aff &Subscript : A.Subscripts)
      Subscript = Subscript.pullback(Instance);
    Into.Accesses.push_back(std::move(A));
  }
  for (const isl::pw_aff &Index : From.Indices)
    Into.Indices.push_back(Index.pullback(Instance));
}

/// Passes values from stores to the loads that follow, and drops the stores
/// that are then overwritten or that \p IsRead says nothing reads.
static void forwardStores(Statement &S, function_ref<bool(unsigned)> IsRead) {
  std::vector<unsigned> Replacement(S.Body.size());
  std::iota(Replacement.begin(), Replacement.end(), 0);
  std::vector<bool> IsDead(S.Body.size());
  // For each array, its last access if that was a certain store.
  std::map<unsigned, unsigned> LastStore;
  for (auto [Position, Op] : enumerate(S.Body)) {
    forEachOperand(Op,
                   [&](unsigned &Operand) { Operand = Replacement[Operand]; });
    if (!Op.isAccess())
      continue;
    const Access &A = S.Accesses[Op.Ref];
    auto Last = LastStore.find(A.Array);
    bool Follows =
        Last != LastStore.end() && !Op.Predicate &&
        findSameCell(S, S.Body[Last->second].Ref) == findSameCell(S, Op.Ref);
    if (Follows && !A.IsWrite) {
      Replacement[Position] = S.Body[Last->second].Operands.front();
      IsDead[Position] = true;
      continue;
    }
    if (Follows)
      IsDead[Last->second] = true;
    LastStore.erase(A.Array);
    if (A.IsWrite && !A.IsUncertain && !Op.Predicate)
      LastStore[A.Array] = Position;
    if (A.IsWrite && !IsRead(A.Array))
      IsDead[Position] = true;
  }
  std::vector<Operation> Body;
  std::vector<Access> Accesses;
  for (auto [Position, Op] : enumerate(S.Body)) {
    if (IsDead[Position])
      continue;
    forEachOperand(Op,
                   [&](unsigned &Operand) { Operand = Replacement[Operand]; });
    if (Op.isAccess()) {
      Accesses.push_back(S.Accesses[Op.Ref]);
      Op.Ref = Accesses.size() - 1;
    }
    Replacement[Position] = Body.size();
    Body.push_back(Op);
  }
  S.Body = std::move(Body);
  S.Accesses = std::move(Accesses);
}

/// Maps an instance of \p Outer to that of \p Inner with the same iterators and
/// then \p Last, if Inner has one more.
static isl::multi_aff embed(const Statement &Outer, const Statement &Inner,
                            long Last = 0) {
  isl::multi_aff Instance = isl::manage(isl_multi_aff_zero(
      isl_space_map_from_domain_and_range(Outer.Domain.get_space().release(),
                                          Inner.Domain.get_space().release())));
  for (unsigned Dim = 0; Dim < Inner.depth(); ++Dim)
    Instance = Instance.set_at(static_cast<int>(Dim),
                               (Dim < Outer.depth()
                                    ? AffineForm::iterator(Dim, Outer.depth())
                                    : AffineForm{{}, {}, Last})
                                   .on(Outer));
  return Instance;
}

static bool haveOneDomain(const Statement &L, const Statement &R) {
  return L.depth() == R.depth() &&
         ArrayRef(L.Position).drop_back() == ArrayRef(R.Position).drop_back() &&
         R.Domain.preimage(embed(L, R)).is_equal(L.Domain).is_true();
}

/// The loop around \p Body as one statement, if it is short and rectangular.
static std::optional<Statement> unroll(ArrayRef<Statement> Body) {
  const Statement &First = Body.front();
  unsigned Dim = First.depth() - 1, Operations = 0;
  bool MovesOutput = false;
  for (const Statement &S : Body) {
    if (!haveOneDomain(First, S))
      return std::nullopt;
    Operations += S.Body.size();
    for (const Access &A : S.Accesses)
      for (const isl::pw_aff &Subscript : A.Subscripts)
        MovesOutput |= A.IsWrite && (iteratorsOf(Subscript) >> Dim & 1);
  }
  isl::val Low = First.Domain.dim_min_val(static_cast<int>(Dim));
  isl::val High = First.Domain.dim_max_val(static_cast<int>(Dim));
  if (!Low.is_int().is_true() ||
      !High.sub(Low).lt(MovesOutput ? MostOutputs : MostTerms).is_true() ||
      (High.get_num_si() - Low.get_num_si() + 1) * Operations > LongestBody)
    return std::nullopt;

  Statement Whole{First.Name,
                  First.Domain.project_out(isl::dim::set, Dim, 1)
                      .set_tuple_id(First.Domain.get_tuple_id()),
                  First.Iterators, First.Position};
  Whole.Iterators.pop_back();
  Whole.Position.pop_back();
  Whole.Line = First.Line;
  for (long Value = Low.get_num_si(); Value <= High.get_num_si(); ++Value) {
    if (!First.Domain.preimage(embed(Whole, First, Value))
             .is_equal(Whole.Domain)
             .is_true())
      return std::nullopt;
    for (const Statement &S : Body)
      append(Whole, S, embed(Whole, S, Value));
  }
  return Whole;
}

static bool shareATemporary(const Model &M, const Statement &L,
                            const Statement &R) {
  return any_of(L.Accesses, [&](const Access &A) {
    return M.Arrays[A.Array].IsTemporary &&
           any_of(R.Accesses,
                  [&](const Access &B) { return A.Array == B.Array; });
  });
}

/// Joins statement \p Which with its neighbours, and tidies the result.
static void join(const Model &M, std::vector<Statement> &All, size_t Which) {
  auto JoinWithNext = [&](size_t Left) {
    if (Left + 1 >= All.size() ||
        !shareATemporary(M, All[Left], All[Left + 1]) ||
        !haveOneDomain(All[Left], All[Left + 1]))
      return false;
    append(All[Left], All[Left + 1], embed(All[Left], All[Left + 1]));
    All.erase(All.begin() + static_cast<ptrdiff_t>(Left) + 1);
    return true;
  };
  while (Which > 0 && JoinWithNext(Which - 1))
    --Which;
  while (JoinWithNext(Which))
    ;
  forwardStores(All[Which], [](unsigned) { return true; });
  std::vector<bool> IsRead(M.Arrays.size());
  for (const Statement &S : All)
    for (const Access &A : S.Accesses)
      if (!A.IsWrite || !M.Arrays[A.Array].IsTemporary)
        IsRead[A.Array] = true;
  forwardStores(All[Which], [&](unsigned Array) { return IsRead[Array]; });
}

void isochron::unrollShortLoops(Model &M) {
  Budget Work(M.Context.ctx(), UnrollingOperations);
  std::vector<Statement> All = M.Statements;
  for (size_t Begin = 0; Begin < All.size() && !Work.failed();) {
    ArrayRef<int> Loop = ArrayRef(All[Begin].Position).drop_back();
    auto IsInside = [&](const Statement &S) {
      return ArrayRef(S.Position).drop_back().take_front(Loop.size()) == Loop;
    };
    ArrayRef<Statement> Body =
        ArrayRef(All).drop_front(Begin).take_while(IsInside);
    std::optional<Statement> Whole;
    if (Loop.size() > 1 &&
        static_cast<size_t>(count_if(All, IsInside)) == Body.size())
      Whole = unroll(Body);
    if (!Whole) {
      ++Begin;
      continue;
    }
    auto First = All.begin() + static_cast<ptrdiff_t>(Begin);
    All.erase(First + 1, First + static_cast<ptrdiff_t>(Body.size()));
    int Outermost = Whole->Position.front();
    *First = std::move(*Whole);
    join(M, All, Begin);
    // The loop around it may now be short too.
    Begin = find_if(All,
                    [&](const Statement &S) {
                      return S.Position.front() == Outermost;
                    }) -
            All.begin();
  }
  if (!Work.failed())
    M.Statements = std::move(All);
}
