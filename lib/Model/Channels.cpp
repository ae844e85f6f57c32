#include "isochron/Model/Channels.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long JoiningOperations = 2'000'000;
/// More channels would fill the lanes by themselves.
constexpr int64_t MostChannels = 6;

/// The loop at depth Level, and the one inside it that counts to Channels.
struct LoopPair {
  SmallVector<int, 5> Position;
  unsigned Level;
  int64_t Channels;

  bool surrounds(const Statement &S) const {
    return S.depth() > Level && ArrayRef(S.Position).take_front(Level + 1) ==
                                    ArrayRef(Position).drop_back();
  }
  bool holds(const Statement &S) const {
    return S.depth() > Level + 1 &&
           ArrayRef(S.Position).take_front(Level + 2) == ArrayRef(Position);
  }
};

} // namespace

/// At a clamped border, the channel has to be worked out.
static bool hasDivisions(const isl::pw_aff &Function) {
  return isl_aff_involves_locals(findMainPiece(Function).second.get()) !=
         isl_bool_false;
}

/// Has subscript \p Dim of \p A take in the one before it. A temporary loses
/// that one; in the program's own array it becomes zero.
static void flatten(Access &A, unsigned Dim, int64_t Channels,
                    bool IsTemporary) {
  isl::pw_aff &Pixel = A.Subscripts[Dim - 1];
  A.Subscripts[Dim] = Pixel.scale(Channels).add(A.Subscripts[Dim]);
  if (IsTemporary)
    A.Subscripts.erase(&Pixel);
  else
    Pixel = isl::manage(isl_pw_aff_zero_on_domain(
        isl_local_space_from_space(isl_pw_aff_get_domain_space(Pixel.get()))));
}

/// Flattens each array in which the inner loop of \p Pair moves a subscript.
static bool flattenArrays(Model &M, const LoopPair &Pair) {
  std::map<unsigned, unsigned> ChannelDims;
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      for (auto [Dim, Subscript] : enumerate(A.Subscripts))
        if (Pair.holds(S) && iteratorsOf(Subscript) >> (Pair.Level + 1) & 1)
          ChannelDims[A.Array] = Dim;
  for (auto [Which, Dim] : ChannelDims) {
    Array &Of = M.Arrays[Which];
    if (Of.IsTemporary ? Dim == 0
                       : Of.RowLength != Pair.Channels || Dim + 1 != Of.Rank)
      return false;
    for (Statement &S : M.Statements)
      for (Access &A : S.Accesses) {
        if (A.Array != Which)
          continue;
        // Other subscripts could make two cells of a temporary one.
        if (Of.IsTemporary &&
            !(Pair.holds(S) &&
              isl_pw_aff_is_equal(
                  A.Subscripts[Dim].get(),
                  isl::pw_aff(iteratorOf(S, Pair.Level + 1)).get()) ==
                  isl_bool_true))
          return false;
        flatten(A, Dim, Pair.Channels, Of.IsTemporary);
        A.Relation = cellsAt(S.Domain, A.Subscripts, Of.Name);
      }
    Of.Rank -= Of.IsTemporary;
  }
  return true;
}

/// Fails if anything in \p S still tells pixels from channels.
static bool joinLoops(const Model &M, Statement &S, const LoopPair &Pair) {
  unsigned Level = Pair.Level;
  isl::multi_aff Joining =
      isl::multi_aff::identity_on_domain(S.Domain.get_space());
  Joining = Joining.set_at(
      Level,
      iteratorOf(S, Level).scale(Pair.Channels).add(iteratorOf(S, Level + 1)));
  isl::set Joined =
      S.Domain.apply(Joining.as_map()).project_out(isl::dim::set, Level + 1, 1);
  isl::set Domain = Joined.remove_divs().coalesce();
  if (!Domain.is_subset(Joined).is_true())
    return false;

  isl::multi_aff Original =
      isl::manage(isl_multi_aff_zero(isl_space_map_from_domain_and_range(
          Domain.get_space().release(), S.Domain.get_space().release())));
  auto Own = [&](unsigned Dim) {
    return isl::aff::var_on_domain(isl::local_space(Domain.get_space()),
                                   isl::dim::set, Dim);
  };
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim)
    Original = Original.set_at(Dim, Own(Dim - (Dim > Level)));
  Original =
      Original.set_at(Level, Own(Level).scale_down(Pair.Channels).floor())
          .set_at(Level + 1, Own(Level).mod(Pair.Channels));
  S = reindex(S, S.Name, Domain, Original);
  S.Iterators[Level] += "_" + S.Iterators[Level + 1];
  S.Iterators.erase(&S.Iterators[Level + 1]);
  S.Position.erase(&S.Position[Level + 1]);
  for (Access &A : S.Accesses) {
    if (any_of(A.Subscripts, hasDivisions))
      return false;
    A.Relation = cellsAt(S.Domain, A.Subscripts, M.Arrays[A.Array].Name);
  }
  return none_of(S.Indices, hasDivisions);
}

static bool countsChannels(const Statement &S, const LoopPair &Pair) {
  int Inner = static_cast<int>(Pair.Level) + 1;
  return Pair.holds(S) && S.Domain.dim_min_val(Inner).is_zero().is_true() &&
         S.Domain.dim_max_val(Inner).eq(Pair.Channels - 1).is_true();
}

static bool tryJoining(Model &M, const LoopPair &Pair, const Budget &Work) {
  if (!all_of(M.Statements, [&](const Statement &S) {
        return !Pair.surrounds(S) || countsChannels(S, Pair);
      }))
    return false;
  Model Joined = M;
  auto Join = [&](Statement &S) {
    return !Pair.holds(S) || joinLoops(Joined, S, Pair);
  };
  if (!flattenArrays(Joined, Pair) || !all_of(Joined.Statements, Join) ||
      Work.failed())
    return false;
  M = std::move(Joined);
  return true;
}

bool isochron::joinChannels(Model &M) {
  Budget Work(M.Context.ctx(), JoiningOperations);
  SmallSet<int64_t, 4> Counts;
  for (const Array &A : M.Arrays)
    if (A.RowLength >= 2 && A.RowLength <= MostChannels)
      Counts.insert(A.RowLength);
  bool HasJoined = false;
  for (int64_t Channels : Counts)
    for (unsigned Which = 0; Which < M.Statements.size(); ++Which)
      for (unsigned Level = 0; Level + 1 < M.Statements[Which].depth();
           ++Level) {
        LoopPair Pair{M.Statements[Which].Position, Level, Channels};
        Pair.Position.truncate(Level + 2);
        if (!Work.failed() &&
            (Which == 0 || !Pair.surrounds(M.Statements[Which - 1])))
          HasJoined |= tryJoining(M, Pair, Work);
      }
  return HasJoined;
}
