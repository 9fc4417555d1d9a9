"""Runs on a Dask cluster on this machine."""

import os
import signal

import pytest

from medvox.cli import main
from saved_scans import folders

distributed = pytest.importorskip("distributed")


def test_losing_a_worker_part_way_changes_nothing(tmp_path):
    pred, ref, images = folders(tmp_path, 8)
    marker = tmp_path / "killed"

    class DiesOnce(distributed.WorkerPlugin):
        """The first worker to start a third case is killed in it."""

        started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            if self.started == 3 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)

    def outputs(name, *flags):
        folder = tmp_path / name
        assert main(["compare", str(pred), str(ref), "-o", str(folder / "scores.csv"), *flags]) == 0
        assert main(["analyze", str(images), str(ref), "-o", str(folder / "datastats.yaml"), *flags]) == 0
        ranking = ["rank", str(ref), str(pred), str(ref), "--preset", "brats2023-met", "-o", str(folder / "rank.json")]
        assert main([*ranking, *flags]) == 0
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        client.register_plugin(DiesOnce())
        on_cluster = outputs("cluster", "--scheduler", cluster.scheduler_address)
    assert marker.exists()
    assert len(on_cluster) == 5
    assert on_cluster == outputs("serial", "--workers", "1")
