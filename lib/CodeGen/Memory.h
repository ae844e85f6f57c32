/// \file
/// Loads and stores one vector of array elements, in the cheapest way that
/// their layout allows. Within straight-line code a cell is loaded once, and a
/// store that is overwritten is dropped.
#ifndef ISOCHRON_LIB_CODEGEN_MEMORY_H
#define ISOCHRON_LIB_CODEGEN_MEMORY_H

#include "Evaluator.h"
#include "isochron/Lift/Bindings.h"
#include "isochron/Mapping/Machine.h"

namespace isochron {

/// The elements that one member of a gang touches.
struct Location {
  unsigned Array = 0;
  ArrayBinding Binding;
  llvm::SmallVector<Linear, 3> Subscripts;
  llvm::Type *Element = nullptr;
  /// Bytes to add, if the address depends on data.
  llvm::Value *Offset = nullptr;
  bool IsPrefetched = false;
};

inline bool coincide(const Location &L, const Location &R) {
  return L.Array == R.Array && L.Element == R.Element && L.Offset == R.Offset &&
         L.Subscripts == R.Subscripts;
}

class Memory {
public:
  Memory(llvm::IRBuilderBase &B, Evaluator &Values, const Machine &Target,
         unsigned NumArrays);

  /// \p Mask is null, an i1, or a vector of them. Unless \p MayBeEmpty, the
  /// caller knows that some lane of the gang is active.
  llvm::Value *load(const Location &From, llvm::Value *Mask, bool MayBeEmpty);
  void store(const Location &To, llvm::Value *V, llvm::Value *Mask);
  /// Starts to fetch what the next gang of lanes has in place of \p Now.
  void prefetchNext(Location Now);

  /// The lanes of \p At before a multiple of the vector's size; null unless
  /// they are consecutive.
  llvm::Value *countUnalignedLanes(const Location &At);

  /// If the lanes of one access are far apart but its jammed \p Rows are
  /// adjacent, loads them as a block and transposes it, for load() to find.
  void loadAcross(llvm::ArrayRef<Location> Rows);
  /// The converse: replaces the stores just made to \p Rows.
  void storeAcross(llvm::ArrayRef<Location> Rows);

  bool mayOverlap(const Location &L, const Location &R) const;

  /// Call at every branch and join.
  void forget() { Cells.clear(); }

private:
  static constexpr int64_t WidestInterleaving = 4;

  struct Address {
    /// Of the first lane, or a vector with every lane's.
    llvm::Value *Pointer = nullptr;
    /// Bytes from lane to lane, for a scalar pointer; null if they coincide.
    llvm::Value *LaneStride = nullptr;
  };
  using Stores = llvm::SmallVector<llvm::Instruction *, 1>;
  struct KnownCell {
    Location Where;
    llvm::Value *Mask, *Content;
    /// The stores that wrote it, while nothing may have read that from memory.
    Stores Unread;
    bool WasStored = false;
  };

  static void eraseAll(Stores &Made) {
    while (!Made.empty())
      Made.pop_back_val()->eraseFromParent();
  }

  llvm::Value *rowStart(const ArrayBinding::Dimension &Dim, llvm::Value *Row);
  Address addressOf(const Location &At, llvm::Value *Mask);
  llvm::Value *pointersOf(const Address &At);
  llvm::Value *laneAddress(const Location &At, const Address &Whole,
                           unsigned Lane);
  std::optional<int64_t> strideInElements(const Address &At,
                                          llvm::Type *Element) const;
  llvm::Value *loadRow(const Address &At, llvm::Value *Mask);
  llvm::Value *loadVector(const Location &From, const Address &At,
                          llvm::Value *Mask);
  Stores storeVector(const Location &To, const Address &At, llvm::Value *V,
                     llvm::Value *Mask);
  llvm::SmallVector<Location, 8> sortBlock(llvm::ArrayRef<Location> Rows) const;
  void prefetch(llvm::Value *Pointer);
  void prefetchRow(const Location &Now, llvm::Value *Pointer, int64_t Stride);
  void noteRead(const Location &From);
  std::optional<unsigned> findLane(const Location &In, const Location &Of,
                                   unsigned Lane) const;
  std::optional<KnownCell> merge(const Location &To, llvm::Value *V,
                                 llvm::Value *Mask);
  llvm::Value *assemble(const Location &From);

  template <typename T> T *tag(T *Access, unsigned Array) {
    if (!Scopes.empty()) {
      Access->setMetadata(llvm::LLVMContext::MD_alias_scope,
                          Scopes[Array].first);
      Access->setMetadata(llvm::LLVMContext::MD_noalias, Scopes[Array].second);
    }
    return Access;
  }

  llvm::IRBuilderBase &B;
  Evaluator &Values;
  const Machine &Target;
  /// For each array, its alias scope and those of all the others.
  llvm::SmallVector<std::pair<llvm::MDNode *, llvm::MDNode *>> Scopes;
  std::vector<KnownCell> Cells;
};

} // namespace isochron

#endif
