#include "AllocationSpace.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

/// Keeps products and sums of entries far from overflow.
static constexpr int64_t LargestEntry = int64_t(1) << 28;

static void addMultiple(IntVector &Sum, ArrayRef<int64_t> V, int64_t Factor) {
  for (auto [Entry, Step] : zip_equal(Sum, V))
    Entry += Factor * Step;
}

/// The starts of \p Time that end in a row that moves \p Site, then all of it.
static SmallVector<ArrayRef<Row>> prefixesOn(unsigned Site,
                                             ArrayRef<Row> Time) {
  SmallVector<ArrayRef<Row>> Prefixes;
  for (size_t Length = 1; Length < Time.size(); ++Length)
    if (!isZero(Time[Length - 1].at(Site).Iterators))
      Prefixes.push_back(Time.take_front(Length));
  Prefixes.push_back(Time);
  return Prefixes;
}

Expected<AllocationSpace>
AllocationSpace::create(const PlacementProblem &Problem,
                        unsigned GridDimension) {
  Layout Shape{{}, Problem.NumComputing, GridDimension, 0};
  for (const Statement &S : Problem.Sites.Statements) {
    Expected<AffineHull> Hull = findAffineHull(S.Domain);
    if (!Hull)
      return Hull.takeError();
    Site New{Shape.Size, Shape.Size + 1 + Problem.Sites.numParameters(),
             S.depth()};
    for (ArrayRef<int64_t> Direction : Hull->Directions)
      New.Directions.emplace_back(Direction.take_back(S.depth()));
    Shape.Size = New.FirstIterator + New.Depth;
    Shape.Sites.push_back(std::move(New));
  }
  AllocationSpace All;
  for (unsigned Entry = 0; Entry < Shape.Size; ++Entry)
    All.Basis.emplace_back(Shape.Size)[Entry] = 1;
  All.Origins.assign(GridDimension, IntVector(Shape.Size));
  All.Shape = std::make_shared<Layout>(std::move(Shape));
  return All;
}

void AllocationSpace::pin(ArrayRef<Row> Rows) {
  for (auto [R, Origin] : zip(Rows, Origins))
    for (const auto &[Which, Form] : R) {
      const Site &S = Shape->Sites[Which];
      Origin[S.Start] = Form.Constant;
      copy(Form.Parameters, Origin.begin() + S.Start + 1);
      copy(Form.Iterators, Origin.begin() + S.FirstIterator);
      erase_if(Basis, [&](ArrayRef<int64_t> V) {
        return !isZero(V.slice(S.Start, S.FirstIterator + S.Depth - S.Start));
      });
    }
}

bool AllocationSpace::requireOrthogonal(ArrayRef<int64_t> Normal) {
  // Eliminating with an offset, where there is one, keeps linear parts simple.
  auto Preference = [&](const IntVector &V) {
    bool MovesIterators = any_of(Shape->Sites, [&](const Site &S) {
      return !isZero(ArrayRef(V).slice(S.FirstIterator, S.Depth));
    });
    return std::pair(MovesIterators, std::abs(dot(V, Normal)));
  };
  auto Pivot = Basis.end();
  for (auto It = Basis.begin(); It != Basis.end(); ++It)
    if (dot(*It, Normal) != 0 &&
        (Pivot == Basis.end() || Preference(*It) <= Preference(*Pivot)))
      Pivot = It;
  if (Pivot == Basis.end())
    return all_of(Origins, [&](auto &V) { return dot(V, Normal) == 0; });
  IntVector Removed = std::move(*Pivot);
  Basis.erase(Pivot);

  int64_t Scale = dot(Removed, Normal);
  for (IntVector &V : Origins) {
    int64_t Excess = dot(V, Normal);
    if (Excess % Scale != 0 || std::abs(Excess) > LargestEntry)
      return false;
    addMultiple(V, Removed, -Excess / Scale);
    if (maxNorm(V) > LargestEntry)
      return false;
  }
  for (IntVector &V : Basis) {
    int64_t Excess = dot(V, Normal);
    if (Excess == 0)
      continue;
    if (maxNorm({Scale, Excess}) > LargestEntry)
      return false;
    for (int64_t &Entry : V)
      Entry *= std::abs(Scale);
    addMultiple(V, Removed, Scale > 0 ? -Excess : Excess);
    makePrimitive(V);
    if (maxNorm(V) > LargestEntry)
      return false;
  }
  return true;
}

