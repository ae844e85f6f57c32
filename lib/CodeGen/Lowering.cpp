#include "Bounds.h"
#include "Contraction.h"
#include "Packing.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "isl/ast_build.h"
#include "isl/schedule_node.h"

using namespace isochron;
using namespace llvm;

namespace {

/// A schedule under construction, from the leaves up.
struct Fragment {
  isl::schedule Schedule;
  /// For each leaf, its value in each loop around it, outermost first.
  std::vector<SmallVector<isl::aff, 6>> Leaves;
  bool HasLoops = false;
};

/// Where a node is.
struct Place {
  /// The loops outside the enclosing tile, and those inside it or the root.
  std::vector<Row> Outside, Loops;
  const PlanNode *Tiles = nullptr;
  std::map<unsigned, const Buffer *> Temporaries;
  /// Which of Loops are gangs, one bit each.
  uint64_t Gangs = 0;
  /// The dependences that this variant ignores.
  ArrayRef<unsigned> Absent;
  /// The cell that replaces each packed value.
  std::map<std::pair<unsigned, unsigned>, Step::Cell> Packs;
};

class Lowerer {
public:
  Lowerer(const Model &M, ArrayRef<Dependence> Deps, const Plan &P,
          const Machine &Target, Program &Out)
      : M(M), Deps(Deps), P(P), Target(Target), Out(Out),
        Context(simpleContext(M)),
        Scopes(contractTemporaries(M, P.Root, Out.Buffers)) {}

  Fragment lower(const PlanNode &Node, Place Here);
  isl::ast_node generate(const Fragment &Whole) const;

private:
  isl::set instancesAt(unsigned Which, ArrayRef<Row> Outside,
                       const PlanNode *Tiles) const;
  Step makeStep(unsigned Which, const Place &Here) const;
  Fragment makeLeaf(StringRef Name, const isl::set &Domain,
                    ArrayRef<isl::aff> Loops) const;
  Fragment makeLeaf(StringRef Name, const isl::set &Domain) const;
  Fragment wrapInLoop(Fragment Body, const PlanNode &Loop, bool MaySplit);
  bool joinsMembers(const PlanNode &Loop, const Place &Here) const;
  isl::set valuesOf(const PlanNode &Loop, const Place &Inside) const;
  bool interleavesStrides(const PlanNode &Loop, const Place &Inside) const;
  Fragment makeSpacer(const isl::set &Values);
  Fragment lowerLoop(const PlanNode &Loop, Place Here);
  Fragment lowerStatement(const PlanNode &Leaf, const Place &Here);
  Fragment lowerPack(OperationRef Value, const PlanNode &Variant, Place &Here);
  Fragment lowerTiles(const PlanNode &Node, const Place &Here);
  void describeBoxes(TileCall &Call, ArrayRef<Row> Outside) const;
  std::string freshName() { return "#node" + std::to_string(NamesUsed++); }

  const Model &M;
  ArrayRef<Dependence> Deps;
  const Plan &P;
  const Machine &Target;
  Program &Out;
  isl::set Context;
  BufferScopes Scopes;
  unsigned NamesUsed = 0;
};

} // namespace

static void uniteInto(isl::set &Union, const isl::set &More) {
  Union = Union.is_null() ? More : Union.unite(More);
}

static isl::set loosen(const isl::set &Set) {
  return isl::manage(isl_set_remove_divs(Set.copy())).coalesce();
}

static void appendTo(Fragment &First, Fragment Second) {
  First.Schedule = First.Leaves.empty()
                       ? Second.Schedule
                       : First.Schedule.sequence(Second.Schedule);
  append_range(First.Leaves, Second.Leaves);
  First.HasLoops |= Second.HasLoops;
}

