import html
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saddle_playground.framework import links
from saddle_playground.labs.catalogue import Catalogue
from visiting import Visitor

RACE = Catalogue().lab("race")
FIELDS = RACE.defaults.fields()

# A link as format 1 writes it, and what it showed then. It must open the same in every later release.
STORED_LINK = (
    "v=1&lab=race&coupling=2&curvature=0.1&stepsize=0.2&momentum=0.9&noise=0.05&dual_stepsize=&seed=7&x0=1&y0=-1"
    "&steps=200&methods=gda,sapd&tuning=shared&expected=1&per_gradient=0&eigenvalues=0&ghost=&preset="
    "&hide=noise,frontier&theme=dark&embed=1"
)


def test_a_stored_link_of_format_1_opens_whole():
    visitor = Visitor(STORED_LINK)
    stored = dict(parse_qsl(STORED_LINK, keep_blank_values=True)[2:])
    assert stored.items() <= visitor.page["values"].items()
    assert not visitor.page["notices"]
    assert [visitor.table["SAPD"][column] for column in ("Rate ρ", "Measured")] == ["0.9071", "0.0409"]


@pytest.mark.parametrize(
    ("query", "name", "text"),
    [
        ("stepsize=0,25", "stepsize", "0.25"),
        ("stepsize=0,125", "stepsize", "0.125"),
        ("stepsize=1E-2", "stepsize", "0.01"),
        ("stepsize=1/4", "stepsize", "0.25"),
        ("coupling=1e+2", "coupling", "100"),
        ("coupling=1,500", "coupling", "1.5"),
        ("coupling=%E2%88%922", "coupling", "-2"),
        ("%20Coupling%20=%20.5%20", "coupling", "0.5"),
        ("a=1&amp;coupling=3", "coupling", "3"),
        ("steps=1,000", "steps", "1000"),
        ("steps=2 000", "steps", "2000"),
        ("methods=SAPD, Optimistic GDA", "methods", "sapd,optimistic"),
        ("methods=sapd+gda", "methods", "gda,sapd"),
        ("preset=Coupling_Dominates", "coupling", "2"),
        ("coupling=3&preset=coupling-dominates", "coupling", "3"),
        ("LAB=Race&embed", "embed", "1"),
        ("utm_source=x&fbclid=1&theme=DARK", "theme", "dark"),
    ],
)
def test_what_people_type_is_accepted(query, name, text):
    page = Visitor(query).page
    assert (page["values"][name], page["notices"]) == (text, [])


@pytest.mark.parametrize(
    "bad",
    [
        *(
            f"stepsize={text}"
            for text in ("abc", "nan", "inf", "0", "1e999", "1/0", "1_0", "1 2", "", "1,250")
        ),
        "steps=5001",
        "steps=2.5",
        "seed=-1",
        "methods=adam",
        "methods=",
        "preset=nope",
        "hide=nope",
        "ghost=steps%3D99999999",
        "lab=nope",
        "v=2",
    ],
)
def test_a_bad_parameter_is_named_and_the_good_ones_apply(bad):
    page = Visitor(f"coupling=2&{bad}&noise=0.5").page
    assert (page["values"]["coupling"], page["values"]["noise"]) == ("2", "0.5")
    (notice,) = page["notices"]
    assert notice.startswith(f"Link parameter {bad.partition('=')[0]}:")


def test_an_endless_link_is_refused():
    assert "limit" in Visitor("coupling=" + "9" * 10**6).page["notices"][0]


@given(
    st.dictionaries(st.sampled_from(list(FIELDS)), st.text() | st.floats().map(str) | st.integers().map(str))
)
def test_any_link_gives_a_state_that_its_own_link_gives_back(texts):
    state, errors = RACE.read(links.read_query(urlencode(texts))[0])
    assert errors.keys() <= texts.keys()
    assert all(len(message) < 300 for message in errors.values())
    assert RACE.read(links.read_query(links.write_query(RACE, state)[0])[0]) == (state, {})


@given(st.floats(-1000, 1000))
def test_a_number_survives_a_link_exactly(coupling):
    query, _ = links.write_query(RACE, RACE.defaults.replace(coupling=coupling))
    assert RACE.read(links.read_query(query)[0])[0].coupling == coupling


def share(address):
    return Visitor("seed=3").share(address, hide="noise,table", embed="1")


def test_a_shared_link_spells_out_every_value():
    made = share(" example.edu/my course/?old=1#top ")
    assert made["link"].startswith("https://example.edu/my%20course/?v=1&lab=race&")
    spelled = dict(parse_qsl(urlsplit(made["link"]).query, keep_blank_values=True))
    assert spelled.keys() == {"v", "lab", *FIELDS}
    assert (spelled["seed"], spelled["hide"], spelled["embed"], made["warning"]) == (
        "3",
        "noise,table",
        "1",
        "",
    )


def test_the_snippet_keeps_an_address_as_text():
    made = share('https://example.edu/"><script>alert(1)</script>')
    assert "<script" not in made["snippet"]
    assert html.unescape(re.search('src="([^"]*)"', made["snippet"])[1]) == made["link"]


@pytest.mark.parametrize(
    ("address", "warning"),
    [
        ("http://localhost:5006/", "only on this computer"),
        ("http://[::1]:5006/", "only on this computer"),
        ("http://192.168.1.4:5006/", "only on this network"),
        ("javascript:alert(1)", "not a web address"),
        ("file:///site/index.html", "not a web address"),
    ],
)
def test_share_says_where_a_link_will_not_work(address, warning):
    assert warning in share(address)["warning"]
