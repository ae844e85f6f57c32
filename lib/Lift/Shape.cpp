#include "Shape.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

using Dimension = Shape::Dimension;

/// A smaller constant step in a flat subscript is more likely that of a sliding
/// window than the length of a row.
constexpr int64_t MinGuessedRow = 16;
constexpr unsigned MaxSplits = 6;

namespace {

/// Over all instances and all parameters.
struct Extremes {
  std::optional<int64_t> Low, High;
  bool IsEmpty = false;
};

class ShapeFinder {
public:
  ShapeFinder(const ShapeEvidence &Evidence, Evaluator &Values, Spaces &Isl)
      : Evidence(Evidence), Values(Values), Isl(Isl),
        Offsets(Evidence.Offsets) {}
  Shape run();

private:
  void takeCommonTerms();
  std::vector<Polynomial> chooseStrides() const;
  void splitByStrides(ArrayRef<Polynomial> Strides);
  void takeCommonFactor(Dimension &D);
  void sortDimensions();
  void borrowFromOuter(Dimension &Outer, Dimension &Inner);
  Extremes extremesOf(const Polynomial &P, unsigned Access);
  std::optional<std::pair<Dimension, Dimension>>
  splitAt(const Dimension &D, int64_t Row, bool IsDeclared);
  void splitByConstants(const Dimension &D, unsigned Fuel,
                        std::vector<Dimension> &Parts);

  const ShapeEvidence &Evidence;
  Evaluator &Values;
  Spaces &Isl;
  std::vector<Polynomial> Offsets;
  Shape Result;
  std::map<std::pair<Polynomial, const BasicBlock *>, Extremes> Known;
};

} // namespace

void ShapeFinder::takeCommonTerms() {
  for (const auto &[M, Scale] : Offsets.front().terms()) {
    auto Agrees = [&, &M = M, Scale = Scale](const Polynomial &Other) {
      return Other.coefficient(M) == Scale;
    };
    if (!M.empty() && Values.isInvariant(M) && all_of(Offsets, Agrees))
      Result.Origin += Polynomial(M, Scale);
  }
  for (Polynomial &Offset : Offsets)
    Offset -= Result.Origin;
}

static Polynomial primitivePart(const Polynomial &P) {
  return P.shrink(P.coefficient(P.leader()) < 0 ? -P.content() : P.content());
}

/// Takes from \p Step the constant multiple of \p Stride that leads it.
static int64_t takeMultiple(Polynomial &Step, const Polynomial &Stride) {
  int64_t Count =
      Step.coefficient(Stride.leader()) / Stride.coefficient(Stride.leader());
  Step -= Stride * Count;
  return Count;
}

/// Returns polynomials, largest first, of which every step is an integer
/// combination. The simplest steps win, so that n + 1 along a diagonal is one
/// row and one column if n is known as a step. Returns none if it finds none.
std::vector<Polynomial> ShapeFinder::chooseStrides() const {
  std::multimap<std::tuple<size_t, size_t, int64_t>, Polynomial> BySimplicity;
  for (const Polynomial &Offset : Offsets)
    for (const auto &[Varying, Step] : Values.stepsOf(Offset))
      BySimplicity.insert({{Step.leader().size(), Step.terms().size(),
                            primitivePart(Step).height()},
                           Step});

  std::vector<Polynomial> Strides{1};
  auto Leads = [](const Polynomial &A, const Polynomial &B) {
    return Polynomial::Order()(B.leader(), A.leader());
  };
  for (Polynomial &Step : make_second_range(BySimplicity))
    while (!Step.isZero()) {
      auto Place = lower_bound(Strides, Step, Leads);
      if (Place == Strides.end() || Place->leader() != Step.leader())
        Place = Strides.insert(Place, primitivePart(Step));
      takeMultiple(Step, *Place);
      if (Step.coefficient(Place->leader()) != 0)
        return {};
    }
  return Strides;
}

