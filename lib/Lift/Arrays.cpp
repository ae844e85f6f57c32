#include "Arrays.h"
#include "Shape.h"
#include "isochron/Runtime/Footprints.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

Arrays::Arrays(Scratch &Nest, Evaluator &Values, Spaces &Isl)
    : Nest(Nest), Values(Values), Isl(Isl) {
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB)
      if (isa<LoadInst>(I) && I.getType()->isPointerTy() && !I.use_empty())
        Tables.insert_range(
            Values.address(getLoadStorePointerOperand(&I)).Roots);
  for (const PackedArray &Packed : findPackedArrays(Nest, Values, Isl))
    addPacked(Packed);
}

void Arrays::addPacked(const PackedArray &Packed) {
  const PackedArray::Cell &First = Packed.Cells.front();
  Layout &Array = Layouts.emplace_back(Layout{First.AsWritten.Roots});
  Array.Element = getLoadStoreType(First.Access);
  int64_t Bytes = Nest.layout().getTypeStoreSize(Array.Element);
  Array.Origin = Packed.Origin;
  Array.Dimensions = {{Packed.Stride, false, Packed.Growth}, {Bytes}};
  for (const PackedArray::Cell &C : Packed.Cells) {
    Isl.require(C.AsWritten.Offset.Needs, C.Access->getParent());
    Reference &R = References[C.Access];
    R.Subscripts = {C.Row, C.Column};
    R.Root = C.AsWritten;
    R.Offsets = {C.AsWritten.Offset.Value};
    PackedAccesses.insert(C.Access);
    join(Array, *C.Access, R);
  }
}

std::string Arrays::describe(const Value *Pointer) const {
  std::string Name = Nest.nameOf(Pointer);
  StringRef Number = Name;
  if (Number.consume_front("arg") && !Number.empty() && all_of(Number, isDigit))
    return "argument " + Number.str();
  return Name.empty() ? "an array" : "'" + Name + "'";
}

/// The load from a table that yields the root of \p A. A row that has been
/// hoisted is still a row of its table.
LoadInst *Arrays::asRow(const Address &A) const {
  auto *Load = dyn_cast<LoadInst>(A.Roots.front());
  if (!Load || A.Roots.size() > 1)
    return nullptr;
  return !Nest.isInvariant(Load) ||
                 Tables.contains(
                     Values.address(Load->getPointerOperand()).Roots.front())
             ? Load
             : nullptr;
}

void Arrays::separateData(Instruction &Access, Reference &R) {
  IRBuilder<> B(&Access);
  for (const auto &[M, Scale] : R.Offsets.back().terms()) {
    if (!Values.hasData(Polynomial(M, 1)))
      continue;
    R.Gathered += Polynomial(M, Scale);
    Value *Term = Values.emitTerm(B, M, Scale);
    R.Offset = R.Offset ? B.CreateAdd(R.Offset, Term) : Term;
  }
  R.Offsets.back() -= R.Gathered;
}

Error Arrays::add(Instruction &Access) {
  Value *Pointer = getLoadStorePointerOperand(&Access);
  unsigned Bits = Nest.layout().getTypeSizeInBits(getLoadStoreType(&Access));
  if (Bits < 8 || Bits > 64 || !isPowerOf2_32(Bits))
    return refuseAt(Access, "the elements of " + describe(Pointer) + " have " +
                                Twine(Bits) + " bits");
  if (PackedAccesses.contains(&Access))
    return Error::success();
  Reference R;
  R.Root = Values.address(Pointer);
  std::set<int64_t> RowSizes = R.Root.RowSizes;
  while (true) {
    Isl.require(R.Root.Offset.Needs, Access.getParent());
    R.Offsets.insert(R.Offsets.begin(), R.Root.Offset.Value);
    LoadInst *Row = asRow(R.Root);
    if (!Row)
      break;
    R.Root = Values.address(Row->getPointerOperand());
    if (Nest.predicateOf(Row) && Nest.isInvariant(Row->getPointerOperand()))
      return refuseAt(Access,
                      "data decides whether the pointer to " + describe(Row) +
                          " is read; read it into a variable before the loop");
    if (Nest.predicateOf(Row) || Values.hasData(R.Root.Offset.Value))
      return refuseAt(Access, "data decides which row of " + describe(Row) +
                                  " is used, or whether it is");
  }
  R.Root.RowSizes = RowSizes;
  if (!Nest.isInvariant(R.Root.Roots.front()))
    return refuseAt(Access, "the pointer to " + describe(Pointer) +
                                " does not advance by a fixed step");
  separateData(Access, R);
  if (R.Offset && isa<StoreInst>(Access))
    return refuseAt(Access, "a subscript with which it writes " +
                                describe(Pointer) +
                                " depends on data or is not linear in the "
                                "loop counters");
  References[&Access] = std::move(R);
  return Error::success();
}

