"""The page with a server that is far away or slow, and a sweep that nobody watches."""

import json
import re

from playwright.sync_api import expect

from driving import hosting, serving
from gated import WAITS, write_gated


class Line:
    """Between a page and its server. It notes the requests, and can hold the replies back."""

    def __init__(self, window):
        self.requests, self.held = [], None
        window.page.route_web_socket(re.compile("/ws"), self.connect)

    def connect(self, socket):
        self.socket, server = socket, socket.connect_to_server()
        socket.on_message(lambda message: (self.note(message), server.send(message)))
        server.on_message(
            lambda message: socket.send(message) if self.held is None else self.held.append(message)
        )

    def note(self, message):
        if found := re.search(r'"\{\\".*\\"verb\\".*\}"', message):
            self.requests.append(json.loads(json.loads(found[0])))

    def hold(self):
        self.requests, self.held = [], []

    def release(self):
        held, self.held = self.held, None
        for message in held:
            self.socket.send(message)


def test_a_drag_does_not_wait_for_its_replies_and_other_moves_keep_their_order(server, new_window, visit):
    race = new_window()
    line = Line(race)
    # By the page's clock, the server is far away.
    race.page.add_init_script(
        "{const now = performance.now.bind(performance); performance.now = () => 1000 * now()}"
    )
    slider = race.go(server.url).page.get_by_role("slider", name="Coupling", exact=True)
    line.hold()
    for count in range(1, 9):
        slider.press("ArrowRight")
        race.until(lambda count=count: len(line.requests) == count)
    for _ in range(5):
        slider.press("ArrowRight")
    dragged = race.box("Coupling").input_value()
    race.box("Noise").fill("0.4")
    race.box("Noise").press("Enter")
    assert [each.get("follows") for each in line.requests] == [False] + [True] * 7
    line.release()
    assert race.settle().box("Coupling").input_value() == dragged and len(line.requests) == 9
    direct = visit().type("Coupling", dragged).type("Noise", 0.4)
    assert race.table() == direct.table() and race.data("plane", "paths") == direct.data("plane", "paths")


def test_a_slow_race_can_be_stopped_and_resumed(new_window, tmp_path):
    file, gate = write_gated(tmp_path)
    with serving("--methods", str(file)) as server:
        race = new_window().go(server.url)
        before = race.table()
        race.box("Stepsize").fill(WAITS)
        race.box("Stepsize").press("Enter")
        race.answered().press("Stop")
        expect(race.page.get_by_text("Stopped.")).to_be_visible()
        assert race.table() == before and race.box("Stepsize").input_value() == WAITS
        gate.touch()
        assert race.press("Resume").table()["GDA"]["Rate ρ"] == f"{abs(1 - 0.125 * (0.25 + 1j)):.4f}"
        race.page.goto("about:blank")


def test_a_sweep_rests_out_of_sight_and_ends_by_itself(server, new_window, tmp_path):
    (tmp_path / "index.html").write_text(
        f'<link rel="icon" href="data:,"><iframe src="{server.url}?preset=frontier-drag" width="1200" '
        'height="680"></iframe><div style="height: 5000px"></div>'
    )
    with hosting(tmp_path) as host:
        page = new_window()
        line = Line(page)
        page.page.goto(host.url)
        page.view = page.page.frame_locator("iframe")
        page.until(lambda: sum("swept" in each for each in line.requests) > 2)
        root = page.view.locator(".playground")
        # A browser may go on giving ticks to a frame that is out of sight, so these do, and quickly.
        root.evaluate("""() => {
          const began = performance.now.bind(performance)
          Object.assign(window, {ahead: 0, ticks: 0, cancelAnimationFrame: clearTimeout})
          performance.now = () => began() + ahead
          window.requestAnimationFrame = tick =>
            setTimeout(() => ((ahead += 200 * Boolean(window.hurry)), ticks++, tick()))
        }""")
        page.until(lambda: root.evaluate("() => ticks") > 5)
        page.page.evaluate("scrollTo(0, 3000)")
        root.evaluate("""root => new Promise(done =>
          new IntersectionObserver(seen => seen.at(-1).isIntersecting || done()).observe(root))""")
        root.evaluate("() => (window.hurry = true)")
        page.until(lambda: root.evaluate("() => ahead") > 20_000)
        asked = len(line.requests)
        page.until(lambda: root.evaluate("() => ahead") > 120_000)
        expect(page.button("Stop the sweep")).to_be_visible()
        assert len(line.requests) == asked
        page.page.evaluate("scrollTo(0, 0)")
        expect(page.button("Stop the sweep")).to_be_hidden()
        assert len(line.requests) > asked
