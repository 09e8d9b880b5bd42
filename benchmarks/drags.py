"""Mouse to paint in the race, served and static, against the baseline app: python benchmarks/drags.py"""

import subprocess
import tempfile

from timing import baseline_latency, latency, report

from driving import EXPORT, hosting, serving

SLIDERS = ["Coupling", "Curvature", "Stepsize", "Momentum", "Noise"]


def drag_each_slider(host, url, baseline, **options):
    for slider in SLIDERS:
        ours = latency(url, slider, **options)
        assert not ours["errors"] + ours["outside"], ours
        report(f"{host}, {slider}", ours["p50"], baseline["p50"], "ms", faster=5)
        print(f"    p95 {ours['p95']} ms, {ours['drag_fps']} frames/s, at rest after {ours['drag_lag']} ms")


if __name__ == "__main__":
    baseline, slow_baseline = baseline_latency(), baseline_latency(slowdown=4, moves=8)
    with serving() as server:
        drag_each_slider("served", server.url, baseline)
        large = latency(
            f"{server.url}?steps=5000&methods=gda,extragradient,sapd,alternating,optimistic", "Coupling"
        )
        report("served, five methods, 5,000 steps", large["p50"], baseline["p50"], "ms", faster=1)
        slow = latency(server.url, "Stepsize", slowdown=4, moves=8)
        report("served, slowdown 4", slow["p50"], slow_baseline["p50"], "ms")
        report(
            "served, slowdown 4, rest after a drag against one move",
            slow["drag_lag"],
            slow["p50"],
            "ms",
            within=3,
        )
    with tempfile.TemporaryDirectory() as folder, hosting(folder) as host:
        subprocess.run([*EXPORT, folder], check=True, capture_output=True)
        drag_each_slider("static", host.url, baseline, warmup=6)
