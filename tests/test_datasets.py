import gzip
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from skmvca.datasets import _delaney, _reactions, fetch_delaney, fetch_reactions, load_elements

DELANEY = b"""\
Compound ID,Molecular Weight,measured log solubility in mols per litre,smiles
Toluene,92.1,-2.21,Cc1ccccc1
Ethanol ,46.1,1.1,CCO
"""


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve a module's file from a loopback server, in place of its public origin."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.delenv("SKMVCA_DATA", raising=False)
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(module, name, content, *, real_checksum=False):
        (site / name).write_bytes(content)
        file = getattr(module, name)._replace(url=f"http://127.0.0.1:{server.server_port}/{name}")
        if not real_checksum:
            file = file._replace(sha256=hashlib.sha256(content).hexdigest())
        monkeypatch.setattr(module, name, file)
        return site / name

    yield publish
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(publish):
    served = publish(_delaney, "_TABLE", DELANEY)
    smiles, y = fetch_delaney(return_X_y=True)
    assert (smiles.tolist(), y.tolist()) == (["Cc1ccccc1", "CCO"], [-2.21, 1.1])
    served.unlink()
    assert fetch_delaney(paper_subset=True).names.tolist() == ["Ethanol"]


def test_a_changed_file_is_refused_and_not_kept(publish, tmp_path):
    publish(_delaney, "_TABLE", DELANEY, real_checksum=True)
    with pytest.raises(OSError, match="SHA256"):
        fetch_delaney()
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


def test_downloaded_reactions_are_joined_and_sorted_with_their_classes(publish):
    publish(_reactions, "_PRODUCTS", b"<RX_10> B r c 1 c c c c c 1\n<RX_8> C = O\n")
    publish(_reactions, "_REACTANTS", b"c 1 c c c c c 1 . B r B r\nC O\n")
    reactions = fetch_reactions(paper_subset=True)
    assert reactions.smiles.tolist() == ["CO>>C=O", "c1ccccc1.BrBr>>Brc1ccccc1"]
    names = reactions.target_names[reactions.target].tolist()
    assert names == ["Oxidations", "Functional group addition"]


def test_the_real_files_pass_their_checksums(data_dir, publish):
    content = (data_dir / _delaney._TABLE.local_path).read_bytes()
    publish(_delaney, "_TABLE", content, real_checksum=True)
    for name in ("_PRODUCTS", "_REACTANTS"):
        content = gzip.decompress((data_dir / getattr(_reactions, name).local_path).read_bytes())
        publish(_reactions, name, content, real_checksum=True)
    assert (len(fetch_delaney().data), len(fetch_reactions().data)) == (1128, 40029)


def test_a_missing_local_copy_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SKMVCA_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="delaney-processed"):
        fetch_delaney()


def test_the_paper_subsets(data_dir):
    expected = pd.read_csv(data_dir / "paper" / "delaney59.csv")
    smiles, y = fetch_delaney(paper_subset=True, return_X_y=True)
    assert smiles.tolist() == expected["smiles"].tolist()
    np.testing.assert_allclose(y, expected["logS"])

    expected = pd.read_csv(data_dir / "paper" / "uspto2000.csv")
    smiles, classes = fetch_reactions(paper_subset=True, return_X_y=True)
    assert smiles.tolist() == (expected["reactants"] + ">>" + expected["product"]).tolist()
    assert np.bincount(classes).tolist() == [569, 208, 133, 31, 27, 244, 487, 86, 208, 7]


def test_elements():
    elements = load_elements()
    assert elements.data.shape == (len(elements.symbols), len(elements.feature_names)) == (97, 22)
    assert np.isfinite(elements.data).all()
    assert elements.symbols[10] == "Na"


def test_every_bundled_file_is_credited():
    folder = files("skmvca.datasets") / "data"
    text = (folder / "CREDITS.md").read_text(encoding="utf-8")
    assert [file.name for file in folder.iterdir() if file.name not in text] == ["CREDITS.md"]
