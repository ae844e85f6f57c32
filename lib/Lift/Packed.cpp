#include "Packed.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

using Cell = PackedArray::Cell;

/// A reading that is right only with fewer rows is taken to be a wrong one.
constexpr int64_t FewRows = 8;
/// One address may be the end of a row or lie just before the next.
constexpr int64_t RowShifts[] = {0, -1, 1, -2, 2};

static uint64_t elementBytes(const Instruction *Access) {
  return Access->getDataLayout().getTypeStoreSize(getLoadStoreType(Access));
}

namespace {

/// Gives the accesses through one root their rows and columns, one by one.
class Unpacker {
public:
  Unpacker(Evaluator &Values, Spaces &Isl, int64_t Element)
      : Values(Values), Isl(Isl), Element(Element) {}

  /// The first of \p Accesses sets the layout.
  std::optional<PackedArray> run(ArrayRef<Cell> Accesses);

private:
  /// A way to read one more access.
  struct Reading {
    Cell Where;
    isl::set Cells;    ///< All those in use.
    isl::set Disorder; ///< The parameters for which they are out of order.
  };

  bool start(const Cell &First, const Parabola &Curve, int64_t Sign,
             bool NeedsProof);
  isl::set findInversions() const;
  std::optional<Reading> read(Cell C, const Polynomial &Row);
  bool isPlausible(const Reading &R) const;
  SmallVector<Polynomial> guessRows(const Polynomial &Offset);
  bool add(const Cell &C, ArrayRef<Polynomial> Rows, bool NeedsProof);
  bool hasOwnOrigin(const Cell &C) const;

  Evaluator &Values;
  Spaces &Isl;
  int64_t Element;
  PackedArray Result;
  isl::set Inversions, Used, Disorder;
};

} // namespace

/// The pairs of cells [r, c, r', c'], with r < r', of which the second may not
/// lie after the first.
///
/// Let D(r) be the distance from row r to the next. Since D is affine, if it is
/// not negative at r and r' - 1, the rows are at least either value apart.
isl::set Unpacker::findInversions() const {
  isl::local_space Space(isl::space(Isl.Ctx, 0, 4));
  auto Dim = [&](unsigned Position) {
    return isl::pw_aff::var_on_domain(Space, isl::dim::set, Position);
  };
  auto Distance = [&](const isl::pw_aff &Row) {
    return Row.scale(isl::val(Isl.Ctx, Result.Growth / Element))
        .add(Isl.function(Result.Stride.shrink(Element), 4));
  };
  isl::pw_aff Zero = Isl.function(0, 4), Back = Dim(1).sub(Dim(3));
  isl::pw_aff First = Distance(Dim(0));
  isl::pw_aff Last = Distance(Dim(2).sub(Isl.function(1, 4)));
  return First.lt_set(Zero)
      .unite(Last.lt_set(Zero))
      .unite(First.le_set(Back).intersect(Last.le_set(Back)))
      .intersect(Dim(0).lt_set(Dim(2)));
}

static isl::set pairUp(const isl::set &Cells) {
  return isl::manage(isl_set_flat_product(Cells.copy(), Cells.copy()));
}

std::optional<Unpacker::Reading> Unpacker::read(Cell C, const Polynomial &Row) {
  Form &Offset = C.AsWritten.Offset;
  std::optional<Polynomial> Curve = Values.pairs(Row, Offset.Needs);
  std::optional<Polynomial> Line =
      Values.multiply(Result.Stride, Row, Offset.Needs);
  if (!Curve || !Line)
    return std::nullopt;
  Polynomial Bytes =
      Offset.Value - Result.Origin - *Line - *Curve * Result.Growth;
  C.Row = Row;
  C.Column = Bytes.shrink(Element);
  if (Bytes.content() % Element != 0 || !Values.isAffine(Row) ||
      !Values.isAffine(C.Column) || !Values.squaredInvariants(Bytes).empty())
    return std::nullopt;
  isl::set Cells = Isl.relation({Row, C.Column}, C.Access->getParent()).range();
  if (!Used.is_null() && Cells.is_subset(Used).is_true())
    return Reading{C, Used, Disorder};
  Cells = (Used.is_null() ? Cells : Cells.unite(Used)).coalesce();
  return Reading{C, Cells, pairUp(Cells).intersect(Inversions).params()};
}

/// Whether \p R is in order for some parameters that make the array large.
bool Unpacker::isPlausible(const Reading &R) const {
  isl::set Large = pairUp(R.Cells)
                       .lower_bound_si(isl::dim::set, 0, 0)
                       .upper_bound_val(isl::dim::set, 0, isl::val(Isl.Ctx, 2))
                       .lower_bound_si(isl::dim::set, 2, FewRows)
                       .params();
  return Large.is_subset(R.Disorder).is_false();
}

/// Takes the first of \p Rows that keeps the cells in order whenever they were
/// before or, unless \p NeedsProof, the first that is plausible.
bool Unpacker::add(const Cell &C, ArrayRef<Polynomial> Rows, bool NeedsProof) {
  std::optional<Reading> Best;
  for (const Polynomial &Row : Rows) {
    std::optional<Reading> R = read(C, Row);
    if (R && R->Disorder.is_subset(Disorder).is_true()) {
      Best = R;
      break;
    }
    if (R && !Best && !NeedsProof && isPlausible(*R))
      Best = R;
  }
  if (!Best)
    return false;
  Result.Cells.push_back(Best->Where);
  Used = Best->Cells;
  Disorder = Best->Disorder;
  return true;
}

