#include "Baseline.h"
#include "Kernel.h"
#include "Traffic.h"

using namespace isochron;
using namespace llvm;

static bool writeOneArray(const Statement &S, const Statement &T) {
  return any_of(S.Accesses, [&](const Access &A) {
    return A.IsWrite && any_of(T.Accesses, [&](const Access &B) {
             return B.IsWrite && B.Array == A.Array;
           });
  });
}

/// LLVM computes in 16-bit lanes what starts from bytes or shorts, and pairs
/// the products of a sum.
static bool readsNarrowIntegers(const Model &M, const Statement &S) {
  return none_of(S.Body,
                 [](const Operation &Op) {
                   return Op.Type.Kind == ValueType::Float;
                 }) &&
         all_of(S.Accesses, [&](const Access &A) {
           const Array &Of = M.Arrays[A.Array];
           return Of.IsTemporary || Of.Element.Bits <= 16;
         });
}

double isochron::estimateOriginalCycles(const Nest &N, const Group &Whole,
                                        unsigned Which) {
  const Statement &S = N.M.Statements[Which];
  const Profile &P = N.Profiles[Which];
  unsigned Depth = S.depth();
  std::vector<Row> Rows;
  for (unsigned Dim = 0; Dim < Depth; ++Dim)
    Rows.push_back({{Which, AffineForm::iterator(Dim, Depth)}});
  Group Alone{{Which}};
  LoopSpace Space(N, Alone, Rows, Depth);

  // Short loops of known length are unrolled before the vectoriser runs.
  unsigned Innermost = Depth;
  while (Innermost > 1 && P.Extents[Innermost - 1] <= 5)
    --Innermost;
  auto SharesLoop = [&](unsigned Other) {
    ArrayRef<int> Position = N.M.Statements[Other].Position;
    return Position.size() > Innermost &&
           Position.take_front(Innermost) ==
               ArrayRef(S.Position).take_front(Innermost);
  };
  bool MayVectorise = Innermost > 0 && !N.Options.IsOriginalScalar;
  std::vector<Pattern> Carried;
  for (const OpenDependence &D : Whole.Open) {
    if (D.Pairs.Level + 1 != Innermost || !SharesLoop(D.Pairs.Source) ||
        D.Pairs.IsReorderable || D.Pairs.Kind == Dependence::Anti)
      continue;
    MayVectorise &= N.M.Statements[D.Pairs.Source].Position <
                    N.M.Statements[D.Pairs.Sink].Position;
    if (D.Pairs.Source == Which && D.Pairs.Sink == Which)
      Carried.push_back({&D, uint64_t(1) << D.Pairs.Level});
  }
  MayVectorise &= none_of(
      S.Body, [](const Operation &Op) { return Op.Cost == Operation::Call; });
  Patterns Open(make_pointer_range(Carried));

  // Statements that interleave their stores fetch and write each line once.
  double Interleaved = 0;
  for (unsigned Other : Whole.Statements)
    Interleaved += SharesLoop(Other) && writeOneArray(S, N.M.Statements[Other]);

  auto Price = [&](unsigned VectorLength) {
    Walk W = startWalk(Space);
    W.IsOriginal = true;
    Cost Total;
    for (unsigned Dim = 0; Dim < Depth; ++Dim) {
      LoopChoice Loop{Dim};
      if (Dim + 1 == Innermost && VectorLength > 1)
        Loop = {Dim, PlanNode::Lanes, 2 * VectorLength, VectorLength};
      W.Loops.push_back({Loop, W.Extents[Dim], &Open, true});
      Total.Memory += narrowRow(Space, Which, W, Dim, Loop.Width);
    }
    Total.Memory /= std::max(1.0, Interleaved);
    Total.Compute = designKernel(Space, Which, W).Cycles;
    if (VectorLength > 1 && P.ElementBits > 16 && readsNarrowIntegers(N.M, S))
      Total.Compute /= 2;
    return Total.total();
  };
  // Several stores to one array may be packed into a vector instead.
  auto IsStore = [](const Access &A) { return A.IsWrite; };
  auto First = find_if(S.Accesses, IsStore);
  auto Packable = count_if(S.Accesses, [&](const Access &A) {
    return IsStore(A) && A.Array == First->Array;
  });
  return std::min(
      Price(1) / std::clamp<double>(static_cast<double>(Packable), 1, 4),
      Price(MayVectorise ? N.Options.Target.VectorBits / P.ElementBits : 1));
}
