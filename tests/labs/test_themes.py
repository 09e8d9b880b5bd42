import importlib
import json
import re

import pytest
from bokeh.embed import json_item

from saddle_playground.framework.figures import THEMES
from saddle_playground.hosts.assets import asset
from saddle_playground.labs.catalogue import LABS


def renumbered(text):
    """Bokeh numbers its models in the order in which a process makes them."""
    ids = {}
    return json.loads(re.sub(r'"p\d+"', lambda found: str(ids.setdefault(found[0], len(ids))), text))


@pytest.mark.parametrize("lab", LABS)
def test_recoloured_figures_are_those_that_bokeh_makes_of_the_theme_itself(lab):
    figures = importlib.import_module(f"saddle_playground.labs.{lab}.figures").build(THEMES["dark"])
    direct = json.dumps({name: json_item(fig) for name, fig in figures.items()})
    assert renumbered(asset(lab, "dark")) == renumbered(direct)
