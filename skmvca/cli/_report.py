"""The option ``--report``, which also writes the result as an HTML page."""

import functools
import hashlib
import shlex
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .._extras import import_extra
from ._messages import say
from ._options import Command

if TYPE_CHECKING:
    from ..report import Page
    from ..splitting import LeakageReport
    from ._dataset import Dataset


@dataclass
class ReportFile:
    """Where the page goes, and the warnings that its reader would otherwise never see."""

    path: str
    warnings: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)

    def describe_input(
        self, dataset: "Dataset", path: str, lack: str = "readable structure"
    ) -> None:
        """Record which rows took part, and a checksum if `path` is a file on disk."""
        table = dataset.table
        if len(left_out := table.cells.index.difference(dataset.lines)):
            self.warnings.append(
                f"{len(left_out):,} of {len(table.cells):,} rows have no {lack} and took no part: "
                f"{table.locate(left_out)}."
            )
        self.settings["Input"] = table.source
        if path != "-" and Path(path).is_file():
            with open(path, "rb") as file:
                self.settings["SHA-256 of input"] = hashlib.file_digest(file, "sha256").hexdigest()

    def write_split(self, dataset: "Dataset", parts: Any, y: Any, leakage: "LeakageReport") -> None:
        """Write the page on a file's folds or sets."""
        from ..report import split_page

        smiles = dataset.structure_text()
        self.write(split_page(dataset.structures, parts, y, leakage=leakage, structures=smiles))

    def write(self, page: "Page") -> None:
        """Add what it takes to repeat the run, and write the page."""
        if "Input" in self.settings:
            page.title += f": {Path(self.settings['Input']).name}"
        page.warnings += dict.fromkeys(self.warnings)
        page.settings = {"Command": _command_line(), **self.settings, **page.settings}
        page.write(self.path)
        say(f"Wrote the report {self.path}.")


def option(command: Command) -> Command:
    """Give a command the option, as `report`: a ReportFile, or None."""

    @click.option(
        "--report",
        metavar="FILE.html",
        help="Also write one self-contained page with plots. Needs matplotlib.",
    )
    @functools.wraps(command)
    def with_report(report: str | None, **options: Any) -> None:
        if report is None:
            return command(report=None, **options)
        _check(report)
        file, show = ReportFile(report), warnings.showwarning

        def show_and_keep(message: Warning | str, *details: Any, **more: Any) -> None:
            file.warnings.append(" ".join(str(message).split()))
            show(message, *details, **more)

        with warnings.catch_warnings():
            warnings.showwarning = show_and_keep
            return command(report=file, **options)

    return with_report


def _check(path: str) -> None:
    """Refuse, before any long work, a report that could not be made."""
    from ..tables import check_writable

    # This also keeps a slip such as `--report data.csv` from replacing the data.
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the name must end in .html.", param_hint="'--report'")
    check_writable(path)
    import_extra("matplotlib", "plot")


def _command_line() -> str:
    """Spell the running command, with every option that has a value, given or not."""
    context = click.get_current_context()
    words = ["skmvca", str(context.command.name)]
    for parameter in context.command.params:
        value: Any = context.params.get(str(parameter.name))
        values = list(value) if parameter.multiple or parameter.nargs == -1 else [value]
        for each in values:
            if not isinstance(parameter, click.Option):
                words.append(str(each))
            elif parameter.is_flag:
                words += parameter.opts[-1:] if each else parameter.secondary_opts
            elif each not in (None, ""):
                text = ",".join(map(str, each)) if isinstance(each, tuple) else str(each)
                words += [parameter.opts[-1], text]
    return shlex.join(words)
