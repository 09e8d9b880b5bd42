import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from driving import COMMAND, EXPORT, Playground, free_port, hosting, launch, serving


@pytest.fixture(scope="module")
def browser():
    """For one file at a time, since no other test could run an event loop beside Playwright's."""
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


@pytest.fixture
def restartable(new_window):
    """A page on a server of its own, and a context within which that server is away."""
    page, command = new_window(), [*COMMAND, "--no-browser", "--port", free_port()]
    away = page.page.get_by_text("out of reach.")

    @contextmanager
    def restart():
        running.close()
        expect(away).to_be_visible()
        yield
        with page.page.expect_event("load", timeout=90_000):
            running.enter_context(serving(command=command))
        page.settle()

    with ExitStack() as running:
        yield page.go(running.enter_context(serving(command=command)).url), restart
        page.page.goto("about:blank")
    page.problems[:] = [problem for problem in page.problems if "ERR_CONNECTION" not in problem]


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A course's folder, with an export in `playground`."""
    folder = tmp_path_factory.mktemp("host") / "my course"
    subprocess.run([*EXPORT, folder / "playground"], check=True)
    return folder


@pytest.fixture
def host(course):
    with hosting(course.parent) as running:
        running.site = f"{running.url}my%20course/playground/"
        yield running