void ShapeFinder::splitByStrides(ArrayRef<Polynomial> Strides) {
  if (Strides.empty()) {
    std::map<Monomial, Dimension> ByMonomial;
    for (auto [Access, Offset] : enumerate(Offsets))
      for (const auto &[Fixed, Factor] : Values.factorise(Offset)) {
        Dimension &D = ByMonomial[Fixed];
        D.Stride = Polynomial(Fixed, 1);
        D.Subscripts.resize(Offsets.size());
        D.Subscripts[Access] = Factor;
      }
    append_range(Result.Dimensions, make_second_range(ByMonomial));
    return;
  }
  for (const Polynomial &Stride : Strides)
    Result.Dimensions.push_back(
        {Stride, std::vector<Polynomial>(Offsets.size())});
  for (auto [Access, Offset] : enumerate(Offsets)) {
    Polynomial Fixed = Offset;
    for (auto [Varying, Step] : Values.stepsOf(Offset)) {
      Fixed -= Step * Polynomial::atom(Varying);
      for (Dimension &D : Result.Dimensions)
        D.Subscripts[Access] +=
            Polynomial::atom(Varying) * takeMultiple(Step, D.Stride);
    }
    for (Dimension &D : Result.Dimensions)
      D.Subscripts[Access] += Fixed.reduce(D.Stride);
  }
}

/// Moves into the stride what divides all of the subscripts.
void ShapeFinder::takeCommonFactor(Dimension &D) {
  int64_t First = D.Subscripts.front().constant(), Factor = 0;
  for (const Polynomial &Subscript : D.Subscripts)
    Factor = std::gcd(Factor, (Subscript - First).content());
  if (!Evidence.AllowsOrigin || Factor == 0)
    Factor = std::gcd(Factor, First);
  if (Factor == 0)
    return;
  int64_t Residue = First % Factor;
  Result.Origin += D.Stride * Residue;
  for (Polynomial &Subscript : D.Subscripts)
    Subscript = (Subscript - Residue).shrink(Factor);
  D.Stride = D.Stride * Factor;
}

/// Of two unrelated strides, the one that inner loops step by goes last.
void ShapeFinder::sortDimensions() {
  auto Key = [&](const Dimension &D) {
    unsigned Deepest = 0;
    for (const Polynomial &Subscript : D.Subscripts)
      Values.anyAtom(Subscript, [&](const Atom &A) {
        Deepest = std::max(Deepest, A.Owner ? A.Owner->getLoopDepth() : 0);
        return false;
      });
    return std::pair(-int(D.Stride.leader().size()), Deepest);
  };
  std::multimap<std::pair<int, unsigned>, Dimension> Sorted;
  for (const Dimension &D : Result.Dimensions)
    Sorted.emplace(Key(D), D);
  copy(make_second_range(Sorted), Result.Dimensions.begin());
}

Extremes ShapeFinder::extremesOf(const Polynomial &P, unsigned Access) {
  if (P.isConstant())
    return {P.constant(), P.constant()};
  int64_t Shift = P.constant();
  auto [Entry, IsNew] = Known.try_emplace({P - Shift, Evidence.Places[Access]});
  Extremes &Found = Entry->second;
  if (IsNew) {
    isl::set Range = Isl.relation(P - Shift, Evidence.Places[Access])
                         .range()
                         .project_out_all_params();
    auto Narrow = [](const isl::val &V) -> std::optional<int64_t> {
      if (!V.is_int().is_true() || !V.abs().lt(INT32_MAX).is_true())
        return std::nullopt;
      return V.get_num_si();
    };
    Found = {Narrow(Range.dim_min_val(0)), Narrow(Range.dim_max_val(0)),
             Range.is_empty().is_true()};
  }
  auto Move = [&](std::optional<int64_t> V) {
    return V ? std::optional(*V + Shift) : V;
  };
  return {Move(Found.Low), Move(Found.High), Found.IsEmpty};
}

/// Turns [i + 1][-1] into [i][n - 1].
void ShapeFinder::borrowFromOuter(Dimension &Outer, Dimension &Inner) {
  Polynomial Rest = Outer.Stride;
  Polynomial Length = Rest.reduce(Inner.Stride);
  if (!Rest.isZero())
    return;
  for (unsigned Access = 0; Access < Offsets.size(); ++Access) {
    std::optional<int64_t> High =
        extremesOf(Inner.Subscripts[Access], Access).High;
    // A small constant range is a window, which may well begin below zero.
    bool IsWindow = all_of(Inner.Subscripts, [&](const Polynomial &Other) {
      return (Other - Inner.Subscripts[Access]).isConstant();
    });
    if (High && *High < 0 && !IsWindow) {
      Inner.Subscripts[Access] += Length;
      Outer.Subscripts[Access] -= 1;
    }
  }
}

static bool isFixed(const Dimension &D) {
  return all_equal(D.Subscripts) && D.Subscripts.front().isConstant();
}

static int64_t divideToNearest(int64_t Dividend, int64_t Divisor) {
  return divideFloorSigned(Dividend + (Divisor - 1) / 2, Divisor);
}

