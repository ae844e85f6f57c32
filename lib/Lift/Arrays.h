/// \file
/// Groups the loads and stores of a nest into arrays.
#ifndef ISOCHRON_LIFT_ARRAYS_H
#define ISOCHRON_LIFT_ARRAYS_H

#include "Packed.h"

namespace isochron::lift {

/// Where the cells of an array lie, in the terms of ArrayBinding.
struct Layout {
  struct Dimension {
    Polynomial Stride;
    bool LoadsPointer = false;
    int64_t Growth = 0;
  };

  /// Invariant pointers. With more than one, a first subscript, which
  /// Dimensions leaves out, chooses among them.
  llvm::SmallVector<llvm::Value *, 1> Planes;
  Polynomial Origin;
  llvm::SmallVector<Dimension, 3> Dimensions;
  llvm::Type *Element = nullptr;
  llvm::Align Alignment;
  bool IsWritten = false;
  /// Part of each address depends on data.
  bool IsGathered = false;
  bool IsTemporary = false;
  /// Statements were formed on the assumption that its cells are distinct.
  bool MustBeDistinct = false;
  llvm::SmallVector<llvm::Instruction *> Accesses;

  unsigned rank() const { return Dimensions.size() + hasPlanes(); }
  bool hasPlanes() const { return Planes.size() > 1; }
  bool isPacked() const {
    return !Dimensions.empty() && Dimensions.front().Growth != 0;
  }
  bool hasRows() const {
    return llvm::any_of(Dimensions,
                        [](const Dimension &D) { return D.LoadsPointer; });
  }
};

struct Reference {
  unsigned Array = 0;
  llvm::SmallVector<Polynomial, 3> Subscripts;
  /// The bytes of the address that depend on data, and an i64 that has them.
  Polynomial Gathered;
  llvm::Value *Offset = nullptr;

  /// The address as written: a root, then offsets with a load between each two.
  Address Root;
  llvm::SmallVector<Polynomial, 1> Offsets;
};

class Arrays {
public:
  Arrays(Scratch &Nest, Evaluator &Values, Spaces &Isl);

  /// Reads the address of a load or store.
  llvm::Error add(llvm::Instruction &Access);
  /// Forms the arrays, once every access is added.
  llvm::Error finish();

  const Reference &reference(const llvm::Instruction *Access) const {
    return References.find(const_cast<llvm::Instruction *>(Access))->second;
  }
  /// Whether \p Store may write the cell of \p Access in the same iteration of
  /// the loops around \p Access.
  bool mayOverwrite(const llvm::Instruction &Store,
                    const llvm::Instruction &Access);
  /// Whether two arrays are different fields of one array of structures.
  bool areInterleaved(const Layout &A, const Layout &B) const;
  /// "'A'", or "an array" if the name is not known.
  std::string describe(const llvm::Value *Pointer) const;

  std::vector<Layout> Layouts;

private:
  void addPacked(const PackedArray &Packed);
  bool mayCoincide(const llvm::Instruction &Store,
                   const llvm::Instruction &Access);
  llvm::LoadInst *asRow(const Address &A) const;
  void separateData(llvm::Instruction &Access, Reference &R);
  bool areFarApart(const Reference &A, const Reference &B) const;
  void join(Layout &Array, llvm::Instruction &Access, Reference &R);
  void assignArray(llvm::Instruction &Access, Reference &R);
  void findShape(Layout &Array);
  bool isAlsoUsedFlat(const Layout &Array) const;
  llvm::Error check(const Layout &Array);

  Scratch &Nest;
  Evaluator &Values;
  Spaces &Isl;
  llvm::MapVector<llvm::Instruction *, Reference> References;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> PackedAccesses;
  /// The roots from which the nest loads pointers at varying places.
  llvm::SmallPtrSet<const llvm::Value *, 4> Tables;
  llvm::DenseMap<std::pair<const llvm::Value *, const llvm::Value *>, bool>
      Overwrites;
};

} // namespace isochron::lift

#endif
