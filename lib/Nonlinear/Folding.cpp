#include "StripMiner.h"
#include "isochron/Algebra/QuasiPolynomial.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Instances.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Unroll.h"
#include "isochron/Solver/Vector.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long FoldingOperations = 2'000'000;
/// Each case is compiled as a nest of its own, with twice the statements.
constexpr unsigned MaxStatements = 12, MaxDepth = 6;

/// The positions that lead to a loop.
using LoopId = std::vector<int>;

/// How one case sees the address P*I + Step*J + k, where P is the stride.
///
/// Up to its sign P is Common * L, so the addresses fall into rows of that many
/// elements. A solution x of P*x + Step*y = Common moves k between them.
struct Lines {
  int64_t Step = 1, Common = 1, Inverse = 0;
};

class Folder {
public:
  Folder(const Model &M, FoldedModel &Result, Lines Case, unsigned Payloads)
      : M(M), Result(Result), Space{Result, M.numParameters()}, Case(Case),
        FirstPayload(Payloads) {}

  /// Cuts \p Dimension of \p Array, and all that depends on the same loops.
  Error run(unsigned Array, unsigned Dimension);

private:
  bool isStrided(unsigned Array) const {
    return Result.Strided && Result.Strided->Array == Array;
  }
  void addParameters();
  bool spreadCuts();
  std::map<unsigned, AffineForm> startsOf(const Statement &S) const;
  void describeArrays();
  std::optional<RowAndColumn> cellOf(const StripMiner &Miner,
                                     const AffineForm &Subscript, Lines In,
                                     FoldedModel::Dimension &Columns,
                                     const isl::set &Where);
  bool foldStrided(const StripMiner &Miner, Access &A, const isl::set &Where);
  bool foldAccess(const StripMiner &Miner, Access &A, const isl::set &Where);
  unsigned payload(Operation::Combiner Kind, unsigned Bits);
  bool foldIndices(const StripMiner &Miner, Statement &S);
  Error foldStatement(const Statement &Old);
  void dropSpareParameters();

  const Model &M;
  FoldedModel &Result;
  FoldedSpace Space;
  Lines Case;
  unsigned FirstPayload;
  std::set<LoopId> CutLoops;
  /// Each is an array and one of its dimensions.
  std::set<std::pair<unsigned, unsigned>> CutDimensions;
  std::set<unsigned> Written;
  std::set<const FoldedModel::Dimension *> HaveOrigins;
};

} // namespace

static LoopId loopOf(const Statement &S, unsigned Dim) {
  return ArrayRef(S.Position).take_front(Dim + 1);
}

void Folder::addParameters() {
  std::vector<std::string> Taken = parameterNames(M);
  for (const Statement &S : M.Statements)
    append_range(Taken, S.Iterators);
  isl::space All = M.Context.get_space();
  auto Add = [&](std::string Name) {
    while (is_contained(Taken, Name))
      Name += "_";
    Taken.push_back(Name);
    All = All.add_param(isl::id::alloc(All.ctx(), Name, nullptr));
  };
  Add("length");
  for (unsigned Number = 0; Number < MaxDividends; ++Number) {
    Add("rows" + utostr(Number));
    Add("rest" + utostr(Number));
  }
  auto Parameter = [&](unsigned Offset) {
    return isl::pw_aff::var_on_domain(isl::local_space(All), isl::dim::param,
                                      Space.Length + Offset);
  };
  Space.Context = M.Context.align_params(All).lower_bound_val(
      isl::dim::param, Space.Length, isl::val(All.ctx(), Result.LeastLength));
  for (unsigned Rest = 2; Rest <= 2 * MaxDividends; Rest += 2)
    Space.Context =
        Space.Context.lower_bound_si(isl::dim::param, Space.Length + Rest, 0)
            .intersect(Parameter(Rest).lt_set(Parameter(0)));
}

/// A dimension is cut if a loop that moves along it is. In a written array, so
/// that each cell keeps one name, the converse holds too.
bool Folder::spreadCuts() {
  size_t Before = CutLoops.size() + CutDimensions.size();
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      for (auto [Dim, Subscript] : enumerate(A.Subscripts))
        for (unsigned Loop : seq(S.depth())) {
          if (isl_pw_aff_involves_dims(Subscript.get(), isl_dim_in, Loop, 1) !=
              isl_bool_true)
            continue;
          if (CutLoops.count(loopOf(S, Loop)))
            CutDimensions.emplace(A.Array, Dim);
          if (isStrided(A.Array) ? Result.Strided->Strides[Dim] != 0
                                 : Written.count(A.Array) &&
                                       CutDimensions.count({A.Array, Dim}))
            CutLoops.insert(loopOf(S, Loop));
        }
  return CutLoops.size() + CutDimensions.size() > Before;
}

