#include "Contraction.h"
#include "Bounds.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

namespace {

constexpr int64_t LargestStackBuffer = 1024;

/// Follows the plan down for as long as each iteration has cells of its own.
class Contractor {
public:
  Contractor(const Model &M, unsigned Array, std::deque<Buffer> &Buffers,
             BufferScopes &Scopes)
      : M(M), Array(Array), Users(findUsers(M, Array)), Buffers(Buffers),
        Scopes(Scopes) {}

  void descend(const PlanNode &Node, Buffer Layout, std::vector<Row> Outer);
  bool isUsed() const { return !Users.empty(); }

private:
  bool followLoop(const PlanNode &Loop, Buffer &Layout, ArrayRef<Row> Rows);
  bool followTiles(const PlanNode &Tiles, Buffer &Layout);
  void settle(const PlanNode &Node, Buffer Layout);
  void findLanes(const PlanNode &Node, unsigned User, Buffer &Layout);

  const Model &M;
  unsigned Array;
  std::vector<unsigned> Users;
  std::deque<Buffer> &Buffers;
  BufferScopes &Scopes;
};

} // namespace

bool Contractor::followLoop(const PlanNode &Loop, Buffer &Layout,
                            ArrayRef<Row> Rows) {
  std::optional<unsigned> Dim =
      findDimensionFollowing(M, Array, Users, Loop.Rows.front());
  if (!Dim)
    return false;
  if (Loop.Step == PlanNode::Serial) {
    Layout.Dimensions[*Dim] = {Buffer::Dimension::Dropped};
    return true;
  }
  // Users with different ranges could land in different gangs.
  auto RangeOf = [&](unsigned S) { return pointsIn(M, S, Rows); };
  if (!all_of(drop_begin(Users), [&](unsigned S) {
        return RangeOf(S).is_equal(RangeOf(Users.front())).is_true();
      }))
    return false;
  Layout.Dimensions[*Dim] = {Buffer::Dimension::Gang, Loop.Width, {}, 0, &Loop};
  Layout.Scope = &Loop;
  if (Loop.Step == PlanNode::Lanes)
    Layout.Innermost = *Dim;
  return true;
}

bool Contractor::followTiles(const PlanNode &Tiles, Buffer &Layout) {
  Buffer Inside = Layout;
  for (auto [Which, R, Extent] : enumerate(Tiles.Rows, Tiles.Extents)) {
    std::optional<unsigned> Dim = findDimensionFollowing(M, Array, Users, R);
    if (!Dim)
      return false;
    Inside.Dimensions[*Dim] = {
        Buffer::Dimension::Tile, Extent.Size, {}, static_cast<unsigned>(Which)};
  }
  Inside.Place = Buffer::Private;
  Layout = Inside;
  return true;
}

void Contractor::descend(const PlanNode &Node, Buffer Layout,
                         std::vector<Row> Outer) {
  bool Follows = Node.Kind == PlanNode::Sequence;
  if (Node.Kind == PlanNode::Loop) {
    Outer.push_back(Node.Rows.front());
    Follows = followLoop(Node, Layout, Outer);
  } else if (Node.Kind == PlanNode::Tiles) {
    Follows = followTiles(Node, Layout);
  }
  bool HasDescended = false;
  for (const PlanNode &Child : Node.Children)
    if (Follows && includes(Child.Statements, Users)) {
      descend(Child, Layout, Outer);
      HasDescended = true;
    }
  if (!HasDescended)
    settle(Node, std::move(Layout));
}

void Contractor::findLanes(const PlanNode &Node, unsigned User,
                           Buffer &Layout) {
  if (Node.Step == PlanNode::Lanes)
    Layout.Innermost = findDimensionFollowing(M, Array, User, Node.Rows.front())
                           .value_or(Layout.Innermost);
  for (const PlanNode &Child : Node.Children)
    if (is_contained(Child.Statements, User))
      findLanes(Child, User, Layout);
}

void Contractor::settle(const PlanNode &Node, Buffer Layout) {
  isl::set Cells;
  for (unsigned S : Users)
    for (const Access &A : M.Statements[S].Accesses)
      if (A.Array == Array)
        Cells = Cells.is_null() ? A.Relation.range()
                                : Cells.unite(A.Relation.range());
  double Bytes = Layout.ElementBytes;
  for (auto [Which, Dim] : enumerate(Layout.Dimensions)) {
    Bytes *= static_cast<double>(Dim.Extent);
    if (Dim.Origin != Buffer::Dimension::Whole)
      continue;
    Dim.Bounds = boundsOf(Cells, Which, simpleContext(M));
    Bytes = HUGE_VAL;
  }
  if (Bytes <= LargestStackBuffer && !containsTiles(Node))
    Layout.Place = Buffer::Stack;
  // The deepest user decides which way the elements run.
  findLanes(Node,
            *max_element(Users,
                         [&](unsigned L, unsigned R) {
                           return M.Statements[L].depth() <
                                  M.Statements[R].depth();
                         }),
            Layout);
  Buffers.push_back(std::move(Layout));
  Scopes.emplace(&Node, std::pair(Array, &Buffers.back()));
}

BufferScopes isochron::contractTemporaries(const Model &M, const PlanNode &Root,
                                           std::deque<Buffer> &Buffers) {
  BufferScopes Scopes;
  for (auto [Which, A] : enumerate(M.Arrays)) {
    Contractor Temporary(M, Which, Buffers, Scopes);
    if (!A.IsTemporary || !Temporary.isUsed())
      continue;
    Buffer Layout;
    Layout.Dimensions.resize(A.Rank);
    Layout.Innermost = std::max(A.Rank, 1U) - 1;
    Layout.ElementBytes = std::max(A.Element.Bits / 8, 1U);
    Temporary.descend(Root, std::move(Layout), {});
  }
  return Scopes;
}
