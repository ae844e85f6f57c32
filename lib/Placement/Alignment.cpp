#include "Alignment.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Forms.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>
#include <deque>
#include <queue>

using namespace isochron;
using namespace llvm;

namespace {

/// Fetching from another core's cache. An array that is only read merely takes
/// more room if two cores need it.
constexpr double CyclesPerByte = 0.25, ReadOnlyShare = 0.1;
/// The share of a phase's time that is lost in filling a pipeline, in cutting
/// contiguous rows short, and in running on one processor.
constexpr double PipelineLoss = 0.15, ShortRowLoss = 0.05, SerialLoss = 1;
/// A neighbour's cells are this share of an array.
constexpr double HaloShare = 0.01;
/// The choices that are tried for the phases that start an axis.
constexpr unsigned MostStarts = 3;

/// Where an array lives: cell c is on Sign * c[Dimension] + Offset of Axis.
struct Home {
  unsigned Axis = 0, Dimension = 0;
  int Sign = 1;
  AffineForm Offset;
  /// It was taken from a read, such as one of a stencil's, so a write may still
  /// shift it a little.
  bool IsLoose = false;
};

/// An access, as far as it is affine.
struct Use {
  unsigned Statement = 0, Array = 0;
  bool IsWrite = false;
  SmallVector<std::optional<AffineForm>, 3> Subscripts;
  /// What it costs if all its cells come from other processors.
  double Cycles = 0;
};

/// Processor = Sign * row + Offset, in terms of some form.
struct Relation {
  int Sign = 0;
  AffineForm Offset;
};

std::optional<AffineForm> toForm(const isl::pw_aff &Subscript) {
  isl::aff Main = findMainPiece(Subscript).second;
  if (Main.is_null() || isl_aff_dim(Main.get(), isl_dim_div) != 0 ||
      !Main.get_denominator_val().is_one().is_true())
    return std::nullopt;
  auto Read = [&](isl_dim_type Type, auto &Into) {
    for (int Dim = 0; Dim < isl_aff_dim(Main.get(), Type); ++Dim)
      Into.push_back(
          isl::manage(isl_aff_get_coefficient_val(Main.get(), Type, Dim))
              .get_num_si());
  };
  AffineForm Form{{}, {}, Main.get_constant_val().get_num_si()};
  Read(isl_dim_in, Form.Iterators);
  Read(isl_dim_param, Form.Parameters);
  return Form;
}

/// Writes \p Form as a multiple of \p Row by 1, -1 or 0, plus an offset.
std::optional<Relation> relate(const AffineForm &Form, const AffineForm &Row) {
  for (int Sign : {0, 1, -1})
    if (AffineForm Rest = addMultiple(Form, Row, -Sign); !iteratorsOf(Rest))
      return Relation{Sign, {{}, Rest.Parameters, Rest.Constant}};
  return std::nullopt;
}

class Aligner {
public:
  Aligner(const Model &M, ArrayRef<StatementLoad> Loads,
          ArrayRef<PhaseChoices> Phases)
      : M(M), Loads(Loads), Phases(Phases), Uses(Phases.size()),
        Cycles(Phases.size()), IsWritten(M.Arrays.size()) {
    for (const Statement &S : M.Statements)
      for (const Access &A : S.Accesses)
        IsWritten[A.Array] = IsWritten[A.Array] || A.IsWrite;
    for (unsigned Which : seq<unsigned>(Phases.size()))
      for (unsigned S : Phases[Which].Statements)
        addUses(Which, S);
  }

