#include "isochron/Schedule/PermutableBand.h"
#include "BandProblem.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using llvm::ArrayRef;

static constexpr unsigned long OperationsPerTest = 200'000;

/// The iterator parts of the equalities that hold on a statement's domain.
static std::vector<IntVector> findDomainEqualities(const Model &M,
                                                   unsigned Which) {
  const Statement &S = M.Statements[Which];
  std::optional<Generators> Points = findDomainGenerators(M, Which);
  if (!Points)
    return {};
  std::vector<IntVector> Equalities =
      findKernel(*Points, 1 + M.numParameters() + S.depth())
          .value_or(std::vector<IntVector>());
  for (IntVector &Equality : Equalities)
    Equality.erase(Equality.begin(), Equality.end() - S.depth());
  return Equalities;
}

static std::vector<IntVector> findFreeDirections(const Model &M, unsigned Which,
                                                 ArrayRef<Row> Rows,
                                                 std::vector<IntVector> Fixed) {
  for (const Row &R : Rows)
    Fixed.emplace_back(ArrayRef(R.at(Which).Iterators));
  return findKernel(Fixed, M.Statements[Which].depth())
      .value_or(std::vector<IntVector>());
}

unsigned isochron::countFreeDimensions(const Model &M, unsigned Which,
                                       ArrayRef<Row> Rows) {
  return findFreeDirections(M, Which, Rows, findDomainEqualities(M, Which))
      .size();
}

unsigned BandProblem::leader() const {
  return *llvm::find_if(Statements, [&](unsigned S) { return mustGain(S); });
}

bool BandProblem::gains(unsigned Which, ArrayRef<int64_t> Iterators) const {
  return llvm::any_of(Free.at(Which), [&](const IntVector &Direction) {
    return dot(Direction, Iterators) != 0;
  });
}

/// Whether neither form is reversed or shifted far against the other.
static bool startTogether(const AffineForm &A, const AffineForm &B) {
  auto IsReversed = [](const AffineForm &Form) {
    return llvm::any_of(Form.Iterators, [](int64_t C) { return C < 0; });
  };
  return IsReversed(A) == IsReversed(B) && A.Parameters == B.Parameters &&
         std::abs(A.Constant - B.Constant) <= ShortDistance;
}

bool BandProblem::separates(const Row &R) const {
  auto Values = [&](unsigned Which) {
    const Statement &S = M.Statements[Which];
    return S.Domain.apply(
        isl::manage(isl_map_from_aff(R.at(Which).on(S).release())));
  };
  // A few shared values at the ends do not count as an overlap.
  auto IsPast = [&](const DependenceCone &Cone) {
    Budget Work(M.Ctx.get(), OperationsPerTest);
    isl_set *Overlaps = isl_map_deltas(isl_map_from_domain_and_range(
        Values(Cone.Sink).release(), Values(Cone.Source).release()));
    return isl::manage(isl_set_lower_bound_si(Overlaps, isl_dim_set, 0, 4))
        .is_empty()
        .is_true();
  };
  return llvm::any_of(Cones, [&](const DependenceCone &Cone) {
    return mustGain(Cone.Source) && mustGain(Cone.Sink) &&
           !startTogether(R.at(Cone.Source), R.at(Cone.Sink)) && IsPast(Cone);
  });
}

/// Every row must respect all the dependences, so those between two statements
/// can be replaced by their convex hull.
static std::vector<DependenceCone> mergeCones(std::vector<DependenceCone> Cones,
                                              ArrayRef<Dependence> Deps) {
  std::map<std::pair<unsigned, unsigned>, DependenceCone> Merged;
  for (DependenceCone &Cone : Cones) {
    auto [Place, IsNew] = Merged.try_emplace({Cone.Source, Cone.Sink}, Cone);
    if (!IsNew)
      llvm::append_range(Place->second.Points, Cone.Points);
    if (Deps[Cone.Origin].Kind == Dependence::Output)
      Place->second.Origin = Cone.Origin;
  }
  Cones.clear();
  for (DependenceCone &Cone : llvm::make_second_range(Merged)) {
    sortUnique(Cone.Points);
    Cones.push_back(std::move(Cone));
  }
  return Cones;
}

/// Removes the shift that the statements which must gain have in common.
static void normalise(const BandProblem &Problem, Row &R) {
  AffineForm Common = R.at(Problem.leader());
  for (auto &[Which, Form] : R)
    if (Problem.mustGain(Which))
      Common.Constant = std::min(Common.Constant, Form.Constant);
  for (AffineForm &Form : llvm::make_second_range(R)) {
    Form.Constant -= Common.Constant;
    Form.Parameters.resize(Problem.M.numParameters());
    for (auto [Own, Shared] : llvm::zip(Form.Parameters, Common.Parameters))
      Own -= Shared;
    if (isZero(Form.Parameters))
      Form.Parameters.clear();
  }
}

using RowFinder = llvm::function_ref<std::optional<Row>(const BandProblem &)>;

static std::vector<Row> findBand(const Model &M, ArrayRef<unsigned> Statements,
                                 ArrayRef<Dependence> Deps, ArrayRef<Row> Outer,
                                 const IntVector &Sizes, RowFinder FindRow) {
  std::optional<std::vector<DependenceCone>> Cones =
      llvm::expectedToOptional(computeCones(M, Deps, Sizes));
  if (!Cones)
    return {};
  BandProblem Problem{M, Statements.vec(), Deps, Sizes,
                      mergeCones(std::move(*Cones), Deps)};
  llvm::sort(Problem.Statements);

  std::map<unsigned, std::vector<IntVector>> Fixed;
  for (unsigned Which : Statements) {
    Fixed[Which] = findDomainEqualities(M, Which);
    for (const Row &R : Outer)
      Fixed[Which].emplace_back(ArrayRef(R.at(Which).Iterators));
  }

  std::vector<Row> Band;
  while (true) {
    Problem.MostFree = 0;
    for (unsigned Which : Statements) {
      Problem.Free[Which] = findFreeDirections(M, Which, Band, Fixed[Which]);
      Problem.MostFree = std::max(Problem.MostFree, Problem.Free[Which].size());
    }
    if (Problem.MostFree == 0)
      return Band;
    std::optional<Row> Next = FindRow(Problem);
    if (!Next)
      return Band;
    normalise(Problem, *Next);
    Band.push_back(std::move(*Next));
  }
}

std::vector<Row>
isochron::findPermutableBand(const Model &M, ArrayRef<unsigned> Statements,
                             ArrayRef<Dependence> Deps, ArrayRef<Row> Outer,
                             SchedulerKind Kind, RowStatistics *Counts) {
  RowStatistics Unwanted;
  if (!Counts)
    Counts = &Unwanted;
  auto FindPlain = [&](const BandProblem &Problem) {
    std::optional<Row> Found = findPlainRow(Problem);
    Counts->Plain += Found ? 1 : 0;
    return Found;
  };
  auto FindAny = [&](const BandProblem &Problem) {
    std::optional<Row> Found = FindPlain(Problem);
    return Found ? Found
                 : findSkewedRow(Problem, Kind == SchedulerKind::Tvpi, *Counts);
  };
  IntVector Sizes = findSizes(M, Statements);
  std::vector<Row> Band = findBand(M, Statements, Deps, Outer, Sizes, FindAny);
  // Even the original loop may be legal only for these very sizes.
  if (Band.empty() && !Sizes.empty())
    return findBand(M, Statements, Deps, Outer, {}, FindPlain);
  return Band;
}
