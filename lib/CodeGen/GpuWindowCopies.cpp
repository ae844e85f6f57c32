#include "GpuWindowCopies.h"
#include "Bounds.h"

using namespace isochron;
using namespace llvm;

/// What iterator \p Index of a window's origin stands for.
static std::string nameInOrigin(const GpuLevel &L, unsigned Index) {
  return Index < L.NumOuterLoops ? hostName(Index)
                                 : firstName(Index - L.NumOuterLoops);
}

/// The cells of \p Array in the accesses of \p Statements that \p Counts; null
/// if there are none.
static isl::set cellsOf(const Model &M, ArrayRef<unsigned> Statements,
                        unsigned Array,
                        function_ref<bool(const Access &)> Counts) {
  isl::set Cells;
  for (unsigned Which : Statements)
    for (const Access &A : M.Statements[Which].Accesses)
      if (A.Array == Array && Counts(A)) {
        isl::set Own = M.Statements[Which]
                           .Domain.apply(A.Relation)
                           .intersect_params(simpleContext(M));
        Cells = Cells.is_null() ? Own : Cells.unite(Own);
      }
  return Cells.coalesce();
}

/// The part of \p Cells that \p W holds.
static isl::set within(const GpuLevel &L, const Window &W, isl::set Cells) {
  for (auto [Index, Dim] : enumerate(W.Dimensions)) {
    isl::pw_aff Place = isl::manage(isl_pw_aff_var_on_domain(
        isl_local_space_from_space(Cells.get_space().release()), isl_dim_set,
        Index));
    auto Subtract = [&](int64_t Scale, const std::string &Name) {
      Place = Place.sub(parameterOn(Cells, Name).scale(Scale));
    };
    for (auto [Row, Scale] : enumerate(Dim.Origin.Iterators))
      Subtract(Scale, nameInOrigin(L, Row));
    for (auto [Parameter, Scale] : enumerate(Dim.Origin.Parameters))
      Subtract(Scale, isl_set_get_dim_name(L.M.Context.get(), isl_dim_param,
                                           Parameter));
    Cells = Cells
                .intersect(isl::manage(isl_pw_aff_nonneg_set(
                    Place.add_constant(-Dim.Origin.Constant).release())))
                .intersect(isl::manage(isl_pw_aff_pos_set(
                    Place.neg()
                        .add_constant(Dim.Origin.Constant + Dim.Extent)
                        .release())));
  }
  return Cells;
}

/// Warps run along the device's \p Innermost dimension.
static PlanNode makeCopyPhase(Model &M, const Window &W, unsigned Innermost,
                              const isl::set &Cells, unsigned From,
                              unsigned To) {
  PlanNode Copy{PlanNode::Statement, {unsigned(M.Statements.size())}};
  std::vector<Row> Rows = addCopyStatement(M, Cells, From, To);
  SmallVector<double> Lengths;
  for (const Window::Dimension &Dim : W.Dimensions)
    Lengths.push_back(Dim.Extent);
  std::swap(Rows[Innermost], Rows.back());
  std::swap(Lengths[Innermost], Lengths.back());
  return makePhase(Rows, Lengths, std::move(Copy));
}

void isochron::addWindowCopies(GpuLevel &L, const GpuPlan &Whole) {
  std::vector<unsigned> Statements = L.P.Root.Statements;
  PlanNode Box{PlanNode::Sequence, Statements};
  Box.Children.push_back(std::move(L.P.Root));
  size_t FirstCopy = L.M.Statements.size();
  for (const Window &W : L.Shared->Windows) {
    unsigned Copy = L.M.Arrays.size(),
             Innermost = Whole.Storage[W.Array].Innermost;
    L.M.Arrays.push_back(Array(L.M.Arrays[W.Array]));
    auto IsNeeded = [](const Access &A) { return !A.IsWrite || A.IsUncertain; };
    // A hull is quicker to test. Another block may be writing the extra cells,
    // but they are never used.
    if (isl::set Needed = cellsOf(L.M, Statements, W.Array, IsNeeded);
        !Needed.is_null()) {
      isl::set Hull = isl::manage(isl_set_from_basic_set(
          isl_set_simple_hull(isl_set_remove_divs(Needed.release()))));
      Box.Children.insert(
          Box.Children.begin(),
          makeCopyPhase(
              L.M, W, Innermost,
              within(L, W, Hull)
                  .intersect(cellsOf(Whole.M, Statements, W.Array, IsNeeded)),
              W.Array, Copy));
    }
    if (isl::set Written = cellsOf(L.M, Statements, W.Array,
                                   [](const Access &A) { return A.IsWrite; });
        !Written.is_null())
      Box.Children.push_back(
          makeCopyPhase(L.M, W, Innermost, Written, Copy, W.Array));
    for (unsigned Which : Statements)
      for (Access &A : L.M.Statements[Which].Accesses)
        A.Array = A.Array == W.Array ? Copy : A.Array;
  }
  for (size_t Which = FirstCopy; Which < L.M.Statements.size(); ++Which)
    Box.Statements.push_back(Which);
  L.P.Root = std::move(Box);
}

void isochron::bindWindows(IRBuilderBase &B, const GpuLevel &L,
                           const Evaluator &Values, Value *Shared,
                           Bindings &Bound) {
  for (const Window &W : L.Shared->Windows) {
    ArrayBinding &New = Bound.Arrays.emplace_back();
    New.Alignment = Bound.Arrays[W.Array].Alignment;
    Linear Start{{}, W.Offset};
    for (const Window::Dimension &Dim : W.Dimensions) {
      New.Dimensions.push_back({B.getInt64(Dim.ByteStride)});
      Start.Constant -= Dim.Origin.Constant * Dim.ByteStride;
      for (auto [Row, Scale] : enumerate(Dim.Origin.Iterators))
        Start.add(Linear::of(Values.valueOf(nameInOrigin(L, Row))),
                  -Scale * Dim.ByteStride);
      for (auto [Parameter, Scale] :
           zip(Bound.Parameters, Dim.Origin.Parameters))
        Start.add(Linear::of(Parameter), -Scale * Dim.ByteStride);
    }
    New.Base = B.CreatePtrAdd(Shared, Evaluator(B).emit(Start));
  }
}
