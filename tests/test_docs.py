"""The examples in the docstrings and the manual run, and print what they say."""

import doctest
import inspect
import re
import runpy
import sys
from pathlib import Path

import jedi
import pytest

import featsel
import featsel.dask
from support import PLAIN

ROOT = Path(__file__).parents[1]
MODULES = [
    featsel,
    featsel.datasets,
    featsel.metrics,
    featsel.models,
    featsel.preprocessing,
    featsel.plot,
    featsel.study,
    featsel.dask,
]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]


def check(text, name):
    test = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, name, name, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed


@pytest.mark.parametrize("item", list(filter(callable, PUBLIC)))
def test_docstring(item):
    assert item.__doc__
    check(item.__doc__, item.__name__)


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=str)
def test_page(page):
    check(page.read_text(encoding="utf-8"), page.name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("demo", "30 planted"),
        ("genes", "Accuracy: 96%"),
        ("text", "Accuracy on new documents: 100%"),
        ("table", "MRMR keeps 4 of 7"),
    ],
)
def test_example(name, expected, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert expected in capsys.readouterr().out


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run docs/make_reference.py"


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=str)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


PARAMETERS = runpy.run_path(str(ROOT / "docs" / "write_parameters.py"))


@pytest.mark.parametrize("cls", PARAMETERS["estimators"]())
def test_an_editor_sees_what_help_sees(cls):
    assert inspect.getdoc(cls) == PARAMETERS["docstring"](cls), "run docs/write_parameters.py"
    home = next(own.__name__ for own in MODULES if cls.__name__ in own.__all__)
    script = jedi.Script(
        f"import {home}\n{home}.{cls.__name__}(", environment=jedi.InterpreterEnvironment()
    )
    (call,) = script.get_signatures()
    assert {own.name for own in call.params} == set(inspect.signature(cls).parameters)
    assert call.docstring(raw=True) == inspect.getdoc(cls)


@pytest.mark.parametrize("item", list(filter(callable, PUBLIC)))
def test_the_source_can_be_found(item):
    assert item.__name__ in inspect.getsource(item)


def test_the_table_of_selectors_shows_their_capabilities():
    listed = set()
    for line in re.findall(r"(?m)^\| `.*", (ROOT / "docs" / "selectors.md").read_text("utf-8")):
        names, _, *cells = line.split("|")[1:-1]
        for name in re.findall(r"`(\w+)`", names):
            own = getattr(featsel, name)().capabilities
            expected = [own.gaps, own.nominal, own.weights, "regression" in own.tasks, own.pvalues]
            assert ["yes" in cell for cell in cells] == expected, name
            listed.add(name)
    assert listed == {cls.__name__ for cls in PLAIN}