/// The instances in one run of the loops \p Outside, and in one box of \p
/// Tiles.
isl::set Lowerer::instancesAt(unsigned Which, ArrayRef<Row> Outside,
                              const PlanNode *Tiles) const {
  const Statement &S = M.Statements[Which];
  isl::set Domain = S.Domain;
  auto Named = [&](const std::string &Name) {
    return isl::manage(isl_pw_aff_param_on_domain_id(
        isl_set_universe(S.Domain.get_space().release()),
        isl_id_alloc(M.Ctx.get(), Name.c_str(), nullptr)));
  };
  for (auto [Loop, R] : enumerate(Outside))
    Domain = Domain.intersect(Named(outerName(Loop)).eq_set(R.at(Which).on(S)));
  if (Tiles)
    for (auto [Index, R] : enumerate(Tiles->Rows)) {
      isl::aff Value = R.at(Which).on(S);
      Domain = Domain.intersect(Named(lowName(Index)).le_set(Value))
                   .intersect(Named(highName(Index)).ge_set(Value));
    }
  return Domain;
}

Step Lowerer::makeStep(unsigned Which, const Place &Here) const {
  const Statement &S = M.Statements[Which];
  Step Result;
  isl::set Interior = isl::set::universe(S.Domain.get_space());
  for (auto [Index, A] : enumerate(S.Accesses)) {
    auto Temporary = Here.Temporaries.find(A.Array);
    Result.Accesses.push_back(
        {A.Array,
         Temporary == Here.Temporaries.end() ? nullptr : Temporary->second,
         map_to_vector<3>(A.Subscripts, inIterators),
         {},
         findSameCell(S, Index)});
    if (none_of(A.Subscripts, isPiecewise))
      continue;
    for (const isl::pw_aff &Subscript : A.Subscripts) {
      auto [Where, Form] = findMainPiece(Subscript);
      Interior = Interior.intersect(Where);
      Result.Accesses.back().InteriorSubscripts.push_back(inIterators(Form));
    }
  }
  if (!S.Domain.is_subset(Interior).is_true())
    Result.IsInterior = holdsInIterators(Interior.gist(S.Domain));
  for (const isl::pw_aff &Index : S.Indices)
    Result.Indices.push_back(inIterators(Index));
  Result.Body = S.Body;
  return Result;
}

Fragment Lowerer::makeLeaf(StringRef Name, const isl::set &Domain,
                           ArrayRef<isl::aff> Loops) const {
  isl::id Id = isl::id::alloc(M.Context.ctx(), Name.str(), nullptr);
  Fragment Leaf{isl::schedule::from_domain(Domain.set_tuple_id(Id)), {{}}};
  for (const isl::aff &Value : Loops)
    Leaf.Leaves.front().push_back(
        isl::manage(isl_aff_set_tuple_id(Value.copy(), isl_dim_in, Id.copy())));
  return Leaf;
}

/// A leaf whose dimensions are the loops around it.
Fragment Lowerer::makeLeaf(StringRef Name, const isl::set &Domain) const {
  SmallVector<isl::aff> Loops;
  for (int Dim = 0; Dim < isl_set_dim(Domain.get(), isl_dim_set); ++Dim)
    Loops.push_back(isl::aff::var_on_domain(
        isl::local_space(Domain.get_space()), isl::dim::set, Dim));
  return makeLeaf(Name, Domain, Loops);
}

Fragment Lowerer::wrapInLoop(Fragment Body, const PlanNode &Loop,
                             bool MaySplit) {
  isl_union_pw_aff *Values =
      isl_union_pw_aff_empty(M.Context.get_space().release());
  // A leaf that was made after the budget ran out has no loops.
  for (auto &Loops : Body.Leaves)
    if (!Loops.empty())
      Values = isl_union_pw_aff_add_pw_aff(
          Values, isl_pw_aff_from_aff(Loops.pop_back_val().release()));
  isl::schedule Banded = isl::manage(isl_schedule_insert_partial_schedule(
      Body.Schedule.release(),
      isl_multi_union_pw_aff_from_union_pw_aff(Values)));
  // Tests are lifted out of innermost loops; elsewhere they cost less than
  // copies of the code.
  constexpr unsigned MostSeparatedLeaves = 6;
  bool Separates = MaySplit && !Body.HasLoops &&
                   Loop.Step == PlanNode::Serial &&
                   Body.Leaves.size() <= MostSeparatedLeaves;
  std::string Name = freshName();
  Out.Loops[Name] = &Loop;
  isl::schedule_node Band =
      isl::manage(isl_schedule_node_band_member_set_ast_loop_type(
          Banded.get_root().child(0).release(), 0,
          Separates ? isl_ast_loop_separate : isl_ast_loop_atomic));
  Body.Schedule =
      Band.insert_mark(isl::id::alloc(M.Context.ctx(), Name, nullptr))
          .get_schedule();
  Body.HasLoops = true;
  return Body;
}

