/// \file
/// What lifting knows of a nest beyond its model, in the source's names.
#ifndef ISOCHRON_LIFT_DESCRIPTION_H
#define ISOCHRON_LIFT_DESCRIPTION_H

#include <string>
#include <vector>

namespace isochron {

struct NestDescription {
  struct Guard {
    std::string Subject;
    /// When it sends the program to the original loops.
    std::string Failure;
  };
  /// How a payload is written: as a call, or else as C's operator with that
  /// many operands.
  struct Operator {
    std::string Name;
    bool IsCall = false;
  };

  std::vector<Guard> Guards;
  /// By Operation::Ref.
  std::vector<std::string> Inputs;
  std::vector<Operator> Payloads;
};

} // namespace isochron

#endif
