#include "Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// Prefers the caller's variable to the parameter of an inlined helper.
static const DILocalVariable *findVariable(Value &V) {
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(&V, Records);
  if (auto *Local = dyn_cast<AllocaInst>(&V))
    append_range(Records, at::getDVRAssignmentMarkers(Local));
  const DILocalVariable *Best = nullptr;
  std::tuple<bool, unsigned, StringRef> BestRank;
  for (const DbgVariableRecord *Record : Records) {
    const DILocalVariable *Variable = Record->getVariable();
    if (Record->getExpression()->getNumElements() != 0 ||
        Variable->getName().empty())
      continue;
    std::tuple Rank(Record->getDebugLoc().getInlinedAt() != nullptr,
                    Variable->getLine(), Variable->getName());
    if (!Best || Rank < BestRank)
      std::tie(Best, BestRank) = std::pair(Variable, Rank);
  }
  return Best;
}

std::string lift::findSourceName(Value &V) {
  if (auto *Global = dyn_cast<GlobalValue>(&V)) {
    // A function's static variable is "function.variable" in C.
    std::string Name = demangle(Global->getName());
    return Name.substr(Name.find_last_of(":.") + 1);
  }
  if (const DILocalVariable *Variable = findVariable(V))
    return Variable->getName().str();
  if (isa<Argument, PHINode, AllocaInst>(V) && V.hasName())
    return V.getName().split('.').first.str();
  if (auto *Parameter = dyn_cast<Argument>(&V))
    return "arg" + std::to_string(Parameter->getArgNo() + 1);
  return "";
}

std::string NameTable::claim(StringRef Wish) {
  std::string Stem = Wish.empty() || isDigit(Wish.front()) ? "v" : "";
  for (char C : Wish)
    Stem += isAlnum(C) ? C : '_';
  std::string Name = Stem;
  for (unsigned Copy = 2; !Taken.insert(Name).second; ++Copy)
    Name = Stem + "_" + std::to_string(Copy);
  return Name;
}