bool AllocationSpace::align(const Transfer &T, ArrayRef<IntVector> Vectors) {
  const Site &From = Shape->Sites[T.From], &To = Shape->Sites[T.To];
  return all_of(Vectors, [&](ArrayRef<int64_t> V) {
    IntVector Normal(Shape->Size);
    auto Add = [&](unsigned Start, ArrayRef<int64_t> Part, int64_t Sign) {
      for (auto [Position, Entry] : enumerate(Part))
        Normal[Start + Position] += Sign * Entry;
    };
    Add(From.Start, V.drop_back(To.Depth), -1);
    Add(To.Start, V.drop_back(From.Depth + To.Depth), 1);
    Add(To.FirstIterator, V.take_back(To.Depth), 1);
    return requireOrthogonal(Normal);
  });
}

bool AllocationSpace::flatten(unsigned Which, ArrayRef<int64_t> Direction) {
  IntVector Normal(Shape->Size);
  copy(Direction, Normal.begin() + Shape->Sites[Which].FirstIterator);
  return requireOrthogonal(Normal);
}

unsigned AllocationSpace::rankOn(unsigned Which, ArrayRef<IntVector> Space,
                                 ArrayRef<Row> Time,
                                 std::vector<IntVector> *Unseen) const {
  const Site &S = Shape->Sites[Which];
  std::vector<IntVector> Matrix;
  auto Add = [&](ArrayRef<int64_t> Coefficients) {
    if (isZero(Coefficients))
      return;
    IntVector &Slopes = Matrix.emplace_back();
    for (const IntVector &Direction : S.Directions)
      Slopes.push_back(dot(Coefficients, Direction));
  };
  for (ArrayRef<int64_t> V : Space)
    Add(V.slice(S.FirstIterator, S.Depth));
  for (const Row &R : Time)
    Add(R.at(Which).Iterators);
  std::optional<std::vector<IntVector>> Kernel =
      findKernel(Matrix, S.Directions.size());
  if (!Kernel)
    return 0;
  if (Unseen)
    for (const IntVector &Weights : *Kernel) {
      IntVector &Sum = Unseen->emplace_back(S.Depth);
      for (auto [Direction, Weight] : zip(S.Directions, Weights))
        addMultiple(Sum, Direction, Weight);
    }
  return S.Directions.size() - Kernel->size();
}

unsigned AllocationSpace::fullRankOn(unsigned Which, ArrayRef<Row> Time) const {
  return std::min<unsigned>(Shape->Sites[Which].Directions.size(),
                            rankOn(Which, {}, Time) + Shape->GridDimension);
}

bool AllocationSpace::fillsGrid() const { return !findBlindness({}); }

std::optional<AllocationSpace::Blindness>
AllocationSpace::findBlindness(ArrayRef<Row> Time) const {
  std::vector<IntVector> All = Basis;
  append_range(All, Origins);
  for (unsigned Which : seq(Shape->NumComputing))
    for (ArrayRef<Row> Outer : prefixesOn(Which, Time)) {
      std::vector<IntVector> Unseen;
      if (rankOn(Which, All, Outer, &Unseen) < fullRankOn(Which, Outer))
        return Blindness{Which, std::move(Unseen)};
    }
  return std::nullopt;
}

