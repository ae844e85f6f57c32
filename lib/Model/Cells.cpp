#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

isl::map isochron::cellsAt(const isl::set &Domain,
                           ArrayRef<isl::pw_aff> Subscripts,
                           const std::string &Name) {
  isl::map Cells = isl::map::from_domain(Domain);
  for (const isl::pw_aff &Subscript : Subscripts)
    Cells = Cells.flat_range_product(isl::map::from_pw_aff(Subscript));
  return isl::manage(
      isl_map_set_tuple_name(Cells.release(), isl_dim_out, Name.c_str()));
}

/// Whether the subscripts say which cell the access touches, if it happens.
static bool namesItsCell(const Statement &S, unsigned Which) {
  unsigned Place = S.placeOf(Which);
  return Place < S.Body.size() ? !S.Body[Place].Offset
                               : !S.Accesses[Which].IsUncertain;
}

unsigned isochron::findSameCell(const Statement &S, unsigned Which) {
  const Access &A = S.Accesses[Which];
  auto IsSame = [](const isl::pw_aff &L, const isl::pw_aff &R) {
    return isl_pw_aff_plain_is_equal(L.get(), R.get()) == isl_bool_true;
  };
  if (!namesItsCell(S, Which))
    return Which;
  for (unsigned Earlier = 0; Earlier < Which; ++Earlier) {
    const Access &Other = S.Accesses[Earlier];
    if (Other.Array == A.Array &&
        equal(Other.Subscripts, A.Subscripts, IsSame) &&
        namesItsCell(S, Earlier))
      return Earlier;
  }
  return Which;
}

bool isochron::isAlwaysTouched(const Statement &S, unsigned Which) {
  unsigned Cell = findSameCell(S, Which);
  return any_of(enumerate(S.Accesses), [&](auto Other) {
    return !Other.value().IsUncertain && findSameCell(S, Other.index()) == Cell;
  });
}

std::optional<unsigned>
isochron::findDimensionFollowing(const Model &M, unsigned Array,
                                 ArrayRef<unsigned> Statements, const Row &R) {
  auto Follows = [&](unsigned Dim, unsigned Which) {
    const Statement &S = M.Statements[Which];
    return all_of(S.Accesses, [&](const Access &A) {
      return A.Array != Array ||
             S.Domain.is_subset(A.Subscripts[Dim].eq_set(R.at(Which).on(S)))
                 .is_true();
    });
  };
  for (unsigned Dim = 0; Dim < M.Arrays[Array].Rank; ++Dim)
    if (all_of(Statements, [&](unsigned S) { return Follows(Dim, S); }))
      return Dim;
  return std::nullopt;
}

std::vector<unsigned> isochron::findUsers(const Model &M, unsigned Array) {
  std::vector<unsigned> Users;
  for (auto [Which, S] : enumerate(M.Statements))
    if (any_of(S.Accesses, [&](const Access &A) { return A.Array == Array; }))
      Users.push_back(Which);
  return Users;
}

uint32_t isochron::iteratorsOf(const isl::pw_aff &Function) {
  unsigned Depth = std::max(0, isl_pw_aff_dim(Function.get(), isl_dim_in));
  uint32_t Mask = 0;
  bool IsPiecewise = isPiecewise(Function);
  Function.foreach_piece([&](const isl::set &Where, const isl::aff &Aff) {
    for (unsigned I = 0; I < Depth; ++I)
      if (isl_aff_involves_dims(Aff.get(), isl_dim_in, I, 1) == isl_bool_true ||
          (IsPiecewise && isl_set_involves_dims(Where.get(), isl_dim_set, I,
                                                1) == isl_bool_true))
        Mask |= 1U << I;
    return isl::stat::ok();
  });
  return Mask;
}

std::pair<isl::set, isl::aff>
isochron::findMainPiece(const isl::pw_aff &Function) {
  std::pair<isl::set, isl::aff> Main;
  int Most = -1;
  Function.foreach_piece([&](const isl::set &Where, const isl::aff &Aff) {
    // Among equals, one without divisions.
    int Used = 2 * popcount(iteratorsOf(Aff)) +
               (isl_aff_involves_locals(Aff.get()) == isl_bool_false);
    if (Used > Most) {
      Most = Used;
      Main = {Where, Aff};
    }
    return isl::stat::ok();
  });
  return Main;
}
