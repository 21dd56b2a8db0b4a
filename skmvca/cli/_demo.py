"""``skmvca demo``."""

from typing import TYPE_CHECKING, Any

import click

from . import _report

if TYPE_CHECKING:
    from ..report import Page

_FOLDS, _ALPHA = 5, 10
_MODEL = f"Ridge(alpha={_ALPHA}) on Morgan count fingerprints"


@click.command()
@_report.option
def demo(report: _report.ReportFile | None) -> None:
    """Score one model on random folds and on cluster folds.

    Uses measured solubilities that come with the package, and needs no file.
    """
    from sklearn.linear_model import Ridge
    from sklearn.metrics import r2_score, root_mean_squared_error
    from sklearn.model_selection import KFold, cross_val_predict
    from sklearn.pipeline import make_pipeline

    from .. import ClusterGroupSplitter, FingerprintTransformer
    from ..datasets import load_solubility

    smiles, solubility = load_solubility(return_X_y=True)
    model = make_pipeline(FingerprintTransformer(counts=True, sparse_output=True), Ridge(_ALPHA))
    splitters = {
        "Random folds": KFold(_FOLDS, shuffle=True, random_state=0),
        "Cluster folds": ClusterGroupSplitter(_FOLDS),
    }
    click.echo(
        f"Predicting the solubility (log mol/L) of {len(smiles):,} molecules by\n{_MODEL}.\n"
        f"R2 and RMSE are pooled over the held-out predictions of {_FOLDS} folds.\n"
    )
    click.echo(f"{'':14}{'R2':>6}{'RMSE':>7}")
    scores = {}
    for name, splitter in splitters.items():
        predicted = cross_val_predict(model, smiles, solubility, cv=splitter)
        r2, error = r2_score(solubility, predicted), root_mean_squared_error(solubility, predicted)
        click.echo(f"{name:14}{r2:6.2f}{error:7.2f}")
        scores[name] = r2, error
    click.echo(
        "\nRandom folds test the model on close relatives of its training molecules; cluster\n"
        "folds keep relatives together. Read the second score as a stress test on unfamiliar\n"
        "chemistry, not as an unbiased forecast.\n\n"
        "Try your own data: skmvca split FILE --target COLUMN -o folds.csv"
    )
    if report:
        report.write(_page(smiles, solubility, splitters["Cluster folds"], scores))


def _page(smiles: Any, solubility: Any, splitter: Any, scores: dict[str, tuple]) -> "Page":
    import numpy as np
    import pandas as pd

    from ..report import split_page

    folds = np.empty(len(smiles), dtype=int)
    for fold, (_, test) in enumerate(splitter.split(smiles, solubility)):
        folds[test] = fold
    page = split_page(smiles, folds, pd.DataFrame({"solubility (log mol/L)": solubility}))
    page.title += ": aqueous solubility"
    results = " and ".join(
        f"R² {r2:.2f} (RMSE {error:.2f} log mol/L) on {name.lower()}"
        for name, (r2, error) in scores.items()
    )
    page.verdict.insert(1, f"{_MODEL} scores {results}, pooled over the folds.")
    page.settings["Data"] = "Huuskonen, J. Chem. Inf. Comput. Sci. 2000, 40, 773"
    return page
