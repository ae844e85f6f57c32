#include "Packing.h"
#include "Bounds.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

std::vector<unsigned> isochron::sliceOf(ArrayRef<Operation> Body,
                                        ArrayRef<unsigned> Roots) {
  BitVector IsNeeded(Body.size());
  for (unsigned Root : Roots)
    IsNeeded.set(Root);
  for (int Op = IsNeeded.find_last(); Op >= 0; Op = IsNeeded.find_prev(Op))
    for (unsigned From : Body[Op].inputs())
      IsNeeded.set(From);
  return {IsNeeded.set_bits_begin(), IsNeeded.set_bits_end()};
}

/// Whether \p Form is iterator \p Dim or its negation, give or take a constant.
static bool scansOnly(const AffineForm &Form, unsigned Dim) {
  return Dim < Form.Iterators.size() && std::abs(Form.Iterators[Dim]) == 1 &&
         count_if(Form.Iterators, [](int64_t C) { return C != 0; }) == 1;
}

static const AffineForm *findLanesForm(const PlanNode &Node, unsigned Which) {
  if (Node.Step == PlanNode::Lanes)
    return &Node.Rows.front().at(Which);
  for (const PlanNode &Child : Node.Children)
    if (is_contained(Child.Statements, Which))
      return findLanesForm(Child, Which);
  return nullptr;
}

Pack isochron::designPack(const Model &M, OperationRef Value,
                          const PlanNode &Tiles, const PlanNode &Variant,
                          ArrayRef<Row> Outer) {
  unsigned Which = Value.Statement;
  const Statement &S = M.Statements[Which];
  Pack P;
  uint32_t AlongSource = 0;
  for (unsigned Position : sliceOf(S.Body, Value.Operation)) {
    const Operation &Op = S.Body[Position];
    if (Op.Kind == Operation::Index)
      P.Iterators |= iteratorsOf(S.Indices[Op.Ref]);
    if (Op.Kind != Operation::Load || S.Accesses[Op.Ref].Subscripts.empty())
      continue;
    for (const isl::pw_aff &Subscript : S.Accesses[Op.Ref].Subscripts)
      P.Iterators |= iteratorsOf(Subscript);
    AlongSource |= iteratorsOf(S.Accesses[Op.Ref].Subscripts.back());
  }

  const AffineForm *Lanes = findLanesForm(Variant, Which);
  std::optional<unsigned> InLanes, InSource;
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    if (!(P.Iterators >> Dim & 1))
      continue;
    auto Scans = [&](const Row &R) { return scansOnly(R.at(Which), Dim); };
    auto TileRow = find_if(Tiles.Rows, Scans);
    unsigned Position = P.Subscripts.size();
    P.LoopOrder.push_back(Position);
    P.Subscripts.push_back(AffineForm::iterator(Dim, S.depth()));
    Buffer::Dimension &Stored = P.Layout.Dimensions.emplace_back();
    if (any_of(Outer, Scans)) {
      Stored.Origin = Buffer::Dimension::Dropped;
      continue;
    }
    if (TileRow != Tiles.Rows.end()) {
      Stored.Origin = Buffer::Dimension::Tile;
      Stored.TileRow = TileRow - Tiles.Rows.begin();
      Stored.Extent = Tiles.Extents[Stored.TileRow].Size;
      P.Subscripts.back() = TileRow->at(Which);
    } else {
      Stored.Bounds = boundsOf(S.Domain, Dim, simpleContext(M));
    }
    if (Lanes && scansOnly(*Lanes, Dim))
      InLanes = Position;
    if (AlongSource >> Dim & 1)
      InSource = Position;
  }
  P.Layout.Innermost = InLanes.value_or(
      InSource.value_or(std::max<size_t>(P.Subscripts.size(), 1) - 1));
  P.Layout.ElementBytes = S.Body[Value.Operation].Type.Bits / 8;
  P.Layout.Place = Buffer::Private;
  // A transposition walks along the source with the lanes across it.
  sort(P.LoopOrder, [&](unsigned L, unsigned R) {
    return std::tuple(L == InSource, L == P.Layout.Innermost, L) <
           std::tuple(R == InSource, R == P.Layout.Innermost, R);
  });
  return P;
}
