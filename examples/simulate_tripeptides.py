"""Simulate proline tripeptides with OpenMM, to make data like `load_tripeptides()`.

    pip install openmm PeptideBuilder
    python examples/simulate_tripeptides.py runs/
    skmvca dynamics runs/*.npy --min-distance 0.6 --period 2pi --lagtime 10 -k 4

Each peptide is capped (ACE-...-NME) and starts as a polyproline II helix. Its file holds phi and
psi of the central residue in radians, one frame a picosecond. Finished peptides are skipped, so an
interrupted run can be started again.
"""

import argparse
import io
from pathlib import Path

import numpy as np
import openmm
import PeptideBuilder
from Bio.PDB import PDBIO, calc_dihedral
from Bio.PDB.vectors import Vector
from openmm import app, unit

VARIED_RESIDUES = "AGSCVTLINDMQEF"
SEQUENCES = [form.format(x) for x in VARIED_RESIDUES for form in ("P{}A", "A{}P", "{}PA")]
POLYPROLINE_PHI, POLYPROLINE_PSI = -75.0, 145.0
TEMPERATURE = 300 * unit.kelvin
TIME_STEP = 4 * unit.femtoseconds
STEPS_PER_FRAME = 250
EQUILIBRATION_FRAMES = 20
# The atoms of a glycine that make a cap, and the names they have there.
CAPS = {"ACE": {"CA": "CH3", "C": "C", "O": "O"}, "NME": {"N": "N", "CA": "C"}}


def build_peptide(sequence: str) -> app.PDBFile:
    """Build the heavy atoms with a glycine at each end, then cut those down to the caps."""
    n_bonds = len(sequence) + 1
    structure = PeptideBuilder.make_structure(
        f"G{sequence}G", [POLYPROLINE_PHI] * n_bonds, [POLYPROLINE_PSI] * n_bonds
    )
    first, *_, last = structure.get_residues()
    for residue, (cap, names) in zip((first, last), CAPS.items(), strict=True):
        residue.resname = cap
        for atom in list(residue):
            if atom.id in names:
                atom.fullname = f" {names[atom.id]:<3}"
            else:
                residue.detach_child(atom.id)
    writer, text = PDBIO(), io.StringIO()
    writer.set_structure(structure)
    writer.save(text)
    return app.PDBFile(io.StringIO(text.getvalue()))


def central_backbone(topology: app.Topology) -> list[int]:
    """Return five atoms, of which the first four define phi and the last four psi."""
    index = {(atom.residue.index, atom.name): atom.index for atom in topology.atoms()}
    return [index[key] for key in ((1, "C"), (2, "N"), (2, "CA"), (2, "C"), (3, "N"))]


def simulate(sequence: str, n_frames: int, seed: int) -> np.ndarray:
    """Return phi and psi of the central residue, of shape (n_frames, 2)."""
    force_field = app.ForceField("amber99sbildn.xml", "amber99_obc.xml")
    peptide = build_peptide(sequence)
    model = app.Modeller(peptide.topology, peptide.positions)
    model.addHydrogens(force_field)
    # Heavy hydrogens allow the long time step.
    system = force_field.createSystem(
        model.topology, constraints=app.HBonds, hydrogenMass=3 * unit.amu
    )
    integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1 / unit.picosecond, TIME_STEP)
    integrator.setRandomNumberSeed(seed)
    simulation = app.Simulation(model.topology, system, integrator)
    simulation.context.setPositions(model.positions)
    simulation.minimizeEnergy()
    simulation.context.setVelocitiesToTemperature(TEMPERATURE, seed)
    simulation.step(EQUILIBRATION_FRAMES * STEPS_PER_FRAME)

    backbone = central_backbone(model.topology)
    angles = np.empty((n_frames, 2))
    for frame in range(n_frames):
        simulation.step(STEPS_PER_FRAME)
        positions = simulation.context.getState(getPositions=True).getPositions(asNumpy=True)
        atoms = [Vector(xyz) for xyz in positions.value_in_unit(unit.angstrom)[backbone]]
        angles[frame] = calc_dihedral(*atoms[:4]), calc_dihedral(*atoms[1:])
    return angles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to write one .npy file a peptide")
    parser.add_argument("--sequences", nargs="+", default=SEQUENCES, help="such as PAA AGP")
    parser.add_argument("--picoseconds", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for sequence in arguments.sequences:
        if len(sequence) != 3 or not set(sequence) <= set("ACDEFGHIKLMNPQRSTVWY"):
            parser.error(f"{sequence!r} is not three one-letter amino acid codes")

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for number, sequence in enumerate(arguments.sequences):
        path = arguments.folder / f"{sequence}.npy"
        if not path.exists():
            np.save(path, simulate(sequence, arguments.picoseconds, arguments.seed + number))
        print(path, flush=True)


if __name__ == "__main__":
    main()
