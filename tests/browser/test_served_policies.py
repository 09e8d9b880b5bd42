"""Where the served page may not run, it says what it needs. Given that much, it runs."""

import re

import pytest
from playwright.sync_api import expect

from driving import hosting, panel_serve
from manual import ROOT

HEADER = "Content-Security-Policy"
SERVED = (ROOT / "docs" / "hosting.md").read_text("utf-8").partition("sandboxes for the served page")[2]
POLICY = re.search(rf"^{HEADER}: (.*)", SERVED, re.MULTILINE)[1]
SANDBOX = "allow-scripts allow-same-origin"


def under_policy(window, url, policy):
    def add_header(route):
        response = route.fetch()
        route.fulfill(response=response, headers=response.headers | {HEADER: policy})

    window.page.context.grant_permissions(["local-network-access"])  # a routed page counts as a remote one
    window.page.route(url, add_header)
    window.page.goto(url)
    return window


def in_sandbox(window, url, sandbox, folder):
    frame = f'<iframe src="{url}" sandbox="{sandbox}" width=1000 height=650></iframe>'
    (folder / "index.html").write_text(f'<link rel="icon" href="data:,">{frame}')
    with hosting(folder) as host:
        window.page.goto(host.url)
    window.view = window.page.frames[1]
    return window


def test_the_documented_policy_is_enough(server, new_window):
    window = under_policy(new_window(), server.url, POLICY).settle()
    before = window.table()
    assert window.drag("Stepsize", 0.2, 0.4).table() != before
    expect(window.view.locator("#not-started")).to_have_count(0)


@pytest.mark.parametrize(
    "policy", ["default-src 'self'", "script-src 'self' 'unsafe-inline'", "style-src 'self'"]
)
def test_a_stricter_policy_is_told_what_to_allow(server, new_window, policy):
    window = under_policy(new_window(), server.url, policy)
    expect(window.view.get_by_role("alert").first).to_contain_text(POLICY)
    window.page.goto("about:blank")
    window.problems.clear()  # the browser's own reports of what it blocked


def test_the_documented_sandbox_is_enough(server, new_window, tmp_path):
    window = in_sandbox(new_window(), server.url, SANDBOX, tmp_path).settle()
    assert "GDA" in window.table()
    expect(window.view.locator("#not-started")).to_have_count(0)


@pytest.mark.parametrize("sandbox", ["", "allow-scripts"])
def test_a_stricter_sandbox_is_told_what_to_allow(server, new_window, tmp_path, sandbox):
    window = in_sandbox(new_window(), server.url, sandbox, tmp_path)
    expect(window.view.get_by_role("alert")).to_contain_text(SANDBOX)
    window.page.goto("about:blank")
    window.problems.clear()


def test_panel_serve_takes_a_trailing_slash(new_window):
    with panel_serve(ROOT / "app") as server:
        window = new_window()
        window.page.goto(f"{server.url}/?stepsize=0.123", wait_until="commit")
        expect(window.box("Stepsize")).to_have_value("0.123")
        window.page.goto("about:blank")
