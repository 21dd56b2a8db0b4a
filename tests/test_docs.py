"""The code in the README, the manual, the docstrings and the examples runs as written."""

import doctest
import importlib
import inspect
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from numpydoc.docscrape import NumpyDocString

import skmvca
from skmvca import chemistry, datasets, plot, report, selection

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)

pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


def public_objects():
    """Return the public functions and classes, and the methods that we wrote, by name."""
    found = {}
    for module in (skmvca, chemistry, datasets, plot, report, selection):
        for name in module.__all__:
            if callable(item := getattr(module, name)):
                found[name] = item
                for attribute, method in inspect.getmembers(item, inspect.isroutine):
                    if not attribute.startswith("_") and is_ours(method):
                        found[f"{name}.{attribute}"] = method
    return found


def is_ours(method):
    return str(getattr(method, "__module__", "")).startswith("skmvca")


def documented_parameters(item):
    entries = NumpyDocString(inspect.getdoc(item) or "")["Parameters"]
    return [name.strip(" *\\") for entry in entries for name in entry.name.split(",")]


def read(path):
    return path.read_text(encoding="utf-8")


PUBLIC = public_objects()


@pytest.fixture
def prepare(request, tmp_path, monkeypatch):
    """Work in an empty folder with no windows, and never let a fetcher download."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")

    def prepare(code):
        if re.search(r"\bfetch_\w+\(", code):
            request.getfixturevalue("data_dir")

    yield prepare
    plt.close("all")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if PYTHON_BLOCK.search(read(page))], ids=lambda page: page.name
)
def test_page(page, prepare):
    text, namespace = read(page), {"__name__": "__main__"}
    for block in PYTHON_BLOCK.finditer(text):
        prepare(block[1])
        # The padding makes a traceback give the line of the page.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], page, "exec"), namespace)


@pytest.mark.parametrize(
    "script", sorted(ROOT.glob("examples/plot_*.py")), ids=lambda script: script.stem
)
def test_example_draws(script, prepare):
    prepare(read(script))
    runpy.run_path(script, run_name="__main__")
    assert plt.get_fignums()


@pytest.mark.parametrize(
    "source",
    [
        path.relative_to(ROOT)
        for path in sorted(ROOT.glob("skmvca/**/*.py"))
        if ">>> " in read(path)
    ],
    ids=str,
)
def test_docstring_examples(source, prepare):
    prepare(read(ROOT / source))
    module = importlib.import_module(".".join(source.with_suffix("").parts))
    # With no globals, an example must import all that it uses.
    results = doctest.testmod(module, globs={}, verbose=False)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("name", [name for name in PUBLIC if documented_parameters(PUBLIC[name])])
def test_docstring_matches_signature(name):
    signature = [key for key in inspect.signature(PUBLIC[name]).parameters if key != "self"]
    assert sorted(documented_parameters(PUBLIC[name])) == sorted(signature)


def test_reference_lists_every_public_name():
    listed = set(re.findall(r"^   (?:\w+\.)?(\w+)$", read(ROOT / "doc" / "api.rst"), re.MULTILINE))
    for module in (skmvca, datasets, plot, report, selection):
        assert {name for name in module.__all__ if callable(getattr(module, name))} <= listed