/// Any start is right; from the first iteration, the first row is whole.
std::map<unsigned, AffineForm> Folder::startsOf(const Statement &S) const {
  std::map<unsigned, AffineForm> Starts;
  for (unsigned Dim : seq(S.depth())) {
    if (!CutLoops.count(loopOf(S, Dim)))
      continue;
    const Statement &First = *find_if(M.Statements, [&](const Statement &T) {
      return T.depth() > Dim && loopOf(T, Dim) == loopOf(S, Dim);
    });
    isl::pw_aff Least = First.Domain.dim_min(static_cast<int>(Dim));
    Starts[Dim] = asAffineForm(Least).value_or(AffineForm());
  }
  return Starts;
}

void Folder::describeArrays() {
  for (auto [Number, A] : enumerate(Result.M.Arrays)) {
    std::vector<FoldedModel::Dimension> &Dims = Result.Arrays.emplace_back();
    if (isStrided(Number)) {
      Dims = {{std::nullopt, Case.Common, /*IsRow=*/true}, {}};
      A.IsContiguous = true;
    } else {
      for (unsigned Dim : seq(A.Rank)) {
        if (CutDimensions.count({Number, Dim}))
          Dims.push_back({Dim, 1, /*IsRow=*/true});
        Dims.push_back({Dim});
      }
    }
    A.Rank = Dims.size();
  }
}

/// The one name of the cell at \p Subscript. The first call for \p Columns puts
/// its origin where that access needs no pieces.
std::optional<RowAndColumn>
Folder::cellOf(const StripMiner &Miner, const AffineForm &Subscript, Lines In,
               FoldedModel::Dimension &Columns, const isl::set &Where) {
  auto [Rows, Rest] = Miner.split(Subscript);
  if (HaveOrigins.insert(&Columns).second) {
    Columns.Origin = invariantPart(Rest);
    if (any_of(Rest.Iterators, [](int64_t Scale) { return Scale < 0; })) {
      Columns.Origin.Parameters[Space.Length] -= In.Step;
      Columns.Origin.Constant += In.Step;
    }
  }
  Rest = addMultiple(Rest, Columns.Origin, -1);
  if (!isZero(ArrayRef(Rest.Parameters).take_front(Space.Length)))
    return std::nullopt;
  int64_t Plane = mod(Rest.Constant, In.Common), Period = In.Step / In.Common;
  Rest.Constant -= Plane;
  for (int64_t &Scale :
       concat<int64_t>(Rows.Iterators, Rest.Iterators, Rest.Parameters))
    Scale /= In.Common;
  Rest.Constant /= In.Common;
  int64_t Shift = mod(Rest.Constant * In.Inverse, Period);
  Rows.Constant += Shift;
  Rest.Parameters[Space.Length] -= Shift;
  std::optional<RowAndColumn> Cell = Miner.divide(Rest, Period, Where);
  if (!Cell)
    return std::nullopt;
  auto Number = [&](int64_t N) { return isl::val(Where.ctx(), N); };
  return RowAndColumn{
      Cell->Row.scale(Number(Period)).add(Rows.on(Miner.frame())),
      Cell->Column.scale(Number(In.Common)).add_constant(Number(Plane))};
}

bool Folder::foldStrided(const StripMiner &Miner, Access &A,
                         const isl::set &Where) {
  ArrayRef<int64_t> Strides = Result.Strided->Strides;
  isl::pw_aff Outer = A.Subscripts[find(Strides, 0) - Strides.begin()];
  std::optional<AffineForm> Column = columnOf(A, *Result.Strided);
  std::optional<RowAndColumn> Cell =
      Column && !Miner.isAffected(Outer)
          ? cellOf(Miner, *Column, Case, Result.Arrays[A.Array].back(), Where)
          : std::nullopt;
  if (!Cell)
    return false;
  Outer = Miner.keep(Result.Divisor < 0 ? Outer.neg() : Outer);
  A.Subscripts = {Cell->Row.add(Outer), Cell->Column};
  return true;
}

