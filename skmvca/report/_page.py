"""The page, and how it becomes HTML."""

import platform
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import jinja2

from .. import __version__
from ..tables import write_atomically
from ._sections import Section

_LIBRARIES = ("rdkit", "scikit-learn", "numpy", "scipy", "numba", "fastcluster", "matplotlib")


@dataclass(repr=False)
class Page:
    """A report with its pictures inside. It has no scripts and loads nothing.

    :func:`split_page`, :func:`cluster_page` and :func:`dynamics_page` make one, which can be
    changed before it is written. Every string is shown as text, never read as HTML.

    Parameters
    ----------
    title : str
    verdict : list of str
        The result in words, a paragraph each.
    key_figures : dict of str to str
        Figures to show in large type, by their captions.
    sections : list
        The plots, tables and pairs of structures.
    warnings : list of str
        What the reader must know before trusting the result.
    settings : dict of str to str
        What it takes to repeat the run. The versions of the libraries follow them.

    Examples
    --------
    >>> from skmvca.report import Page
    >>> "<h1>IC50 &lt; 1 nM</h1>" in Page("IC50 < 1 nM").to_html()
    True
    """

    title: str
    verdict: list[str] = field(default_factory=list)
    key_figures: dict[str, str] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)

    def to_html(self) -> str:
        """Return the whole document."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        versions = {"skmvca": __version__, "Python": platform.python_version()}
        versions |= {name: version(name) for name in _LIBRARIES}
        return environment.get_template("page.html").render(page=self, versions=versions)

    def write(self, path: str | Path) -> None:
        """Write the document in one step, so that a failure leaves an earlier file whole.

        Parameters
        ----------
        path : str or Path
            The file to write.
        """
        with write_atomically(path) as file:
            # A file's name can hold bytes that are not text.
            file.write(self.to_html().encode(errors="replace"))
