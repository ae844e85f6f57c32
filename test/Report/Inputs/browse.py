"""Opens a page in headless Chromium and prints what the browser made of it.

Usage: browse.py PAGE
"""

import html
import os
import re
import sys
import tempfile
from pathlib import Path

from harness.toolchain import run

POLICY = re.compile(r'<meta http-equiv="Content-Security-Policy"[^>]*>')
PROBE = """<script>
const lines = [];
for (const e of document.querySelectorAll("h1, h2, h3"))
  lines.push(e.localName + ": " + e.textContent);
for (const e of document.querySelectorAll("section > pre:first-of-type"))
  lines.push("source: " + e.textContent);
for (const e of document.querySelectorAll("script, b, img, [src], link"))
  if (e !== document.currentScript)
    lines.push("fault: an element " + e.localName);
for (const e of document.querySelectorAll("a"))
  if (!document.querySelector(e.getAttribute("href")))
    lines.push("fault: a link");
for (const svg of document.querySelectorAll("figure svg")) {
  const drawn = svg.getBBox(), frame = svg.viewBox.baseVal;
  const fits = drawn.width > 50 && drawn.x > -2 && drawn.y > -2 &&
      drawn.x + drawn.width < frame.width + 2 &&
      drawn.y + drawn.height < frame.height + 2;
  const fills = new Set([...svg.querySelectorAll("rect")].map(
      cell => getComputedStyle(cell).fill));
  lines.push((fits ? "figure: " : "fault: clipped ") + svg.ariaLabel + ", " +
             fills.size + " colours");
}
if (document.documentElement.scrollWidth > innerWidth)
  lines.push("fault: the page is too wide");
document.body.innerHTML = "<output></output>";
document.querySelector("output").textContent = lines.join("\\n");
</script>"""


def main(page: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # The page forbids scripts, and so the probe too.
        probed = Path(folder) / "page.html"
        probed.write_text(POLICY.sub("", page.read_text()) + PROBE)
        dom = run([
            "chromium", "--headless", "--disable-gpu", "--disable-quic",
            "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            f"--user-data-dir={folder}/profile", "--window-size=800,600",
            "--dump-dom", probed.as_uri()], timeout=120).stdout.decode()
    print(html.unescape(re.findall(r"(?s)<output>(.*)</output>", dom)[0]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
