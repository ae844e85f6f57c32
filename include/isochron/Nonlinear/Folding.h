/// \file
/// Cuts loops into rows of a run-time length L, which makes affine, and so
/// exact, the dependences of a run-time lag or stride.
///
/// With i = L*u + v and 0 <= v < L,
///
///   a[i + L] = f(a[i])     becomes   a[u + 1][v] = f(a[u][v]),
///   y[L*k + i] += ...      becomes   y[k + u][v] += ...
///
/// so that u is the time floor(i / L), and the iterations of v are independent.
/// In y[p*k + 2*i] the length is p / gcd(p, 2), so even and odd p each get a
/// model of their own.
#ifndef ISOCHRON_NONLINEAR_FOLDING_H
#define ISOCHRON_NONLINEAR_FOLDING_H

#include "isochron/Model/Schedule.h"

namespace isochron {

/// The largest constant step beside a run-time stride, which is the period of
/// its cases.
constexpr int64_t MaxFoldedStep = 4;

/// A written array of which two subscripts may name one cell, since one stride
/// is not known.
struct StridedArray {
  unsigned Array = 0;
  /// In elements, by dimension; zero for the one that is not known.
  llvm::SmallVector<int64_t, 3> Strides;
  /// Divides the unknown stride.
  int64_t Factor = 1;
};

/// A model that holds if a run-time number, the span, is in one residue class
/// and L = span / Divisor is at least the least length asked for.
///
/// Its parameters are those of the original, then L, then the quotient and the
/// remainder by L, rounded down, of each dividend.
struct FoldedModel {
  /// A dimension's stride is Scale times that of Source in the original, or of
  /// an element, and times L for rows. Subscripts count from Origin.
  struct Dimension {
    std::optional<unsigned> Source;
    int64_t Scale = 1;
    bool IsRow = false;
    AffineForm Origin;
  };

  Model M;
  /// The span; if missing, that is the unknown stride of Strided, in elements.
  std::optional<AffineForm> Lag;
  std::optional<StridedArray> Strided;
  int64_t Modulus = 1, Residue = 0, Divisor = 1, LeastLength = 1;
  /// Whether the lag keeps LLVM from running the original in vectors.
  bool IsOriginalScalar = false;
  std::vector<AffineForm> Dividends;
  std::vector<std::vector<Dimension>> Arrays;
  /// The integer operations, with their widths, that the model's payloads go on
  /// with.
  std::vector<std::pair<Operation::Combiner, unsigned>> Payloads;
};

struct FoldingOptions {
  int64_t LeastLength = 1;
  bool CoversNegativeStrides = false;
  /// The number of payloads that the original has.
  unsigned Payloads = 0;
};

/// Returns one model if \p M has a lag, else one for each case of the stride of
/// \p Strided if its rows are likely to overlap, else none. Fails if there is
/// such a lag or stride but the nest is beyond the limits.
llvm::Expected<std::vector<FoldedModel>>
foldLoops(const Model &M, const std::optional<StridedArray> &Strided,
          const FoldingOptions &Options);

/// When \p F applies, as in "a stride that is 1 modulo 2".
std::string describeCase(const FoldedModel &F);

} // namespace isochron

#endif
