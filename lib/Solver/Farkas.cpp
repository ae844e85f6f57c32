#include "isochron/Solver/Farkas.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace isochron;

static constexpr unsigned long FarkasOperations = 200'000;
static constexpr size_t CacheCapacity = 1 << 14;
static constexpr int64_t LargestBound = int64_t(1) << 28;
static constexpr long LargestEntry = (1L << 31) - 1;

/// Appends the rows of \p Matrix to \p Rows, from column \p First on. Returns
/// whether all of them were small enough.
static bool takeRows(isl_mat *Matrix, int First, std::vector<IntVector> &Rows) {
  bool AllTaken = Matrix != nullptr;
  for (int R = 0, NumRows = isl_mat_rows(Matrix); R < NumRows; ++R) {
    IntVector Row;
    bool Fits = true;
    for (int C = First, End = isl_mat_cols(Matrix); Fits && C < End; ++C) {
      isl::val Entry = isl::manage(isl_mat_get_element_val(Matrix, R, C));
      Fits = !Entry.is_null() &&
             isl_val_cmp_si(Entry.get(), LargestEntry) <= 0 &&
             isl_val_cmp_si(Entry.get(), -LargestEntry) >= 0;
      if (Fits)
        Row.push_back(isl_val_get_num_si(Entry.get()));
    }
    if (Fits)
      Rows.push_back(std::move(Row));
    AllTaken &= Fits;
  }
  isl_mat_free(Matrix);
  return AllTaken;
}

static bool takeConstraints(const isl::basic_set &Set, int First,
                            Polyhedron &P) {
  bool AllTaken = takeRows(
      isl_basic_set_equalities_matrix(Set.get(), isl_dim_cst, isl_dim_param,
                                      isl_dim_set, isl_dim_div),
      First, P.Equalities);
  return takeRows(isl_basic_set_inequalities_matrix(Set.get(), isl_dim_cst,
                                                    isl_dim_param, isl_dim_set,
                                                    isl_dim_div),
                  First, P.Inequalities) &&
         AllTaken;
}

std::optional<std::vector<Polyhedron>>
isochron::toPolyhedra(const isl::set &Set) {
  isl::basic_set_list Pieces =
      isl::manage(isl_set_get_basic_set_list(Set.get()));
  if (Pieces.is_null())
    return std::nullopt;
  std::vector<Polyhedron> Result;
  for (int I = 0, End = isl_basic_set_list_size(Pieces.get()); I < End; ++I) {
    isl::basic_set Piece = isl::manage(
        isl_basic_set_remove_divs(isl_basic_set_list_get_at(Pieces.get(), I)));
    if (Piece.is_null())
      return std::nullopt;
    Polyhedron &P = Result.emplace_back();
    P.Dimension = isl_basic_set_dim(Piece.get(), isl_dim_all);
    // A constraint left out only makes the polyhedron larger.
    takeConstraints(Piece, 0, P);
    llvm::erase_if(P.Inequalities, [&](const IntVector &Row) {
      return std::abs(Row[0]) > LargestBound;
    });
    sortUnique(P.Inequalities);
  }
  return Result;
}

static isl_mat *toMatrix(isl_ctx *Ctx, llvm::ArrayRef<IntVector> Rows,
                         unsigned Columns) {
  isl_mat *Matrix = isl_mat_alloc(Ctx, Rows.size(), Columns);
  for (auto [R, Row] : llvm::enumerate(Rows))
    for (auto [C, Entry] : llvm::enumerate(Row))
      Matrix = isl_mat_set_element_val(Matrix, static_cast<int>(R),
                                       static_cast<int>(C),
                                       isl_val_int_from_si(Ctx, Entry));
  return Matrix;
}

isl::basic_set isochron::toBasicSet(isl::ctx Ctx, const Polyhedron &P) {
  return isl::manage(isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(Ctx.get(), 0, P.Dimension),
      toMatrix(Ctx.get(), P.Equalities, P.Dimension + 1),
      toMatrix(Ctx.get(), P.Inequalities, P.Dimension + 1), isl_dim_cst,
      isl_dim_param, isl_dim_set, isl_dim_div));
}

static std::optional<Generators> computeGenerators(isl_ctx *Ctx,
                                                   const Polyhedron &P) {
  Budget Work(Ctx, FarkasOperations);
  isl::basic_set Coefficients =
      isl::manage(isl_basic_set_coefficients(toBasicSet(Ctx, P).release()));
  Polyhedron Dual;
  if (!takeConstraints(Coefficients, 1, Dual) || Work.failed())
    return std::nullopt;
  Generators Result = std::move(Dual.Inequalities);
  for (const IntVector &Line : Dual.Equalities) {
    Result.push_back(Line);
    Result.push_back(negated(Line));
  }
  sortUnique(Result);
  return Result;
}

std::optional<Generators> isochron::findGenerators(const Polyhedron &P) {
  thread_local IslContext Ctx = makeIslContext();
  thread_local std::map<std::vector<int64_t>, std::optional<Generators>> Cache;

  std::vector<int64_t> Key{P.Dimension,
                           static_cast<int64_t>(P.Equalities.size())};
  for (const IntVector &Row :
       llvm::concat<const IntVector>(P.Equalities, P.Inequalities))
    llvm::append_range(Key, Row);
  if (Cache.size() == CacheCapacity)
    Cache.clear();
  auto [Entry, IsNew] = Cache.try_emplace(std::move(Key));
  if (IsNew)
    Entry->second = computeGenerators(Ctx.get(), P);
  return Entry->second;
}

std::optional<Generators>
isochron::findHullGenerators(llvm::ArrayRef<Polyhedron> Pieces) {
  Generators Result;
  for (const Polyhedron &Piece : Pieces) {
    std::optional<Generators> Own = findGenerators(Piece);
    if (!Own)
      return std::nullopt;
    llvm::append_range(Result, *Own);
  }
  sortUnique(Result);
  return Result;
}

/// The rays of the cone of vectors whose product with all of \p Rays is
/// non-negative.
static std::optional<Generators> findDualCone(const Generators &Rays,
                                              unsigned Dimension) {
  Polyhedron Cone{Dimension};
  for (const IntVector &Ray : Rays)
    Cone.Inequalities.emplace_back(1).append(Ray);
  std::optional<Generators> Dual = findGenerators(Cone);
  if (!Dual)
    return std::nullopt;
  llvm::erase_if(*Dual, [](const IntVector &G) { return G[0] != 0; });
  for (IntVector &Ray : *Dual)
    Ray.erase(Ray.begin());
  return Dual;
}

Generators isochron::removeRedundant(Generators Given) {
  sortUnique(Given);
  if (Given.size() < 2)
    return Given;
  unsigned Dimension = Given.front().size();
  if (std::optional<Generators> Dual = findDualCone(Given, Dimension))
    if (std::optional<Generators> Minimal = findDualCone(*Dual, Dimension))
      return *Minimal;
  return Given;
}
