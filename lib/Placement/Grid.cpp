#include "isochron/Placement/Grid.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

/// The vectors of \p Space that are one in dimension \p Along, and else zero.
static isl::set unitVector(const isl::space &Space, int Along) {
  isl::set Unit = isl::set::universe(Space);
  for (int Dim = 0; Dim < isl_space_dim(Space.get(), isl_dim_set); ++Dim)
    Unit = Unit.fix_si(isl::dim::set, Dim, Dim == Along);
  return Unit;
}

/// From each instance to those at its time on the next thread along a row.
static isl::map toNextThread(const Model &M, unsigned Which, ArrayRef<Row> Time,
                             ArrayRef<Row> Space, unsigned Along) {
  std::vector<Row> Rows = Space;
  append_range(Rows, Time);
  isl::map Place = applyRows(M, Which, Rows).as_map();
  isl::set Step = unitVector(Place.get_space().range(), int(Along));
  return Place.apply_range(Step.translation()).apply_range(Place.reverse());
}

GridUse isochron::describeGridUse(const Model &M, unsigned Which,
                                  ArrayRef<Row> Time, ArrayRef<Row> Space) {
  ArrayRef<Access> Accesses = M.Statements[Which].Accesses;
  GridUse Use;
  Use.SharedAlong.resize(Accesses.size());
  Use.OverlapsAlong.resize(Accesses.size());
  for (unsigned Along = 0; Along < Space.size(); ++Along) {
    isl::map Next = toNextThread(M, Which, Time, Space, Along);
    for (auto [Position, A] : enumerate(Accesses)) {
      isl::map Cells = A.Relation.reverse().apply_range(Next);
      int Rank = int(M.Arrays[A.Array].Rank);
      if (A.IsWrite && Rank > 0 && !Use.ContiguousRow) {
        isl::set Steps = Cells.apply_range(A.Relation).deltas();
        isl::set Unit = unitVector(Steps.get_space(), Rank - 1);
        Unit = Unit.unite(isl::manage(isl_set_neg(Unit.copy())));
        if (Steps.is_empty().is_false() && Steps.is_subset(Unit).is_true())
          Use.ContiguousRow = Along;
      }
      for (auto [Second, B] : enumerate(Accesses)) {
        if (A.IsWrite || B.IsWrite || A.Array != B.Array ||
            !Cells.intersect(B.Relation.reverse()).is_empty().is_false())
          continue;
        auto &Bits = Position == Second ? Use.SharedAlong : Use.OverlapsAlong;
        Bits[Position] |= 1U << Along;
        Bits[Second] |= 1U << Along;
      }
    }
  }
  return Use;
}
