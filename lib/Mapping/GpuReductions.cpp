#include "GpuReductions.h"
#include "GpuPhase.h"
#include "isochron/Dependence/PartialResults.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/StringMap.h"

using namespace isochron;
using namespace llvm;

namespace {

/// One thread runs a shorter reduction than this.
constexpr double ShortestSpread = 1024;
constexpr double ManyPartials = 65536, FewPartials = 256;
/// Each costs two statements and two launches.
constexpr unsigned MostExpansions = 12;

/// The typical lengths of each statement's loops, by its name.
using Lengths = StringMap<Vector>;

} // namespace

/// Replaces iterator \p Loop by its quotient and remainder, in the same order.
static void stripMine(Statement &S, unsigned Loop, int64_t Size) {
  isl_space *Old = S.Domain.get_space().release();
  isl_space *New = isl_space_set_tuple_name(
      isl_space_add_dims(isl_space_copy(Old), isl_dim_set, 1), isl_dim_set,
      S.Name.c_str());
  Statement Wider{S.Name, isl::manage(isl_set_universe(isl_space_copy(New))),
                  S.Iterators};
  Wider.Iterators[Loop] += "/" + std::to_string(Size);
  Wider.Iterators.insert(Wider.Iterators.begin() + Loop + 1,
                         S.Iterators[Loop] + "%" + std::to_string(Size));
  isl::multi_aff Back = isl::manage(
      isl_multi_aff_zero(isl_space_map_from_domain_and_range(New, Old)));
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    AffineForm Form = AffineForm::iterator(Dim + (Dim >= Loop), Wider.depth());
    Form.Iterators[Loop] = Dim == Loop ? Size : 0;
    Back = Back.set_at(Dim, Form.on(Wider));
  }
  S.Iterators = Wider.Iterators;
  S.Position.insert(S.Position.begin() + Loop + 1, 0);
  isl::set Domain = isl::manage(isl_set_upper_bound_si(
      isl_set_lower_bound_si(S.Domain.preimage(Back).release(), isl_dim_set,
                             Loop + 1, 0),
      isl_dim_set, Loop + 1, Size - 1));
  S = reindex(S, S.Name, Domain, Back);
}

/// Strip-mines every statement in loop \p Loop around statement \p Which.
static void splitLoop(Model &M, Lengths &Known, unsigned Which, unsigned Loop,
                      int64_t Size) {
  const Statement Member = M.Statements[Which];
  for (Statement &S : M.Statements) {
    if (countSharedLoops(S, Member) <= Loop)
      continue;
    stripMine(S, Loop, Size);
    Vector &Own = Known[S.Name];
    Own[Loop] = std::ceil(Own[Loop] / Size);
    Own.insert(Own.begin() + Loop + 1, Size);
  }
}

static bool spread(Model &M, Lengths &Known, Accumulation Sum) {
  const Statement &S = M.Statements[Sum.Statement];
  std::string Name = S.Name;
  ArrayRef<double> Extents = Known[Name];
  uint32_t Moving = 0;
  for (const isl::pw_aff &Subscript :
       S.Accesses[S.Body[Sum.Store].Ref].Subscripts)
    Moving |= iteratorsOf(Subscript);
  double Cells = 1, Terms = product_of(Extents.drop_front(Sum.Loop));
  for (auto [Dim, Extent] : enumerate(Extents))
    Cells *= Moving >> Dim & 1 ? Extent : 1;
  if (Terms < ShortestSpread || Cells >= AmpleThreads)
    return false;

  // Inner loops have partial results for all their values, while there is room.
  double Room = Terms >= 4 * ManyPartials ? ManyPartials : FewPartials;
  unsigned Kept = S.depth();
  while (Kept > Sum.Loop + 1 && Extents[Kept - 1] <= Room)
    Room /= Extents[--Kept];
  if (Room >= 2)
    splitLoop(M, Known, Sum.Statement, Kept - 1, bit_floor(uint64_t(Room)));
  Vector Beside = Known[Name];
  Beside.erase(Beside.begin() + Sum.Loop, Beside.begin() + Kept);
  expandAccumulation(M, Sum, Kept);
  for (const Statement &Other : M.Statements)
    Known.try_emplace(Other.Name, Beside);
  return true;
}

bool isochron::spreadReductions(Model &M, std::vector<Profile> &Profiles) {
  Lengths Known;
  for (auto [S, P] : zip(M.Statements, Profiles))
    Known[S.Name] = P.Extents;
  unsigned Expansions = 0;
  // A total comes after its terms, and is spread in its turn.
  for (unsigned Which = 0;
       Which < M.Statements.size() && Expansions < MostExpansions; ++Which) {
    std::vector<Accumulation> Sums = findAccumulations(M, Which);
    if (Sums.size() == 1 && spread(M, Known, Sums.front())) {
      ++Expansions;
      // The statement that clears the partial results has gone before this one.
      ++Which;
    }
  }
  if (Expansions == 0)
    return false;
  Profiles.clear();
  for (const Statement &S : M.Statements) {
    Profile &P = Profiles.emplace_back(profileStatement(M, S));
    P.Extents = Known[S.Name];
    P.Instances = product_of(P.Extents);
  }
  return true;
}
