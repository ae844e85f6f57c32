"""Checks that each layer includes only the layers before it.

Usage: check_layers.py FILE..., with paths relative to the repository's root.
"""

import re
import sys
from pathlib import Path
from typing import Iterator

POLYHEDRAL = ["Support", "Isl", "Solver", "Algebra", "Model", "Dependence",
              "Check", "Nonlinear", "Schedule", "Placement", "Mapping",
              "Report"]
# Runtime ends up in users' programs, so it uses nothing else. The mapper reads
# its limits, and CodeGen calls it.
LAYERS = ["Runtime", *POLYHEDRAL, "Lift", "CodeGen", "Plugin"]

LAYER_OF_FILE = re.compile(r"(?:lib|include/isochron|unittests)/(\w+)/")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
IR_HEADER = re.compile(r"polly/|llvm/(?!ADT/|Support/)")


def objection(layer: str, header: str) -> str | None:
    folders = header.split("/")
    if ".." in folders:
        return "include it by its path under include/"
    if folders[0] == "isochron":
        used = folders[1]
        if used not in LAYERS:
            return f"{used} is not a layer"
        if LAYERS.index(used) > LAYERS.index(layer):
            return f"{used} comes after {layer}"
    elif layer == "Runtime" and folders[0] in ("llvm", "polly", "isl"):
        return "Runtime uses neither LLVM nor isl"
    elif layer in POLYHEDRAL and IR_HEADER.match(header):
        return f"{layer} knows nothing of LLVM IR or Polly"
    return None


def violations(path: str) -> Iterator[str]:
    owner = LAYER_OF_FILE.match(path)
    if not owner:
        return
    layer = owner[1]
    if layer not in LAYERS:
        yield f"{path}: {layer} is not a layer"
        return
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    for number, line in enumerate(lines, start=1):
        include = INCLUDE.match(line)
        if include and (reason := objection(layer, include[1])):
            yield f"{path}:{number}: includes {include[1]}: {reason}"


if __name__ == "__main__":
    found = [message for path in sys.argv[1:] for message in violations(path)]
    sys.exit("\n".join(found) or None)
