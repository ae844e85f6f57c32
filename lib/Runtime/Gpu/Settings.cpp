#include "Device.h"
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <pthread.h>

namespace isochron::gpu {

static Settings Chosen;

/// The position in \p Names of the value of \p Variable; 0 if it has none.
static int choose(const char *Variable,
                  std::initializer_list<const char *> Names) {
  const char *Value = getenv(Variable);
  if (!Value || !*Value)
    return 0;
  char List[64] = "";
  int Position = 0;
  for (const char *Name : Names) {
    if (strcmp(Name, Value) == 0)
      return Position;
    size_t Used = strlen(List);
    snprintf(List + Used, sizeof List - Used, Position++ ? ", %s" : "%s", Name);
  }
  fail("%s is '%s'; the choices are %s", Variable, Value, List);
}

const Settings &settings() {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  pthread_once(&Once, [] {
    Chosen.Choice = Settings::DeviceChoice(
        choose("ISOCHRON_DEVICE", {"auto", "cuda", "emulator", "none"}));
    Chosen.Traces = choose("ISOCHRON_TRACE", {"0", "1"});
    Chosen.IsReversed =
        choose("ISOCHRON_EMULATOR_ORDER", {"forward", "reversed"});
  });
  return Chosen;
}

static void printLine(const char *Kind, const char *Format, va_list Values) {
  char Line[512];
  vsnprintf(Line, sizeof Line, Format, Values);
  fprintf(stderr, "isochron: %s%s\n", Kind, Line);
}

void trace(const char *Format, ...) {
  if (!settings().Traces)
    return;
  va_list Values;
  va_start(Values, Format);
  printLine("", Format, Values);
  va_end(Values);
}

void fail(const char *Format, ...) {
  va_list Values;
  va_start(Values, Format);
  printLine("error: ", Format, Values);
  va_end(Values);
  // Exit handlers could run a nest, and wait for a lock that is held here.
  fflush(nullptr);
  _Exit(EXIT_FAILURE);
}

} // namespace isochron::gpu
