/// \file
/// Cuts budgets short, so that tests reach the code that runs when they end.
#ifndef ISOCHRON_SUPPORT_RATIONING_H
#define ISOCHRON_SUPPORT_RATIONING_H

#include <cstdint>

namespace isochron {

constexpr unsigned RandomRation = 0, NoRation = ~0U;

/// Caps at \p Ration operations each budget that this thread opens from now on.
/// RandomRation cuts some of them, each to a size of its own.
void rationBudgets(unsigned Ration, uint64_t Seed);

/// What a search that asks for \p Operations gets: all of them, unless budgets
/// are rationed.
uint64_t grantOperations(uint64_t Operations);

} // namespace isochron

#endif