Fragment Lowerer::lowerStatement(const PlanNode &Leaf, const Place &Here) {
  unsigned Which = Leaf.Statements.front();
  Step Own = makeStep(Which, Here);
  for (OperationRef Stream : Leaf.Prefetched)
    Own.Accesses[Own.Body[Stream.Operation].Ref].IsPrefetched = true;
  SmallVector<unsigned> Effects;
  for (auto [Position, Op] : enumerate(Own.Body)) {
    auto Packed = Here.Packs.find({Which, Position});
    if (Packed != Here.Packs.end()) {
      unsigned Access = Own.Accesses.size();
      Op = {Operation::Load, Access, Op.Type};
      Own.Accesses.push_back(Packed->second);
      Own.Accesses.back().SameAs = Access;
    }
    // A call runs even if its value is unused: it may set errno.
    if (Op.Kind == Operation::Store ||
        (Op.Kind == Operation::Compute && Op.Cost >= Operation::Divide))
      Effects.push_back(Position);
  }
  Own.Order = sliceOf(Own.Body, Effects);
  std::string Name = freshName();
  Out.Steps[Name] = std::move(Own);
  return makeLeaf(Name, instancesAt(Which, Here.Outside, Here.Tiles),
                  map_to_vector(Here.Loops, [&](const Row &R) {
                    return R.at(Which).on(M.Statements[Which]);
                  }));
}

Fragment Lowerer::lowerPack(OperationRef Value, const PlanNode &Variant,
                            Place &Here) {
  const Statement &S = M.Statements[Value.Statement];
  Pack Design = designPack(M, Value, *Here.Tiles, Variant, Here.Outside);
  Step::Cell Cell{Out.NumArrays++, &Out.Buffers.emplace_back(Design.Layout)};
  Out.TilesAround[Cell.Storage] = Here.Tiles;
  for (const AffineForm &Subscript : Design.Subscripts)
    Cell.Subscripts.push_back(inIterators(Subscript.on(S)));
  Here.Packs[{Value.Statement, Value.Operation}] = Cell;

  Step Fill = makeStep(Value.Statement, Here);
  Fill.IsInterior = {}; // It may test iterators that the pack does not have.
  Cell.SameAs = Fill.Accesses.size();
  Fill.Accesses.push_back(Cell);
  Fill.Body.push_back({Operation::Store,
                       Cell.SameAs,
                       S.Body[Value.Operation].Type,
                       {Value.Operation}});
  Fill.Order = sliceOf(Fill.Body, S.Body.size());
  std::string Name = freshName();
  Out.Steps[Name] = std::move(Fill);

  isl_set *Domain =
      instancesAt(Value.Statement, Here.Outside, Here.Tiles).release();
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim)
    if (!(Design.Iterators >> Dim & 1))
      Domain = isl_set_fix_si(isl_set_eliminate(Domain, isl_dim_set, Dim, 1),
                              isl_dim_set, Dim, 0);
  Fragment Loops = makeLeaf(Name, isl::manage(Domain),
                            map_to_vector(Design.LoopOrder, [&](unsigned Dim) {
                              return Design.Subscripts[Dim].on(S);
                            }));
  for (unsigned Dim : reverse(Design.LoopOrder)) {
    PlanNode &Loop = Out.PackLoops.emplace_back();
    if (Dim == Design.Layout.Innermost) {
      Loop.Step = PlanNode::Lanes;
      Loop.Width = Loop.VectorLength =
          Target.VectorBits / 8 / Design.Layout.ElementBytes;
    }
    Loops = wrapInLoop(std::move(Loops), Loop, /*MaySplit=*/true);
  }
  return Loops;
}

