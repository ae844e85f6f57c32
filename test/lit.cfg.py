"""lit's configuration. docs/development.md lists the substitutions."""

import os
import platform
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats

UTILS = Path(__file__).resolve().parents[1] / "utils"
sys.path.insert(0, str(UTILS))
from harness.toolchain import BUILD, LLVM_BIN, PLUGIN, ROOT  # noqa: E402

config: Any = globals()["config"]
config.name = "Isochron"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(ROOT / "test")
config.test_exec_root = str(BUILD / "test")
config.environment.update(
    PATH=os.pathsep.join([str(LLVM_BIN), os.environ["PATH"]]),
    PYTHONPATH=str(UTILS),
    ISOCHRON_BUILD=str(BUILD),
    ISOCHRON_LLVM=str(LLVM_BIN.parent),
    # More threads than most tests have tiles for, and an odd number.
    OMP_NUM_THREADS="3",
    OMP_WAIT_POLICY="passive")

SUBSTITUTIONS: dict[str, list[str | Path]] = {
    "clang": [LLVM_BIN / "clang"],
    "clangxx": [LLVM_BIN / "clang++"],
    "clang-isochron": [LLVM_BIN / "clang", f"-fpass-plugin={PLUGIN}"],
    "clangxx-isochron": [LLVM_BIN / "clang++", f"-fpass-plugin={PLUGIN}"],
    "opt-isochron": [LLVM_BIN / "opt", f"-load-pass-plugin={PLUGIN}"],
    "plugin": [PLUGIN],
    "isochron-cc": [BUILD / "bin" / "isochron-cc"],
    "isochron-c++": [BUILD / "bin" / "isochron-c++"],
    "isochron-sched": [BUILD / "bin" / "isochron-sched"],
    "same-output": [sys.executable, "-m", "harness.same_output"],
    "kernel-h": [f"-I{UTILS / 'benchmarks'}"],
    "python": [sys.executable],
    "utils": [UTILS],
    "llvm-bin": [LLVM_BIN],
    "build": [BUILD],
}
# Longest first, so that %clang does not take the start of %clangxx.
for name in sorted(SUBSTITUTIONS, key=len, reverse=True):
    config.substitutions.append(("%" + name.replace("+", r"\+"),
                                 shlex.join(map(str, SUBSTITUTIONS[name]))))

config.available_features.add(platform.machine())
cpu_flags = Path("/proc/cpuinfo").read_text().split()
config.available_features.update(
    flag for flag in ("avx2", "avx512f") if flag in cpu_flags)
if (LLVM_BIN / "flang").exists():
    config.available_features.add("flang")
config.available_features.update(filter(shutil.which, (
    "autoconf", "ccache", "chromium", "distccd", "git", "meson",
    "qemu-x86_64")))
if shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"):
    config.available_features.add("qemu-aarch64")
