#include "isochron/Solver/Farkas.h"
#include "DoubleDescription.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace isochron;

static constexpr size_t CacheCapacity = 1 << 14;
static constexpr long LargestEntry = 1L << 28;

/// Returns the rows of \p Matrix, which it frees, except those with a huge
/// entry. A constraint left out only makes a polyhedron larger.
static std::vector<IntVector> takeRows(isl_mat *Matrix) {
  std::vector<IntVector> Rows;
  int NumColumns = isl_mat_cols(Matrix);
  for (int R = 0, NumRows = isl_mat_rows(Matrix); R < NumRows; ++R) {
    IntVector Row;
    for (int C = 0; C < NumColumns; ++C) {
      isl::val Entry = isl::manage(isl_mat_get_element_val(Matrix, R, C));
      if (Entry.is_null() || isl_val_cmp_si(Entry.get(), LargestEntry) > 0 ||
          isl_val_cmp_si(Entry.get(), -LargestEntry) < 0)
        break;
      Row.push_back(isl_val_get_num_si(Entry.get()));
    }
    if (Row.size() == static_cast<size_t>(NumColumns))
      Rows.push_back(std::move(Row));
  }
  isl_mat_free(Matrix);
  return Rows;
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
    P.Equalities = takeRows(isl_basic_set_equalities_matrix(
        Piece.get(), isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div));
    P.Inequalities = takeRows(isl_basic_set_inequalities_matrix(
        Piece.get(), isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div));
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
  return toBasicSet(isl::space(Ctx, 0, P.Dimension), P);
}

isl::basic_set isochron::toBasicSet(const isl::space &Space,
                                    const Polyhedron &P) {
  if (Space.is_null())
    return {};
  isl::ctx Ctx = Space.ctx();
  return isl::manage(isl_basic_set_from_constraint_matrices(
      Space.copy(), toMatrix(Ctx.get(), P.Equalities, P.Dimension + 1),
      toMatrix(Ctx.get(), P.Inequalities, P.Dimension + 1), isl_dim_cst,
      isl_dim_param, isl_dim_set, isl_dim_div));
}

static std::optional<Generators> computeGenerators(const Polyhedron &P) {
  std::vector<IntVector> Inequalities{{1}};
  llvm::append_range(Inequalities, P.Inequalities);
  std::optional<Generators> Rays =
      findRays(1 + P.Dimension, P.Equalities, Inequalities);
  bool HasVertex = Rays && !Rays->empty() && Rays->back()[0] != 0;
  return Rays && !HasVertex ? Generators() : Rays;
}

std::optional<Generators> isochron::findGenerators(const Polyhedron &P) {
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
    Entry->second = computeGenerators(P);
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

Generators isochron::removeRedundant(Generators Given) {
  sortUnique(Given);
  if (Given.size() < 2)
    return Given;
  unsigned Dimension = Given.front().size();
  if (std::optional<Generators> Dual = findRays(Dimension, {}, Given))
    if (std::optional<Generators> Minimal = findRays(Dimension, {}, *Dual))
      return *Minimal;
  return Given;
}
