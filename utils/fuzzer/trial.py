"""Builds and runs one case, and says what went wrong."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Sequence

from fuzzer.program import Case
from fuzzer.render import render
from harness import toolchain
from harness.toolchain import Failure

COMMON_FLAGS = ("-w", "-fuse-ld=lld")
REFERENCE_FLAGS = ("-O0", "-fsanitize=undefined", "-fsanitize-trap=undefined")
# The driver's own loops are the ones marked optnone.
MISSED = re.compile(r"remark: (?!.*optnone)(.*) \[-Rpass-missed=isochron\]")
# Refusals that keep the program right but reveal a fault in the compiler.
CAUGHT_FAULT = re.compile(r"checker did not accept|internal error")
CRASH_CAUSE = re.compile(r"Assertion .*|(?:LLVM ERROR|fatal error): .*"
                         r"|UNREACHABLE .*|\w+\.c:\d+: .*")


class InvalidCase(Exception):
    """The program is at fault: it is not C, or its behaviour is undefined."""


@dataclass(frozen=True)
class Verdict:
    # Empty on success. Equal for failures that look alike.
    fault: str = ""
    details: str = ""
    transformed: bool = False
    refusals: tuple[str, ...] = ()


def without_numbers(text: str) -> str:
    return re.sub(r"\b\d+\b", "N", text)


def classify(stage: str, failure: Failure) -> Verdict:
    headline, _, output = str(failure).partition("\n")
    cause = CRASH_CAUSE.search(re.sub(r".*: remark: .*", "", output))
    summary = cause[0] if cause else headline.partition(":")[0]
    return Verdict(f"{stage}: {without_numbers(summary)}", str(failure))


@dataclass(frozen=True)
class Trial:
    folder: Path
    timeout: float

    def arguments(self, case: Case, extra: Sequence[str]) -> list[str]:
        source = self.folder / "case.c"
        source.write_text(render(case))
        return [str(source), *case.flags, *COMMON_FLAGS, *extra]

    def output_without_isochron(self, case: Case,
                                extra: Sequence[str]) -> bytes:
        program = self.folder / "plain"
        command = toolchain.clang(self.arguments(case, extra), program)
        try:
            toolchain.run(command, self.timeout)
            return toolchain.run([str(program)], self.timeout).stdout
        except Failure as failure:
            raise InvalidCase(str(failure)) from None

    def judge(self, case: Case) -> Verdict:
        expected = self.output_without_isochron(case, REFERENCE_FLAGS)
        program = self.folder / "transformed"
        stage = "compiling"
        try:
            remarks = toolchain.run(toolchain.isochron(
                self.arguments(case, ["-Rpass-missed=isochron"]),
                case.options, program), self.timeout).stderr
            stage = "running"
            actual = toolchain.run([str(program)], self.timeout).stdout
        except Failure as failure:
            return classify(stage, failure)
        # Optimisation alone may change which operations are contracted.
        if actual != expected:
            expected = self.output_without_isochron(case, ())
        if actual != expected:
            difference = toolchain.describe_difference(expected, actual)
            return Verdict("wrong output", f"{difference}\n{remarks}")
        if caught := CAUGHT_FAULT.search(remarks):
            return Verdict(caught[0], remarks)
        return Verdict(
            transformed=toolchain.count_transformed(remarks) > 0,
            refusals=tuple(map(without_numbers, MISSED.findall(remarks))))

    def judge_fresh(self, case: Case) -> tuple[Case, Verdict]:
        """A generated program may overflow; it then gets -fwrapv."""
        try:
            return case, self.judge(case)
        except InvalidCase:
            case = replace(case, flags=(*case.flags, "-fwrapv"))
            return case, self.judge(case)

    def fails_with(self, fault: str, case: Case) -> bool:
        try:
            return self.judge(case).fault == fault
        except InvalidCase:
            return False
