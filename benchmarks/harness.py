"""What the benchmarks share: a clean environment, measured processes and the line for a figure."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil

from tests.support.needs import PRIVATE_VARIABLES


@contextmanager
def clean_home():
    """No key, no base URL and an empty MOOT_HOME, for this process and its children."""
    for name in filter(PRIVATE_VARIABLES.fullmatch, list(os.environ)):
        del os.environ[name]
    # An installed moot starts from compiled files. With this set, a checkout is compiled at every start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        yield home


def report(name, value, unit="", target=None, *, at_least=False, note=""):
    line = f"{name}: {value:,.3g}{unit}" if value < 100 else f"{name}: {value:,.0f}{unit}"
    if target is not None:
        met = value >= target if at_least else value <= target
        line += f" (target {target:,}{unit}: {'met' if met else 'MISSED'})"
    print(f"{line}; {note}" if note else line, flush=True)


def timed(command, **options):
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    return time.perf_counter() - began


def measured(command):
    """Seconds, the peak resident MB of the process and its children together, and its output."""
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        assert process.returncode in (0, 4), f"{command} exited with {process.returncode}"
        output.seek(0)
        return seconds, peak / 1e6, output.read()
