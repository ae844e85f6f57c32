#include "GpuWindows.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Forms.h"
#include "llvm/Support/MathExtras.h"
#include "isl/ilp.h"

using namespace isochron;
using namespace llvm;

/// \p Form, which is in the values of \p Rows, in the iterators of \p S.
static AffineForm substitute(const AffineForm &Form, ArrayRef<Row> Rows,
                             unsigned S) {
  AffineForm Result{{}, Form.Parameters};
  for (auto [Scale, R] : zip(Form.Iterators, Rows))
    Result = addMultiple(std::move(Result), R.at(S), Scale);
  return Result;
}

namespace {
struct Site {
  unsigned Statement;
  const Access *Made;
};
} // namespace

/// Encloses subscript \p Dim of all \p Sites in a short range near \p Form.
static std::optional<Window::Dimension>
encloseNear(const Model &M, ArrayRef<Site> Sites, ArrayRef<Row> Rows,
            unsigned Dim, AffineForm Form) {
  constexpr int64_t Farthest = int64_t(1) << 40;
  int64_t Low = Farthest, High = -Farthest;
  for (auto [Which, A] : Sites) {
    const Statement &S = M.Statements[Which];
    isl::set Gaps = S.Domain.intersect_params(M.Context).apply(
        A->Subscripts[Dim].sub(substitute(Form, Rows, Which).on(S)).as_map());
    isl::val Least = Gaps.dim_min_val(0), Greatest = Gaps.dim_max_val(0);
    if (!Least.gt(-Farthest).is_true() || !Greatest.lt(Farthest).is_true())
      return std::nullopt;
    Low = std::min<int64_t>(Low, Least.get_num_si());
    High = std::max<int64_t>(High, Greatest.get_num_si());
    if (High - Low >= MostSharedBytes)
      return std::nullopt;
  }
  Form.Constant = Low;
  return Window::Dimension{std::move(Form), High - Low + 1};
}

/// Each subscript is taken to move as it does in the first of \p Sites, or else
/// not at all.
static bool encloseSites(const Model &M, ArrayRef<Site> Sites,
                         ArrayRef<Row> Rows, Window &Out) {
  isl::map Cells =
      cellsByRows(M, Sites.front().Statement, *Sites.front().Made, Rows);
  unsigned Rank = M.Arrays[Out.Array].Rank;
  for (unsigned Dim = 0; Dim < Rank; ++Dim) {
    isl::map Line = Cells.project_out(isl::dim::out, Dim + 1, Rank - Dim - 1)
                        .project_out(isl::dim::out, 0, Dim);
    std::optional<AffineForm> Form;
    if (Line.is_single_valued().is_true())
      Form = asAffineForm(findMainPiece(Line.as_pw_multi_aff().at(0)).second);
    std::optional<Window::Dimension> Found =
        encloseNear(M, Sites, Rows, Dim, Form.value_or(AffineForm()));
    if (!Found)
      return false;
    Found->Origin.Iterators.resize(Rows.size());
    Out.Dimensions.push_back(std::move(*Found));
  }
  return true;
}

std::vector<Reach> isochron::findReaches(const Nest &N,
                                         ArrayRef<unsigned> Statements,
                                         ArrayRef<Row> Rows) {
  SmallVector<unsigned> Heaviest(Statements);
  sort(Heaviest, [&](unsigned L, unsigned R) {
    return std::pair(-N.Profiles[L].Instances, L) <
           std::pair(-N.Profiles[R].Instances, R);
  });
  std::map<unsigned, std::vector<Site>> Sites;
  for (unsigned S : Heaviest)
    for (const Access &A : N.M.Statements[S].Accesses)
      if (const Array &Of = N.M.Arrays[A.Array]; !Of.IsTemporary && Of.Rank > 0)
        Sites[A.Array].push_back({S, &A});
  std::vector<Reach> Found;
  for (const auto &[Array, Own] : Sites) {
    Reach New{{Array}};
    for (auto [S, A] : Own) {
      New.IsWritten |= A->IsWrite;
      New.Accesses += N.Profiles[S].Instances;
    }
    if (encloseSites(N.M, Own, Rows, New.AtPoint))
      Found.push_back(std::move(New));
  }
  sort(Found, [](const Reach &L, const Reach &R) {
    return std::pair(-L.Accesses, L.AtPoint.Array) <
           std::pair(-R.Accesses, R.AtPoint.Array);
  });
  return Found;
}

Window Reach::over(ArrayRef<int64_t> Sizes) const {
  Window Box = AtPoint;
  for (Window::Dimension &Dim : Box.Dimensions)
    for (auto [Slope, Size] :
         zip(reverse(Dim.Origin.Iterators), reverse(Sizes))) {
      Dim.Origin.Constant += std::min<int64_t>(Slope, 0) * (Size - 1);
      Dim.Extent += std::abs(Slope) * (Size - 1);
    }
  return Box;
}

bool isochron::addWindow(SharedMemory &Shared, const Model &M, Window New,
                         unsigned Innermost, const Vector &WarpStep) {
  int64_t Element = bytesOf(M.Arrays[New.Array].Element), Bytes = 0;
  // Returns whether a warp's elements are an odd number apart.
  auto LayOut = [&](int64_t Padding) {
    New.Dimensions[Innermost].ByteStride = Element;
    Bytes = Element * (New.Dimensions[Innermost].Extent + Padding);
    for (Window::Dimension &Dim : reverse(New.Dimensions))
      if (&Dim != &New.Dimensions[Innermost] && Bytes <= MostSharedBytes)
        Dim.ByteStride = std::exchange(Bytes, Bytes * Dim.Extent);
    double Distance = 0;
    for (auto [Dim, Length] : zip(New.Dimensions, WarpStep))
      Distance += Length * Dim.ByteStride / Element;
    return std::llround(Distance) % 2 != 0;
  };
  if (!LayOut(0) && !LayOut(1))
    LayOut(0);
  New.Offset = alignTo(Shared.Bytes, 8);
  if (New.Offset + Bytes > MostSharedBytes)
    return false;
  Shared.Bytes = New.Offset + Bytes;
  Shared.Windows.push_back(std::move(New));
  return true;
}