  std::vector<Phase> run() {
    std::vector<unsigned> Order = orderPhases();
    std::vector<Phase> Best;
    double Least = HUGE_VAL;
    for (unsigned Start = 0; Start < MostStarts; ++Start) {
      Homes.assign(M.Arrays.size(), std::nullopt);
      SerialAxis.reset();
      std::vector<Phase> Placed(Phases.size());
      for (unsigned Which : Order) {
        Placed[Which] = choose(Which, Start);
        settleArrays(Which, Placed[Which]);
      }
      double Total = 0;
      for (unsigned Which : Order)
        Total += price(Which, Placed[Which]);
      if (Best.empty() || Total < Least) {
        Least = Total;
        Best = std::move(Placed);
      }
    }
    return Best;
  }

private:
  void addUses(unsigned Which, unsigned S) {
    Cycles[Which] += Loads[S].Cycles;
    uint32_t Repeating = 0;
    for (const Row &R : Phases[Which].Outer)
      Repeating |= iteratorsOf(R.at(S));
    for (const Access &A : M.Statements[S].Accesses) {
      Use U{S, A.Array, A.IsWrite};
      uint32_t Moving = Repeating;
      for (const isl::pw_aff &Subscript : A.Subscripts) {
        U.Subscripts.push_back(toForm(Subscript));
        Moving |= iteratorsOf(Subscript);
      }
      U.Cycles = CyclesPerByte * M.Arrays[A.Array].Element.Bits / 8 *
                 (IsWritten[A.Array] ? 1 : ReadOnlyShare);
      for (auto [Dim, Extent] : enumerate(Loads[S].Extents))
        U.Cycles *= Moving >> Dim & 1 ? Extent : 1;
      // What a phase writes should be at home, so its writes are heard first.
      if (U.IsWrite)
        Uses[Which].push_front(std::move(U));
      else
        Uses[Which].push_back(std::move(U));
    }
  }

  /// Heaviest first among those that share an array with an earlier one.
  std::vector<unsigned> orderPhases() const {
    std::vector<std::vector<unsigned>> Users(M.Arrays.size());
    // Whether it shares an array, its cycles, and its position negated.
    std::priority_queue<std::tuple<bool, double, int>> Queue;
    for (int Which : seq<int>(Phases.size())) {
      Queue.emplace(false, Cycles[Which], -Which);
      for (const Use &U : Uses[Which])
        Users[U.Array].push_back(Which);
    }
    std::vector<unsigned> Order;
    std::vector<bool> IsTaken(Phases.size());
    while (!Queue.empty()) {
      unsigned Which = -std::get<2>(Queue.top());
      Queue.pop();
      if (IsTaken[Which])
        continue;
      IsTaken[Which] = true;
      Order.push_back(Which);
      for (const Use &U : Uses[Which])
        for (unsigned Other : std::exchange(Users[U.Array], {}))
          Queue.emplace(true, Cycles[Other], -int(Other));
    }
    return Order;
  }

  /// The row of choice \p Choice, or zero for a phase that has none.
  AffineForm rowOf(unsigned Which, unsigned Choice, unsigned S) const {
    ArrayRef<OwnerChoice> Choices = Phases[Which].Choices;
    return Choices.empty() ? AffineForm() : Choices[Choice].Forms.at(S);
  }

  /// The placement that puts the instances where the cells of \p U are.
  std::optional<Phase> follow(unsigned Which, unsigned Choice,
                              const Use &U) const {
    const std::optional<Home> &At = Homes[U.Array];
    if (!At || !U.Subscripts[At->Dimension])
      return std::nullopt;
    std::optional<Relation> Found =
        relate(addMultiple(At->Offset, *U.Subscripts[At->Dimension], At->Sign),
               rowOf(Which, Choice, U.Statement));
    if (!Found)
      return std::nullopt;
    return Phase{At->Axis, Found->Sign, Choice, Found->Offset};
  }

  /// The share of the cells of \p U that are on other processors.
  double distantShare(unsigned Which, const Phase &Share, const Use &U) const {
    if (!Homes[U.Array])
      return 0;
    std::optional<Phase> Wanted = follow(Which, Share.OwnerRow, U);
    if (!Wanted || Wanted->Axis != Share.Axis || Wanted->Sign != Share.Sign)
      return 1;
    AffineForm Gap = addMultiple(Wanted->Offset, Share.Offset, -1);
    if (any_of(Gap.Parameters, [](int64_t C) { return C != 0; }))
      return 1;
    double Halo = std::min(1.0, HaloShare * std::abs(double(Gap.Constant)));
    return Homes[U.Array]->IsLoose && Halo < 1 ? Halo / 4 : Halo;
  }

