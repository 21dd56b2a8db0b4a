"""``skmvca demo``."""

import click

_FOLDS = 5


@click.command()
def demo() -> None:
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
    model = make_pipeline(FingerprintTransformer(counts=True, sparse_output=True), Ridge(alpha=10))
    splitters = {
        "Random folds": KFold(_FOLDS, shuffle=True, random_state=0),
        "Cluster folds": ClusterGroupSplitter(_FOLDS),
    }
    click.echo(
        f"Predicting the solubility (log mol/L) of {len(smiles):,} molecules by ridge regression\n"
        f"on Morgan fingerprints, with {_FOLDS}-fold cross-validation.\n"
    )
    click.echo(f"{'':14}{'R2':>6}{'RMSE':>7}")
    for name, splitter in splitters.items():
        predicted = cross_val_predict(model, smiles, solubility, cv=splitter)
        r2, error = r2_score(solubility, predicted), root_mean_squared_error(solubility, predicted)
        click.echo(f"{name:14}{r2:6.2f}{error:7.2f}")
    click.echo(
        "\nRandom folds test the model on close relatives of its training molecules; cluster\n"
        "folds keep relatives together. Read the second score as a stress test on unfamiliar\n"
        "chemistry, not as an unbiased forecast.\n\n"
        "Try your own data: skmvca split FILE --target COLUMN -o folds.csv"
    )