void Lowerer::describeBoxes(TileCall &Call, ArrayRef<Row> Outside) const {
  const PlanNode &Node = *Call.Node;
  isl::set Points, Occupied;
  for (unsigned S : Node.Statements) {
    uniteInto(Points, instancesAt(S, Outside, nullptr)
                          .apply(applyRows(M, S, Node.Rows).as_map()));
    uniteInto(Occupied, instancesAt(S, Outside, &Node).params());
  }
  for (unsigned Dim = 0; Dim < Node.Rows.size(); ++Dim)
    Call.Bounds.push_back(boundsOf(Points, Dim, Context));
  Call.IsOccupied = toCondition(loosen(Occupied), Context);
  isl::set Conflicts = isl::set::empty(M.Context.get_space());
  for (unsigned Index : Node.Absent) {
    const Dependence &D = Deps[Index];
    Conflicts = Conflicts.unite(loosen(
        D.Relation.intersect_domain(instancesAt(D.Source, Outside, &Node))
            .intersect_range(instancesAt(D.Sink, Outside, &Node))
            .wrap()
            .params()));
  }
  Call.NeedsGeneral = toCondition(Conflicts.coalesce(), Context);
}

Fragment Lowerer::lowerTiles(const PlanNode &Node, const Place &Here) {
  TileCall Call{&Node};
  describeBoxes(Call, Here.Loops);
  if (Node.IsThreaded)
    Call.Work =
        estimateWork(M, Node.Statements, P.PlannedCycles, [&](unsigned S) {
          return instancesAt(S, Here.Loops, nullptr);
        });
  Out.IsThreaded |= Node.IsThreaded;
  if (Node.IsResizable)
    Out.Resizable.push_back(&Node);
  for (const PlanNode &Variant : Node.Children) {
    Place Inside{Here.Loops, {}, &Node, Here.Temporaries};
    if (&Variant != &Node.Children.front())
      Inside.Absent = Node.Absent;
    for (auto [Scope, Entry] : make_range(Scopes.equal_range(&Variant)))
      Inside.Temporaries[Entry.first] = Entry.second;
    Fragment Body;
    for (OperationRef Value : Variant.Packed)
      appendTo(Body, lowerPack(Value, Variant, Inside));
    appendTo(Body, lower(Variant, Inside));
    Call.Variants.push_back(generate(Body));
  }
  std::string Name = freshName();
  Out.Calls[Name] = std::move(Call);

  Fragment Leaf =
      makeLeaf(Name, pointsIn(M, Node.Statements, Here.Loops).coalesce());
  Leaf.HasLoops = true;
  return Leaf;
}

/// Whether, inside \p Loop, one member of the gangs around it can depend on
/// another.
bool Lowerer::joinsMembers(const PlanNode &Loop, const Place &Here) const {
  std::vector<Row> Serial = Here.Outside, Gangs;
  for (auto [Depth, R] : enumerate(Here.Loops))
    (Here.Gangs >> Depth & 1 ? Gangs : Serial).push_back(R);
  if (Gangs.empty())
    return false;
  for (auto [Index, D] : enumerate(Deps))
    if (is_contained(Loop.Statements, D.Source) &&
        is_contained(Loop.Statements, D.Sink) &&
        !is_contained(Here.Absent, Index) &&
        !restrictToEqual(M, D, Serial)
             .is_subset(restrictToEqual(M, D, Gangs))
             .is_true())
      return true;
  return false;
}

/// The values that \p Loop and the loops around it take.
isl::set Lowerer::valuesOf(const PlanNode &Loop, const Place &Inside) const {
  isl::set Values;
  for (unsigned S : Loop.Statements)
    uniteInto(Values,
              loosen(instancesAt(S, Inside.Outside, Inside.Tiles)
                         .apply(applyRows(M, S, Inside.Loops).as_map())));
  return Values;
}

/// Whether statements take turns in \p Loop, as in 3i, 3i + 1 and 3i + 2. isl
/// would shift them into one iteration, and it gets their order wrong if two of
/// them never run together.
bool Lowerer::interleavesStrides(const PlanNode &Loop,
                                 const Place &Inside) const {
  std::vector<Row> Rows = Inside.Outside;
  append_range(Rows, Inside.Loops);
  auto IsStrided = [&](unsigned S) {
    isl::set Values = pointsIn(M, S, Rows);
    return Values.get_stride(static_cast<int>(Rows.size()) - 1).gt(1).is_true();
  };
  return Loop.Statements.size() > 2 && count_if(Loop.Statements, IsStrided) > 1;
}