/// The number of \p Root's plane among \p Planes.
static std::optional<Polynomial> findPlane(const Address &Root,
                                           ArrayRef<Value *> Planes) {
  if (equal(Root.Roots, Planes))
    return Root.Plane;
  if (equal(reverse(Root.Roots), Planes))
    return int64_t(Planes.size() - 1) - Root.Plane;
  if (Root.Roots.size() == 1 && is_contained(Planes, Root.Roots.front()))
    return find(Planes, Root.Roots.front()) - Planes.begin();
  return std::nullopt;
}

/// Whether two references are to different parts of one allocation, as in
/// work[i * n + j] and work[m * k + i * n + j].
bool Arrays::areFarApart(const Reference &A, const Reference &B) const {
  if (A.Offsets.size() > 1 || B.Offsets.size() > 1)
    return false;
  SmallVector<Monomial> Steps;
  for (const Polynomial &Offset : {A.Offsets.front(), B.Offsets.front()})
    for (const auto &[Fixed, Factor] : Values.factorise(Offset))
      if (!Fixed.empty() && !Factor.isConstant())
        Steps.push_back(Fixed);
  Polynomial Gap = A.Offsets.front() - B.Offsets.front();
  return !Steps.empty() &&
         any_of(make_first_range(Gap.terms()), [&](const Monomial &M) {
           return M.size() > 1 && Values.isInvariant(M) &&
                  none_of(Steps, [&](const Monomial &Step) {
                    return divide(M, Step);
                  });
         });
}

void Arrays::join(Layout &Array, Instruction &Access, Reference &R) {
  if (Array.Accesses.empty())
    Array.Alignment =
        Align(PowerOf2Ceil(Nest.layout().getTypeStoreSize(Array.Element)));
  R.Array = &Array - Layouts.data();
  Array.Accesses.push_back(&Access);
  Array.Alignment = std::min(Array.Alignment, getLoadStoreAlignment(&Access));
  Array.IsWritten |= isa<StoreInst>(Access);
}

void Arrays::assignArray(Instruction &Access, Reference &R) {
  Type *Element = getLoadStoreType(&Access);
  auto Bytes = [&](Type *T) { return Nest.layout().getTypeStoreSize(T); };
  auto Home = find_if(Layouts, [&](const Layout &Array) {
    return !Array.isPacked() && findPlane(R.Root, Array.Planes) &&
           Bytes(Array.Element) == Bytes(Element) &&
           Array.IsGathered == (R.Offset != nullptr) &&
           !areFarApart(reference(Array.Accesses.front()), R) &&
           reference(Array.Accesses.front()).Offsets.size() == R.Offsets.size();
  });
  if (Home == Layouts.end()) {
    Home = Layouts.insert(Home, Layout{R.Root.Roots});
    Home->Element = Element;
    Home->IsGathered = R.Offset != nullptr;
  }
  if (Home->hasPlanes())
    R.Subscripts.push_back(*findPlane(R.Root, Home->Planes));
  join(*Home, Access, R);
}

