import io

import pandas as pd
import pytest
from click.testing import CliRunner

from skmvca import cluster_sample
from skmvca.cli import main
from skmvca.datasets import load_solubility

SMILES = list(load_solubility(return_X_y=True)[0][::20])


def run(arguments):
    text = "\n".join(["smiles", "C1CC", *SMILES])
    return CliRunner().invoke(main, ["sample", "-", *arguments.split()], text)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("-k 3", {"n_clusters": 3}),
        ("--strategy random --seed 5", {"strategy": "random", "random_state": 5}),
    ],
)
def test_marks_the_picks_of_the_library_and_keeps_a_bad_row(arguments, options):
    picked = pd.read_csv(io.StringIO(run(f"-n 8 {arguments}").stdout))["picked"]
    assert picked.isna().tolist() == [True] + [False] * len(SMILES)
    assert (picked.index[picked == 1] - 1).tolist() == cluster_sample(SMILES, 8, **options).tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-n 66", "only 65 readable"), ("-n 2 -k 3", "cannot exceed --number"), ("", "--number")],
)
def test_refuses_impossible_numbers(arguments, message):
    result = run(arguments)
    assert result.exit_code != 0
    assert message in result.stderr
