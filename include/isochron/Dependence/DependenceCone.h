/// \file
/// Dependences in the form that every scheduler reads: as generators.
#ifndef ISOCHRON_DEPENDENCE_DEPENDENCECONE_H
#define ISOCHRON_DEPENDENCE_DEPENDENCECONE_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Solver/Farkas.h"

namespace isochron {

/// A polyhedron that contains some pairs of dependent instances.
struct DependenceCone {
  unsigned Source = 0, Sink = 0;
  /// The position of the dependence that it comes from.
  unsigned Origin = 0;
  unsigned NumParameters = 0, SourceDepth = 0;
  /// Over the parameters, the source's iterators and the sink's. Never empty.
  Generators Points;

  llvm::ArrayRef<int64_t> parameters(llvm::ArrayRef<int64_t> G) const {
    return G.slice(1, NumParameters);
  }
  llvm::ArrayRef<int64_t> source(llvm::ArrayRef<int64_t> G) const {
    return G.slice(1 + NumParameters, SourceDepth);
  }
  llvm::ArrayRef<int64_t> sink(llvm::ArrayRef<int64_t> G) const {
    return G.drop_front(1 + NumParameters + SourceDepth);
  }

  /// Generators of sink minus source, both padded with zeros to \p Dimension.
  Generators distances(unsigned Dimension) const;
};

/// Leaves one of any cones that differ only in their origin.
void dropRepeats(std::vector<DependenceCone> &Cones);

/// Returns the constant loop bounds of \p Statements that are large enough to
/// be sizes, ascending.
///
/// The functions below turn each size, and the constants near it, into one more
/// parameter, which may be any positive number. The polyhedra only grow, and a
/// nest of constant size gets the schedule of its symbolic twin rather than
/// 1000i + j.
IntVector findSizes(const Model &M, llvm::ArrayRef<unsigned> Statements);

/// Returns one cone per convex piece of \p Deps. A piece with too many
/// generators gives way to its octagon, without the parameters. Fails if that
/// is too complex as well.
llvm::Expected<std::vector<DependenceCone>>
computeCones(const Model &M, llvm::ArrayRef<Dependence> Deps,
             llvm::ArrayRef<int64_t> Sizes = {});

/// The generators of the domain of statement \p Which, over the parameters and
/// the iterators; nothing if the budget runs out.
std::optional<Generators>
findDomainGenerators(const Model &M, unsigned Which,
                     llvm::ArrayRef<int64_t> Sizes = {});

} // namespace isochron

#endif