bool Folder::foldAccess(const StripMiner &Miner, Access &A,
                        const isl::set &Where) {
  if (isStrided(A.Array))
    return foldStrided(Miner, A, Where);
  SmallVector<isl::pw_aff, 3> Old = std::exchange(A.Subscripts, {});
  for (auto [Dim, Subscript] : enumerate(Old)) {
    if (!CutDimensions.count({A.Array, Dim})) {
      A.Subscripts.push_back(Miner.keep(Subscript));
      continue;
    }
    std::optional<AffineForm> Form = asAffineForm(Subscript);
    if (!Form)
      return false;
    auto [Rows, Rest] = Miner.split(*Form);
    std::optional<RowAndColumn> Cell =
        RowAndColumn{Rows.on(Miner.frame()), Rest.on(Miner.frame())};
    if (Written.count(A.Array))
      Cell = cellOf(Miner, *Form, {},
                    Result.Arrays[A.Array][A.Subscripts.size() + 1], Where);
    if (!Cell)
      return false;
    A.Subscripts.append({Cell->Row, Cell->Column});
  }
  return true;
}

unsigned Folder::payload(Operation::Combiner Kind, unsigned Bits) {
  auto Known = find(Result.Payloads, std::pair(Kind, Bits));
  if (Known == Result.Payloads.end())
    Known = Result.Payloads.insert(Known, {Kind, Bits});
  return FirstPayload + (Known - Result.Payloads.begin());
}

/// An index that follows a cut loop is no longer affine, so the body computes
/// it.
bool Folder::foldIndices(const StripMiner &Miner, Statement &S) {
  std::vector<isl::pw_aff> Indices = std::exchange(S.Indices, {});
  std::vector<unsigned> Moved;
  for (Operation Op : std::exchange(S.Body, {})) {
    auto Append = [&](Operation Next) {
      S.Body.push_back(std::move(Next));
      return unsigned(S.Body.size() - 1);
    };
    auto Index = [&](const isl::pw_aff &F) {
      S.Indices.push_back(F);
      return Append(
          {Operation::Index, unsigned(S.Indices.size() - 1), Op.Type});
    };
    auto Compute = [&](Operation::Combiner Kind, unsigned L, unsigned R) {
      Operation Next{
          Operation::Compute, payload(Kind, Op.Type.Bits), Op.Type, {L, R}};
      Next.Cost = Operation::Simple;
      return Append(Next);
    };
    forEachOperand(Op, [&](unsigned &Operand) { Operand = Moved[Operand]; });
    if (Op.Kind != Operation::Index) {
      Moved.push_back(Append(Op));
    } else if (!Miner.isAffected(Indices[Op.Ref])) {
      Moved.push_back(Index(Miner.keep(Indices[Op.Ref])));
    } else if (std::optional<AffineForm> Form = asAffineForm(Indices[Op.Ref])) {
      auto [Rows, Rest] = Miner.split(*Form);
      unsigned Count = Index(Rows.on(S));
      unsigned Start = Compute(Operation::Mul, Count,
                               Index(parameterForm(Space.Length).on(S)));
      Moved.push_back(Compute(Operation::Add, Start, Index(Rest.on(S))));
    } else {
      return false;
    }
  }
  return true;
}

Error Folder::foldStatement(const Statement &Old) {
  StripMiner Miner(Old, startsOf(Old), Space);
  if (Miner.frame().depth() > MaxDepth)
    return refuse("it would be more than " + Twine(MaxDepth) + " loops deep");
  std::optional<std::pair<isl::set, isl::set>> Parts = Miner.domain();
  if (!Parts)
    return refuse("the bounds of the loop vary, or there are more than " +
                  Twine(MaxDividends) + " of them");
  Statement S = Miner.frame();
  S.Accesses = Old.Accesses;
  S.Indices = Old.Indices;
  S.Body = Old.Body;
  if (!foldIndices(Miner, S))
    return refuse("it divides or clamps the loop's counter");
  // Writes go first, so that they set the origins.
  for (bool IsWrite : {true, false})
    for (Access &A : S.Accesses) {
      if (A.IsWrite != IsWrite)
        continue;
      if (!foldAccess(Miner, A, Parts->first.unite(Parts->second)))
        return refuse("a subscript of " + M.Arrays[A.Array].Name +
                      " does not follow the same rows");
      A.Relation = cellsAt(S.Domain, A.Subscripts, M.Arrays[A.Array].Name);
    }
  unsigned Number = 0;
  for (const isl::set &Part : {Parts->first, Parts->second})
    if (Part.intersect_params(Space.Context).is_empty().is_false())
      Result.M.Statements.push_back(
          restrictTo(S, S.Name + "_" + utostr(Number++), Part));
  return Error::success();
}

