#include "Profile.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"
#include "isl/ilp.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

namespace {
/// A bound above this comes from the iterator's type, not from the program.
constexpr double LargestKnownExtent = 1 << 26;

constexpr double TypicalBlock = 32;
constexpr double Epsilon = 1e-9;
} // namespace

static double toDouble(isl_val *V) {
  double Result =
      isl_val_is_rat(V) == isl_bool_true ? isl_val_get_d(V) : HUGE_VAL;
  isl_val_free(V);
  return Result;
}

/// Adds Scale times the slopes of \p Aff to \p Slopes, treating divisions as
/// exact, and returns the iterators that occur in divisions.
static uint32_t addSlopes(const isl::aff &Aff, double Scale, Vector &Slopes) {
  for (unsigned I = 0; I < Slopes.size(); ++I)
    Slopes[I] += Scale * toDouble(isl_aff_get_coefficient_val(
                             Aff.get(), isl_dim_in, static_cast<int>(I)));
  uint32_t Divided = 0;
  for (int D = 0, N = isl_aff_dim(Aff.get(), isl_dim_div); D < N; ++D) {
    double Factor =
        toDouble(isl_aff_get_coefficient_val(Aff.get(), isl_dim_div, D));
    if (Factor == 0 || std::isinf(Factor))
      continue;
    isl::aff Div = isl::manage(isl_aff_get_div(Aff.get(), D));
    addSlopes(Div, Scale * Factor, Slopes);
    for (unsigned I = 0; I < Slopes.size(); ++I)
      if (isl_aff_involves_dims(Div.get(), isl_dim_in, I, 1) == isl_bool_true)
        Divided |= 1U << I;
  }
  return Divided;
}

static AccessShape shapeOf(const Access &A, unsigned Depth) {
  AccessShape Shape;
  for (const isl::pw_aff &Subscript : A.Subscripts) {
    uint32_t Used = iteratorsOf(Subscript);
    Shape.Iterators |= Used;
    if (isPiecewise(Subscript))
      Shape.Clamped |= Used;
    isl::aff Main = findMainPiece(Subscript).second;
    Shape.Irregular |= addSlopes(Main, 1, Shape.Slopes.emplace_back(Depth));
    Shape.Constants.push_back(toDouble(isl_aff_get_constant_val(Main.get())));
  }
  return Shape;
}

/// Takes a last dimension of a few constant subscripts, such as a pixel's
/// channels, to be part of the one before.
static void foldChannels(const Model &M, const Access &A, AccessShape &Shape) {
  constexpr double MostChannels = 4;
  auto Channels = static_cast<double>(M.Arrays[A.Array].RowLength);
  if (Channels < 2 || Channels > MostChannels || Shape.Slopes.size() < 2 ||
      iteratorsMovedBy(Shape.Slopes.back()))
    return;
  Shape.Slopes.pop_back();
  for (double &Slope : Shape.Slopes.back())
    Slope *= Channels;
  double Channel = Shape.Constants.pop_back_val();
  Shape.Constants.back() = Shape.Constants.back() * Channels + Channel;
}

/// The most iterations that loop \p Dim makes in one run.
static double largestExtent(const isl::set &Domain, unsigned Dim) {
  return toDouble(isl_set_dim_max_val(findSpans(Domain, Dim).release(), 0)) + 1;
}

static bool isKnown(double Extent) {
  return Extent >= 1 && Extent <= LargestKnownExtent;
}

static std::vector<AffineForm> findEqualities(const isl::set &Domain,
                                              unsigned Depth) {
  isl_basic_set *Hull =
      isl_basic_set_remove_divs(isl_set_affine_hull(Domain.copy()));
  isl_mat *Matrix = isl_basic_set_equalities_matrix(
      Hull, isl_dim_set, isl_dim_param, isl_dim_div, isl_dim_cst);
  std::vector<AffineForm> Forms(std::max(0, isl_mat_rows(Matrix)));
  for (int Row = 0; Row < isl_mat_rows(Matrix); ++Row)
    for (int Dim = 0; Dim < static_cast<int>(Depth); ++Dim)
      Forms[Row].Iterators.push_back(
          std::lround(toDouble(isl_mat_get_element_val(Matrix, Row, Dim))));
  isl_mat_free(Matrix);
  isl_basic_set_free(Hull);
  return Forms;
}

/// Whether \p Dim slides a window, as k does in out[i] += in[i + k].
static bool isWindow(const Statement &S, const Profile &P, unsigned Dim) {
  bool Slides = false;
  for (auto [A, Shape] : zip(S.Accesses, P.Accesses)) {
    if (A.IsWrite && (Shape.Iterators >> Dim & 1))
      return false;
    for (const Vector &Slopes : Shape.Slopes)
      Slides |= Slopes[Dim] != 0 && popcount(iteratorsMovedBy(Slopes)) > 1;
  }
  return Slides;
}

/// Deeper nests have shorter loops.
static double typicalExtent(unsigned Depth) {
  return Depth <= 1 ? 1 << 20 : Depth <= 3 ? 1536 : Depth == 4 ? 256 : 96;
}

static double typicalWindow(unsigned Depth) {
  return Depth <= 2 ? 48 : Depth == 3 ? 12 : 4;
}

