/// \file
/// What one model of a nest becomes on the processor.
#ifndef ISOCHRON_LIB_PLUGIN_CPUCODE_H
#define ISOCHRON_LIB_PLUGIN_CPUCODE_H

#include "NestSite.h"
#include "isochron/Plugin/Dispatch.h"
#include "isochron/Schedule/Statistics.h"

namespace isochron {

class CpuCode {
public:
  /// For the model of the whole nest, or for its folded case \p Folded.
  CpuCode(const NestSite &Site, const Machine &Target,
          FoldedModel *Folded = nullptr)
      : M(Folded ? Folded->M : Site.Nest.model()), Folded(Folded), Site(Site),
        Target(Target) {}

  /// Sets Chosen, from M and Deps.
  llvm::Error map() { return mapTo(Target).moveInto(Chosen); }

  /// Whether Chosen is to run where no version for wider vectors does.
  bool isWanted() const;
  /// Whether emit() has made, or is sure to make, any code.
  bool exists() const { return isWanted() || !Emitted.Wide.empty(); }
  /// Whether this case may be faster than the code for the \p Whole nest.
  bool mayImproveOn(const CpuCode &Whole) const;

  /// Ends the builder's block with code that returns true or goes to \p Bail.
  llvm::Error emit(llvm::IRBuilderBase &B, const Bindings &Values,
                   llvm::BasicBlock *Bail);

  /// The plan that remarks and the report speak of.
  const Plan &describedPlan() const;
  std::string describe() const;

  Model &M;
  const FoldedModel *Folded;
  std::vector<Dependence> Deps;
  bool HasJoinedChannels = false;
  Plan Chosen;

private:
  llvm::Expected<Plan> mapTo(const Machine &To);
  bool isSingleLoop() const;

  const NestSite &Site;
  const Machine &Target;
  RowStatistics Rows;
  Versions Emitted;
};

} // namespace isochron

#endif
