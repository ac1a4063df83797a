"""The real command, in its own process."""

import re
import subprocess
import sys
from contextlib import contextmanager

MEMEX = [sys.executable, "-m", "services.cli"]


def start(*arguments, **options):
    return subprocess.Popen([*MEMEX, *map(str, arguments)], stdout=subprocess.PIPE, text=True, **options)


@contextmanager
def serving(library):
    """Yields the server's process, address and token."""
    with start("serve", "--port", 0, "--library", library) as server:
        try:
            address, token = re.search(r"(http://\S+)/\?token=(\S+)", server.stdout.readline()).groups()
            yield server, address, token
        finally:
            server.terminate()
