"""Finds the compilers, and builds and runs programs with them."""

import os
import re
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ISOCHRON_BUILD", ROOT / "build")).resolve()
LLVM_BIN = Path(os.environ.get("ISOCHRON_LLVM", "/usr/lib/llvm-22")) / "bin"
PLUGIN = BUILD / "lib" / "Isochron.so"

CXX_SUFFIXES = (".cpp", ".cc", ".cxx", ".C")
FORTRAN_SUFFIXES = (".f90", ".F90", ".f", ".F")
TRANSFORMED = re.compile(r"remark: .*\[-Rpass=isochron\]")


class Failure(Exception):
    """A command that could not start, failed or ran out of time."""


@dataclass(frozen=True)
class Outcome:
    stdout: bytes
    stderr: str
    seconds: float


def run(command: Sequence[str], timeout: float | None = None) -> Outcome:
    """Runs a command, which must succeed."""
    start = time.perf_counter()
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, process_group=0)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from None
    try:
        stdout, raw_stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failure(f"no answer in {timeout:g} s: "
                      f"{shlex.join(command)}") from None
    finally:
        if process.poll() is None:
            # The group, because a compiler driver has children.
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
    seconds = time.perf_counter() - start
    stderr = raw_stderr.decode(errors="replace")
    status = process.returncode
    if status:
        cause = (signal.strsignal(-status) if status < 0
                 else f"exit status {status}")
        raise Failure(f"{cause}: {shlex.join(command)}\n{stderr}".rstrip())
    return Outcome(stdout, stderr, seconds)


def _driver(arguments: Sequence[str], output: Path) -> tuple[str, str, str]:
    """The compiler for the language of `arguments`, its wrapper, and a flag
    that keeps its by-products out of the way."""
    if any(argument.endswith(FORTRAN_SUFFIXES) for argument in arguments):
        return "flang", "isochron-fortran", f"-J{output.parent}"
    if any(argument.endswith(CXX_SUFFIXES) for argument in arguments):
        return "clang++", "isochron-c++", "-fno-caret-diagnostics"
    return "clang", "isochron-cc", "-fno-caret-diagnostics"


def clang(arguments: Sequence[str], output: Path) -> list[str]:
    """The command that builds a program without Isochron."""
    compiler, _, tidy = _driver(arguments, output)
    return [str(LLVM_BIN / compiler), *arguments, tidy, "-lm",
            "-o", str(output)]


def isochron(arguments: Sequence[str], options: Sequence[str],
             output: Path) -> list[str]:
    """The same with Isochron, its remarks and its `-isochron-...` options."""
    _, wrapper, tidy = _driver(arguments, output)
    return [str(BUILD / "bin" / wrapper), *arguments, *backend_flags(options),
            "-Rpass=isochron", tidy, "-lm", "-o", str(output)]


def backend_flags(options: Sequence[str]) -> list[str]:
    return [word for option in options for word in ("-mllvm", option)]


def split_program_arguments(words: list[str]) -> tuple[list[str], list[str]]:
    """What stands before and after `--`."""
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1:]


def split_options(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Separates clang's arguments from Isochron's options, which may be
    written with or without `-mllvm`."""
    arguments: list[str] = []
    options: list[str] = []
    for word in words:
        if not word.startswith("-isochron-"):
            arguments.append(word)
            continue
        if arguments[-1:] == ["-mllvm"]:
            arguments.pop()
        options.append(word)
    return arguments, options


def count_transformed(diagnostics: str) -> int:
    return len(TRANSFORMED.findall(diagnostics))


def describe_difference(expected: bytes, actual: bytes) -> str:
    """Names the first line in which two unequal outputs differ."""
    for number, (old, new) in enumerate(
            zip(expected.split(b"\n"), actual.split(b"\n")), start=1):
        if old != new:
            return (f"line {number} is '{new.decode(errors='replace')}' "
                    f"instead of '{old.decode(errors='replace')}'")
    return f"{len(actual)} bytes instead of {len(expected)}"
