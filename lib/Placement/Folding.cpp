#include "isochron/Placement/Folding.h"
#include "Points.h"
#include "isochron/Placement/Volume.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long TrafficOperations = 100'000'000;
constexpr int64_t MostSteps = 1'000'000'000, MostVirtualProcessors = 1 << 25;
/// Remembering a message counts for this many steps.
constexpr int64_t StepsPerMessage = 16;
/// More rounds bring more messages, so they must gain this much balance, and
/// stop at this imbalance.
constexpr double WorthARound = 0.02, WellBalanced = 1.2;

/// Numbers the points of a box in row-major order.
struct BoundingBox {
  IntVector Low, Length;
  int64_t Size = 1;

  /// \p Set is not empty. Fails if the box has more than \p Most points.
  static Expected<BoundingBox> around(const isl::set &Set, int64_t Most) {
    BoundingBox Box;
    for (int Dim = 0; Dim < Set.tuple_dim().release(); ++Dim) {
      isl::val Low = Set.dim_min_val(Dim);
      isl::val Length = Set.dim_max_val(Dim).sub(Low).add(1);
      if (!Length.le(Most / Box.Size).is_true())
        return refuse("the sizes are too large to count the traffic");
      Box.Low.push_back(Low.get_num_si());
      Box.Size *= Box.Length.emplace_back(Length.get_num_si());
    }
    return Box;
  }

  int64_t numberOf(ArrayRef<int64_t> Point) const {
    int64_t Number = 0;
    for (unsigned Dim = 0; Dim < Low.size(); ++Dim)
      Number = Number * Length[Dim] + Point[Dim] - Low[Dim];
    return Number;
  }
};

/// The real coordinate of each virtual one along a row.
using Seats = std::vector<int64_t>;

/// Cuts a row with these \p Loads into blocks of equal load, or else of equal
/// length, and deals them out to and fro.
Seats dealEvenly(ArrayRef<int64_t> Loads, int64_t Side, int64_t Rounds,
                 bool ByLoad) {
  Seats Result;
  int64_t Total = ByLoad ? sum_of(Loads) : int64_t(Loads.size()), Before = 0;
  for (int64_t Load : Loads) {
    int64_t Weight = ByLoad ? Load : 1;
    int64_t Block = std::min(
        (2 * Before + Weight) * Side * Rounds / (2 * Total), Side * Rounds - 1);
    Result.push_back(Block / Side % 2 ? Side - 1 - Block % Side : Block % Side);
    Before += Weight;
  }
  return Result;
}

class Census {
public:
  Census(const PlacementProblem &Problem, ArrayRef<Row> Space,
         ArrayRef<int64_t> Parameters, isl::set Sizes, const Folding &Fold)
      : Problem(Problem), M(Problem.Sites), Space(Space),
        Parameters(Parameters), Sizes(std::move(Sizes)), Fold(Fold),
        Result{shapeGrid(Fold.Processors, Space.size()), 0,
               std::vector<int64_t>(Fold.Processors)} {}

  Expected<Traffic> run() {
    isl::set Used = pointsOf(0).apply(applyRows(M, 0, Space).as_map());
    for (unsigned Site : seq(1U, Problem.NumComputing))
      Used =
          Used.unite(pointsOf(Site).apply(applyRows(M, Site, Space).as_map()));
    if (Used.is_empty().is_true())
      return Result;
    if (Error E =
            BoundingBox::around(Used, MostVirtualProcessors).moveInto(Box))
      return E;
    VirtualLoads.resize(Box.Size);
    for (unsigned Site : seq(Problem.NumComputing))
      if (Error E = addLoad(Site))
        return E;
    fold();
    std::map<unsigned, std::vector<const Transfer *>> BySource;
    for (const Transfer &T : Problem.Transfers)
      BySource[T.From].push_back(&T);
    for (const auto &[Site, Transfers] : BySource)
      if (Error E = addMessages(Site, Transfers))
        return E;
    return Result;
  }

private:
  isl::set pointsOf(unsigned Site) const {
    return M.Statements[Site].Domain.intersect_params(Sizes);
  }

  /// Row by row, the coefficients of the iterators of \p Site, then a constant.
  std::vector<IntVector> allocationOf(unsigned Site) const {
    std::vector<IntVector> Rows;
    for (const Row &R : Space) {
      const AffineForm &Form = R.at(Site);
      Rows.emplace_back(ArrayRef(Form.Iterators))
          .resize(M.Statements[Site].depth());
      Rows.back().push_back(Form.Constant + dot(Form.Parameters, Parameters));
    }
    return Rows;
  }

