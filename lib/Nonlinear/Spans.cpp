#include "Spans.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Cells.h"
#include "isochron/Solver/Vector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <numeric>
#include <set>

using namespace isochron;
using namespace llvm;

/// Products of two such coefficients stay far from overflow.
constexpr long MaxCoefficient = 1 << 24;

AffineForm isochron::parameterForm(unsigned Position) {
  AffineForm Form;
  Form.Parameters.resize(Position + 1);
  Form.Parameters.back() = 1;
  return Form;
}

/// The lag of \p Read, in \p T, behind \p Write, in \p S.
static std::optional<Lag> lagBetween(const Statement &S, const Access &Write,
                                     const Statement &T, const Access &Read) {
  std::optional<Lag> Found;
  for (auto [Dim, Ahead, Behind] :
       enumerate(Write.Subscripts, Read.Subscripts)) {
    std::optional<AffineForm> Own = asAffineForm(Ahead);
    std::optional<AffineForm> Other = asAffineForm(Behind);
    if (!Own || !Other)
      return std::nullopt;
    AffineForm Gap = *Own;
    Gap = addMultiple(Gap, *Other, -1);
    if (!isZero(Gap.Iterators))
      return std::nullopt;
    if (isZero(Gap.Parameters) && Gap.Constant == 0)
      continue;
    uint32_t Moving = iteratorsOf(Ahead);
    if (Found || isZero(Gap.Parameters) || !has_single_bit(Moving) ||
        Moving >> countSharedLoops(S, T) != 0 || maxNorm(Own->Iterators) != 1)
      return std::nullopt;
    Found = Lag{Write.Array, unsigned(Dim)};
    Found->Length = addMultiple(Found->Length, invariantPart(Gap),
                                Own->Iterators[countr_zero(Moving)]);
  }
  // With no positive term, it reads ahead unless a parameter is negative.
  if (Found && *max_element(Found->Length.Parameters) <= 0)
    return std::nullopt;
  return Found;
}

std::optional<Lag> isochron::findLag(const Model &M) {
  std::vector<std::pair<const Statement *, const Access *>> Writes, Reads;
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      if (!M.Arrays[A.Array].IsTemporary)
        (A.IsWrite ? Writes : Reads).emplace_back(&S, &A);
  std::optional<Lag> Best;
  for (auto [S, Write] : Writes)
    for (auto [T, Read] : Reads) {
      std::optional<Lag> Found = Write->Array == Read->Array
                                     ? lagBetween(*S, *Write, *T, *Read)
                                     : std::nullopt;
      if (!Found || (Best && maxNorm(Best->Length.Parameters) <=
                                 maxNorm(Found->Length.Parameters)))
        continue;
      isl::set Positive = isl::manage(
          isl_pw_aff_pos_set(isl::pw_aff(Found->Length.on(*S)).release()));
      if (Write->Relation.intersect_domain(Positive)
              .intersect_params(M.Context)
              .apply_range(Read->Relation.reverse())
              .is_empty()
              .is_false())
        Best = Found;
    }
  return Best;
}

bool isochron::repeatsAnAccess(const Model &M) {
  std::set<unsigned> Written, Repeated;
  std::set<std::tuple<IntVector, unsigned, IntVector>> Seen;
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses) {
      IntVector Cell;
      for (const isl::pw_aff &Subscript : A.Subscripts) {
        AffineForm Form = asAffineForm(Subscript).value_or(AffineForm());
        append_range(Cell, concat<int64_t>(Form.Iterators, Form.Parameters));
        Cell.push_back(Form.Constant);
      }
      IntVector Loop(S.Position.begin(), S.Position.end() - 1);
      if (!Seen.emplace(Loop, A.Array, Cell).second)
        Repeated.insert(A.Array);
      if (A.IsWrite && !M.Arrays[A.Array].IsTemporary)
        Written.insert(A.Array);
    }
  return any_of(Written, [&](unsigned Array) { return Repeated.count(Array); });
}

std::optional<AffineForm> isochron::columnOf(const Access &A,
                                             const StridedArray &Shape) {
  AffineForm Sum;
  for (auto [Subscript, Stride] : zip_equal(A.Subscripts, Shape.Strides)) {
    std::optional<AffineForm> Form = asAffineForm(Subscript);
    if (!Form || std::abs(Stride) >= MaxCoefficient)
      return std::nullopt;
    Sum = addMultiple(Sum, *Form, Stride);
  }
  return Sum;
}

int64_t isochron::findStep(const Model &M, const StridedArray &Shape) {
  int64_t Step = 0;
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      if (A.Array == Shape.Array)
        for (int64_t Scale :
             columnOf(A, Shape).value_or(AffineForm()).Iterators)
          Step = std::gcd(Step, Scale);
  return Step;
}

static uint32_t iteratorsIn(const Access &A) {
  uint32_t All = 0;
  for (const isl::pw_aff &Subscript : A.Subscripts)
    All |= iteratorsOf(Subscript);
  return All;
}

bool isochron::isLikelyToOverlap(const Model &M, const StridedArray &Shape) {
  size_t Unknown = find(Shape.Strides, 0) - Shape.Strides.begin();
  bool HasGaps = findStep(M, Shape) > 1;
  return any_of(M.Statements, [&](const Statement &S) {
    auto Write = find_if(S.Accesses, [&](const Access &A) {
      return A.IsWrite && A.Array == Shape.Array;
    });
    if (Write == S.Accesses.end())
      return false;
    uint32_t Own = iteratorsIn(*Write);
    uint32_t Rows = iteratorsOf(Write->Subscripts[Unknown]);
    uint32_t Columns = Own & ~Rows, Others = 0;
    bool IsUpdate = false;
    for (const Access &A : S.Accesses) {
      uint32_t Used = iteratorsIn(A);
      if (A.Array == Shape.Array)
        IsUpdate |= !A.IsWrite;
      else if ((Used & Rows) && (Used & Columns))
        return false;
      else
        Others |= Used;
    }
    return IsUpdate && Rows && Columns && Own + 1 == 1U << S.depth() &&
           (HasGaps || Others == Own);
  });
}
