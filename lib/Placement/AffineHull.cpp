#include "isochron/Placement/AffineHull.h"
#include "isochron/Solver/Farkas.h"
#include "isochron/Support/Refusal.h"

using namespace isochron;
using namespace llvm;

Expected<AffineHull> isochron::findAffineHull(const isl::set &Set) {
  std::optional<std::vector<Polyhedron>> Hull = toPolyhedra(Set.affine_hull());
  if (!Hull)
    return refuse("finding an affine hull exceeded its budget");
  if (Hull->empty())
    return AffineHull();
  unsigned Size = 1 + Hull->front().Dimension;
  std::vector<IntVector> Normals = Hull->front().Equalities;
  std::optional<std::vector<IntVector>> Span = findKernel(Normals, Size);
  Normals.emplace_back(Size)[0] = 1;
  std::optional<std::vector<IntVector>> Growth = findKernel(Normals, Size);
  for (int Fixed = 1; Fixed <= isl_set_dim(Set.get(), isl_dim_param); ++Fixed)
    Normals.emplace_back(Size)[Fixed] = 1;
  std::optional<std::vector<IntVector>> Directions = findKernel(Normals, Size);
  if (!Span || !Growth || !Directions)
    return refuse("an affine hull has too large coefficients");
  return AffineHull{std::move(*Span), std::move(*Directions),
                    std::move(*Growth)};
}
