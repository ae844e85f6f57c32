"""Feeds damaged copies of text files to a program, which must not crash.

    mutate.py COUNT FILE... -- COMMAND...

The command reads each copy from its standard input. It must end with status 0
or 2, or with status 1 and a message.
"""

import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness.toolchain import split_program_arguments

TIMEOUT_SECONDS = 300
TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
NUMBERS = (b"0", b"1", b"2", b"7", b"2147483648", b"9223372036854775807",
           b"1" + b"0" * 40, b"1e999", b"0.5")
ODDITIES = (b"\0", b"\xff", b"\xe2\x89", b"\xef\xbb\xbf", b"\r", b"\n", b"\\",
            b'"', b"#", b"^", b"*", b"/ 0", b" mod 0", b"floor(", b"-" * 5000,
            b"(" * 5000, b"[" * 5000, b"{" * 5000, b"x" * 5000, *NUMBERS)


def kind(token: bytes) -> tuple[bool, bool]:
    return token.isdigit(), token.isalpha()


def damage(text: bytes, source: random.Random) -> bytes:
    tokens = TOKEN.findall(text)
    for _ in range(source.choice((1, 1, 2, 4))):
        place = source.randrange(len(tokens))
        end = place + source.choice((1, 1, 2, 12))
        # A token of the same kind often leaves the text valid.
        alike = [token for token in (*tokens, *NUMBERS)
                 if kind(token) == kind(tokens[place])]
        tokens[place:end] = source.choice((
            [b""], tokens[place:end] * 2, tokens[place:end][::-1],
            [source.choice(ODDITIES), *tokens[place:end]],
            *[[source.choice(alike), *tokens[place + 1:end]]] * 4))
    return b"".join(tokens[:source.randrange(10 * len(tokens))])


def main() -> None:
    (count, *files), command = split_program_arguments(sys.argv[1:])
    statuses: Counter[int] = Counter()
    for seed in range(int(count)):
        text = damage(Path(files[seed % len(files)]).read_bytes(),
                      random.Random(seed))
        run = subprocess.run(command, input=text, capture_output=True,
                             timeout=TIMEOUT_SECONDS)
        if run.returncode not in (0, 2) and not (
                run.returncode == 1 and b"error: " in run.stderr):
            sys.exit(f"status {run.returncode} on {text!r}\n"
                     + run.stderr.decode(errors="replace"))
        statuses[run.returncode] += 1
    print(f"{statuses[0] + statuses[2]} read, {statuses[1]} rejected")


if __name__ == "__main__":
    main()
