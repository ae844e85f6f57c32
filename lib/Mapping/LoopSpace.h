/// \file
/// The loops that a group of statements could have, and what its dependences
/// look like in them. Searching for an order then needs no more set algebra.
#ifndef ISOCHRON_LIB_MAPPING_LOOPSPACE_H
#define ISOCHRON_LIB_MAPPING_LOOPSPACE_H

#include "Profile.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Mapping/Mapper.h"

namespace isochron {

/// What stays the same while one nest is mapped.
struct Nest {
  const Model &M;
  const MappingOptions &Options;
  std::vector<Profile> Profiles;
  /// Loop orders that may still be priced.
  mutable int64_t StepsLeft = 0;

  /// Whether \p R moves a loop that counts blocks of another.
  bool countsBlocks(const Row &R) const;
};

/// Some pairs of a dependence, and its position among the nest's.
struct OpenDependence {
  unsigned Index = 0;
  Dependence Pairs;
};

/// Consecutive components that pass temporaries to each other.
struct Cluster {
  std::vector<unsigned> Statements;
  std::vector<std::vector<unsigned>> Components;
};

Row operator+(Row Sum, const Row &Other);

/// Statements that remain to be mapped inside the serial loops Outer.
struct Group {
  std::vector<unsigned> Statements;
  std::vector<OpenDependence> Open;
  std::vector<Row> Outer;

  /// The part of this group that concerns \p Subset.
  Group restrictTo(llvm::ArrayRef<unsigned> Subset) const;
  /// What is left inside serial loops over \p Rows.
  Group enter(const Model &M, llvm::ArrayRef<Row> Rows) const;
  /// Strongly connected components, in an order in which they may run.
  std::vector<std::vector<unsigned>> components() const;
  std::vector<Cluster> clusters(const Model &M) const;
  std::vector<Row> findBand(const Nest &N) const;
  bool hasLoopsLeft(const Model &M) const;
};

/// A combination of signs that the distances of a dependence take, one bit per
/// row. Rows that the two statements do not share have neither bit.
struct Pattern {
  const OpenDependence *Of = nullptr;
  uint64_t Forward = 0, Backward = 0;
  /// From a load to a later store of one body, an order that lanes keep.
  bool ReadsFirst = false;

  const Dependence &pairs() const { return Of->Pairs; }
  bool differsIn(uint64_t Rows) const { return (Forward | Backward) & Rows; }
};

using Patterns = llvm::SmallVector<const Pattern *, 16>;

class LoopSpace {
public:
  /// How one statement moves in its rows, taken in their first order.
  struct Geometry {
    llvm::SmallVector<unsigned, 8> Rows;
    std::vector<Vector> Directions;
    Vector Extents;
  };

  /// Completes \p Band with nested bands until every statement has full rank.
  /// \p G must outlive the result.
  static std::optional<LoopSpace> build(const Nest &N, const Group &G,
                                        llvm::ArrayRef<Row> Band);

  /// Takes the rows of a single statement as they are.
  LoopSpace(const Nest &N, const Group &G, std::vector<Row> Rows,
            unsigned BandSize);

  const Nest &N;
  const Group &G;
  /// The outermost band comes first.
  std::vector<Row> Rows;
  unsigned BandSize;
  std::vector<Pattern> AllPatterns;
  std::map<unsigned, Geometry> Geometries;
  Vector RowExtents;
  /// The row along which temporaries are adjacent, if not their last.
  std::optional<unsigned> TemporaryRow;
  /// Whether each tile has its temporaries in one reused buffer.
  bool HasLocalTemporaries = false;

  Patterns patterns() const;

  /// The steps of statement \p Which when its rows are nested as in \p Order.
  const std::vector<Vector> &directions(unsigned Which,
                                        llvm::ArrayRef<unsigned> Order) const;

  /// Whether \p Row repeats a sweep over an array, which later rows are skewed
  /// by.
  bool isSkewedTime(unsigned Row) const { return SkewedTime >> Row & 1; }

  /// Whether pairs of \p D that are close in the first \p Tiled rows occur only
  /// near a hyperplane, such as the diagonal of a factorisation.
  bool isThin(const OpenDependence &D, unsigned Tiled) const;

private:
  void addPatterns(const OpenDependence &D);

  uint64_t SkewedTime = 0;

  mutable std::map<llvm::SmallVector<unsigned, 9>, std::vector<Vector>>
      KnownDirections;
};

} // namespace isochron

#endif