void Folder::dropSpareParameters() {
  unsigned First = Space.Length + 1 + 2 * Result.Dividends.size();
  unsigned Count = 2 * (MaxDividends - Result.Dividends.size());
  Result.M.Context = Space.Context.project_out(isl::dim::param, First, Count);
  auto Drop = [&](isl::pw_aff &F) {
    F = isl::manage(
        isl_pw_aff_drop_dims(F.release(), isl_dim_param, First, Count));
  };
  for (Statement &S : Result.M.Statements) {
    S.Domain = S.Domain.project_out(isl::dim::param, First, Count);
    for_each(S.Indices, Drop);
    for (Access &A : S.Accesses) {
      A.Relation = A.Relation.project_out(isl::dim::param, First, Count);
      for_each(A.Subscripts, Drop);
    }
  }
}

Error Folder::run(unsigned Array, unsigned Dimension) {
  if (M.Statements.size() > MaxStatements)
    return refuse("it has more than " + Twine(MaxStatements) + " statements");
  Result.M = {M.Ctx, {}, M.Arrays};
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      if (A.IsWrite)
        Written.insert(A.Array);
  addParameters();
  CutDimensions.emplace(Array, Dimension);
  while (spreadCuts())
    ;
  describeArrays();
  for (const Statement &S : M.Statements)
    if (Error E = foldStatement(S))
      return E;
  dropSpareParameters();
  return Error::success();
}

/// Folds \p M for each residue class of the stride that can occur.
static Error foldStrides(const Model &M, const StridedArray &Strided,
                         const FoldingOptions &Options,
                         std::vector<FoldedModel> &Cases) {
  int64_t Step = findStep(M, Strided);
  if (Step == 0 || Step > MaxFoldedStep)
    return refuse("the step beside it is not from 1 to " +
                  Twine(MaxFoldedStep));
  Expected<QuasiGcd> Gcd = extendedGcd(QuasiPolynomial::variable(), Step);
  if (!Gcd)
    return Gcd.takeError();
  for (int64_t Sign : {1, -1})
    for (int64_t Residue = 0; Residue < Step;
         Residue += std::gcd(Step, Strided.Factor)) {
      if (Sign < 0 && !Options.CoversNegativeStrides)
        break;
      Lines Case{Step, int64_t(Gcd->Divisor.at(Residue)),
                 Sign * int64_t(Gcd->First.at(Residue))};
      Cases.push_back({{},
                       std::nullopt,
                       Strided,
                       Step,
                       Residue,
                       Sign * Case.Common,
                       Options.LeastLength});
      if (Error E = Folder(M, Cases.back(), Case, Options.Payloads)
                        .run(Strided.Array, 0))
        return E;
    }
  return Error::success();
}

Expected<std::vector<FoldedModel>>
isochron::foldLoops(const Model &M, const std::optional<StridedArray> &Strided,
                    const FoldingOptions &Options) {
  Budget Work(M.Context.ctx(), FoldingOperations);
  std::vector<FoldedModel> Cases;
  std::optional<Lag> Found = findLag(M);
  if (Work.failed() || (!Found && !(Strided && isLikelyToOverlap(M, *Strided))))
    return Cases;
  if (Found) {
    Cases.push_back(
        {{}, Found->Length, std::nullopt, 1, 0, 1, Options.LeastLength});
    Cases.back().IsOriginalScalar = repeatsAnAccess(M);
  }
  Error Failure = Found ? Folder(M, Cases.back(), {}, Options.Payloads)
                              .run(Found->Array, Found->Dimension)
                        : foldStrides(M, *Strided, Options, Cases);
  if (Work.failed()) {
    consumeError(std::move(Failure));
    Failure = Work.check("cutting its loops");
  }
  if (Failure)
    return refuse(Twine("no version for ") +
                  (Found ? "the lag of " : "overlapping rows of ") +
                  M.Arrays[Found ? Found->Array : Strided->Array].Name + ": " +
                  toString(std::move(Failure)));
  return Cases;
}

std::string isochron::describeCase(const FoldedModel &F) {
  std::string Bound = (F.Divisor > 0 ? " of at least " : " of at most ") +
                      itostr(F.LeastLength * F.Divisor);
  if (F.Lag)
    return "a lag" + Bound;
  std::string Text = "overlapping rows with a stride" + Bound;
  if (F.Modulus > 1)
    Text += " that is " + itostr(F.Residue) + " modulo " + itostr(F.Modulus);
  return Text;
}
