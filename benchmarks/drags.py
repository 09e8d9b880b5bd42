"""Mouse to paint: python benchmarks/drags.py [sliders] [strain] [own] [LAB...]

`sliders` and `strain` are the race against the baseline app, `own` is a user's methods against
the built-in ones alone, and a lab is static against served.
"""

import subprocess
import sys
import tempfile

from timing import HERE, baseline_latency, latency, report

from driving import EXPORT, hosting, serving

SLIDERS = ["Coupling", "Curvature", "Stepsize", "Momentum", "Noise"]
LAB_DRAGS = {
    "race": [("", "Coupling"), ("", "Stepsize")],
    "games": [("", "Stepsize"), ("preset=rock-paper-scissors", "Stepsize")],
    "frontier": [("", "Target rate"), ("", "Coupling")],
    "risk": [("", "Stepsize"), ("", "Level")],
    "learning": [("preset=double-well", "Stepsize"), ("preset=rare-class", "Penalty")],
    "descent": [("", "Condition"), ("", "Stepsize")],
}
"""A link's parameters and a slider."""
OWN_DRAGS = {
    "a clipped step": "clipped",
    "Adam": "adam",
    "three parameters": "three",
    "three parameters, on its fastest": "three&tuning=fastest",
    "three parameters, on its quietest": "three&tuning=quietest",
    "a step that is checked at each count": "counting",
    "50 inner steps": "costly",
}


def own_methods():
    with serving("--methods", str(HERE / "own_methods.py")) as server:
        usual = f"{server.url}?methods=gda,extragradient,sapd"
        plain = latency(usual, "Coupling", moves=12)
        for name, more in OWN_DRAGS.items():
            ours = latency(f"{usual},{more}", "Coupling", moves=12)
            report(f"first paint with {name}", ours["first"], plain["first"], "ms", within=2)


def drag_each_slider(host, url, baseline):
    for slider in SLIDERS:
        ours = latency(url, slider)
        assert not ours["errors"] + ours["outside"], ours
        report(f"{host}, {slider}", ours["p50"], baseline["p50"], "ms", faster=6)
        print(f"    p95 {ours['p95']} ms, {ours['drag_fps']} frames/s, at rest after {ours['drag_lag']} ms")


def static_against_served(host, server, labs):
    for lab in labs:
        for query, slider in LAB_DRAGS[lab]:
            links = (f"{each.url}?lab={lab}&{query}" for each in (host, server))
            static, served = (latency(link, slider, moves=12) for link in links)
            assert not static["errors"] + static["outside"], static
            report(f"static, {lab}, {slider}", static["first"], served["first"], "ms", within=1.5)
            print(f"    with its long work, {static['p50']} ms against {served['p50']} ms")


def under_strain(url, baseline):
    large = latency(f"{url}?steps=5000&methods=gda,extragradient,sapd,alternating,optimistic", "Coupling")
    report("served, five methods, 5,000 steps", large["p50"], baseline["p50"], "ms", faster=1)
    slow, slow_baseline = latency(url, "Stepsize", slowdown=4, moves=8), baseline_latency(slowdown=4, moves=8)
    report("served, slowdown 4", slow["p50"], slow_baseline["p50"], "ms")
    report(
        "served, slowdown 4, rest after a drag against one move",
        slow["drag_lag"],
        slow["p50"],
        "ms",
        within=3,
    )


def main(parts):
    if "own" in parts:
        own_methods()
    baseline = baseline_latency() if {"sliders", "strain"} & {*parts} else None
    with tempfile.TemporaryDirectory() as folder, hosting(folder) as host, serving() as server:
        subprocess.run([*EXPORT, folder], check=True, capture_output=True)
        if "sliders" in parts:
            drag_each_slider("served", server.url, baseline)
            drag_each_slider("static", host.url, baseline)
        if "strain" in parts:
            under_strain(server.url, baseline)
        static_against_served(host, server, [part for part in parts if part in LAB_DRAGS])


if __name__ == "__main__":
    main(sys.argv[1:] or ["sliders", "strain", "own", *LAB_DRAGS])