/// Builds each row by adding basis vectors while that raises the ranks. Ranks
/// drop only for a few multiples of a vector, so a few are tried.
class AllocationSpace::RowPicker {
public:
  /// If \p IsSparing, only the outermost time counts, which leaves rows simple.
  RowPicker(const AllocationSpace &Space, ArrayRef<Row> Time, bool IsSparing)
      : Space(Space), Shape(*Space.Shape), Time(Time), IsSparing(IsSparing) {
    for (const IntVector &V : Space.Basis) {
      Step Next{V};
      for (auto [Which, S] : enumerate(Shape.Sites))
        if (!isZero(ArrayRef(V).slice(S.FirstIterator, S.Depth)))
          Next.Sites.push_back(Which);
      if (Next.Sites.empty())
        continue;
      Next.Leading = Shape.Sites[Next.Sites.front()].FirstIterator;
      while (V[Next.Leading] == 0)
        ++Next.Leading;
      if (V[Next.Leading] < 0)
        Next.Vector = negated(V);
      Steps.push_back(std::move(Next));
    }
    // Steps that serve many sites first, then outer iterators first.
    sort(Steps, [](const Step &A, const Step &B) {
      return std::tuple(B.Sites.size(), A.Leading, A.Vector) <
             std::tuple(A.Sites.size(), B.Leading, B.Vector);
    });
  }

  void addRow() {
    Rows.push_back(Space.Origins[Rows.size()]);
    // Steps that gain on time alone come first, so that none is taken along a
    // dimension that time already uses, only to need another on top.
    for (bool IsThorough : {false, true})
      for (bool HasGained = true; HasGained;) {
        HasGained = false;
        for (const Step &Next : Steps)
          HasGained |= tryStep(Next, IsThorough);
      }
  }

  std::vector<IntVector> Rows;

private:
  struct Step {
    IntVector Vector;
    /// Those whose iterators it moves, ascending.
    SmallVector<unsigned> Sites;
    /// The first entry of an iterator that is not zero; it is positive.
    unsigned Leading = 0;
  };

  /// Inputs are spread too, but never by bending a computing site.
  unsigned score(const Step &Next, bool IsThorough) const {
    unsigned Sum = 0;
    for (unsigned Which : Next.Sites)
      if (Which < Shape.NumComputing) {
        Sum += IsThorough ? Space.rankOn(Which, Rows, {}) : 0;
        for (ArrayRef<Row> Outer : prefixesOn(Which, Time)) {
          Sum += Space.rankOn(Which, Rows, Outer);
          if (IsSparing)
            break;
        }
      } else if (Next.Sites.front() >= Shape.NumComputing) {
        Sum += Space.rankOn(Which, Rows, {});
      }
    return Sum;
  }

  bool tryStep(const Step &Next, bool IsThorough) {
    unsigned Before = score(Next, IsThorough);
    for (int64_t Factor : {1, -1, 2, 3}) {
      addMultiple(Rows.back(), Next.Vector, Factor);
      if (score(Next, IsThorough) > Before)
        return true;
      addMultiple(Rows.back(), Next.Vector, -Factor);
    }
    return false;
  }

  const AllocationSpace &Space;
  const Layout &Shape;
  ArrayRef<Row> Time;
  bool IsSparing;
  std::vector<Step> Steps;
};

std::optional<std::vector<Row>>
AllocationSpace::pickRows(ArrayRef<Row> Time) const {
  std::optional<std::vector<Row>> Simple = pickRows(Time, /*IsSparing=*/true);
  return Simple || Time.size() < 2 ? Simple : pickRows(Time, false);
}

std::optional<std::vector<Row>>
AllocationSpace::pickRows(ArrayRef<Row> Time, bool IsSparing) const {
  RowPicker Picker(*this, Time, IsSparing);
  while (Picker.Rows.size() < Shape->GridDimension)
    Picker.addRow();
  for (unsigned Which : seq(Shape->NumComputing))
    if (rankOn(Which, Picker.Rows, {}) < fullRankOn(Which, {}) ||
        rankOn(Which, Picker.Rows, Time) < fullRankOn(Which, Time))
      return std::nullopt;

  std::vector<Row> Rows;
  for (ArrayRef<int64_t> V : Picker.Rows) {
    Row &R = Rows.emplace_back();
    for (auto [Which, S] : enumerate(Shape->Sites)) {
      AffineForm &Form = R[Which];
      Form.Constant = V[S.Start];
      Form.Parameters.assign(V.begin() + S.Start + 1,
                             V.begin() + S.FirstIterator);
      Form.Iterators.assign(V.slice(S.FirstIterator, S.Depth));
    }
  }
  return Rows;
}