  static void allocate(ArrayRef<IntVector> Rows, ArrayRef<int64_t> Point,
                       IntVector &Virtual) {
    Virtual.clear();
    for (const IntVector &R : Rows)
      Virtual.push_back(
          std::inner_product(R.begin(), R.end() - 1, Point.begin(), R.back()));
  }

  Error addLoad(unsigned Site) {
    std::vector<IntVector> Rows = allocationOf(Site);
    // Runs that stay on one processor are counted at once.
    unsigned Depth = M.Statements[Site].depth(), Along = 0;
    auto Stays = [&] {
      return all_of(Rows, [&](const IntVector &R) { return R[Along] == 0; });
    };
    while (Along + 1 < Depth && !Stays())
      ++Along;
    IntVector Virtual;
    return forEachRun(
        pointsOf(Site), Along, StepsLeft,
        [&, IsOneStep = Stays()](ArrayRef<int64_t> First, int64_t Length) {
          allocate(Rows, First, Virtual);
          int64_t Steps = IsOneStep ? 1 : Length;
          for (int64_t Step = 0; Step < Steps; ++Step) {
            VirtualLoads[Box.numberOf(Virtual)] += Length / Steps;
            for (auto [Coordinate, R] : zip(Virtual, Rows))
              Coordinate += R[Along];
          }
          return Steps;
        });
  }

  /// Calls \p Visit with each virtual processor in the box and its load.
  void
  forEachVirtual(function_ref<void(ArrayRef<int64_t>, int64_t)> Visit) const {
    IntVector Virtual = Box.Low;
    for (int64_t Load : VirtualLoads) {
      Visit(Virtual, Load);
      for (unsigned Dim = Virtual.size();
           Dim-- > 0 && ++Virtual[Dim] == Box.Low[Dim] + Box.Length[Dim];)
        Virtual[Dim] = Box.Low[Dim];
    }
  }

  /// Values that lie outside the box go with its edge.
  int64_t ownerOf(ArrayRef<int64_t> Virtual) const {
    int64_t Number = 0;
    for (unsigned Dim = 0; Dim < Dealt.size(); ++Dim)
      Number = Number * Result.Grid[Dim] +
               Dealt[Dim][std::clamp<int64_t>(Virtual[Dim] - Box.Low[Dim], 0,
                                              Box.Length[Dim] - 1)];
    return Number;
  }

  /// Deals out the rows, whose loads are \p Lines, and returns the imbalance.
  double deal(ArrayRef<std::vector<int64_t>> Lines, int64_t Rounds,
              bool ByLoad) {
    Dealt.clear();
    for (auto [Line, Side] : zip(Lines, Result.Grid)) {
      Dealt.push_back(dealEvenly(Line, Side, Rounds, ByLoad));
      if (Fold.Block)
        for (auto [Place, Seat] : enumerate(Dealt.back()))
          Seat = int64_t(Place) / Fold.Block % Side;
    }
    Result.Load.assign(Fold.Processors, 0);
    forEachVirtual([&](ArrayRef<int64_t> Virtual, int64_t Load) {
      Result.Load[ownerOf(Virtual)] += Load;
    });
    return Result.imbalance();
  }

  void fold() {
    std::vector<std::vector<int64_t>> Lines;
    for (int64_t Length : Box.Length)
      Lines.emplace_back(Length);
    forEachVirtual([&](ArrayRef<int64_t> Virtual, int64_t Load) {
      for (unsigned Dim = 0; Dim < Lines.size(); ++Dim)
        Lines[Dim][Virtual[Dim] - Box.Low[Dim]] += Load;
    });
    int64_t Most = maxNorm(Box.Length) / *min_element(Result.Grid);
    std::pair<int64_t, bool> Best = {1, true};
    double Least = deal(Lines, 1, true);
    for (int64_t Rounds = 2; Least > WellBalanced && Rounds <= Most;
         Rounds *= 2)
      for (bool ByLoad : {true, false})
        if (double Imbalance = deal(Lines, Rounds, ByLoad);
            Imbalance < Least - WorthARound) {
          Least = Imbalance;
          Best = {Rounds, ByLoad};
        }
    deal(Lines, Best.first, Best.second);
  }