/// Splits \p D into rows of \p Row elements, if its accesses can keep to them.
std::optional<std::pair<Dimension, Dimension>>
ShapeFinder::splitAt(const Dimension &D, int64_t Row, bool IsDeclared) {
  Dimension Outer{D.Stride * Row}, Inner{D.Stride};
  int64_t Lowest = INT32_MAX, Highest = INT32_MIN;
  for (auto [Access, Subscript] : enumerate(D.Subscripts)) {
    Polynomial Rows;
    for (const auto &[M, Scale] : Subscript.terms())
      if (!M.empty() && std::abs(Scale) >= Row - 1 && std::abs(Scale) > 1)
        Rows += Polynomial(M, divideToNearest(Scale, Row));
    Extremes Range = extremesOf(Subscript - Rows * Row, Access);
    bool IsBounded = Range.Low && Range.High;
    if (!IsBounded && !Range.IsEmpty && !IsDeclared &&
        (Row < MinGuessedRow || Rows.isZero()))
      return std::nullopt;
    int64_t Carry = divideToNearest(Subscript.constant(), Row);
    if (IsBounded)
      Carry = divideFloorSigned(*Range.Low + *Range.High, 2 * Row);
    else if (Range.Low)
      Carry = divideFloorSigned(*Range.Low + Row / 4, Row);
    else if (Range.High)
      Carry = divideFloorSigned(*Range.High - Row / 4, Row);
    for (std::optional<int64_t> End : {Range.Low, Range.High})
      if (End) {
        Lowest = std::min(Lowest, *End - Carry * Row);
        Highest = std::max(Highest, *End - Carry * Row);
      }
    Outer.Subscripts.push_back(Rows + Carry);
    Inner.Subscripts.push_back(Subscript - (Rows + Carry) * Row);
  }
  if (Highest - Lowest >= Row || isFixed(Outer) || isFixed(Inner))
    return std::nullopt;
  return std::pair(Outer, Inner);
}

void ShapeFinder::splitByConstants(const Dimension &D, unsigned Fuel,
                                   std::vector<Dimension> &Parts) {
  std::set<std::pair<bool, int64_t>> Rows;
  if (D.Stride.isConstant())
    for (int64_t Bytes : Evidence.RowSizes)
      if (Bytes % D.Stride.constant() == 0)
        Rows.emplace(/*IsGuess=*/false, Bytes / D.Stride.constant());
  for (const Polynomial &Subscript : D.Subscripts)
    for (const auto &[M, Scale] : Subscript.terms())
      if (!Values.isInvariant(M))
        Rows.emplace(/*IsGuess=*/true, std::abs(Scale));
  for (auto [IsGuess, Row] : Rows) {
    auto Halves =
        Row > 1 && Fuel > 0 ? splitAt(D, Row, !IsGuess) : std::nullopt;
    if (!Halves)
      continue;
    for (Dimension *Half : {&Halves->first, &Halves->second}) {
      takeCommonFactor(*Half);
      splitByConstants(*Half, Fuel - 1, Parts);
    }
    return;
  }
  if (isFixed(D) && (Evidence.AllowsOrigin || D.Subscripts.front().isZero()))
    Result.Origin += D.Stride * D.Subscripts.front();
  else
    Parts.push_back(D);
}

Shape ShapeFinder::run() {
  if (Evidence.AllowsOrigin)
    takeCommonTerms();
  splitByStrides(chooseStrides());
  for (Dimension &D : Result.Dimensions) {
    // Bytes become elements; a larger factor must wait for the borrowing.
    int64_t Unit = Evidence.ElementBytes;
    for (const Polynomial &Subscript : D.Subscripts)
      Unit = std::gcd(Unit, Subscript.content());
    for (Polynomial &Subscript : D.Subscripts)
      Subscript = Subscript.shrink(Unit);
    D.Stride = D.Stride * Unit;
  }
  sortDimensions();
  for (size_t Inner = Result.Dimensions.size(); Inner-- > 1;)
    borrowFromOuter(Result.Dimensions[Inner - 1], Result.Dimensions[Inner]);
  std::vector<Dimension> Parts;
  for (Dimension &D : Result.Dimensions) {
    takeCommonFactor(D);
    splitByConstants(D, MaxSplits, Parts);
  }
  Result.Dimensions = std::move(Parts);
  return Result;
}

Shape lift::recoverShape(const ShapeEvidence &Evidence, Evaluator &Values,
                         Spaces &Isl) {
  return ShapeFinder(Evidence, Values, Isl).run();
}
