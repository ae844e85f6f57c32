#include "isochron/Dependence/DependenceCone.h"
#include "isochron/Solver/Approximation.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using llvm::ArrayRef;

static constexpr unsigned long OperationsPerSet = 200'000;
/// Constants up to this one are offsets, from zero or from a size.
static constexpr int64_t LargestOffset = 8;
static constexpr size_t MaxSizes = 8;

Generators DependenceCone::distances(unsigned Dimension) const {
  Generators Distances;
  for (const IntVector &G : Points) {
    IntVector Distance(1 + Dimension);
    Distance[0] = G[0];
    for (auto [Depth, Value] : llvm::enumerate(sink(G)))
      Distance[1 + Depth] += Value;
    for (auto [Depth, Value] : llvm::enumerate(source(G)))
      Distance[1 + Depth] -= Value;
    makePrimitive(Distance);
    if (!isZero(Distance))
      Distances.push_back(std::move(Distance));
  }
  sortUnique(Distances);
  return Distances;
}

void isochron::dropRepeats(std::vector<DependenceCone> &Cones) {
  auto Key = [](const DependenceCone &Cone) {
    return std::tie(Cone.Source, Cone.Sink, Cone.Points);
  };
  llvm::sort(Cones, [&](auto &A, auto &B) { return Key(A) < Key(B); });
  Cones.erase(
      llvm::unique(Cones, [&](auto &A, auto &B) { return Key(A) == Key(B); }),
      Cones.end());
}

static std::optional<Generators>
findEnclosingGenerators(const Model &M, const Polyhedron &P,
                        unsigned NumParameters) {
  if (std::optional<Generators> Exact = findGenerators(P))
    return Exact;
  Budget Work(M.Ctx.get(), 10 * OperationsPerSet);
  std::optional<Polyhedron> Octagon =
      enlarge(M.Ctx.get(), P, Shape::Octagon, {{}, NumParameters});
  return Octagon && !Work.failed() ? findGenerators(*Octagon) : std::nullopt;
}

static void abstractSizes(Polyhedron &P, unsigned NumParameters,
                          ArrayRef<int64_t> Sizes) {
  P.Dimension += Sizes.size();
  for (IntVector &Row : llvm::concat<IntVector>(P.Equalities, P.Inequalities)) {
    int64_t *Added =
        Row.insert(Row.begin() + 1 + NumParameters, Sizes.size(), 0);
    int64_t Constant = std::abs(Row[0]), Sign = Row[0] < 0 ? -1 : 1;
    const int64_t *Size = llvm::lower_bound(Sizes, Constant - LargestOffset);
    if (Constant <= LargestOffset || Size == Sizes.end() ||
        *Size > Constant + LargestOffset)
      continue;
    Added[Size - Sizes.begin()] = Sign;
    Row[0] -= Sign * *Size;
  }
  for (unsigned Which = 0; Which != Sizes.size(); ++Which) {
    IntVector &IsPositive = P.Inequalities.emplace_back(1 + P.Dimension);
    IsPositive[0] = -1;
    IsPositive[1 + NumParameters + Which] = 1;
  }
}

static std::optional<std::vector<Polyhedron>>
readPieces(const Model &M, const isl::set &Set, ArrayRef<int64_t> Sizes) {
  Budget Work(M.Ctx.get(), OperationsPerSet);
  std::optional<std::vector<Polyhedron>> Pieces =
      toPolyhedra(Set.align_params(M.Context.get_space()));
  if (!Pieces || Work.failed())
    return std::nullopt;
  for (Polyhedron &Piece : *Pieces)
    abstractSizes(Piece, M.numParameters(), Sizes);
  return Pieces;
}

IntVector isochron::findSizes(const Model &M, ArrayRef<unsigned> Statements) {
  IntVector Bounds, Sizes;
  for (unsigned Which : Statements)
    if (auto Pieces = readPieces(M, M.Statements[Which].Domain, {}))
      for (const Polyhedron &Piece : *Pieces)
        for (const IntVector &Row : Piece.Inequalities)
          Bounds.push_back(std::abs(Row[0]));
  llvm::sort(Bounds);
  for (int64_t Bound : Bounds)
    if (Sizes.size() != MaxSizes &&
        Bound > (Sizes.empty() ? 0 : Sizes.back()) + LargestOffset)
      Sizes.push_back(Bound);
  return Sizes;
}

std::optional<Generators>
isochron::findDomainGenerators(const Model &M, unsigned Which,
                               ArrayRef<int64_t> Sizes) {
  auto Pieces = readPieces(M, M.Statements[Which].Domain, Sizes);
  return Pieces ? findHullGenerators(*Pieces) : std::nullopt;
}

llvm::Expected<std::vector<DependenceCone>>
isochron::computeCones(const Model &M, ArrayRef<Dependence> Deps,
                       ArrayRef<int64_t> Sizes) {
  auto TooComplex = [&](const Dependence &D) {
    return refuse("the dependence from " + M.Statements[D.Source].Name +
                  " to " + M.Statements[D.Sink].Name + " is too complex");
  };
  unsigned NumParameters = M.numParameters() + Sizes.size();
  std::vector<DependenceCone> Cones;
  for (auto [Origin, D] : llvm::enumerate(Deps)) {
    auto Pieces = readPieces(M, D.Relation.wrap(), Sizes);
    if (!Pieces)
      return TooComplex(D);
    for (const Polyhedron &Piece : *Pieces) {
      std::optional<Generators> Points =
          findEnclosingGenerators(M, Piece, NumParameters);
      if (!Points)
        return TooComplex(D);
      if (!Points->empty())
        Cones.push_back({D.Source, D.Sink, static_cast<unsigned>(Origin),
                         NumParameters, M.Statements[D.Source].depth(),
                         std::move(*Points)});
    }
  }
  return Cones;
}
