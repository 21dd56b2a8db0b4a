"""What long runs rely on: Dask, the cache and Ctrl-C."""

import _thread
import signal
import threading
from functools import partialmethod
from types import SimpleNamespace
from unittest.mock import patch

import joblib
import numpy as np
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster, WorkerPlugin, get_task_stream
from tqdm import tqdm

from skmvca import FingerprintTransformer, MinVarianceClustering, _bands, _progress, _remote
from skmvca._threads import Workers, check_cancelled
from skmvca.cli import main
from skmvca.datasets import load_solubility
from skmvca.metrics import nearest_among, prepare
from skmvca.ward import _clusters, _engine

EAGER = partialmethod(tqdm.__init__, mininterval=0)
RNG = np.random.default_rng(0)
BITS = (RNG.random((400, 256)) < 0.1)[RNG.integers(400, size=9000)] ^ (
    RNG.random((9000, 256)) < 0.05
)


@pytest.fixture(scope="module")
def expected():
    return MinVarianceClustering(9).fit(BITS)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_dask_gives_the_same_tree_labels_and_bits(client, expected):
    smiles = np.tile(load_solubility().data, 2)
    with joblib.parallel_config(backend="dask"), get_task_stream(client) as stream:
        model = MinVarianceClustering(9).fit(BITS)
        costs = model.merge_costs(BITS[:1000])
        bits = FingerprintTransformer().fit_transform(smiles)
    np.testing.assert_array_equal(model.linkage_matrix_, expected.linkage_matrix_)
    np.testing.assert_array_equal(costs, expected.merge_costs(BITS[:1000]))
    np.testing.assert_array_equal(bits, FingerprintTransformer().fit_transform(smiles))
    assert len({task["worker"] for task in stream.data if "run_batch" in task["key"]}) == 2


def test_data_is_sent_once_a_scan_and_not_once_a_task(client, monkeypatch):
    monkeypatch.setattr(_bands, "_MOST_STRIPES_IN_BAND", 2)
    points, _ = prepare(BITS, "tanimoto", None, Workers())
    rows = np.arange(len(BITS))
    with (
        joblib.parallel_config(backend="dask"),
        patch.object(client, "scatter", wraps=client.scatter) as scatter,
        patch.object(client, "submit", wraps=client.submit) as submit,
    ):
        remote = nearest_among(points, rows, 5, Workers())
    assert scatter.call_count == 1
    assert submit.call_count > 20
    np.testing.assert_equal(remote, nearest_among(points, rows, 5, Workers()))


def test_the_command_takes_a_scheduler(client, tmp_path):
    tails = ["", ".CCN", ".CCCl"]
    path = tmp_path / "library.smi"
    path.write_text("\n".join(f"{s}{tail}>>C" for s in load_solubility().data for tail in tails))
    local = CliRunner().invoke(main, ["cluster", str(path)])
    with get_task_stream(client) as stream:
        remote = CliRunner().invoke(
            main, ["cluster", str(path), "--scheduler", client.scheduler.address]
        )
    assert remote.exit_code == 0
    assert remote.stdout == local.stdout
    assert any("run_batch" in task["key"] for task in stream.data)


def test_dask_survives_a_worker_killed_mid_scan(client, expected, tmp_path):
    marker = tmp_path / "killed"

    class DieOnce(WorkerPlugin):
        n_started = 0

        def transition(self, key, start, finish, **kwargs):
            import os

            self.n_started += finish == "executing"
            if self.n_started == 2 and not marker.exists():
                marker.touch()
                os._exit(1)

    client.register_plugin(DieOnce())
    with joblib.parallel_config(backend="dask"):
        model = MinVarianceClustering(9).fit(BITS)
    assert marker.exists()
    np.testing.assert_array_equal(model.linkage_matrix_, expected.linkage_matrix_)


def test_dask_survives_the_loss_of_every_worker(client):
    task = _remote.RemoteTask(client, abs)
    assert dict(task.run([-1, -2])) == {0: 1, 1: 2}
    client.restart_workers(list(client.nthreads()))
    assert dict(task.run([-3, -4])) == {0: 3, 1: 4}


def interrupt(*args):
    raise KeyboardInterrupt


def test_a_killed_run_resumes_from_its_last_scan(expected, tmp_path, monkeypatch):
    model = MinVarianceClustering(9, memory=tmp_path)
    with monkeypatch.context() as killed:
        killed.setattr(_clusters.Clusters, "cost_matrix", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.fit(BITS)
    monkeypatch.setattr(_engine, "nearest_among", None)
    monkeypatch.setattr(_clusters.Clusters, "cheapest_partners", None)
    np.testing.assert_array_equal(model.fit(BITS).linkage_matrix_, expected.linkage_matrix_)


@pytest.mark.filterwarnings("ignore")
def test_a_cache_that_is_cut_short_or_foreign_is_not_trusted(expected, tmp_path):
    model = MinVarianceClustering(9, memory=tmp_path).fit(BITS)
    for path in tmp_path.rglob("output.pkl"):
        path.write_bytes(path.read_bytes()[:-200])
    np.testing.assert_array_equal(model.fit(BITS).linkage_matrix_, expected.linkage_matrix_)
    few = BITS[:50]
    model.fit(few)
    for params, weights in [
        ({}, np.arange(1, 51)),
        ({"metric": "cosine"}, None),
        ({"linkage": "single"}, None),
    ]:
        cached, fresh = (
            MinVarianceClustering(memory=memory, **params).fit(few, sample_weight=weights)
            for memory in (tmp_path, None)
        )
        np.testing.assert_array_equal(cached.linkage_matrix_, fresh.linkage_matrix_)


def test_the_cache_tells_callables_apart(tmp_path):
    heights = [
        MinVarianceClustering(metric=metric, memory=tmp_path).fit([0, 3]).distances_[0]
        for metric in (lambda a, b: abs(a - b), lambda a, b: 2 * abs(a - b))
    ]
    assert heights == [3, 6]


def test_the_forecast_follows_the_mean_rate(monkeypatch):
    clock = iter([100.0, 105.0, 130.0])
    monkeypatch.setattr(_progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    forecast = _progress.Forecast("the tree")
    forecast.begin(1.0, later=3.0)
    assert forecast.seconds_left(0.5) == 35
    forecast.begin(2.0, later=1.0)
    assert forecast.seconds_left(1.0) == 10


def test_progress_names_the_scan_and_the_whole_tree(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "tqdm", type("Eager", (tqdm,), {"__init__": EAGER}))
    MinVarianceClustering(verbose=True).fit(BITS)
    lines = capsys.readouterr().err.split("\r")
    for title in ("Scan for neighbours", "Last scan"):
        assert any(line.startswith(title) and "for the tree" in line for line in lines)


def test_ctrl_c_stops_every_thread(request):
    # A shell's background job starts with the signal ignored, and this test would never end.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    started, all_running = [], threading.Barrier(3, action=_thread.interrupt_main)

    def endless(item):
        started.append(item)
        all_running.wait()
        while True:
            check_cancelled()

    with pytest.raises(KeyboardInterrupt):
        Workers(3).map(endless, range(100))
    assert len(started) == 3
