"""What the benchmarks share. Every figure is a ratio within one run, because machines are noisy."""

import asyncio
import math
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from slider_latency import measure

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))
from driving import panel_serve  # noqa: E402


def seconds(work, repeats=5):
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def baseline_seconds(work, repeats=3):
    """On one BLAS thread or on all, whichever suits the baseline better."""
    with threadpool_limits(1):
        alone = seconds(work, repeats)
    return min(alone, seconds(work, repeats))


def report(what, ours, theirs, unit, *, faster=None, within=None):
    """Print one line: `faster` is the least speed-up wanted, and `within` the largest ratio allowed."""
    if within is None:
        ratio, target = _better_or_worse(theirs / ours), faster and (theirs / ours >= faster, f">= {faster}x")
    else:
        ratio, target = f"{ours / theirs:.3g}x of it", (ours / theirs <= within, f"<= {within}x")
    verdict = (
        f" (target {target[1]}: {'met' if target[0] else 'MISSED'})" if target and within != math.inf else ""
    )
    print(f"{what}: {ours:.4g} {unit} against {theirs:.4g} {unit}, {ratio}{verdict}", flush=True)


def _better_or_worse(gain):
    return f"{gain:.3g}x better" if gain >= 1 else f"{1 / gain:.3g}x worse"


def serving_baseline():
    return panel_serve(HERE / "baseline_app.py")


def latency(url, slider, **options):
    return asyncio.run(measure(url, slider, **options))


def baseline_latency(**options):
    """Of its Stepsize slider, which has a position but no accessible name."""
    with serving_baseline() as server:
        return latency(server.url, "2", **options)