void Arrays::findShape(Layout &Array) {
  unsigned Levels = reference(Array.Accesses.front()).Offsets.size();
  for (unsigned Level = 0; Level < Levels; ++Level) {
    bool IsTable = Level + 1 < Levels;
    ShapeEvidence Evidence;
    Evidence.AllowsOrigin = Level == 0;
    Evidence.ElementBytes = IsTable
                                ? Nest.layout().getPointerSize()
                                : Nest.layout().getTypeStoreSize(Array.Element);
    for (Instruction *Access : Array.Accesses) {
      const Reference &R = reference(Access);
      Evidence.Offsets.push_back(R.Offsets[Level]);
      Evidence.Places.push_back(Access->getParent());
      if (!IsTable)
        Evidence.RowSizes.insert(R.Root.RowSizes.begin(),
                                 R.Root.RowSizes.end());
    }
    Shape Found = recoverShape(Evidence, Values, Isl);
    if (Found.Dimensions.empty() && Levels > 1)
      Found.Dimensions.push_back(
          {Evidence.ElementBytes,
           std::vector<Polynomial>(Array.Accesses.size())});
    Array.Origin += Found.Origin;
    for (const Shape::Dimension &D : Found.Dimensions) {
      Array.Dimensions.push_back({D.Stride});
      for (auto [Access, Subscript] : zip(Array.Accesses, D.Subscripts))
        References[Access].Subscripts.push_back(Subscript);
    }
    if (IsTable)
      Array.Dimensions.back().LoadsPointer = true;
  }
}

/// Whether an access that stays in one row has a product of sizes as a bound.
bool Arrays::isAlsoUsedFlat(const Layout &Array) const {
  if (Array.Dimensions.size() < 2 || Array.hasRows())
    return false;
  return any_of(Array.Accesses, [&](const Instruction *Access) {
    ArrayRef<Polynomial> Cell = reference(Access).Subscripts;
    if (!Cell[Cell.size() - 2].isConstant() || Values.isInvariant(Cell.back()))
      return false;
    isl::set Row = isl::manage(isl_set_drop_unused_params(
        Isl.relation(Cell.back(), Access->getParent()).range().release()));
    return any_of(enumerate(Isl.parameters()), [&](const auto &P) {
      return P.value().Product.size() > 1 &&
             Row.find_dim_by_id(isl::dim::param, Isl.parameterId(P.index())) >=
                 0;
    });
  });
}

/// Refuses the arrays whose guard could hardly ever pass.
Error Arrays::check(const Layout &Array) {
  const Instruction &Place = *Array.Accesses.front();
  std::string Name = describe(Array.Planes.front());
  if (Array.rank() >= runtime::MaxFootprintRank)
    return refuseAt(Place, Name + " has too many dimensions");
  for (const Instruction *Access : Array.Accesses)
    for (const Polynomial &Subscript : reference(Access).Subscripts)
      if (!Values.isAffine(Subscript))
        return refuseAt(*Access, "a subscript of " + Name +
                                     " has a very large coefficient");
  if (Array.IsWritten && isAlsoUsedFlat(Array))
    return refuseAt(Place,
                    "it uses " + Name + " both by rows and as one long row");
  int64_t Bytes = Nest.layout().getTypeStoreSize(Array.Element);
  if (Array.IsWritten && !Array.Dimensions.empty() &&
      Array.Dimensions.back().Stride.isConstant() &&
      Array.Dimensions.back().Stride.height() < Bytes)
    return refuseAt(Place, "the accesses to " + Name + " overlap in part");
  auto StartOf = [&](const Layout &L) {
    return reference(L.Accesses.front()).Offsets.back().constant();
  };
  for (const Layout &Other : Layouts)
    if (Array.IsWritten && Other.Planes == Array.Planes && !Other.hasRows() &&
        Nest.layout().getTypeStoreSize(Other.Element) != uint64_t(Bytes) &&
        StartOf(Other) == StartOf(Array))
      return refuseAt(Place,
                      "it accesses " + Name + " with elements of two sizes");
  for (const Layout &Other : Layouts)
    if (Array.IsWritten && Other.IsGathered && Other.Planes == Array.Planes &&
        Other.Element == Array.Element)
      return refuseAt(*Other.Accesses.front(),
                      "it writes " + Name +
                          " and reads it with a subscript "
                          "that depends on data or is not linear in the loop "
                          "counters");
  return Error::success();
}

