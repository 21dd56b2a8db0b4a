"""Parsing, standardising and telling compounds apart."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.rdChemReactions import ChemicalReaction, ReactionFromSmiles
from scipy import sparse

from skmvca import FingerprintTransformer
from skmvca.chemistry import holds_structures, parse_structure, read_structures
from skmvca.datasets import load_solubility

SOLUBILITY = list(load_solubility().smiles)
PAMOIC_ACID = "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O"

# A form, and its neutral parent.
PARENTS = [
    ("OCC", "CCO"),
    ("[CH3:2][CH2:1][OH:7]", "CCO"),
    ("CC(=O)[O-].[Na+]", "CC(=O)O"),
    ("CC(=O)O[Na]", "CC(=O)O"),
    ("CC(=O)[O-].CC(=O)[O-].[Ca+2].O", "CC(=O)O"),
    ("CC(=O)O[Ca]OC(C)=O", "CC(=O)O"),
    ("[NH3+]CC(=O)[O-]", "NCC(=O)O"),
    ("c1cc[nH+]cc1.[Cl-]", "c1ccncc1"),
    ("C[NH2+]C.Cc1ccc(cc1)S(=O)(=O)[O-]", "CNC"),
    (f"CN1CCCN=C1C=Cc1cccs1.{PAMOIC_ACID}", "CN1CCCN=C1C=Cc1cccs1"),
    ("C1CNCCN1.OC(=O)CC(O)(CC(=O)O)C(=O)O", "C1CNCCN1"),
    ("[O-]C(=O)c1ccccc1O.C[N+](C)(C)CCO", "OC(=O)c1ccccc1O"),
    ("OC(=O)c1ccccc1.CCN(CC)CC", "OC(=O)c1ccccc1"),
    ("OP(=O)(O)[O-].[K+]", "OP(=O)(O)O"),
    ("CC(=O)O[Zn]OC(C)=O", "CC(=O)O"),
    ("NN.OS(=O)(=O)O", "NN"),
    ("CCCC(=O)O.CNCC(O)C(O)C(O)C(O)CO", "CCCC(=O)O"),
    ("[O-]c1ccccc1[N+](=O)[O-].[K+]", "Oc1ccccc1N(=O)=O"),
    ("C[N+](C)(C)C.[O-][Cl+3]([O-])([O-])[O-]", "C[N+](C)(C)C"),
    ("C[S+]([O-])c1ccccc1", "CS(=O)c1ccccc1"),
    ("C[S+2]([O-])([O-])C", "CS(C)(=O)=O"),
    ("CC[N-][N+]#N", "CCN=[N+]=[N-]"),
    ("CC([O-])=[N+](C)C", "CC(=O)N(C)C"),
    ("[H+].[Cl-]", "Cl"),
    ("[Na+].[Cl-].O", "[Cl-].[Na+]"),
]
SAME_COMPOUND = [
    *PARENTS,
    ("InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "CCO"),
    ("C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"),
    ("C/C=C/C", "C/C=C\\C"),
    ("[2H]C([2H])([2H])[13CH2]O", "CCO"),
    ("[2H]OC(=O)CCC.[2H]O[2H]", "CCCC(=O)O"),
    ("C[N+](C)(C)CC(=O)[O-]", "C[N+](C)(C)CC(=O)O.[Cl-]"),
    ("CCn1cc[n+](C)c1", "CC[n+]1ccn(C)c1"),
    ("Oc1ccccn1", "O=c1cccc[nH]1"),
    ("Cc1c[nH]cn1", "Cc1cnc[nH]1"),
    ("CC(=O)CC(C)=O", "CC(O)=CC(C)=O"),
    ("CC=C(C)O", "CCC(O)=C"),
    ("CC=NO", "CCN=O"),
    ("O=C1CC(=O)NC(=O)N1", "Oc1cc(O)nc(O)n1"),
    ("CC1=NN(c2ccccc2)C(=O)C1", "Cc1cc(=O)n(-c2ccccc2)[nH]1"),
    ("O=C1c2ccccc2Cc2ccccc12", "Oc1c2ccccc2cc2ccccc12"),
    ("CC(=O)CC(c1ccccc1)c1c(O)c2ccccc2oc1=O", "CC(=O)CC(c1ccccc1)C1C(=O)c2ccccc2OC1=O"),
    ("Oc1ccccn1.Nc1ccccc1", "Nc1ccccc1.O=c1cccc[nH]1"),
    ("CC(=O)O.CN>>CC(=O)NC", "[NH2:1][CH3:2].CC(=O)[O-].[Na+]>ClCCl>[CH3:2][NH:1]C(C)=O"),
    ("Oc1ccccn1.CI>>COc1ccccn1", "IC.O=C1C=CC=CN1>>COC1=CC=CC=N1"),
]
DIFFERENT_COMPOUNDS = [
    ("CC=CC", "C=CCC"),
    ("CCC=O", "C=CCO"),
    ("O=C1CCCC=C1", "O=C1CCC=CC1"),
    ("CC(=O)CO", "CC(O)C=O"),
    ("Oc1ccc(O)cc1", "O=C1C=CC(=O)C=C1"),
    ("C1CCC2CCCCC2C1", "C1CCC(C1)C1CCCC1"),
    ("CCCCCCCC(=O)CCCCCCCCC", "CCCCCCC(=O)CCCCCCCCCC"),
    ("c1ccncc1", "[O-][n+]1ccccc1"),
    ("[Na+].[Cl-]", "[K+].[Cl-]"),
    ("CC(=O)O[Cu]OC(C)=O", "CC(=O)O[Pd]OC(C)=O"),
    (f"CNC.{PAMOIC_ACID}", f"CCN.{PAMOIC_ACID}"),
    ("CCO>>CC=O", "CC=O>>CCO"),
    ("CC=CC>>CCCC", "C=CCC>>CCCC"),
    ("CC(=O)O.CN>>CC(=O)NC", "CC(=O)Cl.CN>>CC(=O)NC"),
]
AWKWARD_MOLECULES = [
    *(form for pair in SAME_COMPOUND for form in pair if ">" not in form and "InChI" not in form),
    "CCCN.CCCO",
    "CC=CC.C=CCC",
    "[O-]C(=O)C[N+](C)(C)CCC(=O)[O-].[Na+]",
    "[SbH6+3]",
]


def respell(smiles, seed):
    mol = Chem.MolFromSmiles(smiles)
    maps = np.random.default_rng(seed).permutation(mol.GetNumAtoms())
    for atom, number in zip(mol.GetAtoms(), maps, strict=True):
        atom.SetAtomMapNum(int(number))
    return Chem.MolToRandomSmilesVect(mol, 1, randomSeed=seed + 1)[0]


@pytest.mark.parametrize(("form", "parent"), PARENTS)
def test_standardizing_gives_the_neutral_parent(form, parent):
    bits = read_structures([form, parent]).fingerprints.unpack()
    np.testing.assert_array_equal(bits[0], bits[1])
    if "." not in parent:
        np.testing.assert_array_equal(bits[:1], FingerprintTransformer().fit_transform([parent]))


@pytest.mark.parametrize("pair", SAME_COMPOUND)
def test_forms_of_one_compound_match(pair):
    assert read_structures(pair).compounds.tolist() == [0, 0]


@pytest.mark.parametrize("pair", DIFFERENT_COMPOUNDS)
def test_different_compounds_stay_apart(pair):
    assert sorted(read_structures(pair).compounds) == [0, 1]


@given(
    st.lists(st.sampled_from(AWKWARD_MOLECULES) | st.sampled_from(SOLUBILITY), min_size=1),
    st.integers(0, 10_000),
)
def test_neither_spelling_nor_row_order_matters(smiles, seed):
    order = np.random.default_rng(seed).permutation(len(smiles))
    expected = read_structures(smiles)[order]
    found = read_structures([respell(smiles[row], seed) for row in order])
    np.testing.assert_array_equal(found.compounds, expected.compounds)
    np.testing.assert_array_equal(found.fingerprints.data, expected.fingerprints.data)
    np.testing.assert_array_equal(found.as_written.data, expected.as_written.data)


@pytest.mark.parametrize(
    "X",
    [
        ["CCO"] * 600 + AWKWARD_MOLECULES + ["CCN"] * 600,
        [form for pair in SAME_COMPOUND for form in pair if ">" in form],
    ],
    ids=["molecules", "reactions"],
)
def test_fingerprints_equal_the_transformers(X):
    structures = read_structures(X, identify=False)
    assert structures.compounds is None
    for bits, standardize in [(structures.fingerprints, True), (structures.as_written, False)]:
        expected = FingerprintTransformer(standardize=standardize).fit_transform(X)
        np.testing.assert_array_equal(bits.unpack(), expected)


def test_bad_rows_keep_their_place():
    X = ["CCO", "bad", None, "OCC", ">100"]
    with pytest.raises(ValueError, match="rows 1, 2 and 4"):
        read_structures(X)
    structures = read_structures(X, on_error="ignore")
    assert list(structures.errors) == [1, 2, 4]
    assert structures.fingerprints.data.any(axis=1).tolist() == [True, False, False, True, False]
    assert structures.compounds.tolist() == [0, 1, 2, 0, 3]
    subset = structures[np.array([2, 3])]
    assert (len(subset), subset.errors) == (2, {0: "the value is missing"})


def test_every_row_may_be_bad():
    assert list(read_structures(["bad", None], on_error="ignore").errors) == [0, 1]


def test_processes_give_the_same_result():
    X = [*SOLUBILITY, *AWKWARD_MOLECULES, *SOLUBILITY[:700], "bad"]
    one, two = (read_structures(X, on_error="ignore", n_jobs=n_jobs) for n_jobs in (1, 2))
    assert list(two.errors) == [len(X) - 1]
    np.testing.assert_array_equal(one.compounds, two.compounds)
    np.testing.assert_array_equal(one.as_written.data, two.as_written.data)


def test_duplicates_in_real_data_include_those_that_inchi_finds(data_dir):
    smiles = pd.read_csv(data_dir / "labelled" / "BBBP.csv")["smiles"]
    structures = read_structures(smiles, on_error="ignore")
    assert len(structures.errors) == 11
    good = smiles.drop(index=list(structures.errors))
    connectivity = [Chem.MolToInchiKey(Chem.MolFromSmiles(text))[:14] for text in good]
    compounds = pd.Series(structures.compounds[good.index])
    assert compounds.groupby(connectivity).nunique().max() == 1
    assert compounds.nunique() > 0.95 * len(set(connectivity))


@pytest.mark.parametrize(
    "X",
    [
        [None, "CCO"],
        np.array(["CCO"]),
        [Chem.MolFromSmiles("C")],
        [ReactionFromSmiles("C>>N")],
        pd.Series([np.nan, "CCO"], index=[5, 2]),
        pd.DataFrame({"smiles": ["CCO"]}),
        pl.Series([None, "CCO"]),
        pl.DataFrame({"smiles": ["CCO"]}),
    ],
)
def test_columns_of_structures_are_recognised(X):
    assert holds_structures(X)


@pytest.mark.parametrize(
    "X",
    [
        [],
        [[0, 1]],
        np.ones((3, 1)),
        sparse.eye_array(3, format="csr"),
        pd.DataFrame({"a": [1.0], "b": [2.0]}),
        pl.DataFrame({"a": [1.0]}),
        None,
    ],
)
def test_other_data_is_not_taken_for_structures(X):
    assert not holds_structures(X)


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ("bad", "syntax error around position 2"),
        ("c1cccc1", "kekulize"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("CC O", "white space"),
        ("CC\nO", "white space"),
        ("CCé", "ASCII"),
        ("CC |oops|x", "white space"),
        ("CC>>C O", "white space"),
        ("CC>>", "reactants and products"),
        ("CC>>c1cccc1", "kekulize"),
        ("InChI=1S/bad", "InChI"),
        (" ", "empty"),
        (None, "missing"),
        (np.nan, "missing"),
        (pd.NA, "missing"),
        (7, "not int"),
        (Chem.Mol(), "no atoms"),
        (Chem.MolFromSmiles("c1cccc1", sanitize=False), "kekulize"),
        pytest.param("[Fe]" + "(C)" * 200, "(?i)valence", id="overflowing valence"),
        pytest.param("C" * 100_001, "characters; the limit", id="long text"),
        pytest.param("C" * 1_001, "1,001 atoms; the limit", id="long chain"),
        pytest.param("*" * 1_001, "1,001 atoms; the limit", id="wildcards"),
        pytest.param(Chem.MolFromSmiles("C" * 1_001), "atoms; the limit", id="large object"),
        pytest.param("C" * 600 + ">>" + "C" * 600, "atoms; the limit", id="large reaction"),
        pytest.param("C1CC1" * 201, "201 rings; the limit", id="many rings"),
        pytest.param("C1CC1" * 19_000, "rings; the limit", id="many closures"),
    ],
)
def test_bad_input_gets_a_reason_and_no_noise(item, reason, capfd):
    with pytest.raises(ValueError, match=reason):
        parse_structure(item)
    assert capfd.readouterr().err == ""


def test_peptides_and_macrocycles_are_within_the_limits():
    peptide = Chem.MolFromSequence("ACDEFGHIKLMNPQRSTVWY" * 5)
    cyclodextrin = "C9" + "OC1C(O)C(O)C(C(CO)O1)" * 8 + "C9"
    X = [peptide, Chem.AddHs(peptide), Chem.MolToSmiles(peptide), cyclodextrin]
    assert len(set(read_structures(X).compounds)) == 2
    assert FingerprintTransformer("rdkit").fit_transform(X).any(axis=1).all()


def test_a_dative_bond_is_no_reaction_arrow():
    assert isinstance(parse_structure("N.[Cu]>>N->[Cu]"), ChemicalReaction)
    assert isinstance(parse_structure("N->[Cu]"), Chem.Mol)


def test_the_callers_objects_are_left_alone():
    mol = Chem.MolFromSmiles("[CH3:1]C(=O)[O-].[Na+]")
    reaction = ReactionFromSmiles("[CH3:1]S(=O)(=O)[O-].[Na+]>>C1=CC=CC=C1")
    for item in (mol, reaction):
        before = item.ToBinary()
        read_structures([item])
        assert item.ToBinary() == before
