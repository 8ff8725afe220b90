"""The server under load: `python -m benchmarks.load --help`."""

import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple


class Server(NamedTuple):
    port: int
    pid: int

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def megabytes(self) -> float | None:
        """Resident memory, on Linux."""
        status = Path(f"/proc/{self.pid}/status")
        found = re.search(r"VmRSS:\s*(\d+)", status.read_text()) if status.exists() else None
        return int(found[1]) / 1024 if found else None


@contextmanager
def serving(model: str, *flags: str) -> Iterator[Server]:
    command = [sys.executable, "-m", "dynmem", "serve", model, "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            if not (found := re.search(r"http://127\.0\.0\.1:(\d+)", greeting)):
                sys.exit(f"The server did not start: {greeting}")
            ThreadPoolExecutor(1).submit(sys.stderr.writelines, process.stderr)  # a full pipe would stall it
            yield Server(int(found[1]), process.pid)
        finally:
            process.terminate()