  /// The share of its own time that a phase loses by being cut this way.
  double loss(unsigned Which, const Phase &Share) const {
    if (Share.Sign == 0)
      return SerialLoss;
    const OwnerChoice &Choice = Phases[Which].Choices[Share.OwnerRow];
    unsigned Heaviest = findHeaviest(Phases[Which].Statements, Loads);
    uint32_t Iterators = iteratorsOf(Choice.Forms.at(Heaviest));
    double Extent = 1;
    for (auto [Dim, Length] : enumerate(Loads[Heaviest].Extents))
      Extent = std::max(Extent, Iterators >> Dim & 1 ? Length : 1);
    bool CutsRows = any_of(Uses[Which], [&](const Use &U) {
      return U.IsWrite && U.Subscripts.size() > 1 && U.Subscripts.back() &&
             iteratorsOf(*U.Subscripts.back()) &
                 iteratorsOf(Choice.Forms.at(U.Statement));
    });
    // A skewed row has little work at its ends.
    return Choice.NeedsPipeline * PipelineLoss + CutsRows * ShortRowLoss +
           (popcount(Iterators) > 1) * PipelineLoss +
           std::min(SerialLoss, 4 / Extent);
  }

  double price(unsigned Which, const Phase &Share) const {
    SmallDenseMap<unsigned, double, 8> Dearest;
    double Total = Cycles[Which] * loss(Which, Share);
    for (const Use &U : Uses[Which]) {
      double Cost = U.Cycles * distantShare(Which, Share, U);
      double &Paid = Dearest[U.Array];
      Total += std::max(0.0, Cost - Paid);
      Paid = std::max(Paid, Cost);
    }
    return Total;
  }

  /// A phase that follows no array starts an axis with choice \p Start.
  Phase choose(unsigned Which, unsigned Start) {
    constexpr size_t MostCandidates = 12;
    unsigned Count = Phases[Which].Choices.size();
    std::vector<Phase> Candidates;
    for (const Use &U : Uses[Which])
      for (unsigned Choice : seq(std::max(Count, 1U)))
        if (std::optional<Phase> Share = follow(Which, Choice, U))
          if (Candidates.size() < MostCandidates &&
              none_of(Candidates, [&](const Phase &Known) {
                return Known.OwnerRow == Choice &&
                       distantShare(Which, Known, U) == 0;
              }))
            Candidates.push_back(std::move(*Share));
    unsigned OwnAxis = findHeaviest(Phases[Which].Statements, Loads);
    if (Candidates.empty() && Count > 0)
      return {OwnAxis, 1, Start % Count};
    // Serial phases that follow nothing need not wait for each other.
    if (Candidates.empty())
      return {*(SerialAxis = SerialAxis.value_or(OwnAxis))};
    for (unsigned Choice : seq(Count))
      Candidates.push_back({OwnAxis, 1, Choice});
    SmallVector<double> Prices;
    for (const Phase &Share : Candidates)
      Prices.push_back(price(Which, Share));
    return Candidates[min_element(Prices) - Prices.begin()];
  }

  /// Gives the arrays that have no home yet the one that suits this phase.
  void settleArrays(unsigned Which, const Phase &Share) {
    if (Share.Sign == 0)
      return;
    for (const Use &U : Uses[Which]) {
      AffineForm Owner = addMultiple(
          Share.Offset, rowOf(Which, Share.OwnerRow, U.Statement), Share.Sign);
      if (U.IsWrite && Homes[U.Array] && Homes[U.Array]->IsLoose &&
          distantShare(Which, Share, U) < 1)
        Homes[U.Array].reset();
      for (auto [Dim, Subscript] : enumerate(U.Subscripts))
        if (Subscript && !Homes[U.Array])
          if (std::optional<Relation> Found = relate(Owner, *Subscript);
              Found && Found->Sign != 0)
            Homes[U.Array] = {Share.Axis, unsigned(Dim), Found->Sign,
                              Found->Offset, !U.IsWrite};
    }
  }

  const Model &M;
  ArrayRef<StatementLoad> Loads;
  ArrayRef<PhaseChoices> Phases;
  std::vector<std::deque<Use>> Uses;
  std::vector<double> Cycles;
  std::vector<bool> IsWritten;
  std::vector<std::optional<Home>> Homes;
  std::optional<unsigned> SerialAxis;
};

} // namespace

unsigned isochron::findHeaviest(ArrayRef<unsigned> Statements,
                                ArrayRef<StatementLoad> Loads) {
  return *max_element(Statements, [&](unsigned L, unsigned R) {
    return Loads[L].Cycles < Loads[R].Cycles;
  });
}

std::vector<Phase> isochron::alignPhases(const Model &M,
                                         ArrayRef<StatementLoad> Loads,
                                         ArrayRef<PhaseChoices> Phases) {
  return Aligner(M, Loads, Phases).run();
}
