/// \file
/// isochron-sched: schedules and places a text model.
#include "Conflicts.h"
#include "Driver.h"
#include "ScanDriver.h"
#include "isochron/Nonlinear/PolynomialModel.h"
#include "llvm/Support/InitLLVM.h"

using namespace isochron;
using namespace llvm;

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  Expected<SchedOptions> Opts = parseCommandLine(Argc, Argv);
  if (!Opts)
    return fail(Opts.takeError(), "isochron-sched: error: ");
  Expected<std::string> Text = readFile(Opts->Input);
  if (!Text)
    return fail(Text.takeError());
  StringRef File = Opts->Input == "-" ? StringRef("<stdin>") : Opts->Input;
  if (Opts->writesScan())
    return runScan(*Text, File, *Opts);
  if (Opts->Diophantine)
    return reportConflicts(*Text, File);
  Expected<Program> P = readProgram(*Text, File);
  if (!P) {
    fail(P.takeError());
    if (!errorToBool(readPolynomialModel(*Text, File).takeError()))
      errs() << "note: --scan, --tile, --parametric and --diophantine can "
                "read this model\n";
    return Failure;
  }
  Driver Run(*P, File, *Opts);
  ExitStatus Status = Run.run();
  if (Status == Failure)
    return Status;
  if (Opts->Output == OutputFormat::Json)
    writeJson(outs(), *P, Run.findings());
  else if (Opts->Output == OutputFormat::Dot)
    writeDot(outs(), *P, Run.findings());
  else if (Opts->Output == OutputFormat::Html)
    writeHtml(outs(), *P, Run.findings(), File, *Text);
  return Status;
}
