"""The export's Python against the server's: every preset and action of every lab, point by point."""

import base64
import json
import re

import numpy as np
import pytest

from driving import Playground, hosting
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Packer
from saddle_playground.labs.catalogue import LABS, Catalogue

CATALOGUE = Catalogue()
NUMBER = re.compile(r"(\d+\.?\d*(?:e[-+]?\d+)?)")
PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
ASK = """request => new Promise(done => {
  const {worker} = Object.getOwnPropertySymbols(window).map(key => window[key]).find(each => each.worker)
  const [{port1, port2}, replies] = [new MessageChannel(), []]
  worker.postMessage({port: port2}, [port2])
  port1.onmessage = ({data}) => (replies.push(data), JSON.parse(data).progress || done(replies))
  port1.postMessage(request)
})"""


@pytest.fixture(scope="module")
def ask_both(browser, course):
    """Each host's finished answer to a request, without drawing it."""
    with hosting(course / "playground") as host, browser.new_context() as context:
        static = Playground(context.new_page()).go(host.url)

        def ask(**request):
            request |= {"id": 1, "showing": [request["lab"], "light"], "labs": {}, "shared": {}}
            served = map(Packer().pack, Visit(CATALOGUE).replies(request))
            return finished(static.page.evaluate(ASK, json.dumps(request))), finished(served)

        yield ask
        assert not static.problems


def finished(replies):
    whole, plots = {}, {}
    for text in replies:
        reply = json.loads(text, object_hook=as_array)
        plots |= {f"{plot}/{model}": patch for plot, model, patch in reply.pop("patches")}
        whole |= reply
    assert "failure" not in whole
    if ellipses := plots.get("plane/ellipses", {}).get("data"):
        # Rounding decides where a circle's outline starts, so an ellipse is known by its covariance.
        outlines = zip(ellipses.pop("xs"), ellipses.pop("ys"), strict=True)
        ellipses["shapes"] = [np.cov(xs[1:], ys[1:]) for xs, ys in outlines]
    return {key: whole[key] for key in whole.keys() - {"page", "figures", "preparing"}} | {"plots": plots}


def as_array(value):
    return np.frombuffer(base64.b64decode(value["float32"]), "<f4") if "float32" in value else value


def words_and_numbers(text):
    parts = NUMBER.split(text.replace("×10", "e").translate(PLAIN))
    return parts[::2], np.array(parts[1::2], float)


def differences(static, served, where=""):
    """The hosts' linear algebra differs in its rounding, so numbers may. Nothing else does."""
    if isinstance(served, dict) and static.keys() == served.keys():
        return [found for key in served for found in differences(static[key], served[key], f"{where}/{key}")]
    if isinstance(served, list) and len(static) == len(served):
        pairs = enumerate(zip(static, served, strict=True))
        return [found for index, pair in pairs for found in differences(*pair, f"{where}/{index}")]
    if isinstance(served, np.ndarray | float) and np.shape(static) == np.shape(served):
        scale = np.max(np.abs(served), initial=0, where=np.isfinite(served))
        apart = ~np.isclose(static, served, rtol=1e-5, atol=1e-6 * scale, equal_nan=True)
        static, served, same = np.array(static)[apart], np.array(served)[apart], not apart.any()
    elif isinstance(served, str):
        (words, numbers), (served_words, served_numbers) = map(words_and_numbers, (static, served))
        same = words == served_words and np.allclose(numbers, served_numbers, rtol=1e-6, atol=1e-13)
    else:
        same = not isinstance(served, dict | list | np.ndarray) and static == served
    return [] if same else [f"{where}: {static!r:.200} against {served!r:.200}"]


@pytest.mark.parametrize(
    "lab, preset", [(lab, each.key) for lab in LABS for each in CATALOGUE.lab(lab).presets]
)
def test_a_preset(ask_both, lab, preset):
    static, served = ask_both(verb="preset", lab=lab, values={}, preset=preset)
    assert static["caption"]["preset"] == preset
    assert not (found := differences(static, served)), "\n".join(found)


@pytest.mark.parametrize("lab, action", [(lab, name) for lab in LABS for name in CATALOGUE.lab(lab).actions])
def test_an_action(ask_both, lab, action):
    offering = CATALOGUE.lab(lab)
    states = (offering.with_preset(offering.defaults, each) for each in (offering.opening, *offering.presets))
    state = next(filter(offering.actions[action].shown, states), offering.first_state)
    static, served = ask_both(verb="action", lab=lab, values=state.texts(), action=action)
    assert not (found := differences(static, served)), "\n".join(found)
