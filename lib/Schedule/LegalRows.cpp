/// \file
/// The set of legal one-dimensional schedules.
#include "isochron/Dependence/DependenceCone.h"
#include "isochron/Model/Printer.h"
#include "isochron/Schedule/Feautrier.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using llvm::ArrayRef;

static constexpr unsigned long LegalRowsOperations = 20'000'000;

llvm::Expected<isl::set> isochron::findLegalRows(const Model &M,
                                                 ArrayRef<Dependence> Deps) {
  Budget Work(M.Ctx.get(), LegalRowsOperations);
  std::vector<Dependence> InContext = Deps.vec();
  for (Dependence &D : InContext)
    D.Relation = D.Relation.intersect_params(M.Context);
  llvm::Expected<std::vector<DependenceCone>> Cones =
      computeCones(M, InContext);
  if (!Cones)
    return Cones.takeError();

  std::vector<std::string> Names;
  std::vector<size_t> FirstOf;
  for (const Statement &S : M.Statements) {
    FirstOf.push_back(1 + Names.size());
    for (const std::string &Iterator : S.Iterators)
      Names.push_back(S.Name + "_" + Iterator);
    for (const std::string &Parameter : parameterNames(M))
      Names.push_back(S.Name + "_" + Parameter);
    Names.push_back(S.Name + "_1");
  }

  Polyhedron Legal{static_cast<unsigned>(Names.size())};
  for (const DependenceCone &Cone : *Cones)
    for (const IntVector &G : Cone.Points) {
      IntVector &Constraint = Legal.Inequalities.emplace_back(1 + Names.size());
      auto AddTime = [&](unsigned Which, ArrayRef<int64_t> Instance, int Sign) {
        int64_t *Entry = &Constraint[FirstOf[Which]];
        for (ArrayRef<int64_t> Values :
             {Instance, Cone.parameters(G), ArrayRef(G).take_front()})
          for (int64_t Value : Values)
            *Entry++ += Sign * Value;
      };
      AddTime(Cone.Sink, Cone.sink(G), 1);
      AddTime(Cone.Source, Cone.source(G), -1);
      Constraint[0] = -G[0];
    }
  sortUnique(Legal.Inequalities);

  isl_set *Rows = isl_set_from_basic_set(isl_basic_set_remove_redundancies(
      toBasicSet(M.Ctx.get(), Legal).release()));
  for (auto [Position, Name] : llvm::enumerate(Names))
    Rows = isl_set_set_dim_name(Rows, isl_dim_set, Position, Name.c_str());
  isl::set Result = isl::manage(Rows);
  if (llvm::Error Failure = Work.check("finding the legal schedules"))
    return Failure;
  return Result;
}
