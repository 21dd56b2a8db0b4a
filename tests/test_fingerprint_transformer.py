"""FingerprintTransformer against raw RDKit and scikit-learn's conventions."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from rdkit import Chem
from rdkit.Chem import MACCSkeys, rdChemReactions
from rdkit.Chem import rdFingerprintGenerator as generators
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from skmvca import FingerprintTransformer
from skmvca.datasets import load_solubility

ALL_SMILES, ALL_LABELS = load_solubility(return_X_y=True)
SMILES = [*ALL_SMILES[::40], "C[C@H](N)C(=O)O", "C/C=C/C", "CC(=O)[O-].[Na+]", "C"]
REACTIONS = ["CCO>>CC=O", "CCO.CS(=O)(=O)Cl>c1ccncc1>CCOS(C)(=O)=O", "N.[Cu]>>N->[Cu]"]
GENERATORS = {
    "morgan": lambda **options: generators.GetMorganGenerator(radius=2, **options),
    "feature_morgan": lambda **options: generators.GetMorganGenerator(
        radius=2, atomInvariantsGenerator=generators.GetMorganFeatureAtomInvGen(), **options
    ),
    "rdkit": generators.GetRDKitFPGenerator,
    "atom_pair": generators.GetAtomPairGenerator,
    "topological_torsion": generators.GetTopologicalTorsionGenerator,
}


def fingerprints(X, *args, **params):
    matrix = FingerprintTransformer(*args, **params).fit_transform(X)
    return matrix.toarray() if params.get("sparse_output") else matrix


def raw_rdkit(generator, counts=False, smiles=SMILES):
    make = generator.GetCountFingerprintAsNumPy if counts else generator.GetFingerprintAsNumPy
    return [make(Chem.MolFromSmiles(text)) for text in smiles]


def raw_reactions(make, reactions, n_bits):
    params = rdChemReactions.ReactionFingerprintParams()
    params.fpSize = n_bits
    return [make(rdChemReactions.ReactionFromSmiles(text), params).ToList() for text in reactions]


@pytest.mark.parametrize("sparse_output", [False, True])
@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("kind", GENERATORS)
def test_equals_raw_rdkit(kind, counts, sparse_output):
    found = fingerprints(SMILES, kind, counts=counts, sparse_output=sparse_output)
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, raw_rdkit(GENERATORS[kind](fpSize=2048), counts))


@pytest.mark.parametrize("kind", [kind for kind in GENERATORS if kind != "rdkit"])
def test_chirality_equals_raw_rdkit(kind):
    found = fingerprints(SMILES, kind, include_chirality=True)
    np.testing.assert_array_equal(found, raw_rdkit(GENERATORS[kind](includeChirality=True)))


@given(st.integers(16, 3_000), st.integers(0, 4), st.booleans(), st.booleans())
def test_any_size_and_radius_equal_raw_rdkit(n_bits, radius, counts, sparse_output):
    found = fingerprints(
        SMILES, n_bits=n_bits, radius=radius, counts=counts, sparse_output=sparse_output
    )
    generator = generators.GetMorganGenerator(radius=radius, fpSize=n_bits)
    np.testing.assert_array_equal(found, raw_rdkit(generator, counts))


def test_maccs_equals_raw_rdkit():
    expected = [MACCSkeys.GenMACCSKeys(Chem.MolFromSmiles(smiles)).ToList() for smiles in SMILES]
    np.testing.assert_array_equal(fingerprints(SMILES, "maccs"), expected)


@pytest.mark.parametrize("n_bits", [100, 4096])
@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("auto", rdChemReactions.CreateStructuralFingerprintForReaction),
        ("difference", rdChemReactions.CreateDifferenceFingerprintForReaction),
    ],
)
def test_reactions_equal_raw_rdkit(kind, make, n_bits):
    objects = [rdChemReactions.ReactionFromSmiles(text) for text in REACTIONS]
    expected = raw_reactions(make, REACTIONS, n_bits)
    np.testing.assert_array_equal(fingerprints(REACTIONS, kind, n_bits=n_bits), expected)
    np.testing.assert_array_equal(fingerprints(objects, kind, n_bits=n_bits), expected)


def test_the_papers_reactions_equal_raw_rdkit(data_dir):
    table = pd.read_csv(data_dir / "paper" / "uspto2000.csv")[::4]
    reactions = table["reactants"] + ">>" + table["product"]
    make = rdChemReactions.CreateStructuralFingerprintForReaction
    expected = raw_reactions(make, reactions, 4096)
    np.testing.assert_array_equal(fingerprints(reactions, n_bits=4096), expected)


@pytest.mark.parametrize("kind", ["structural", "difference"])
def test_the_spelling_and_agents_of_a_reaction_do_not_matter(kind):
    spellings = [
        "c1ccccc1CO>>c1ccccc1C=O",
        "C1=CC=CC=C1CO>>C1=CC=CC=C1C=O",
        "c1ccccc1[CH2:1][OH:2]>>c1ccccc1[CH:1]=[O:2]",
        "c1ccccc1CO[H]>ClCCl>c1ccccc1C=O",
    ]
    assert len(np.unique(fingerprints(spellings, kind), axis=0)) == 1


def test_the_reverse_reaction_has_the_opposite_difference():
    forward, back = fingerprints(["CCO>>CC=O", "CC=O>>CCO"], "difference", dtype=np.int8)
    assert forward.min() < 0 < forward.max()
    np.testing.assert_array_equal(forward, -back)


def test_every_notation_gives_the_same_bits():
    ethanol = Chem.MolFromSmiles("CCO")
    X = [" CCO ", "CCO |$a;b;c$|", Chem.MolToInchi(ethanol), ethanol, Chem.AddHs(ethanol)]
    np.testing.assert_array_equal(fingerprints(X), fingerprints(["CCO"] * len(X)))


def test_standardizing_removes_stereocentres_that_only_atom_maps_make():
    X = ["[CH3:1][C@H]([CH3:2])O", "CC(C)O"]
    mapped, plain = fingerprints(X, include_chirality=True, standardize=True)
    np.testing.assert_array_equal(mapped, plain)


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        np.array,
        lambda X: np.array(X)[:, None],
        lambda X: pd.Series(X, index=range(len(X), 0, -1)),
        lambda X: pd.DataFrame({"smiles": X}),
        pl.Series,
        lambda X: pl.DataFrame({"smiles": X}),
    ],
)
def test_every_container_gives_the_same_bits(container):
    np.testing.assert_array_equal(fingerprints(container(SMILES)), fingerprints(SMILES))


@pytest.mark.parametrize(
    ("X", "params", "message"),
    [
        (["CCO", "bad", None, ""], {}, r"(?s)rows 1, 2 and 3.*syntax error.*missing.*empty"),
        (["CC O"], {}, "row 0"),
        (["C"] * 700 + ["bad"], {}, "row 700"),
        ("CCO", {}, "one string"),
        ([], {}, "no rows"),
        (np.ones((3, 4)), {}, "single column"),
        (["C", "C>>N"], {"on_error": "ignore"}, "row 0 is a molecule and row 1 is a reaction"),
        (["C>>N"], {"kind": "morgan"}, "holds reactions"),
        (["C"], {"kind": "difference"}, "holds molecules"),
        (["C"], {"kind": "ecfp"}, "kind must be"),
        (["C"], {"n_bits": 0}, "n_bits must be"),
        (["C"], {"radius": -1}, "radius must be"),
        (["C"], {"counts": "yes"}, "counts must be"),
        (["C"], {"on_error": "drop"}, "on_error must be"),
        (["C"], {"kind": "maccs", "counts": True}, "bits only"),
        (["C"], {"kind": "rdkit", "include_chirality": True}, "include_chirality"),
        (["C>>N"], {"n_bits": 101}, "even"),
        (["C"], {"on_error": "nan", "dtype": int}, "float type"),
        (["C"], {"counts": True, "dtype": bool}, "for counts"),
        (["C"], {"sparse_output": True, "dtype": np.float16}, "float16"),
        (["C>>N"], {"kind": "difference", "dtype": np.uint8}, "signed"),
        (["C", "C" * 300], {"counts": True, "dtype": np.uint8}, "row 1.*does not fit uint8"),
    ],
)
def test_bad_input_gets_one_clear_error(X, params, message, capfd):
    with pytest.raises(ValueError, match=message):
        fingerprints(X, **params)
    assert capfd.readouterr().err == ""


def test_the_kind_chosen_at_fit_holds():
    with pytest.raises(ValueError, match="holds reactions"):
        FingerprintTransformer().fit(["CCO"]).transform(REACTIONS)


def test_only_fingerprints_that_list_subgraphs_refuse_a_dense_cluster():
    cluster = Chem.RWMol()
    for index in range(12):
        cluster.AddAtom(Chem.Atom("Fe"))
        for other in range(index):
            cluster.AddBond(index, other, Chem.BondType.SINGLE)
    ferrocene = "[Fe]12345678(C9C1C2C3C94)C1C5C6C7C81"
    assert fingerprints([cluster]).any()
    with pytest.raises(ValueError, match=r"in row 1:\n.*densely connected"):
        fingerprints([ferrocene, cluster], "rdkit")


@pytest.mark.parametrize("sparse_output", [False, True])
@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize(("on_error", "mark"), [("nan", np.nan), ("ignore", 0)])
def test_bad_rows_can_be_kept_and_marked(on_error, mark, counts, sparse_output):
    params = {"counts": counts, "sparse_output": sparse_output}
    found = fingerprints(["bad", "CCO", None, "CCN"], on_error=on_error, **params)
    np.testing.assert_array_equal(found[[1, 3]], fingerprints(["CCO", "CCN"], **params))
    np.testing.assert_array_equal(found[[0, 2]], np.full((2, 2048), mark))


def test_a_warning_can_list_the_bad_rows():
    with pytest.warns(UserWarning, match="row 1"):
        found = fingerprints(["CCO", "bad"], on_error="warn")
    assert found.any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("counts", [False, True])
def test_sparse_output_never_builds_the_dense_matrix(counts):
    X, n_bits = ["CCO"] * 1_900, 2**15
    transformer = FingerprintTransformer(
        n_bits=n_bits, counts=counts, dtype=np.uint8, sparse_output=True
    )
    tracemalloc.start()
    matrix = transformer.fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) * n_bits / 5
    assert (matrix.format, matrix.dtype, matrix.indices.dtype) == ("csr", np.uint8, np.int32)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_pickled_and_parallel_transformers_give_the_same_bits(backend):
    X = [*ALL_SMILES, *map(Chem.MolFromSmiles, ALL_SMILES[:800])]
    fitted = FingerprintTransformer(dtype=np.uint8).fit(X)
    copy = pickle.loads(pickle.dumps(fitted)).set_params(n_jobs=2)
    with parallel_config(backend=backend):
        np.testing.assert_array_equal(copy.transform(X), fitted.transform(X))


def test_few_rows_start_no_processes(monkeypatch):
    monkeypatch.delattr("skmvca.chemistry._batches.Parallel")
    assert len(fingerprints(ALL_SMILES[:100], n_jobs=-1)) == 100


def test_progress_goes_to_standard_error(capsys):
    fingerprints(SMILES, verbose=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Fingerprints" in err


def test_frames_come_out_with_names_and_the_index():
    frame = pd.DataFrame({"smiles": ["CCO", "CCN"], "ph": [7.0, 2.0]}, index=[9, 4])
    transformer = FingerprintTransformer(n_bits=16)
    names = [f"morgan_{n}" for n in range(16)]
    assert clone(transformer).set_output(transform="polars").fit_transform(["C"]).columns == names
    for column in ("smiles", ["smiles"]):
        both = make_column_transformer(
            (transformer, column), remainder="passthrough", verbose_feature_names_out=False
        )
        table = both.set_output(transform="pandas").fit_transform(frame)
        assert (list(table.columns), list(table.index)) == ([*names, "ph"], [9, 4])
        np.testing.assert_array_equal(table[names], transformer.fit_transform(["CCO", "CCN"]))


def test_parameters_can_be_searched():
    model = make_pipeline(FingerprintTransformer(sparse_output=True), Ridge())
    grid = {"fingerprinttransformer__radius": [0, 2]}
    search = GridSearchCV(model, grid, cv=2, error_score="raise")
    scores = search.fit(ALL_SMILES[::10], ALL_LABELS[::10]).cv_results_["mean_test_score"]
    assert scores[0] != scores[1]


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        FingerprintTransformer().transform(["CCO"])


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
    ],
)
def test_scikit_learn_checks_that_need_no_numeric_input(check):
    getattr(estimator_checks, check)("FingerprintTransformer", FingerprintTransformer())


def test_fitting_changes_no_parameter_and_rows_are_independent():
    transformer = FingerprintTransformer()
    params = transformer.get_params()
    whole = transformer.fit_transform(SMILES)
    assert transformer.get_params() == params
    np.testing.assert_array_equal(transformer.transform(SMILES[::-3]), whole[::-3])


@pytest.mark.parametrize("standardize", [False, True])
def test_stereochemistry_survives_every_notation(standardize):
    mol = Chem.MolFromSmiles("C/C=C\\[C@H](N)C(=O)[O-].[Na+]")
    forms = [
        Chem.MolToSmiles(mol),
        mol,
        Chem.AddHs(mol),
        pickle.loads(pickle.dumps(mol)),
        Chem.MolFromMolBlock(Chem.MolToMolBlock(mol)),
        Chem.MolToInchi(mol),
    ]
    isomers = ["C/C=C/[C@H](N)C(=O)[O-].[Na+]", "C/C=C\\[C@@H](N)C(=O)[O-].[Na+]"]
    X = fingerprints(forms + isomers, include_chirality=True, standardize=standardize)
    assert (X[0] == X).all(axis=1).tolist() == [True] * len(forms) + [False] * len(isomers)


@pytest.mark.parametrize("kind", GENERATORS)
def test_salts_and_metal_complexes_equal_raw_rdkit(kind, data_dir):
    column = pd.read_csv(data_dir / "labelled" / "tox21.csv")["smiles"]
    smiles = [text for text in column[::10] if "[" in text and Chem.MolFromSmiles(text)]
    expected = raw_rdkit(GENERATORS[kind](), smiles=smiles)
    np.testing.assert_array_equal(fingerprints(smiles, kind), expected)
