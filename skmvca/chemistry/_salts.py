"""Judge which fragment of a salt or solvate is the compound."""

from enum import IntEnum
from functools import cache

from rdkit import Chem

from ._skeleton import skeleton_key


class Role(IntEnum):
    """What a fragment is likely to be. Of those present, the last is taken for the compound."""

    WATER_OR_PROTON = 0
    MINERAL = 1
    SOLVENT = 2
    OTHER_INORGANIC = 3
    SALT_FORMER = 4
    OTHER_ORGANIC = 5


# Size settles the choice among fragments of one role, so a counter-ion is listed if it can outweigh
# a drug, or if it is paired with compounds that are themselves listed.
_KNOWN_FRAGMENTS = {
    Role.WATER_OR_PROTON: {"water": "O"},
    Role.MINERAL: {
        "carbonate": "OC(=O)O",
        "hexafluoroantimonate": "F[Sb-](F)(F)(F)(F)F",
        "hexafluorophosphate": "F[P-](F)(F)(F)(F)F",
        "nitrate": "O[N+](=O)[O-]",
        "perchlorate": "OCl(=O)(=O)=O",
        "phosphate": "OP(=O)(O)O",
        "sulfate": "OS(=O)(=O)O",
        "tetrafluoroborate": "F[B-](F)(F)F",
    },
    Role.SOLVENT: {
        "acetone": "CC(C)=O",
        "acetonitrile": "CC#N",
        "chloroform": "ClC(Cl)Cl",
        "dichloromethane": "ClCCl",
        "dimethyl sulfoxide": "CS(C)=O",
        "dimethylformamide": "CN(C)C=O",
        "dioxane": "C1COCCO1",
        "ethanol": "CCO",
        "ethyl acetate": "CCOC(C)=O",
        "isopropanol": "CC(C)O",
        "methanol": "CO",
        "tetrahydrofuran": "C1CCOC1",
        "toluene": "Cc1ccccc1",
    },
    Role.SALT_FORMER: {
        # Acids
        "acetate": "CC(=O)O",
        "adipate": "OC(=O)CCCCC(=O)O",
        "ascorbate": "OCC(O)C1OC(=O)C(O)=C1O",
        "aspartate": "NC(CC(=O)O)C(=O)O",
        "benzoate": "OC(=O)c1ccccc1",
        "besylate": "OS(=O)(=O)c1ccccc1",
        "camsylate": "CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2",
        "citrate": "OC(=O)CC(O)(CC(=O)O)C(=O)O",
        "closylate": "OS(=O)(=O)c1ccc(Cl)cc1",
        "cyclamate": "OS(=O)(=O)NC1CCCCC1",
        "dibenzoyltartrate": "OC(=O)C(OC(=O)c1ccccc1)C(OC(=O)c1ccccc1)C(=O)O",
        "ditoluoyltartrate": "OC(=O)C(OC(=O)c1ccc(C)cc1)C(OC(=O)c1ccc(C)cc1)C(=O)O",
        "docusate": "CCCCC(CC)COC(=O)CC(C(=O)OCC(CC)CCCC)S(=O)(=O)O",
        "edisylate": "OS(=O)(=O)CCS(=O)(=O)O",
        "esylate": "CCS(=O)(=O)O",
        "formate": "OC=O",
        "fumarate and maleate": "OC(=O)C=CC(=O)O",
        "gentisate": "OC(=O)c1cc(O)ccc1O",
        "gluceptate": "OCC(O)C(O)C(O)C(O)C(O)C(=O)O",
        "gluconate": "OCC(O)C(O)C(O)C(O)C(=O)O",
        "glucuronate": "OC1OC(C(=O)O)C(O)C(O)C1O",
        "glutamate": "NC(CCC(=O)O)C(=O)O",
        "glutarate": "OC(=O)CCCC(=O)O",
        "glycolate": "OCC(=O)O",
        "hippurate": "OC(=O)CNC(=O)c1ccccc1",
        "isethionate": "OCCS(=O)(=O)O",
        "lactate": "CC(O)C(=O)O",
        "lactobionate": "OCC(O)C(OC1OC(CO)C(O)C(O)C1O)C(O)C(O)C(=O)O",
        "lauryl sulfate": "CCCCCCCCCCCCOS(=O)(=O)O",
        "malate": "OC(=O)CC(O)C(=O)O",
        "malonate": "OC(=O)CC(=O)O",
        "mandelate": "OC(=O)C(O)c1ccccc1",
        "mesylate": "CS(=O)(=O)O",
        "methyl sulfate": "COS(=O)(=O)O",
        "mucate": "OC(=O)C(O)C(O)C(O)C(O)C(=O)O",
        "napadisylate": "OS(=O)(=O)c1cccc2c1cccc2S(=O)(=O)O",
        "napsylate": "OS(=O)(=O)c1ccc2ccccc2c1",
        "oleate": "CCCCCCCCC=CCCCCCCCC(=O)O",
        "orotate": "OC(=O)c1cc(=O)[nH]c(=O)[nH]1",
        "oxalate": "OC(=O)C(=O)O",
        "palmitate": "CCCCCCCCCCCCCCCC(=O)O",
        "pamoate": "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O",
        "picrate": "Oc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]",
        "saccharinate": "O=C1NS(=O)(=O)c2ccccc12",
        "salicylate": "OC(=O)c1ccccc1O",
        "stearate": "CCCCCCCCCCCCCCCCCC(=O)O",
        "succinate": "OC(=O)CCC(=O)O",
        "tartrate": "OC(=O)C(O)C(O)C(=O)O",
        "teoclate": "Cn1c(=O)c2[nH]c(Cl)nc2n(C)c1=O",
        "tetraphenylborate": "c1ccccc1[B-](c1ccccc1)(c1ccccc1)c1ccccc1",
        "tosylate": "Cc1ccc(cc1)S(=O)(=O)O",
        "triflate": "OS(=O)(=O)C(F)(F)F",
        "triflimide": "FC(F)(F)S(=O)(=O)NS(=O)(=O)C(F)(F)F",
        "trifluoroacetate": "OC(=O)C(F)(F)F",
        "xinafoate": "OC(=O)c1ccc2ccccc2c1O",
        # Bases
        "arginine": "NC(CCCNC(N)=N)C(=O)O",
        "benzathine": "c1ccccc1CNCCNCc1ccccc1",
        "choline": "C[N+](C)(C)CCO",
        "dicyclohexylamine": "C1CCCCC1NC1CCCCC1",
        "diethanolamine": "OCCNCCO",
        "ethanolamine": "NCCO",
        "ethylenediamine": "NCCN",
        "lysine": "NCCCCC(N)C(=O)O",
        "meglumine": "CNCC(O)C(O)C(O)C(O)CO",
        "tetramethylammonium": "C[N+](C)(C)C",
        "tetrabutylammonium": "CCCC[N+](CCCC)(CCCC)CCCC",
        "triethanolamine": "OCCN(CCO)CCO",
        "triethylamine": "CCN(CC)CC",
        "tromethamine": "NC(CO)(CO)CO",
    },
}
_CARBON = Chem.MolFromSmarts("[#6]")


@cache
def _known_roles() -> dict[int, dict[bytes, Role]]:
    """Index the known fragments by size first, which spares most fragments their key."""
    roles: dict[int, dict[bytes, Role]] = {}
    for role, fragments in _KNOWN_FRAGMENTS.items():
        for mol in map(Chem.MolFromSmiles, fragments.values()):
            roles.setdefault(mol.GetNumHeavyAtoms(), {})[skeleton_key(mol)] = role
    return roles


def role_of(fragment: Chem.Mol) -> Role:
    """Classify one connected fragment, in any protonation state."""
    size = fragment.GetNumHeavyAtoms()
    known = _known_roles().get(size)
    if known and (key := skeleton_key(fragment)) in known:
        return known[key]
    if fragment.HasSubstructMatch(_CARBON):
        return Role.OTHER_ORGANIC
    if size == 0:
        return Role.WATER_OR_PROTON
    return Role.MINERAL if size == 1 else Role.OTHER_INORGANIC
