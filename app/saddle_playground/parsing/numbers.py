"""Numbers as people write them."""

import re

DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)

GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. ]\d{3})+", re.ASCII)
