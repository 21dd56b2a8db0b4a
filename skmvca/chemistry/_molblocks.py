"""Turn the connection tables of an SD file into SMILES."""

from collections.abc import Sequence

from rdkit import Chem

from ._batches import map_chunks
from ._parsing import parse


def molblocks_to_smiles(
    blocks: Sequence[str], n_jobs: int | None, verbose: bool
) -> tuple[list[str], dict[int, str]]:
    """Return each block's SMILES, and by position why any is empty."""
    chunks = map_chunks(_convert_chunk, blocks, "Reading records", n_jobs, verbose)
    results = [result for _, chunk in chunks for result in chunk]
    errors = {row: reason for row, (_, reason) in enumerate(results) if reason}
    return [smiles for smiles, _ in results], errors


def _convert_chunk(blocks: Sequence[str]) -> list[tuple[str, str]]:
    return [_convert(block) for block in blocks]


def _convert(block: str) -> tuple[str, str]:
    # Sanitising waits until the limits on size have been checked.
    as_drawn = Chem.MolFromMolBlock(block, sanitize=False)
    if as_drawn is None:
        return "", "its connection table is damaged"
    try:
        return Chem.MolToSmiles(parse(as_drawn, stereo=True)), ""
    except ValueError as error:
        return "", str(error)
