/// \file
/// The isl view of a nest: parameters, domains and what is assumed of them.
#ifndef ISOCHRON_LIFT_SPACES_H
#define ISOCHRON_LIFT_SPACES_H

#include "Evaluator.h"
#include "Names.h"
#include "isochron/Isl/Context.h"

namespace isochron::lift {

/// A guard keeps the magnitude of each parameter below 2^ParameterBits.
constexpr unsigned ParameterBits = 32;

/// Sets and functions here have no tuple names, and one dimension per loop.
class Spaces {
public:
  struct Parameter {
    Monomial Product; ///< Of invariants.
    std::string Name;
  };

  Spaces(isl::ctx Ctx, Scratch &Nest, Evaluator &Values, NameTable &Names)
      : Ctx(Ctx), Nest(Nest), Values(Values), Names(Names) {}

  /// Has Polly find the domain of every block.
  llvm::Error buildDomains();
  const isl::set &domain(const llvm::BasicBlock *BB) const {
    return Domains.at(BB);
  }
  unsigned depth(const llvm::BasicBlock *BB) const {
    return Nest.Loops.getLoopDepth(BB);
  }

  /// The position in parameters() of \p Product, which is added if it is new.
  unsigned parameter(const Monomial &Product);
  llvm::ArrayRef<Parameter> parameters() const { return Parameters; }
  isl::id parameterId(unsigned Index) const;
  /// The ranges that the parameters' types and guards allow.
  isl::set parameterBounds() const;

  /// Each monomial of \p P is invariant or a single atom that is not data.
  isl::pw_aff function(const Polynomial &P, unsigned Depth);
  isl::set set(const Condition &C, unsigned Depth);
  /// From the domain of \p BB to the values of \p Parts.
  isl::map relation(llvm::ArrayRef<Polynomial> Parts,
                    const llvm::BasicBlock *BB);

  /// Records that the model is right only if \p Needs hold throughout \p User.
  void require(const Requirements &Needs, const llvm::BasicBlock *User);
  /// Records that it is right only if \p Instances is empty.
  void exclude(const isl::set &Instances);

  /// Values of the parameters for which the model is wrong.
  std::vector<isl::set> Exclusions;
  /// The requirements that are not affine, and where they must hold.
  std::vector<std::pair<Requirement, const llvm::BasicBlock *>> Nonlinear;

  isl::ctx Ctx;

private:
  isl::pw_aff atomFunction(const Atom &A, unsigned Depth);

  Scratch &Nest;
  Evaluator &Values;
  NameTable &Names;
  llvm::SmallVector<Parameter> Parameters;
  llvm::DenseMap<const llvm::BasicBlock *, isl::set> Domains;
  std::set<std::pair<Requirement, const llvm::BasicBlock *>> Required;
};

} // namespace isochron::lift

#endif
