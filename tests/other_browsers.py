"""Start Firefox and WebKitGTK, and drive the page in them through WebDriver."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

from driving import free_port
from programs import program, running

FIND = """
const [selector, name] = arguments
const within = root =>
  [...root.querySelectorAll("*")].flatMap(e => [e, ...(e.shadowRoot ? within(e.shadowRoot) : [])])
const named = e => !name || [e.getAttribute("aria-label"), e.textContent.trim()].includes(name)
const found = within(document).filter(e => e.matches(selector) && named(e) && e.getClientRects().length)
"""
WATCH = """
window.problems = []
addEventListener("error", event => problems.push(event.message))
addEventListener("unhandledrejection", event => problems.push(String(event.reason)))
"""


@contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit(folder):
    """It has no headless mode, so it gets a virtual screen."""
    (browser, *_) = Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")
    inspector, port = free_port(), free_port()
    with ExitStack() as stack:
        screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
        display = stack.enter_context(running(*screen, stdout=subprocess.PIPE, text=True)).stdout.readline()
        environment = os.environ | {
            "DISPLAY": f":{display.strip()}",
            "WEBKIT_INSPECTOR_SERVER": f"127.0.0.1:{inspector}",
            # On x86-64, 2.50's in-place WebAssembly interpreter segfaults now and then. It has another.
            "JSC_useWasmIPInt": "0",
            **dict.fromkeys(("XDG_CACHE_HOME", "XDG_DATA_HOME"), str(folder)),
        }
        stack.enter_context(running(browser, "--automation", port=inspector, env=environment))
        target = f"--target=127.0.0.1:{inspector}"
        stack.enter_context(running(program("WebKitWebDriver"), f"--port={port}", target, port=port))
        driver = webdriver.Remote(f"http://127.0.0.1:{port}", options=webdriver.WebKitGTKOptions())
        driver.file_detector = webdriver.remote.file_detector.UselessFileDetector()  # the files are local
        yield stack.enter_context(driver)


class Window:
    """Finds things by role, label and `data-plot`, across shadow roots."""

    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        wait = WebDriverWait(self.driver, 120, 0.1, ignored_exceptions=[StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def _about(self, selector, expression, name=""):
        """The expression's value, where `found` is the visible elements that match."""
        return self.driver.execute_script(f"{FIND} return {expression}", selector, name)

    def all(self, selector, name=""):
        return self._about(selector, "found", name)

    def one(self, selector, name=""):
        return self.until(lambda: self.all(selector, name))[0]

    def texts(self, selector):
        return self._about(selector, "found.map(e => e.textContent)")

    def go(self, url):
        self.driver.get(url)
        return self.watch().settle()

    def reload(self):
        assert not self.problems
        self.driver.refresh()
        return self.watch().settle()

    def watch(self):
        self.driver.execute_script(WATCH)
        return self

    def settle(self):
        """Wait until Python has answered everything and every visible plot is drawn."""
        drawn = "found.length && found.every(plot => [...Bokeh.index].some(view => plot.contains(view.el)))"
        self.until(lambda: self._about("[aria-busy=false] [data-plot]", drawn))
        return self

    def press(self, name):
        self.one("button", name).click()
        return self

    def drag(self, element, *offsets):
        """From the first offset to the others, each in pixels from the element's centre."""
        mouse = webdriver.ActionChains(self.driver, duration=50)
        mouse.move_to_element_with_offset(element, *offsets[0]).click_and_hold()
        for offset in offsets[1:]:
            mouse.move_to_element_with_offset(element, *offset)
        mouse.release().perform()
        return self.settle()

    @property
    def problems(self):
        return [*self.driver.execute_script("return problems"), *filter(None, self.texts("[role=alert]"))]
