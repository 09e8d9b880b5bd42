"""The nginx block of docs/hosting.md, in a real nginx."""

import random
import string
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from driving import Playground, free_port, launch, serving
from manual import ROOT, code_blocks
from programs import program, running
from saddle_playground.framework.links import LONGEST_QUERY

(BLOCK,) = code_blocks(ROOT / "docs" / "hosting.md", "nginx")
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {temporary}
    server {{
        listen 127.0.0.1:{port};
        {block}
    }}
}}
"""


def incompressible(length):
    return "".join(random.Random(length).choices(string.ascii_letters + string.digits, k=length))


def nginx(folder, port, block):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(CONFIGURATION.format(temporary=temporary, port=port, block=block))
    return running(
        program("nginx", "/usr/sbin/nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr", port=port
    )


@pytest.fixture(scope="module", params=["saddle-playground", "panel serve"])
def site(request, tmp_path_factory):
    """The address at which visitors open the playground."""
    port = free_port()
    public = f"http://127.0.0.1:{port}/saddle/"
    if request.param == "panel serve":
        command = [sys.executable, "-m", "panel", "serve", str(ROOT / "app"), "--address", "127.0.0.1"]
        started = serving(
            "--port", free_port(), "--allow-websocket-origin", f"127.0.0.1:{port}", command=command
        )
        public += "app"
    else:
        started = serving("--public-url", public)
    with started as server:
        block = BLOCK.replace(":5006", f":{urlsplit(server.url).port}")
        with nginx(tmp_path_factory.mktemp("nginx"), port, block):
            yield public
        assert "Traceback" not in "".join(server.log)


@pytest.fixture
def window(site):
    """With 6 KB of cookies, as a university's domain may set."""
    with sync_playwright() as playwright:
        window = Playground(launch(playwright).new_page())
        cookies = [{"name": f"c{n}", "value": incompressible(2000 + n), "url": site} for n in range(3)]
        window.page.context.add_cookies(cookies)
        yield window
        assert not window.problems


@pytest.mark.parametrize("length", [0, 9000, LONGEST_QUERY - 100])
def test_cookies_and_a_long_link_get_through(site, window, length):
    window.go(f"{site}?stepsize=0.123&utm_content={incompressible(length)}")
    expect(window.box("Stepsize")).to_have_value("0.123")
    before = window.table()
    assert window.type("Stepsize", 0.2).table() != before


def test_the_token_does_not_grow_with_cookies_or_the_link(site, window):
    """So that a proxy with smaller limits than the documented one passes it too."""
    page = window.page.request.get(f"{site}?utm_content={incompressible(3000)}").text()
    assert 0 < len(page.partition('"token":"')[2].partition('"')[0]) < 1000


def test_a_slash_too_many_or_too_few_leads_to_the_page(site, window):
    other = site.removesuffix("/") if site.endswith("/") else f"{site}/"
    window.page.goto(f"{other}?stepsize=0.123", wait_until="commit")
    expect(window.box("Stepsize")).to_have_value("0.123")
    assert window.page.url.startswith(f"{site}?")