/// \p Sign is -1 if the rows are visited from the end of the array.
bool Unpacker::start(const Cell &First, const Parabola &Curve, int64_t Sign,
                     bool NeedsProof) {
  Result.Growth = Curve.Growth;
  Result.Stride = Sign > 0 ? Curve.Slope : Curve.Growth - Curve.Slope;
  Result.Origin = 0;
  for (const auto &[M, Scale] : Curve.Rest.terms())
    if (Values.isInvariant(M))
      Result.Origin += Polynomial(M, Scale);
  if (std::gcd(Result.Stride.content(), Result.Growth) % Element != 0 ||
      !Values.isAffine(Result.Stride + Result.Growth))
    return false;
  Inversions = findInversions();
  Disorder = isl::set::empty(isl::space::params_alloc(Isl.Ctx, 0));
  return add(First, Curve.Row * Sign, NeedsProof);
}

/// The rows in which \p Offset may lie, the likeliest first.
SmallVector<Polynomial> Unpacker::guessRows(const Polynomial &Offset) {
  SmallVector<Polynomial> Near, Rows;
  if (std::optional<Parabola> Curve = Values.asParabola(Offset)) {
    for (int64_t Sign : {1, -1}) {
      Polynomial Slope = Sign > 0 ? Curve->Slope : Curve->Growth - Curve->Slope;
      Near.push_back(Curve->Row * Sign +
                     (Slope - Result.Stride).shrink(Result.Growth));
    }
  } else {
    Near = Values.squaredInvariants(Offset - Result.Origin);
    append_range(Near, Values.squaredInvariants(Offset + Result.Stride));
    Near.push_back(0);
  }
  for (const Polynomial &Row : Near)
    for (int64_t Shift : RowShifts)
      Rows.push_back(Row + Shift);
  return Rows;
}

/// Whether \p C starts at a place, such as a row found before the nest, of
/// which the layout knows nothing. It then counts as another array.
bool Unpacker::hasOwnOrigin(const Cell &C) const {
  return Values.anyAtom(C.AsWritten.Offset.Value, [&](const Atom &A) {
    auto IsSame = [&](const Atom &Other) { return &Other == &A; };
    return A.Kind == Atom::Invariant &&
           !Values.anyAtom(Result.Origin, IsSame) &&
           !Values.anyAtom(Result.Stride, IsSame);
  });
}

std::optional<PackedArray> Unpacker::run(ArrayRef<Cell> Accesses) {
  const Cell &First = Accesses.front();
  std::optional<Parabola> Curve =
      Values.asParabola(First.AsWritten.Offset.Value);
  auto Starts = [&](bool NeedsProof) {
    return start(First, *Curve, 1, NeedsProof) ||
           start(First, *Curve, -1, NeedsProof);
  };
  if (!Curve || (!Starts(true) && !Starts(false)))
    return std::nullopt;
  for (const Cell &C : Accesses.drop_front()) {
    const Polynomial &Offset = C.AsWritten.Offset.Value;
    bool IsLinear = !Values.isQuadratic(Offset);
    if (!add(C, guessRows(Offset), /*NeedsProof=*/IsLinear) &&
        !(IsLinear && hasOwnOrigin(C)))
      return std::nullopt;
  }
  Isl.exclude(Disorder);
  return std::move(Result);
}

/// Whether a guard can test all that \p A needs.
static bool isTestable(const Address &A, Evaluator &Values) {
  return !Values.hasData(A.Offset.Value) &&
         all_of(A.Offset.Needs, [&](const Requirement &R) {
           return !Values.isQuadratic(R.Value) || Values.asParabola(R.Value);
         });
}

static std::optional<PackedArray> unpack(ArrayRef<Cell> Accesses,
                                         Evaluator &Values, Spaces &Isl) {
  uint64_t Element = elementBytes(Accesses.front().Access);
  // Those that sweep whole rows go first: they show where the rows end.
  std::multimap<std::tuple<bool, size_t, unsigned>, Cell, std::greater<>> Order;
  for (const Cell &C : Accesses) {
    const Polynomial &Offset = C.AsWritten.Offset.Value;
    if (elementBytes(C.Access) != Element || !isTestable(C.AsWritten, Values))
      return std::nullopt;
    std::optional<Parabola> Curve = Values.asParabola(Offset);
    Order.insert({{Curve.has_value(),
                   Values.stepsOf(Curve ? Curve->Rest : Offset).size(),
                   Isl.depth(C.Access->getParent())},
                  C});
  }
  std::vector<Cell> Sorted;
  append_range(Sorted, make_second_range(Order));
  return Unpacker(Values, Isl, static_cast<int64_t>(Element)).run(Sorted);
}

std::vector<PackedArray>
lift::findPackedArrays(Scratch &Nest, Evaluator &Values, Spaces &Isl) {
  SmallVector<Instruction *> Accesses;
  bool AreLinear = true;
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      if (!isa<StoreInst>(I) && (!isa<LoadInst>(I) || I.use_empty()))
        continue;
      Accesses.push_back(&I);
      Address A = Values.address(getLoadStorePointerOperand(&I));
      AreLinear &=
          !isa<PHINode>(A.Roots.front()) && !Values.hasData(A.Offset.Value);
    }
  if (AreLinear)
    return {};

  MapVector<const Value *, std::vector<Cell>> ByRoot;
  for (auto [Access, A] : zip(Accesses, Values.quadraticAddresses(Accesses)))
    if (A.Roots.size() == 1 && Nest.isInvariant(A.Roots.front()))
      ByRoot[A.Roots.front()].push_back({Access, A});
  std::vector<PackedArray> Found;
  for (const std::vector<Cell> &Alike : make_second_range(ByRoot))
    if (std::optional<PackedArray> Array = unpack(Alike, Values, Isl))
      Found.push_back(std::move(*Array));
  return Found;
}
