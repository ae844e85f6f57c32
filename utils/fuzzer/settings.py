"""Chooses the flags and options that a batch of programs is built with."""

import platform
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Sequence

from harness import toolchain

# Starting the compilers costs more than a program does, so this many
# consecutive seeds share their settings and go into one file.
BATCH = 25
TARGETS = ("cpu",) * 8 + ("multicore",) * 10 + ("gpu",) * 2
SCHEDULERS = ("auto",) * 5 + ("darte-vivien", "feautrier", "tvpi")
BUDGETS = ("random",) * 6 + ("1", "300", "3000", "10000", "30000")
OTHER_FLAGS = ("-O2", "-g", "-fPIC", "-ffp-contract=off", "-fno-math-errno",
               "-fno-strict-aliasing", "-fwrapv")
# Small caches give many tiles at sizes that run quickly.
CACHES = {"l1-bytes": (1024, 4096), "l2-bytes": (2048, 8192, 65536)}
VECTORS = {"vector-bits": (128, 256, 512), "vector-registers": (8, 16, 32)}


@dataclass(frozen=True)
class Settings:
    flags: tuple[str, ...]
    options: tuple[str, ...]


@cache
def runnable_levels() -> list[str]:
    """The baseline comes first."""
    if platform.machine() != "x86_64":
        return ["-mcpu=native"]
    features = Path("/proc/cpuinfo").read_text().split()
    return [f"-march={level}" for level, feature in (
        ("x86-64", "sse2"), ("x86-64-v3", "avx2"), ("x86-64-v4", "avx512vl"),
        ("native", "sse2")) if feature in features]


def choose_settings(batch: int, words: Sequence[str]) -> Settings:
    """`words` add flags, and replace options of the same name."""
    source = random.Random(f"batch {batch}")

    def chance(probability: float) -> bool:
        return source.random() < probability

    has_versions = chance(0.04)
    options = [f"target={source.choice(TARGETS)}",
               f"scheduler={source.choice(SCHEDULERS)}"]
    options += ["force"] * chance(0.92)
    options += ["dispatch"] * has_versions
    options += ["trace"] * chance(0.25)
    options += ["placement=none"] * chance(0.1)
    options += [f"budgets={source.choice(BUDGETS)}"] * chance(0.12)
    options += [f"{name}={source.choice(values)}"
                for name, values in CACHES.items() if chance(0.5)]
    options += [f"{name}={source.choice(values)}"
                for name, values in VECTORS.items()
                if chance(0.3) and not has_versions]
    flags = ["-O3", *(flag for flag in OTHER_FLAGS if chance(0.12))]
    # Last, so that the rest does not depend on the machine.
    flags.append(runnable_levels()[0] if has_versions
                 else source.choice(runnable_levels()))

    extra_flags, extra_options = toolchain.split_options(words)
    by_name = {option.partition("=")[0]: option for option in (
        *(f"-isochron-{option}" for option in options), *extra_options)}
    return Settings((*flags, *extra_flags), tuple(by_name.values()))