static bool hasOtherName(const Statement &S, const Profile &P, unsigned Which) {
  const Access &Own = S.Accesses[Which];
  return Own.IsWrite && any_of(enumerate(S.Accesses), [&](const auto &Entry) {
           const auto &[Index, Other] = Entry;
           return Other.Array == Own.Array &&
                  P.Accesses[Index].Cell != P.Accesses[Which].Cell &&
                  (Other.IsWrite || S.placeOf(Index) > S.placeOf(Which)) &&
                  !Other.Relation.is_disjoint(Own.Relation).is_true();
         });
}

static void traceOperations(const Statement &S, Profile &P) {
  for (const Operation &Op : S.Body) {
    uint32_t Mask = 0;
    for (unsigned Operand : Op.inputs())
      Mask |= P.OperationIterators[Operand];
    if (Op.Offset) {
      P.Accesses[Op.Ref].Iterators |= P.OperationIterators[*Op.Offset];
      P.Accesses[Op.Ref].Irregular |= P.OperationIterators[*Op.Offset];
    }
    if (Op.isAccess()) {
      Mask |= P.Accesses[Op.Ref].Iterators;
      P.ElementBits = std::max(P.ElementBits, Op.Type.Bits);
    }
    if (Op.Kind == Operation::Index)
      Mask |= iteratorsOf(S.Indices[Op.Ref]);
    // Wider intermediate integers are mostly addresses.
    if (Op.Kind == Operation::Compute &&
        (Op.Type.Kind == ValueType::Float || Op.Type.Bits <= 32))
      P.ElementBits = std::max(P.ElementBits, Op.Type.Bits);
    P.OperationIterators.push_back(Mask);
  }
}

Profile isochron::profileStatement(const Model &M, const Statement &S) {
  Profile P;
  for (auto [Which, A] : enumerate(S.Accesses)) {
    P.Accesses.push_back(shapeOf(A, S.depth()));
    foldChannels(M, A, P.Accesses.back());
    P.Accesses.back().Cell = findSameCell(S, Which);
    P.Accesses.back().IsAlwaysTouched =
        !A.IsUncertain || isAlwaysTouched(S, Which);
    P.ElementBits = std::max(P.ElementBits, M.Arrays[A.Array].Element.Bits);
  }
  for (auto [Which, Shape] : enumerate(P.Accesses))
    Shape.HasOtherName = hasOtherName(S, P, Which);
  traceOperations(S, P);
  unsigned Deepest = 0;
  for (const Statement &Other : M.Statements)
    Deepest = std::max(Deepest, Other.depth());
  isl::set Domain = S.Domain.intersect_params(M.Context);
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim)
    P.Extents.push_back(largestExtent(Domain, Dim));
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim)
    P.BlockCounters |= countsBlocks(Domain, Dim) << Dim;
  Deepest -= popcount(P.BlockCounters);
  for (auto [Dim, Extent] : enumerate(P.Extents)) {
    if (!isKnown(Extent) && P.BlockCounters >> Dim & 1)
      Extent = typicalExtent(Deepest) / TypicalBlock;
    else if (!isKnown(Extent))
      Extent =
          isWindow(S, P, Dim) ? typicalWindow(Deepest) : typicalExtent(Deepest);
    P.Instances *= Extent;
  }
  P.Equalities = findEqualities(Domain, S.depth());
  return P;
}

std::vector<Vector> isochron::findDirections(ArrayRef<const AffineForm *> Forms,
                                             unsigned Depth) {
  // Column elimination: Free spans the steps that keep every form so far.
  std::vector<Vector> Free(Depth, Vector(Depth));
  for (unsigned I = 0; I < Depth; ++I)
    Free[I][I] = 1;
  std::vector<Vector> Directions;
  for (const AffineForm *Form : Forms) {
    auto Rise = [&](const Vector &Step) {
      double Sum = 0;
      for (auto [Coefficient, Length] : zip(Form->Iterators, Step))
        Sum += static_cast<double>(Coefficient) * Length;
      return Sum;
    };
    auto Pivot = find_if(reverse(Free), [&](const Vector &Step) {
      return std::abs(Rise(Step)) > Epsilon;
    });
    if (Pivot == Free.rend()) {
      Directions.emplace_back();
      continue;
    }
    Vector Step = *Pivot;
    Free.erase(std::next(Pivot).base());
    double Scale = Rise(Step);
    for (double &Length : Step)
      Length /= Scale;
    for (Vector &Other : concat<Vector>(Free, Directions)) {
      double Excess = Rise(Other);
      for (auto [Length, Along] : zip(Other, Step))
        Length -= Excess * Along;
    }
    Directions.push_back(Step);
  }
  return Directions;
}

uint32_t isochron::iteratorsMovedBy(const Vector &Direction) {
  uint32_t Mask = 0;
  for (auto [I, Length] : enumerate(Direction))
    if (std::abs(Length) > Epsilon)
      Mask |= 1U << I;
  return Mask;
}

Vector isochron::stepAlong(const AccessShape &Shape, const Vector &Direction) {
  Vector Step;
  for (const Vector &Slopes : Shape.Slopes) {
    double Sum = 0;
    for (auto [Slope, Length] : zip(Slopes, Direction))
      Sum += Slope * Length;
    Step.push_back(Sum);
  }
  return Step;
}

bool isochron::movesAlong(const AccessShape &Shape, const Vector &Direction) {
  uint32_t Moved = iteratorsMovedBy(Direction);
  if (!(Moved & Shape.Iterators))
    return false;
  return (Moved & (Shape.Irregular | Shape.Clamped)) ||
         iteratorsMovedBy(stepAlong(Shape, Direction));
}
