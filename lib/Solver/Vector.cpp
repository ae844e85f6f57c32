#include "isochron/Solver/Vector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace isochron;
using llvm::ArrayRef;

static constexpr int64_t DotLimit = int64_t(1) << 60;

int64_t isochron::dot(ArrayRef<int64_t> A, ArrayRef<int64_t> B) {
  __int128 Sum = 0;
  for (size_t I = 0, End = std::min(A.size(), B.size()); I != End; ++I)
    Sum += static_cast<__int128>(A[I]) * B[I];
  return static_cast<int64_t>(std::clamp<__int128>(Sum, -DotLimit, DotLimit));
}

bool isochron::isZero(ArrayRef<int64_t> V) {
  return llvm::all_of(V, [](int64_t Entry) { return Entry == 0; });
}

int64_t isochron::maxNorm(ArrayRef<int64_t> V) {
  int64_t Norm = 0;
  for (int64_t Entry : V)
    Norm = std::max(Norm, std::abs(Entry));
  return Norm;
}

IntVector isochron::negated(ArrayRef<int64_t> V) {
  IntVector Result(V);
  for (int64_t &Entry : Result)
    Entry = -Entry;
  return Result;
}

void isochron::makePrimitive(llvm::MutableArrayRef<int64_t> V) {
  int64_t Divisor = 0;
  for (int64_t Entry : V)
    if (Entry != 0 && (Divisor = std::gcd(Divisor, Entry)) == 1)
      return;
  if (Divisor != 0)
    for (int64_t &Entry : V)
      Entry /= Divisor;
}

void isochron::sortUnique(std::vector<IntVector> &Vectors) {
  llvm::sort(Vectors);
  Vectors.erase(llvm::unique(Vectors), Vectors.end());
}

bool isochron::projectAlong(IntVector &V, ArrayRef<int64_t> Along,
                            ArrayRef<int64_t> Normal) {
  std::array Factors{dot(Normal, Along), -dot(Normal, V)};
  if (Factors[1] == 0)
    return true;
  for (auto [Entry, Step] : llvm::zip_equal(V, Along))
    Entry = dot(Factors, {Entry, Step});
  if (maxNorm(V) == DotLimit || maxNorm(Factors) == DotLimit)
    return false;
  makePrimitive(V);
  return true;
}

std::optional<std::vector<IntVector>>
isochron::findKernel(ArrayRef<IntVector> Rows, unsigned Size) {
  std::vector<IntVector> Basis(Size, IntVector(Size));
  for (unsigned I = 0; I != Size; ++I)
    Basis[I][I] = 1;
  for (const IntVector &Row : Rows) {
    auto Found =
        llvm::find_if(Basis, [&](IntVector &B) { return dot(Row, B) != 0; });
    if (Found == Basis.end())
      continue;
    IntVector Pivot = dot(Row, *Found) > 0 ? *Found : negated(*Found);
    Basis.erase(Found);
    for (IntVector &B : Basis)
      if (!projectAlong(B, Pivot, Row))
        return std::nullopt;
  }
  return Basis;
}
