"""The examples in the docstrings and the manual run, and print what they say."""

import doctest
from pathlib import Path

import pytest

import featsel

ROOT = Path(__file__).parents[1]
MODULES = [
    featsel,
    featsel.datasets,
    featsel.metrics,
    featsel.models,
    featsel.preprocessing,
    featsel.plot,
    featsel.study,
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