static bool hasOneLastValue(const isl::set &Values) {
  isl_map *Loops = isl_map_from_range(Values.copy());
  return isl::manage(
             isl_map_move_dims(Loops, isl_dim_in, 0, isl_dim_out, 0,
                               isl_set_dim(Values.get(), isl_dim_set) - 1))
      .is_single_valued()
      .is_true();
}

/// A step that does nothing, at each of \p Values and at one more in the last
/// loop.
Fragment Lowerer::makeSpacer(const isl::set &Values) {
  int Last = isl_set_dim(Values.get(), isl_dim_set) - 1;
  isl::multi_aff Next = isl::multi_aff::identity_on_domain(Values.get_space());
  Next = Next.set_at(Last, Next.at(Last).add_constant(1));
  std::string Name = freshName();
  Out.Steps[Name] = {};
  return makeLeaf(Name, Values.unite(Values.apply(Next.as_map())).coalesce());
}

Fragment Lowerer::lowerLoop(const PlanNode &Loop, Place Here) {
  bool InLockstep = joinsMembers(Loop, Here);
  Here.Gangs |= uint64_t(Loop.Step != PlanNode::Serial) << Here.Loops.size();
  Here.Loops.push_back(Loop.Rows.front());
  Fragment Body = lower(Loop.Children.front(), Here);
  if (!InLockstep && !interleavesStrides(Loop, Here))
    return wrapInLoop(std::move(Body), Loop, /*MaySplit=*/true);
  // isl orders the instances of one member. It may split a loop, or drop one
  // with a single value, where another member is at a different stage; spacers
  // around the body leave it no room to, and no stride.
  isl::set Values = valuesOf(Loop, Here);
  if (Loop.Statements.size() > 1 || hasOneLastValue(Values)) {
    Fragment Spaced = makeSpacer(Values);
    appendTo(Spaced, std::move(Body));
    appendTo(Spaced, makeSpacer(Values));
    Body = std::move(Spaced);
  }
  return wrapInLoop(std::move(Body), Loop, /*MaySplit=*/false);
}

Fragment Lowerer::lower(const PlanNode &Node, Place Here) {
  for (auto [Scope, Entry] : make_range(Scopes.equal_range(&Node))) {
    Here.Temporaries[Entry.first] = Entry.second;
    if (Here.Tiles)
      Out.TilesAround[Entry.second] = Here.Tiles;
  }
  if (Node.Kind == PlanNode::Statement)
    return lowerStatement(Node, Here);
  if (Node.Kind == PlanNode::Tiles)
    return lowerTiles(Node, Here);
  if (Node.Kind == PlanNode::Loop)
    return lowerLoop(Node, std::move(Here));
  Fragment Whole;
  for (const PlanNode &Child : Node.Children)
    appendTo(Whole, lower(Child, Here));
  return Whole;
}

isl::ast_node Lowerer::generate(const Fragment &Whole) const {
  // Gangs count in the rows' own values, which scaling would hide.
  isl_options_set_ast_build_scale_strides(M.Ctx.get(), 0);
  // A test that differs within a gang must not reorder what it guards.
  isl_options_set_ast_build_allow_else(M.Ctx.get(), 0);
  isl_options_set_ast_build_atomic_upper_bound(M.Ctx.get(), 1);
  isl_options_set_ast_build_detect_min_max(M.Ctx.get(), 1);
  constexpr int MostLoops = 48;
  isl_id_list *Names = isl_id_list_alloc(M.Ctx.get(), MostLoops);
  for (int Depth = 0; Depth < MostLoops; ++Depth)
    Names = isl_id_list_add(
        Names, isl_id_alloc(M.Ctx.get(), ("#c" + std::to_string(Depth)).c_str(),
                            nullptr));
  return isl::manage(isl_ast_build_set_iterators(
                         isl_ast_build_from_context(Context.copy()), Names))
      .node_from(Whole.Schedule);
}

Program isochron::lowerPlan(const Model &M, ArrayRef<Dependence> Deps,
                            const Plan &P, const Machine &Target) {
  Program Out;
  Out.NumArrays = M.Arrays.size();
  Lowerer Lowering(M, Deps, P, Target, Out);
  Out.Root = Lowering.generate(Lowering.lower(P.Root, {}));
  return Out;
}
