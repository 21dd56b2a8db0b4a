"""The kinds of fingerprint, each as one call to RDKit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdChemReactions, rdFingerprintGenerator, rdMolDescriptors

from .._packed import PackedBits
from ._limits import check_branching
from ._parsing import Structure

MOLECULE_KINDS = ("morgan", "feature_morgan", "rdkit", "atom_pair", "topological_torsion", "maccs")
REACTION_KINDS = ("structural", "difference")
MACCS_BITS = 167

# These list subgraphs or paths, whose number explodes around atoms with many neighbours.
_ENUMERATING_KINDS = ("rdkit", "topological_torsion", "maccs")
_UNSATURATED_SP3 = Chem.MolFromSmarts("[^3]=,#*")


def default_kind(reactions: bool | None) -> str:
    """Return the kind that `"auto"` stands for."""
    return "structural" if reactions else "morgan"


@dataclass(frozen=True)
class Fingerprint:
    """The settings of a fingerprint. Unlike RDKit's generators, they can be pickled."""

    kind: str
    n_bits: int = 2048
    radius: int = 2
    counts: bool = False
    include_chirality: bool = False

    @property
    def n_bytes(self) -> int:
        return (self.n_bits + 7) // 8

    def bit_maker(self) -> Callable[[Structure], bytes]:
        """Return a function from a structure to its packed bits."""
        make = self._vector_maker()
        return lambda structure: DataStructs.BitVectToBinaryText(make(structure))

    def count_maker(self) -> Callable[[Structure], dict[int, int]]:
        """Return a function from a structure to its counts, by position."""
        make = self._vector_maker()
        return lambda structure: make(structure).GetNonzeroElements()

    def pack(self, rows: Sequence[bytes]) -> PackedBits:
        """Stack what the function from `bit_maker` returned."""
        data = np.frombuffer(b"".join(rows), dtype=np.uint8)
        return PackedBits(data.reshape(len(rows), self.n_bytes), self.n_bits)

    def _vector_maker(self) -> Callable[[Structure], Any]:
        if self.kind in REACTION_KINDS:
            return self._reaction_maker()
        if self.kind == "maccs":
            make = rdMolDescriptors.GetMACCSKeysFingerprint
        else:
            generator = self._generator()
            make = generator.GetCountFingerprint if self.counts else generator.GetFingerprint
        if self.kind not in _ENUMERATING_KINDS:
            return make

        def make_checked(structure: Structure) -> Any:
            check_branching(structure)
            return make(structure)

        return make_checked

    def _generator(self) -> Any:
        if self.kind == "rdkit":
            return rdFingerprintGenerator.GetRDKitFPGenerator(fpSize=self.n_bits)
        options = {"fpSize": self.n_bits, "includeChirality": self.include_chirality}
        if self.kind == "atom_pair":
            return rdFingerprintGenerator.GetAtomPairGenerator(**options)
        if self.kind == "topological_torsion":
            return rdFingerprintGenerator.GetTopologicalTorsionGenerator(**options)
        if self.kind == "feature_morgan":
            features = rdFingerprintGenerator.GetMorganFeatureAtomInvGen()
            options["atomInvariantsGenerator"] = features
        return rdFingerprintGenerator.GetMorganGenerator(radius=self.radius, **options)

    def _reaction_maker(self) -> Callable[[Structure], Any]:
        # RDKit's defaults differ between its functions and this class, so every field is set.
        params = rdChemReactions.ReactionFingerprintParams()
        params.fpType = rdChemReactions.FingerprintType.AtomPairFP
        params.fpSize = self.n_bits
        params.includeAgents = False
        params.bitRatioAgents = 0.0
        params.agentWeight = 0
        params.nonAgentWeight = 1
        make = (
            rdChemReactions.CreateStructuralFingerprintForReaction
            if self.kind == "structural"
            else rdChemReactions.CreateDifferenceFingerprintForReaction
        )
        return lambda reaction: make(_with_pi_bonds_counted(reaction), params)


def _with_pi_bonds_counted(reaction: Structure) -> Structure:
    """Give sulfones and phosphates, in place, the atom types that RDKit gives a reaction SMILES.

    RDKit counts no pi bonds on an atom marked sp3. It does not mark the atoms of a reaction that
    it reads, but sanitising does.
    """
    for mol in (*reaction.GetReactants(), *reaction.GetProducts()):
        for index, _ in mol.GetSubstructMatches(_UNSATURATED_SP3):
            mol.GetAtomWithIdx(index).SetHybridization(Chem.HybridizationType.UNSPECIFIED)
    return reaction
