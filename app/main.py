"""For `panel serve app`."""

from saddle_playground import page

page().servable()
