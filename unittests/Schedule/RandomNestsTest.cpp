/// \file
/// Runs every scheduler on random imperfect nests, and replays the instances to
/// see that those which touch one cell keep their order.
#include "Nest.h"
#include "isochron/Solver/Vector.h"
#include <random>

using namespace isochron;
using namespace isochron::test;
using llvm::formatv;

namespace {

/// Two subscripts, over (i, j, N, 1).
struct Reference {
  unsigned Array = 0;
  std::array<IntVector, 2> Subscripts;
};

/// A statement in the shared loop over i, and perhaps in a loop over j.
struct Assignment {
  bool IsDeep = false, IsTriangular = false;
  unsigned Loop = 0;
  /// The last is written.
  std::array<Reference, 3> References;
};

std::vector<Assignment> drawNest(std::mt19937 &Engine) {
  const std::vector<IntVector> Forms{{1, 0, 0}, {0, 1, 0}, {1, 0, 0},
                                     {0, 1, 0}, {1, 1, 0}, {0, -1, 1},
                                     {0, 0, 0}};
  std::vector<Assignment> Nest(1 + Engine() % 4);
  Assignment Previous;
  for (Assignment &A : Nest) {
    A = Previous;
    if (!A.IsDeep || Engine() % 2 == 0)
      A = {Engine() % 4 != 0, Engine() % 3 == 0, A.Loop + 1};
    for (Reference &R : A.References) {
      R.Array = Engine() % 2;
      for (IntVector &Subscript : R.Subscripts) {
        Subscript = Forms[Engine() % Forms.size()];
        Subscript[1] *= A.IsDeep ? 1 : 0;
        Subscript.push_back(static_cast<int64_t>(Engine() % 3) - 1);
      }
    }
    Previous = A;
  }
  return Nest;
}

std::string toText(llvm::ArrayRef<Assignment> Nest, const std::string &Size) {
  std::string Text = "context [N] -> { : }\n";
  auto Format = [&](const IntVector &F) -> std::string {
    return formatv("{0}i + {1} + {2} * {3} + {4}", F[0],
                   F[1] != 0 ? std::to_string(F[1]) + "j" : "0", F[2], Size,
                   F[3]);
  };
  for (auto [Which, A] : llvm::enumerate(Nest)) {
    std::string S = formatv("S{0}[i{1}]", Which, A.IsDeep ? ", j" : "");
    std::string Inner = " and 0 <= j <= " + (A.IsTriangular ? "i" : Size);
    Text += formatv("domain {{ {0} : 0 <= i <= {1}{2} }\n", S, Size,
                    A.IsDeep ? Inner : "");
    Text += formatv("order {{ {0} -> [0, i, {1}{2}] }\n", S, A.Loop,
                    A.IsDeep ? ", j, " + std::to_string(Which) : "");
    for (const Reference &R : A.References)
      Text += formatv("{0} {{ {1} -> A{2}[{3}, {4}] }\n",
                      &R == &A.References.back() ? "write" : "read", S, R.Array,
                      Format(R.Subscripts[0]), Format(R.Subscripts[1]));
  }
  return Text;
}

void appendTime(const ScheduleNode &Node, unsigned Which,
                const IntVector &Point, IntVector &Time) {
  for (const Row &R : Node.Rows)
    Time.push_back(dot(R.at(Which).Iterators, Point) +
                   dot(R.at(Which).Parameters, Point[2]) +
                   R.at(Which).Constant);
  for (auto [Position, Child] : llvm::enumerate(Node.Children))
    if (llvm::is_contained(Child.Statements, Which)) {
      Time.push_back(static_cast<int64_t>(Position));
      appendTime(Child, Which, Point, Time);
    }
}

bool keepsOrder(llvm::ArrayRef<Assignment> Nest, const ScheduleNode &Root,
                int64_t N) {
  std::vector<IntVector> Instances;
  for (auto [Which, A] : llvm::enumerate(Nest))
    for (int64_t I = 0; I <= N; ++I) {
      int64_t Last = A.IsTriangular ? I : N;
      for (int64_t J = 0; J <= (A.IsDeep ? Last : 0); ++J)
        Instances.push_back({I, A.Loop, J, static_cast<int64_t>(Which)});
    }
  llvm::sort(Instances);
  // The latest times at which each cell was written, and touched.
  std::map<IntVector, IntVector> Written, Touched;
  for (const IntVector &Instance : Instances) {
    IntVector Point{Instance[0], Instance[2], N, 1}, Time;
    appendTime(Root, Instance[3], Point, Time);
    Time.push_back(0);
    std::vector<IntVector> Cells;
    for (const Reference &R : Nest[Instance[3]].References)
      Cells.push_back(
          {R.Array, dot(R.Subscripts[0], Point), dot(R.Subscripts[1], Point)});
    if (Time <=
        std::max({Touched[Cells[2]], Written[Cells[0]], Written[Cells[1]]}))
      return false;
    Written[Cells[2]] = Time;
    for (const IntVector &Cell : Cells)
      Touched[Cell] = std::max(Touched[Cell], Time);
  }
  return true;
}

TEST(RandomNests, EverySchedulerKeepsTheOrder) {
  std::mt19937 Engine(1);
  for (int Trial = 0; Trial != 40; ++Trial) {
    std::vector<Assignment> Drawn = drawNest(Engine);
    bool IsSymbolic = Trial % 2 == 0;
    std::string Text = toText(Drawn, IsSymbolic ? "N" : "12");
    SCOPED_TRACE(Text);
    Nest N(Text);
    for (SchedulerKind Kind : {SchedulerKind::Auto, SchedulerKind::DarteVivien,
                               SchedulerKind::Feautrier, SchedulerKind::Tvpi}) {
      SCOPED_TRACE(static_cast<int>(Kind));
      ScheduleNode Root = N.schedule(Kind);
      EXPECT_TRUE(keepsOrder(Drawn, Root, IsSymbolic ? Trial % 7 : 12));
    }
  }
}

} // namespace
