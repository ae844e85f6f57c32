#include "DoubleDescription.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace isochron;
using llvm::ArrayRef;

namespace {

constexpr size_t MaxRays = 256;

struct Ray {
  IntVector Direction;
  /// The inequalities so far that it meets exactly.
  llvm::SmallBitVector Tight;
};

struct Cone {
  std::vector<IntVector> Lines;
  std::vector<Ray> Rays;
  bool Overflowed = false;

  void project(IntVector &V, const IntVector &Along, const IntVector &Normal);
  bool cutLine(const IntVector &Normal, unsigned Position, unsigned Count);
  void cutRays(const IntVector &Normal, unsigned Position);
};

} // namespace

/// Moves \p V along \p Along, which points to the positive side of \p Normal,
/// into its hyperplane.
void Cone::project(IntVector &V, const IntVector &Along,
                   const IntVector &Normal) {
  Overflowed |= !projectAlong(V, Along, Normal) || maxNorm(V) > INT32_MAX;
}

/// If a line crosses the hyperplane, half of it becomes a ray.
bool Cone::cutLine(const IntVector &Normal, unsigned Position, unsigned Count) {
  auto Crossing = llvm::find_if(
      Lines, [&](const IntVector &Line) { return dot(Normal, Line) != 0; });
  if (Crossing == Lines.end())
    return false;
  Ray Half{dot(Normal, *Crossing) > 0 ? *Crossing : negated(*Crossing),
           llvm::SmallBitVector(Count)};
  Half.Tight.set(0, Position);
  Lines.erase(Crossing);
  for (IntVector &Line : Lines)
    project(Line, Half.Direction, Normal);
  for (Ray &R : Rays) {
    project(R.Direction, Half.Direction, Normal);
    R.Tight.set(Position);
  }
  Rays.push_back(std::move(Half));
  return true;
}

/// Each edge between a ray inside and one outside gives a new ray. Two rays
/// span an edge if no third meets all the inequalities that both do.
void Cone::cutRays(const IntVector &Normal, unsigned Position) {
  std::vector<Ray> Kept;
  std::vector<const Ray *> Inside, Outside;
  for (const Ray &R : Rays) {
    int64_t Side = dot(Normal, R.Direction);
    if (Side != 0)
      (Side > 0 ? Inside : Outside).push_back(&R);
    if (Side >= 0)
      Kept.emplace_back(R).Tight[Position] = Side == 0;
  }
  for (const Ray *In : Inside)
    for (const Ray *Out : Outside) {
      llvm::SmallBitVector Shared = In->Tight & Out->Tight;
      if (llvm::any_of(Rays, [&](const Ray &R) {
            return &R != In && &R != Out && !Shared.test(R.Tight);
          }))
        continue;
      Kept.push_back({Out->Direction, Shared.set(Position)});
      project(Kept.back().Direction, In->Direction, Normal);
    }
  Rays = std::move(Kept);
}

std::optional<Generators> isochron::findRays(unsigned Dimension,
                                             ArrayRef<IntVector> Equalities,
                                             ArrayRef<IntVector> Inequalities) {
  std::optional<std::vector<IntVector>> Lines =
      findKernel(Equalities, Dimension);
  if (!Lines)
    return std::nullopt;
  Cone C{std::move(*Lines)};
  for (auto [Position, Normal] : llvm::enumerate(Inequalities)) {
    if (!C.cutLine(Normal, Position, Inequalities.size()))
      C.cutRays(Normal, Position);
    if (C.Overflowed || C.Rays.size() > MaxRays)
      return std::nullopt;
  }
  Generators Result;
  for (const IntVector &Line : C.Lines) {
    if (maxNorm(Line) > INT32_MAX)
      return std::nullopt;
    Result.insert(Result.end(), {Line, negated(Line)});
  }
  for (Ray &R : C.Rays)
    Result.push_back(std::move(R.Direction));
  llvm::sort(Result);
  return Result;
}
