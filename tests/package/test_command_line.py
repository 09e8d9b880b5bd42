import io
import json
import os
import socket
import subprocess
import sys
import zipfile

import psutil
import pytest

from driving import COMMAND, serving
from manual import ROOT, write_tutorial_method
from saddle_playground.hosts.panel.server import allowed_origins, announce, has_graphical_browser


def run(*arguments, encoding="utf-8"):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    return subprocess.run([*COMMAND, *arguments], capture_output=True, encoding=encoding, env=environment)


def test_race_prints_the_table():
    printed = run(
        "race", "--coupling", "2", "--curvature", "0,1", "--stepsize", "0.2", "--momentum", "0.9"
    ).stdout
    rows = {line.split()[0]: line for line in printed.splitlines()[1:4]}
    assert [row.split()[1] for row in rows.values()] == ["1.0585", "0.9058", "0.9071"]
    assert rows["GDA"].endswith("diverges: stable below η = 0.0499")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_output_survives_a_console_without_greek(encoding):
    done = run("race", "--preset", "pure-rotation", "--stepsize", "0.4", encoding=encoding)
    heading, gda = done.stdout.splitlines()[:2]
    assert "Rate rho" in heading and " inf " in gda and "\\" not in done.stdout
    assert heading.index("Verdict") == gda.index("diverges")
    assert run("race", "--help", encoding=encoding).returncode == 0


def test_json_has_null_for_infinity():
    printed = run(
        "race", "--json", "--coupling", "-1e3", "--stepsize", "9", "--methods", "gda,optimistic"
    ).stdout
    gda, optimistic = json.loads(printed, parse_constant=pytest.fail)["methods"]
    assert (gda["J"], gda["measured"], gda["verdict"]) == (None, None, "diverges")
    assert gda["rho"] == pytest.approx(abs(1 - 9 * (0.25 + 1000j)))
    assert optimistic["method"] == "Optimistic GDA"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["race", "--stepsize", "fast"], "stepsize: “fast” is not a number"),
        (["race", "--steps", "1e9"], "steps: must be from 1 to 5000"),
        (["race", "--colour", "red"], "--colour"),
        (["race", "--methods", "missing.py"], "no file missing.py"),
        (["--port", "99999"], "--port"),
        (["--public-url", "ftp://example.edu"], "not a web address"),
    ],
)
def test_bad_options_get_a_message(arguments, cause):
    done = run(*arguments)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("--no-browser", "--port", str(taken.getsockname()[1]))
    assert done.returncode == 2 and "--port" in done.stderr


def test_race_takes_a_methods_file_with_its_sliders(tmp_path):
    (tmp_path / "my course").mkdir()
    path = write_tutorial_method(tmp_path / "my course")
    methods = json.loads(run("race", "--json", "--methods", path, "--negativemomentum-beta", "0").stdout)[
        "methods"
    ]
    assert methods[-1]["method"] == "Negative momentum"
    assert methods[-1]["rho"] == pytest.approx(methods[0]["rho"])


def test_the_race_needs_numpy_alone():
    script = """
import sys
import saddle_playground.cli
from saddle_playground.labs.catalogue import Catalogue
race = Catalogue().lab("race")
for tuning in ("shared", "fastest", "quietest"):
    next(race.frames(race.read_keywords({"tuning": tuning, "eigenvalues": 1, "methods": "sapd,optimistic"})))
print(*{"scipy", "panel", "bokeh", "holoviews", "pandas"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_the_server_listens_on_loopback_alone():
    with serving() as server:
        sockets = psutil.Process(server.process.pid)
        sockets = [each for process in (sockets, *sockets.children()) for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_browser_that_stays_in_the_foreground_gets_the_page(tmp_path, monkeypatch):
    browser = tmp_path / "browser.py"
    browser.write_text(
        "import socket, sys, urllib.request\n"
        "page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[2], timeout=60)\n"
        "socket.create_connection(('127.0.0.1', int(sys.argv[1]))).sendall(page.read())\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as screen:
        screen.settimeout(60)
        monkeypatch.setenv("BROWSER", f"'{sys.executable}' '{browser}' {screen.getsockname()[1]} %s")
        with serving(command=[*COMMAND, "--port", "0"]), screen.accept()[0] as shown:
            assert b"<title>Saddle Playground</title>" in shown.makefile("rb").read()


def test_no_text_browser_is_started_over_ssh(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    assert not has_graphical_browser()
    monkeypatch.setenv("DISPLAY", ":0")
    assert has_graphical_browser()


def test_a_public_address_is_announced_with_a_qr_code_that_any_console_can_show(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    announce(["http://192.168.1.4:5006/"])
    address, *code = console.buffer.getvalue().decode("ascii").splitlines()
    assert address == "Students open http://192.168.1.4:5006/" and len(code) > 25


def test_origins_are_listed_and_never_all():
    assert allowed_origins(5006, [], "") == ["localhost:5006", "127.0.0.1:5006"]
    assert "192.168.1.4:5006" in allowed_origins(5006, ["192.168.1.4"], "")
    assert allowed_origins(5006, [], "https://example.edu/saddle/")[2:] == ["example.edu:80"]


def test_a_built_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed = tmp_path / "site packages"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    script = """
import saddle_engine, saddle_playground
from saddle_playground.labs.catalogue import LABS
from saddle_playground.hosts.assets import asset
from saddle_playground.hosts.static.build import library_of, site_files
saddle_playground.page()
assert all("<math" in asset(lab, "about") for lab in LABS)
assert b"playground/page.js" in site_files({}, [], library_of([], []))["index.html"]
print(saddle_engine.__file__, saddle_playground.__file__)
"""
    environment = os.environ | {"PYTHONPATH": str(installed)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert printed.count(str(installed)) == 2
