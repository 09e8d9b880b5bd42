"""States to and from the query of a link, and the snippet or a lesson's block that embeds one."""

import html
import ipaddress
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl, quote_plus, urlsplit, urlunsplit

from saddle_playground.parsing.text import quoted

from .fields import Upload
from .lab import Lab
from .state import State

VERSION = "1"
LONGEST_QUERY = 40_000
LONGEST_VALUE = 12_000
"""Once encoded. A longer value stays out of links."""
LONGEST_SENT = 1500
"""Web servers refuse long addresses, so a longer value goes after the #, which a browser does not send."""


def read_query(query: str) -> tuple[dict[str, str], list[str]]:
    """Each parameter's text by its lower-case name, and notices about the link as a whole."""
    if len(query) > LONGEST_QUERY:
        return {}, [f"The link is longer than the limit of {LONGEST_QUERY:,} characters, so it was ignored."]
    pairs = parse_qsl(query.removeprefix("?").replace("#", "&"), keep_blank_values=True)
    # A link copied out of HTML source has &amp; between its parameters.
    texts = {name.strip().lower().removeprefix("amp;"): text for name, text in pairs}
    version = texts.pop("v", VERSION).strip()
    newer = f"Link parameter v: format {quoted(version)} is unknown here, so the picture may differ."
    return texts, [] if version == VERSION else [newer]


def sweeps(lab: Lab, state: State, texts: Mapping[str, str]) -> bool:
    """Unless a link says, its preset's slider sweeps if the link gives that slider no value."""
    sweep = (preset := lab.preset(state.preset)) and preset.sweep
    return state.sweep if "sweep" in texts else bool(sweep and sweep[0] not in texts)


def write_query(lab: Lab, state: State) -> tuple[str, list[str]]:
    """Every value spelled out, so that a link outlives the defaults; and the names of what does not fit."""
    parts, left_out = [f"v={VERSION}&lab={lab.key}"], []
    long_parts: list[str] = []
    for name, field in state.fields().items():
        text = field.text(getattr(state, name))
        part = f"{_escaped(name)}={_escaped(field.in_link(text)[: LONGEST_VALUE + 1])}"
        if not isinstance(field, Upload) and len(part) <= LONGEST_VALUE:
            (parts if len(part) <= LONGEST_SENT else long_parts).append(part)
        elif text and field.shown(state):
            left_out.append(name)
    if left_out:
        parts.append(f"omitted={','.join(left_out)}")
    return "#".join(filter(None, map("&".join, (parts, long_parts)))), left_out


@lru_cache(256)
def _escaped(text: str) -> str:
    return quote_plus(text, safe=",")


def share(lab: Lab, state: State, address: str) -> dict[str, str]:
    """The link to a state on the site at `address`, its snippet, and what the sharer should know."""
    query, left_out = write_query(lab, state)
    figure = figure_block(lab, read_query(query)[0])
    try:
        site, reach = read_address(address)
    except ValueError as error:
        return {"link": "", "snippet": "", "figure": figure, "warning": str(error)}
    link = f"{site}?{query}"
    snippet = (
        f'<iframe src="{html.escape(link)}" title="Saddle Playground" width="100%" height="680" '
        'style="border: 0" allow="clipboard-write" loading="lazy"></iframe>'
    )
    warnings = [f"This link works only on {reach}. Enter the site's public address above."] if reach else []
    warnings += [
        f"The link leaves out your upload ({state.fields()[name].label}): send it separately."
        for name in left_out
    ]
    return {"link": link, "snippet": snippet, "figure": figure, "warning": " ".join(warnings)}


def figure_block(lab: Lab, linked: Mapping[str, str]) -> str:
    """A link for a lesson. People edit it, so it names only what differs from its preset, and no look."""
    fields = lab.defaults.fields()
    wanted = {
        name: text for name, text in linked.items() if name in fields and name not in ("embed", "theme")
    }
    texts = {"preset": wanted["preset"]} if wanted["preset"] or lab.opening else {}
    while True:  # naming one value can change what leaving out another means
        state = lab.read(texts)[0]
        found = state.replace(sweep=sweeps(lab, state, texts)).texts()
        differing = {
            n: text for n, text in wanted.items() if n not in texts and text != fields[n].in_link(found[n])
        }
        if not differing:
            break
        texts |= differing
    lines = (
        f"{name}: {text}".strip().replace("\n", "\n  ") for name, text in ({"lab": lab.key} | texts).items()
    )
    return "\n".join(("```figure", *lines, "```"))


def read_address(address: str) -> tuple[str, str]:
    """The site's address without a query and, unless it is public, where it can be reached."""
    address = address.strip()
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        valid = (
            parts.scheme in ("http", "https") and parts.port != 0 and not any(map(str.isspace, parts.netloc))
        )
    except ValueError:
        valid = False
    if not valid or not parts.hostname:
        raise ValueError(f"{quoted(address)} is not a web address such as https://example.edu/saddle/.")
    site = urlunsplit((parts.scheme, parts.netloc, parts.path.replace(" ", "%20") or "/", "", ""))
    return site, _reach(parts.hostname)


def _reach(host: str) -> str:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        local, nearby = host.rpartition(".")[2] == "localhost", host.endswith(".local") or "." not in host
    else:
        local, nearby = ip.is_loopback or ip.is_unspecified, ip.is_private
    return "this computer" if local else "this network" if nearby else ""
