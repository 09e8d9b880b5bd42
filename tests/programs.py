"""Other people's programs, for the tests in deployment/."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on PATH; .ci/run shows how to install it"
    return found


@contextmanager
def running(*command, port=None, **options):
    """A program, from when it listens on its port."""
    with subprocess.Popen(command, **options) as process:
        try:
            deadline = time.monotonic() + 60
            while port and not listening(port):
                assert process.poll() is None and time.monotonic() < deadline, f"{command[0]} did not start"
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0