Error Arrays::finish() {
  // Swapped buffers go first, so that an access to just one finds its array.
  for (bool HasPlanes : {true, false})
    for (BasicBlock *BB : Nest.Order)
      for (Instruction &I : *BB) {
        auto *Entry = References.find(&I);
        if (Entry != References.end() && !PackedAccesses.contains(&I) &&
            (Entry->second.Root.Roots.size() > 1) == HasPlanes)
          assignArray(I, Entry->second);
      }
  for (Layout &Array : Layouts) {
    if (!Array.isPacked())
      findShape(Array);
    if (Error E = check(Array))
      return E;
    const Value *Root = Array.Planes.front();
    auto SharesRoot = [&](const Layout &Other) {
      return is_contained(Other.Planes, Root);
    };
    auto ReadsRoot = [&](const Instruction &I) {
      return isa<LoadInst>(I) &&
             getUnderlyingObject(I.getOperand(0), 0) == Root;
    };
    Array.IsTemporary = Nest.LocalArrays.contains(Root) && Array.IsWritten &&
                        !Array.hasPlanes() && !Array.hasRows() &&
                        count_if(Layouts, SharesRoot) == 1 &&
                        none_of(Nest.prologue(), ReadsRoot);
    if (isa<AllocaInst>(Root) && (!Array.IsTemporary || Array.IsGathered))
      return refuseAt(*Array.Accesses.front(),
                      "it uses an array of variable length in several ways; "
                      "declare it before the loop");
  }
  for (StoreInst *Move : Nest.Moves) {
    auto *Source = dyn_cast<LoadInst>(Move->getValueOperand());
    if (!Source || reference(Source).Array == reference(Move).Array)
      return refuseAt(*Move, "it moves memory within one array");
  }
  return Error::success();
}

bool Arrays::mayOverwrite(const Instruction &Store, const Instruction &Access) {
  unsigned Array = reference(&Store).Array;
  if (Array != reference(&Access).Array)
    return false;
  bool May = mayCoincide(Store, Access);
  Layouts[Array].MustBeDistinct |= !May;
  return May;
}

bool Arrays::mayCoincide(const Instruction &Store, const Instruction &Access) {
  const Reference &Written = reference(&Store), &Used = reference(&Access);
  bool IsSame = true;
  for (auto [A, B] : zip(Written.Subscripts, Used.Subscripts)) {
    if ((A - B).isConstant() && A != B)
      return false;
    IsSame &= A == B;
  }
  auto [Entry, IsNew] = Overwrites.try_emplace({&Store, &Access}, true);
  if (IsSame || !IsNew)
    return Entry->second;
  unsigned Shared = Isl.depth(Access.getParent());
  isl::map Writes = Isl.relation(Written.Subscripts, Store.getParent())
                        .project_out(isl::dim::in, Shared,
                                     Isl.depth(Store.getParent()) - Shared);
  return Entry->second = !Writes
                              .is_disjoint(Isl.relation(Used.Subscripts,
                                                        Access.getParent()))
                              .is_true();
}

bool Arrays::areInterleaved(const Layout &A, const Layout &B) const {
  if (A.Planes != B.Planes || A.hasPlanes() || A.hasRows() || B.hasRows())
    return false;
  auto OffsetOf = [&](const Instruction *Access) {
    return reference(Access).Offsets.front() + reference(Access).Gathered;
  };
  int64_t Period = 0;
  for (const Instruction *Access :
       concat<Instruction *const>(A.Accesses, B.Accesses))
    Period = std::gcd(
        Period, (OffsetOf(Access) - OffsetOf(Access).constant()).content());
  int64_t SizeOfA = Nest.layout().getTypeStoreSize(A.Element);
  int64_t SizeOfB = Nest.layout().getTypeStoreSize(B.Element);
  for (const Instruction *First : A.Accesses)
    for (const Instruction *Second : B.Accesses) {
      int64_t Gap = OffsetOf(Second).constant() - OffsetOf(First).constant();
      int64_t Ahead = Period ? mod(Gap, Period) : Gap;
      int64_t Behind = Period ? Ahead - Period : Gap;
      if ((Ahead >= 0 && Ahead < SizeOfA) || (Behind < 0 && -Behind < SizeOfB))
        return false;
    }
  return true;
}
