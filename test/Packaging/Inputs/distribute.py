"""Compiles through a distccd of its own, on the loopback interface.

Usage: distribute.py ARGUMENT..., which go to isochron-cc.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.toolchain import BUILD, run

HOST = "127.0.0.1"


def wait_until_listening(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.05)
    sys.exit("distccd did not start")


def main(arguments: list[str], folder: Path) -> int:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    # Started by root, distccd runs as a user who may not reach the build.
    run(["cmake", "--install", str(BUILD), "--prefix", str(folder)])
    folder.chmod(0o755)
    command = [str(folder / "bin" / "isochron-cc"), *arguments]
    (folder / "allowed").write_text(command[0] + "\n")
    with subprocess.Popen(
            ["distccd", "--no-detach", "--daemon", "--jobs=1", "--log-stderr",
             f"--listen={HOST}", f"--allow={HOST}", f"--port={port}"],
            env=dict(os.environ, DISTCC_CMDLIST=str(folder / "allowed"),
                     TMPDIR="/tmp")) as server:
        try:
            wait_until_listening(port)
            return subprocess.call(["distcc", *command], env=dict(
                os.environ, DISTCC_HOSTS=f"{HOST}:{port}", DISTCC_FALLBACK="0",
                DISTCC_DIR=str(folder)))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        sys.exit(main(sys.argv[1:], Path(scratch)))
