"""The component and the plots in a real JupyterLab, over each of Panel's transports."""

import json
import os
import secrets
import sys

import pytest
from playwright.sync_api import expect

from driving import free_port, serving
from manual import ROOT

HOSTS = {"default": "", "vscode": "import os; os.environ['VSCODE_PID'] = '1'"}
IMPORTS = "import panel as pn\nfrom saddle_playground import Playground"
SHOWN = """
lab = Playground(lab="frontier", rate=0.9)
report = pn.pane.Str(pn.bind(lambda b: f"Python sees {b} over {pn.config.comms}", lab.param.coupling))
pn.Column(report, lab)
"""


def notebook(*cells):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [code | {"source": cell.strip()} for cell in cells]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells}
    )


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Opens a notebook of some cells in a page."""
    folder, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
    offline = [
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={free_port()}", *offline]

    def open_notebook(page, name, *cells):
        (folder / f"{name}.ipynb").write_text(notebook(*cells), encoding="utf-8")
        page.goto(f"{server.url.partition('/lab')[0]}/doc/tree/{name}.ipynb?token={token}")
        expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
        return folder

    with pytest.MonkeyPatch.context() as patch:
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
            patch.setenv(name, str(folder / name))
        for name in [name for name in os.environ if name.startswith("VSCODE")]:
            patch.delenv(name)
        patch.setenv("JUPYTER_TOKEN", token)
        with serving(*options, command=[sys.executable, "-m", "jupyterlab"], cwd=folder) as server:
            yield open_notebook
            server.process.terminate()  # so that it ends its kernels
            server.process.wait()


def run(page, cell):
    page.locator(".jp-Notebook .jp-InputPrompt").nth(cell).click()
    page.keyboard.press("Control+Enter")


@pytest.mark.parametrize("transport", HOSTS)
def test_a_lab_draws_and_follows_both_ways(jupyter, browser, transport):
    with browser.new_context(viewport={"width": 1280, "height": 1600}) as context:
        page = context.new_page()
        jupyter(page, transport, f"{HOSTS[transport]}\n{IMPORTS}", SHOWN, "lab.rate = 0.97")
        run(page, 0)
        page.wait_for_function("window.Bokeh?.Panel !== undefined", timeout=90_000)
        run(page, 1)
        lab = page.locator(".playground")
        expect(lab.get_by_role("table").first).to_contain_text("0.9000", timeout=90_000)
        expect(lab.locator("figure canvas").first).to_be_visible()
        lab.get_by_role("slider", name="Coupling").fill("0.5")
        expect(page.get_by_text(f"Python sees 0.5 over {transport}")).to_be_visible()
        run(page, 2)
        expect(lab.get_by_role("textbox", name="Target rate value")).to_have_value("0.97")
        expect(lab.get_by_role("table").first).to_contain_text("0.9700")


@pytest.mark.parametrize("transport", HOSTS)
def test_the_starter_notebook_draws_its_plots_and_its_lab(jupyter, browser, transport):
    starter = json.loads((ROOT / "assets" / "starter.ipynb").read_text(encoding="utf-8"))
    first, *rest = ("".join(cell["source"]) for cell in starter["cells"] if cell["cell_type"] == "code")
    with browser.new_context(viewport={"width": 1280, "height": 6000}) as context:
        page = context.new_page()
        folder = jupyter(page, f"starter-{transport}", f"{HOSTS[transport]}\n{first}", *rest)
        (folder / "race.pdf").unlink(missing_ok=True)
        run(page, 0)
        page.wait_for_function("window.Bokeh?.Panel !== undefined", timeout=90_000)
        for cell in range(1, len(rest) + 1):
            run(page, cell)
            expect(page.locator(".jp-Notebook .jp-InputPrompt").nth(cell)).to_have_text(
                f"[{cell + 1}]:", timeout=90_000
            )
        expect(page.locator(".playground").get_by_role("table").first).to_contain_text("SAPD", timeout=90_000)
        for cell, figures in (1, 2), (3, 2), (4, 1):
            expect(page.locator(".jp-CodeCell").nth(cell).locator(".bk-Figure")).to_have_count(figures)
        expect(page.locator("table.dataframe")).to_contain_text("diverges")
        expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
        assert (folder / "race.pdf").read_bytes().startswith(b"%PDF")
