#include "Counters.h"
#include <algorithm>
#include <tuple>

using namespace isochron::gpu;

void Counters::resume(int Thread) {
  if (Thread / WarpSize != Running / WarpSize)
    flush();
  Running = Thread;
}

void Counters::record(uintptr_t Address, int Bytes, int Site, int64_t Iteration,
                      bool IsWrite, bool IsShared) {
  Touches.push({Address, Iteration, Site, uint8_t(Bytes),
                uint8_t(Running % WarpSize), IsShared});
  if (!IsShared)
    ++(IsWrite ? Sum.Stores : Sum.Loads);
}

void Counters::countGlobal(const Touch *First, const Touch *Last) {
  constexpr uintptr_t SectorBytes = 32;
  uintptr_t RunEnd[2] = {0, 0};
  bool HasGap = false;
  for (const Touch *T = First; T != Last; ++T) {
    uintptr_t &End = RunEnd[T->Lane / (WarpSize / 2)];
    HasGap |= End != 0 && T->Address > End;
    End = T->Address + T->Bytes;
    Sum.Transactions +=
        T == First || T->Address / SectorBytes != T[-1].Address / SectorBytes;
  }
  ++Sum.Requests;
  Sum.Coalesced += !HasGap;
}

/// Each of 32 banks serves one four-byte word a pass. Wider accesses take two
/// or four banks, and are served to a half or a quarter of the warp at a time.
void Counters::countShared(const Touch *First, const Touch *Last) {
  int Parts = std::max(First->Bytes / 4, 1), Banks = WarpSize / Parts;
  for (int Part = 0; Part < Parts; ++Part) {
    int Words[32] = {};
    uintptr_t Previous = 0;
    for (const Touch *T = First; T != Last; ++T) {
      uintptr_t Word = T->Address / 4 / Parts;
      if (T->Lane / Banks != Part || Word == Previous)
        continue;
      ++Words[Word % Banks];
      Previous = Word;
    }
    Sum.BankConflicts += std::max(*std::max_element(Words, Words + 32) - 1, 0);
  }
  ++Sum.SharedRequests;
}

void Counters::flush() {
  std::sort(Touches.begin(), Touches.end(), [](const Touch &L, const Touch &R) {
    return std::tie(L.Site, L.Iteration, L.Address) <
           std::tie(R.Site, R.Iteration, R.Address);
  });
  for (Touch *First = Touches.begin(); First != Touches.end();) {
    Touch *Last = std::find_if(First, Touches.end(), [&](const Touch &T) {
      return T.Site != First->Site || T.Iteration != First->Iteration;
    });
    if (First->IsShared)
      countShared(First, Last);
    else
      countGlobal(First, Last);
    First = Last;
  }
  Touches.Size = 0;
}
