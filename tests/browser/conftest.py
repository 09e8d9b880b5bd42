import pytest
from playwright.sync_api import sync_playwright

from driving import Playground, launch, serving


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def new_window(browser):
    """Opens windows. A console error, an uncaught one or an outside request in any of them fails the test."""
    windows = []

    def open_window(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        windows.append(Playground(context.new_page()))
        return windows[-1]

    yield open_window
    problems = [problem for window in windows for problem in window.problems]
    for window in windows:
        window.page.context.close()
    assert not problems


@pytest.fixture
def visit(server, new_window):
    """Opens the served page at a query. A traceback on the server fails the test."""
    seen = len(server.log)
    yield lambda query="", **options: new_window(**options).go(f"{server.url}?{query}")
    assert "Traceback" not in "".join(server.log[seen:])
