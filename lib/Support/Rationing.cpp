#include "isochron/Support/Rationing.h"
#include <algorithm>
#include <random>

using namespace isochron;

static thread_local unsigned Current = NoRation;
static thread_local std::minstd_rand Random;
/// One budget in this many is cut. A high rate would stop every nest in its
/// first phases, and a low one would never cut two budgets of a nest.
static thread_local unsigned Rarity;

void isochron::rationBudgets(unsigned Ration, uint64_t Seed) {
  Current = Ration;
  Random.seed(Seed);
  Rarity = 2U << Random() % 4;
}

uint64_t isochron::grantOperations(uint64_t Operations) {
  // Few searches need more than 2^17 operations.
  constexpr unsigned MostBits = 17;
  if (Current == NoRation ||
      (Current == RandomRation && Random() % Rarity != 0))
    return Operations;
  uint64_t Limit = Current;
  if (Current == RandomRation) {
    unsigned Bits = 1 + Random() % MostBits;
    Limit = 1 + Random() % (1U << Bits);
  }
  return std::min(Operations, Limit);
}
