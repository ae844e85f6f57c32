"""Lets lit run the GoogleTest programs, build/bin/<Layer>Tests."""

import sys
from pathlib import Path
from typing import Any

import lit.formats

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))
from harness.toolchain import BUILD  # noqa: E402

config: Any = globals()["config"]
config.name = "Isochron-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = config.test_exec_root = str(BUILD / "bin")
