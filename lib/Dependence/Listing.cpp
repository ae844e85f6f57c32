#include "isochron/Dependence/Listing.h"
#include "isochron/Model/Printer.h"

using namespace llvm;

namespace isochron {

void print(raw_ostream &OS, ArrayRef<Dependence> Deps) {
  static constexpr StringLiteral Kinds[] = {"flow", "anti", "output"};
  for (const Dependence &D : Deps)
    OS << Kinds[D.Kind] << (D.IsReorderable ? ", reorderable" : "")
       << (D.IsApproximate ? ", approximate" : "") << ", level " << D.Level
       << ": " << toString(D.Relation) << "\n";
}

} // namespace isochron
