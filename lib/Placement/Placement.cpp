#include "isochron/Placement/Placement.h"
#include "Search.h"
#include "Timing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

namespace {

/// A larger problem is searched in windows of WindowSites, each of which gets
/// this share of the work.
constexpr unsigned MostSitesAtOnce = 16, WindowSites = 6, WindowShare = 16;

/// Places a few sites at a time, next to those that are placed already. Each
/// transfer is decided in the window that holds the later of its ends.
class WindowedSearch {
public:
  WindowedSearch(const PlacementProblem &Problem, PlacementOptions Options,
                 std::vector<Row> Time)
      : Problem(Problem), Options(Options),
        Due(divideCeil(Problem.NumComputing, WindowSites)) {
    this->Options.MaxWork /= WindowShare;
    for (auto [Which, T] : enumerate(Problem.Transfers))
      Due[std::max(T.To, T.From < Problem.NumComputing ? T.From : 0) /
          WindowSites]
          .push_back(Which);
    Whole.Time = std::move(Time);
    Whole.Space.resize(Options.GridDimension);
    Whole.Unaligned.resize(Options.GridDimension);
    Whole.Best.Choices.resize(Problem.Transfers.size());
  }

  Expected<Placement> run() {
    for (unsigned Window : seq<unsigned>(Due.size()))
      if (Error E = place(Window))
        return E;
    // An input that nothing reads may be anywhere.
    for (Row &R : concat<Row>(Whole.Space, Whole.Unaligned))
      for (unsigned Site : seq<unsigned>(Problem.Sites.Statements.size()))
        R.try_emplace(Site);
    return std::move(Whole);
  }

private:
  /// The forms of \p Rows on those of \p Sites that have one, by position.
  static std::vector<Row> select(ArrayRef<Row> Rows, ArrayRef<unsigned> Sites) {
    std::vector<Row> Selected(Rows.size());
    for (auto [From, Into] : zip(Rows, Selected))
      for (auto [Position, Site] : enumerate(Sites))
        if (auto Form = From.find(Site); Form != From.end())
          Into[Position] = Form->second;
    return Selected;
  }

  Error place(unsigned Window) {
    PlacementProblem Part{{Problem.Sites.Ctx, Problem.Sites.Context}};
    std::vector<unsigned> Sites;
    auto Include = [&](unsigned Site) -> unsigned {
      if (!is_contained(Sites, Site)) {
        Sites.push_back(Site);
        Part.Sites.Statements.push_back(Problem.Sites.Statements[Site]);
      }
      return find(Sites, Site) - Sites.begin();
    };
    for (unsigned Site :
         seq(Window * WindowSites,
             std::min((Window + 1) * WindowSites, Problem.NumComputing)))
      Part.NumComputing = Include(Site) + 1;
    for (unsigned Which : Due[Window]) {
      Transfer &T = Part.Transfers.emplace_back(Problem.Transfers[Which]);
      T.From = Include(T.From);
      T.To = Include(T.To);
    }
    Settled Given{select(Whole.Time, Sites), select(Whole.Space, Sites)};
    Expected<Placement> Placed = searchTree(Part, Options, &Given);
    if (!Placed)
      return Placed.takeError();
    for (unsigned Dim : seq(Options.GridDimension))
      for (auto [Position, Site] : enumerate(Sites)) {
        Whole.Space[Dim].try_emplace(Site, Placed->Space[Dim][Position]);
        Whole.Unaligned[Dim].try_emplace(Site,
                                         Placed->Unaligned[Dim][Position]);
      }
    for (auto [Which, Taken] : zip(Due[Window], Placed->Best.Choices))
      Whole.Best.Choices[Which] = Taken;
    Whole.Best.Cost += Placed->Best.Cost;
    return Error::success();
  }

  const PlacementProblem &Problem;
  PlacementOptions Options;
  /// The transfers of each window.
  std::vector<std::vector<unsigned>> Due;
  Placement Whole;
};

} // namespace

CommunicationCost &
CommunicationCost::operator+=(const CommunicationCost &Other) {
  for (auto Part : {&CommunicationCost::Distant, &CommunicationCost::Local}) {
    IntVector &Mine = this->*Part;
    Mine.resize(std::max(Mine.size(), (Other.*Part).size()));
    for (auto [Sum, Theirs] : zip(Mine, Other.*Part))
      Sum += Theirs;
  }
  return *this;
}

bool CommunicationCost::operator<(const CommunicationCost &Other) const {
  bool IsTied = Distant == Other.Distant;
  const IntVector &Mine = IsTied ? Local : Distant;
  const IntVector &Theirs = IsTied ? Other.Local : Other.Distant;
  return std::lexicographical_compare(Mine.rbegin(), Mine.rend(),
                                      Theirs.rbegin(), Theirs.rend());
}

Expected<Placement> isochron::findPlacement(const PlacementProblem &Problem,
                                            const PlacementOptions &Options) {
  if (Problem.NumComputing <= MostSitesAtOnce || Options.ListLeaves ||
      Problem.SharesSchedule)
    return searchTree(Problem, Options);
  Expected<std::vector<Row>> Time = scheduleInParts(Problem);
  if (!Time)
    return Time.takeError();
  return WindowedSearch(Problem, Options, std::move(*Time)).run();
}

bool isochron::isBroadcast(const PlacementProblem &Problem, const Placement &P,
                           const Transfer &T) {
  Dependence Siblings{T.To, T.To};
  Siblings.Relation = T.Readers.reverse().apply_range(T.Readers);
  Siblings.Relation = restrictToEqual(Problem.Sites, Siblings, P.Time)
                          .intersect_params(Problem.Sites.Context);
  return Siblings.Relation
      .is_subset(restrictToEqual(Problem.Sites, Siblings, P.Space))
      .is_false();
}
