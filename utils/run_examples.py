"""Runs the examples in Markdown pages. docs/development.md has the rules.

Usage: run_examples.py PAGE...
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from harness.toolchain import BUILD, LLVM_BIN, PLUGIN, ROOT, run

BLOCK = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.M | re.S)
TITLE = re.compile(r'title="([^"]+)"')
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
SHOWN_FILE = re.compile(r"cat ([\w./-]+)")
PATH = re.compile(r"(?<![\w/.-])(?:utils/|build/(?:bin|lib)/)[\w./+-]*\w\+*")
FLAG = re.compile(r"(?<![\w-])-isochron-[a-z0-9-]*[a-z0-9]")
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)")
HEADING = re.compile(r"^#+ (.*)", re.M)
SHOW_STATUS = "echo $?"
SECONDS = 300


@dataclass(frozen=True)
class Fault:
    line: int
    cause: str


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def matches(shown: str, printed: str) -> bool:
    """In `shown`, `...` is any text, or any lines if it stands alone."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + r"\n"
        for line in shown.rstrip().splitlines())
    lines = printed.rstrip().splitlines()
    return bool(re.fullmatch(
        pattern, "".join(line.rstrip() + "\n" for line in lines)))


class Session:
    """A scratch folder that looks like the root of a built checkout."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "build").symlink_to(BUILD)
        (folder / "utils").symlink_to(ROOT / "utils")
        tools = folder / ".tools"
        tools.mkdir()
        for tool in ("clang", "clang++", "flang", "opt"):
            (tools / f"{tool}-22").symlink_to(LLVM_BIN / tool)
        self.path = os.pathsep.join(
            map(str, (tools, BUILD / "bin", os.environ["PATH"])))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def execute(self, command: str) -> tuple[int, str]:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], cwd=self.folder,
            env=dict(os.environ, PATH=self.path), stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=SECONDS)
        return done.returncode, done.stdout.decode(errors="replace")

    def replay(self, transcript: str, first_line: int) -> Iterator[Fault]:
        if not transcript.startswith("$ "):
            yield Fault(first_line, "a console block starts with '$ '")
        steps = list(COMMAND.finditer(transcript))
        status = 0
        for step, following in zip(steps, [*steps[1:], None]):
            command, shown = step.groups()
            file = SHOWN_FILE.fullmatch(command)
            if file and not (self.folder / file[1]).exists():
                self.write(file[1], shown)
                continue
            status, printed = ((0, f"{status}") if command == SHOW_STATUS
                               else self.execute(command))
            line = first_line + line_at(transcript, step.start()) - 1
            if status and not (following and following[1] == SHOW_STATUS):
                yield Fault(line, f"exit status {status}:\n{printed}")
            elif not matches(shown, printed):
                yield Fault(line, f"the command printed:\n{printed}")


def check_blocks(text: str, session: Session) -> Iterator[Fault]:
    for block in BLOCK.finditer(text):
        indent, info, body = block.groups()
        body = re.sub(f"(?m)^{indent}", "", body)
        line = line_at(text, block.start(3))
        if title := TITLE.search(info):
            session.write(title[1], body)
        elif info == "console":
            yield from session.replay(body, line)
        elif info == "sh":
            yield from (Fault(line, f"there is no {path}")
                        for path in PATH.findall(body)
                        if not (session.folder / path).exists())


def check_flags(text: str, known: set[str]) -> Iterator[Fault]:
    for flag in FLAG.finditer(text):
        if flag[0] not in known:
            yield Fault(line_at(text, flag.start()), f"there is no {flag[0]}")


def anchors_of(page: Path) -> set[str]:
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in HEADING.findall(prose)}


def check_links(text: str, page: Path) -> Iterator[Fault]:
    prose = re.sub(r"`[^`\n]*`", "",
                   BLOCK.sub(lambda code: "\n" * code[0].count("\n"), text))
    for link in LINK.finditer(prose):
        target = page.parent / link[1] if link[1] else page
        if not target.exists() or (link[2]
                                   and link[2] not in anchors_of(target)):
            yield Fault(line_at(prose, link.start()),
                        f"the link to {link[0][2:-1]} leads nowhere")


def plugin_flags() -> set[str]:
    listing = run([str(LLVM_BIN / "opt"), f"-load-pass-plugin={PLUGIN}",
                   "--help-hidden"]).stdout.decode()
    return set(FLAG.findall(listing.replace("--", "-")))


def main(pages: list[Path]) -> int:
    known = plugin_flags()
    faulty = False
    for page in pages:
        text = page.read_text(encoding="utf-8-sig")
        with tempfile.TemporaryDirectory() as folder:
            for fault in (*check_blocks(text, Session(Path(folder))),
                          *check_flags(text, known), *check_links(text, page)):
                print(f"{page}:{fault.line}: error: {fault.cause}")
                faulty = True
    return int(faulty)


if __name__ == "__main__":
    sys.exit(main([Path(page) for page in sys.argv[1:]]) if sys.argv[1:]
             else __doc__)