  /// Appends a number for each pair of a value and a real processor in
  /// \p Pairs, which lead to virtual ones.
  Error listMessages(const Transfer &T, const isl::map &Pairs,
                     const BoundingBox &Values, std::vector<int64_t> &Found) {
    unsigned Depth = Values.Low.size(), Along = 0;
    for (auto [Dim, R] : enumerate(Space))
      for (const IntVector &Direction : T.UtilizationVectors)
        if (dot(R.at(T.To).Iterators, Direction) != 0)
          Along = Dim;
    std::vector<IntVector> Rows = allocationOf(T.From);
    IntVector Virtual;
    auto Visit = [&](ArrayRef<int64_t> First, int64_t Length) {
      allocate(Rows, First, Virtual);
      int64_t Owner = ownerOf(Virtual), Last = Owner, Steps = Length / 4;
      Virtual.assign(First.begin() + Depth, First.end());
      for (; Length-- > 0; ++Virtual[Along]) {
        int64_t Reader = ownerOf(Virtual);
        if (Reader != Owner && Reader != Last) {
          Found.push_back(Values.numberOf(First) * Fold.Processors + Reader);
          Steps += StepsPerMessage;
        }
        Last = Reader;
      }
      return Steps;
    };
    return forEachRun(Pairs.wrap(), Depth + Along, StepsLeft, Visit);
  }

  /// A value that several transfers bring to a processor travels once.
  Error addMessages(unsigned Site, ArrayRef<const Transfer *> Transfers) {
    std::vector<isl::map> Pairs;
    isl::set Sent = isl::set::empty(M.Statements[Site].Domain.get_space());
    for (const Transfer *T : Transfers) {
      Pairs.push_back(findMessages(Problem, Space, *T).intersect_params(Sizes));
      Sent = Sent.unite(Pairs.back().domain());
    }
    if (Sent.is_empty().is_true())
      return Error::success();
    Expected<BoundingBox> Values =
        BoundingBox::around(Sent, INT64_MAX / Fold.Processors);
    if (!Values)
      return Values.takeError();
    std::vector<int64_t> Found;
    for (auto [T, Own] : zip(Transfers, Pairs))
      if (Error E = listMessages(*T, Own, *Values, Found))
        return E;
    sort(Found);
    Result.Messages += unique(Found) - Found.begin();
    return Error::success();
  }

  const PlacementProblem &Problem;
  const Model &M;
  ArrayRef<Row> Space;
  ArrayRef<int64_t> Parameters;
  isl::set Sizes;
  const Folding &Fold;
  Traffic Result;
  int64_t StepsLeft = MostSteps;
  BoundingBox Box;
  std::vector<int64_t> VirtualLoads;
  std::vector<Seats> Dealt;
};

} // namespace

IntVector isochron::shapeGrid(unsigned Processors, size_t Dimensions) {
  IntVector Factors, Grid(Dimensions, 1);
  for (unsigned Prime = 2; Processors > 1; ++Prime)
    for (; Processors % Prime == 0; Processors /= Prime)
      Factors.push_back(Prime);
  for (int64_t Factor : reverse(Factors))
    *min_element(Grid) *= Factor;
  return Grid;
}

isl::set isochron::fixParameters(const Model &M, ArrayRef<int64_t> Parameters) {
  isl::set Sizes = M.Context;
  for (auto [Dim, Value] : enumerate(Parameters))
    Sizes =
        isl::manage(isl_set_fix_val(Sizes.release(), isl_dim_param, Dim,
                                    isl_val_int_from_si(M.Ctx.get(), Value)));
  return Sizes;
}

double Traffic::imbalance() const {
  int64_t Total = sum_of(Load);
  return Total
             ? double(*max_element(Load)) * double(Load.size()) / double(Total)
             : 1;
}

Expected<Traffic> isochron::countTraffic(const PlacementProblem &Problem,
                                         ArrayRef<Row> Space,
                                         ArrayRef<int64_t> Parameters,
                                         const Folding &Fold) {
  const Model &M = Problem.Sites;
  Budget Work(M.Ctx.get(), TrafficOperations);
  isl::set Sizes = fixParameters(M, Parameters);
  if (Sizes.is_empty().is_true())
    return refuse("the sizes contradict the context");
  Expected<Traffic> Counted =
      Census(Problem, Space, Parameters, Sizes, Fold).run();
  if (!Counted)
    return Counted;
  if (Error E = Work.check("counting the traffic"))
    return E;
  return Counted;
}
