"""Builds and runs cases that share their flags, and says what went wrong."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Sequence

from fuzzer.program import Case
from fuzzer.render import DRIVER, HEADER, render, render_main
from harness import toolchain
from harness.toolchain import Failure

REFERENCE_FLAGS = ("-O0", "-g0", "-fsanitize=undefined",
                   "-fsanitize-trap=undefined")
# The callers' own loops are the ones marked optnone.
MISSED = re.compile(r"remark: (?!.*optnone)(.*) \[-Rpass-missed=isochron\]")
# Refusals that keep the program right but reveal a fault in the compiler.
CAUGHT_FAULT = re.compile(
    r"checker did not accept(?!.*budget)|internal error")
CRASH_CAUSE = re.compile(r"Assertion .*|(?:LLVM ERROR|fatal error): .*"
                         r"|UNREACHABLE .*|\w+\.c:\d+: .*|runtime error: .*"
                         r"|AddressSanitizer: \S+")
DEATH = re.compile(rb"died: (.*)")


@dataclass(frozen=True)
class Verdict:
    # Empty on success. Equal for failures that look alike.
    fault: str = ""
    details: str = ""
    transformed: bool = False
    # Whether new code ran; known only under -isochron-trace.
    ran: bool = False
    refusals: tuple[str, ...] = ()


# The program is at fault: its behaviour is undefined.
INVALID = Verdict("invalid program")
CLANG_FAILS = Verdict(refusals=("clang fails on it without Isochron too",))


def without_numbers(text: str) -> str:
    return re.sub(r"\b\d+\b", "N", text)


def classify(failure: Failure) -> Verdict:
    headline, _, output = str(failure).partition("\n")
    cause = CRASH_CAUSE.search(re.sub(r".*: remark: .*", "", output))
    summary = cause[0] if cause else headline.partition(":")[0]
    return Verdict(f"compiling: {without_numbers(summary)}", str(failure))


def compare(expected: bytes, actual: bytes, remarks: str) -> Verdict:
    if death := DEATH.search(actual):
        return Verdict(f"running: {death[1].decode()}", remarks)
    if actual != expected:
        difference = toolchain.describe_difference(expected, actual)
        return Verdict("wrong output", f"{difference}\n{remarks}")
    if caught := CAUGHT_FAULT.search(remarks):
        return Verdict(caught[0], remarks)
    return Verdict(
        transformed=toolchain.count_transformed(remarks) > 0,
        refusals=tuple(map(without_numbers, MISSED.findall(remarks))))


def split_remarks(cases: Sequence[Case], remarks: str) -> list[str]:
    """The remarks on each case, by their lines in the file."""
    located = [(int(match[1]), match[0]) for match in
               re.finditer(r"cases\.c:(\d+):.*\n", remarks)]
    parts, end = [], 0
    for case in cases:
        start, end = end, end + render(case).count("\n")
        parts.append("".join(text for line, text in located
                             if start < line <= end))
    return parts


@dataclass(frozen=True)
class Trial:
    folder: Path
    timeout: float

    @cached_property
    def driver(self) -> Path:
        path = self.folder / "driver.o"
        toolchain.run(toolchain.clang(["-O2", "-fPIC", "-c", str(DRIVER)],
                                      path))
        return path

    def arguments(self, cases: Sequence[Case], *extra: str) -> list[str]:
        source = self.folder / "cases.c"
        source.write_text("".join(map(render, cases)) + render_main(cases))
        return [str(source), str(self.driver), "-include", str(HEADER), "-w",
                *cases[0].flags, *extra]

    def run(self) -> tuple[list[bytes], str]:
        """Each case's output, and what all of them wrote to stderr."""
        outcome = toolchain.run([str(self.folder / "program")])
        return re.split(rb"case \d+\n", outcome.stdout)[1:], outcome.stderr

    def without_isochron(self, cases: Sequence[Case],
                         *extra: str) -> dict[Case, bytes]:
        if not cases:
            return {}
        toolchain.run(toolchain.clang(self.arguments(cases, *extra),
                                      self.folder / "program"), self.timeout)
        return dict(zip(cases, self.run()[0]))

    def with_isochron(self, expected: dict[Case, bytes]
                      ) -> dict[Case, Verdict]:
        cases = list(expected)
        if not cases:
            return {}
        try:
            remarks = toolchain.run(toolchain.isochron(
                self.arguments(cases, "-Rpass-missed=isochron"),
                cases[0].options, self.folder / "program"),
                self.timeout).stderr
        except Failure as failure:
            return self.blame(expected, classify(failure))
        outputs, trace = self.run()
        # Optimisation alone may change which operations are contracted.
        expected = expected | self.without_isochron([
            case for case, output in zip(cases, outputs)
            if output != expected[case]])
        return {case: replace(compare(expected[case], output, own),
                              ran=f"ran kernel_{case.seed}:" in trace)
                for case, output, own
                in zip(cases, outputs, split_remarks(cases, remarks))}

    def blame(self, expected: dict[Case, bytes],
              crash: Verdict) -> dict[Case, Verdict]:
        """Halves a batch that does not compile."""
        items = list(expected.items())
        half = len(items) // 2
        verdicts = (self.with_isochron(dict(items[:half]))
                    | self.with_isochron(dict(items[half:]))) if half else {}
        if any(verdict.fault for verdict in verdicts.values()):
            return verdicts
        try:
            # Remarks alone can crash clang.
            self.without_isochron(list(expected), "-Rpass=isochron")
        except Failure:
            return verdicts or {items[0][0]: CLANG_FAILS}
        return verdicts | {items[0][0]: crash}

    def judge(self, cases: Sequence[Case]) -> dict[Case, Verdict]:
        outputs = self.without_isochron(cases, *REFERENCE_FLAGS)
        return dict.fromkeys(cases, INVALID) | self.with_isochron({
            case: output for case, output in outputs.items()
            if not DEATH.search(output)})

    def judge_fresh(self, cases: Sequence[Case]) -> dict[Case, Verdict]:
        """A generated program may overflow; it then gets -fwrapv."""
        verdicts = self.judge(cases)
        overflowing = [replace(case, flags=(*case.flags, "-fwrapv"))
                       for case in cases if verdicts[case] == INVALID]
        return {case: verdict for case, verdict in verdicts.items()
                if verdict != INVALID} | self.judge(overflowing)

    def fails_with(self, fault: str, case: Case) -> bool:
        try:
            return self.judge([case])[case].fault == fault
        except Failure:  # An edit may give something that is not C.
            return False
