#include "Names.h"
#include "isochron/Model/Scanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

namespace {

struct Named {
  std::string Name;
  const DIType *Type = nullptr;
};

} // namespace

constexpr unsigned MaxIndirections = 3;

/// Prefers the caller's variable to the parameter of an inlined helper.
static const DbgVariableRecord *findVariable(Value &V) {
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(&V, Records);
  if (auto *Local = dyn_cast<AllocaInst>(&V))
    append_range(Records, at::getDVRAssignmentMarkers(Local));
  const DbgVariableRecord *Best = nullptr;
  std::tuple<bool, unsigned, StringRef> BestRank;
  for (const DbgVariableRecord *Record : Records) {
    const DILocalVariable *Variable = Record->getVariable();
    if (Record->getExpression()->getNumElements() != 0 ||
        Variable->getName().empty() || Variable->getName().starts_with("__") ||
        (Variable->isObjectPointer() && !isa<Argument>(V)))
      continue;
    std::tuple Rank(Record->getDebugLoc().getInlinedAt() != nullptr,
                    Variable->getLine(), Variable->getName());
    if (!Best || Rank < BestRank)
      std::tie(Best, BestRank) = std::pair(Record, Rank);
  }
  return Best;
}

static const DIType *withoutQualifiers(const DIType *T) {
  while (const auto *Derived = dyn_cast_or_null<DIDerivedType>(T)) {
    if (Derived->getTag() == dwarf::DW_TAG_pointer_type ||
        Derived->getTag() == dwarf::DW_TAG_reference_type)
      break;
    T = Derived->getBaseType();
  }
  return T;
}

/// Descends to the field at \p Bits. The library's own fields go unnamed.
static Named findField(Named Object, uint64_t Bits) {
  const auto *Record =
      dyn_cast_or_null<DICompositeType>(withoutQualifiers(Object.Type));
  if (!Record)
    return Object;
  for (const DINode *Element : Record->getElements()) {
    const auto *Field = dyn_cast<DIDerivedType>(Element);
    const DIType *Type = Field ? withoutQualifiers(Field) : nullptr;
    if (!Type || Field->isStaticMember() || Bits < Field->getOffsetInBits() ||
        Bits - Field->getOffsetInBits() >= Type->getSizeInBits() ||
        (isa<DICompositeType>(Type) && Type->getSizeInBits() <= 8))
      continue;
    StringRef Name = Field->getName().rtrim('_');
    if (!Name.empty() && !Name.starts_with("_"))
      Object.Name =
          Object.Name == "this" ? Name.str() : Object.Name + "." + Name.str();
    return findField({Object.Name, Type}, Bits - Field->getOffsetInBits());
  }
  return {Object.Name};
}

/// The variable that \p V is, or the field from which it is loaded.
static Named findPath(Value &V, unsigned Fuel) {
  const DbgVariableRecord *Record = findVariable(V);
  Named Own;
  if (Record)
    Own = {Record->getVariable()->getName().str(),
           Record->getVariable()->getType()};
  auto *Load = dyn_cast<LoadInst>(&V);
  if (!Load || Fuel == 0 || (Record && !Record->getDebugLoc().getInlinedAt()))
    return Own;
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                 Offset, Load->getDataLayout());
  Named Object = isa<Constant>(Base) ? Named() : findPath(*Base, Fuel - 1);
  const auto *Pointer =
      dyn_cast_or_null<DIDerivedType>(withoutQualifiers(Object.Type));
  if (Pointer && !isa<AllocaInst>(Base))
    Object.Type = Pointer->getBaseType();
  return Object.Type && Offset >= 0 ? findField(Object, 8 * Offset) : Own;
}

std::string lift::findSourceName(Value &V) {
  if (auto *Global = dyn_cast<GlobalValue>(&V)) {
    // A function's static variable is "function.variable" in C.
    std::string Name = demangle(Global->getName());
    // flang writes a module's variable as _QMmoduleEvariable.
    if (StringRef(Name).starts_with("_Q"))
      Name.erase(0, Name.rfind('E') + 1);
    return Name.substr(Name.find_last_of(":.") + 1);
  }
  if (Named Found = findPath(V, MaxIndirections); !Found.Name.empty())
    return Found.Name;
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
  for (unsigned Copy = 2; isKeywordOfIsl(Name) || !Taken.insert(Name).second;
       ++Copy)
    Name = Stem + "_" + std::to_string(Copy);
  return Name;
}
