"""Compares the traffic of kernels with and without placement.

Usage: compare_traffic.py ISOCHRON-SCHED PROCESSORS FILE...
A file's sizes are on a line of the form `# sizes: N=64,T=2`.
"""

import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

LEAST_MEAN_GAIN = 4
MOST_IMBALANCE = 1.25


def gain(tool: str, processors: str, kernel: Path) -> float:
    sizes, = re.findall(r"# sizes: (\S+)", kernel.read_text())
    report = subprocess.run(
        [tool, kernel, "--grid=2", "--schedule-only", f"--sizes={sizes}",
         f"--processors={processors}"],
        check=True, stdout=subprocess.PIPE, text=True).stdout
    (placed, imbalance), (unplaced, _) = re.findall(
        r"processors:\n  messages: (\d+)\n.*\n  imbalance: (\S+)", report)
    ratio = int(unplaced) / int(placed)
    print(f"{kernel.stem:12} {unplaced:>9} -> {placed:>8}  {ratio:6.1f}x"
          f"  imbalance {imbalance}")
    if ratio < 1 or float(imbalance) >= MOST_IMBALANCE:
        sys.exit(f"{kernel.stem} has more messages or an uneven load")
    return ratio


if __name__ == "__main__":
    mean = geometric_mean(gain(sys.argv[1], sys.argv[2], Path(name))
                          for name in sys.argv[3:])
    print(f"geometric mean {mean:.1f}x")
    sys.exit(mean < LEAST_MEAN_GAIN)
