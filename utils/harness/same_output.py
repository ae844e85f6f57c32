"""lit's %same-output: a program prints the same with and without Isochron.

    %same-output [--allow-unchanged] FILES AND FLAGS... [-- PROGRAM ARGUMENTS]
"""

import itertools
import sys
import tempfile
from pathlib import Path

from harness import toolchain
from harness.toolchain import Failure

LIST_OPTIONS = ("-isochron-target", "-isochron-scheduler")
TIMEOUT_SECONDS = 600


def alternatives(option: str) -> list[str]:
    name, _, values = option.partition("=")
    if name not in LIST_OPTIONS:
        return [option]
    return [f"{name}={value}" for value in values.split(",")]


def compare(words: list[str], program: Path) -> None:
    words, program_arguments = toolchain.split_program_arguments(words)
    invocation = [str(program), *program_arguments]
    arguments, options = toolchain.split_options(
        ["-O3", *(word for word in words if word != "--allow-unchanged")])

    toolchain.run(toolchain.clang(arguments, program), TIMEOUT_SECONDS)
    expected = toolchain.run(invocation, TIMEOUT_SECONDS).stdout
    if not expected:
        raise Failure("the program prints nothing to compare")

    for chosen in itertools.product(*map(alternatives, options)):
        label = " ".join(["Isochron", *chosen])
        print(f"== {label}", flush=True)
        remarks = toolchain.run(toolchain.isochron(arguments, chosen, program),
                                TIMEOUT_SECONDS).stderr
        print(remarks, end="", flush=True)
        if not (toolchain.count_transformed(remarks)
                or "--allow-unchanged" in words):
            raise Failure(f"{label} transformed no nest")
        actual = toolchain.run(invocation, TIMEOUT_SECONDS).stdout
        if actual != expected:
            raise Failure(f"{label} changed the output: "
                          + toolchain.describe_difference(expected, actual))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            compare(sys.argv[1:], Path(folder) / "program")
        except Failure as failure:
            sys.exit(f"error: {failure}")


if __name__ == "__main__":
    main()
