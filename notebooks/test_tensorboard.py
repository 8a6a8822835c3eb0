import json
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from loader import load_metrics, tdlab

TAG = "points/pubeval"


def train(out, *more):
    settings = ["games=300", "evaluation.every=100", "evaluation.games=20", "output.tensorboard=true", *more]
    return Path(tdlab("run", "--out", out, *(f"--set={setting}" for setting in settings))["runs"][0]["dir"])


@pytest.fixture
def live_curve(tmp_path):
    """Starts TensorBoard with its default loader, and gives a function that reads one curve from it."""
    options = [
        "--logdir",
        tmp_path,
        "--host=127.0.0.1",
        "--port=0",
        "--reload_interval=1",
        "--load_fast=true",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "tensorboard.main", *options], stderr=subprocess.PIPE, text=True
    )
    address = next(
        found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line))
    )

    def curve():
        url = f"{address}/data/plugin/scalars/scalars?run=checkpoints/backgammon/default/seed-1&tag={TAG}"
        try:
            with build_opener(ProxyHandler({})).open(url) as reply:
                return [(step, round(value, 4)) for _, step, value in json.load(reply)]
        except HTTPError:
            return []

    yield curve
    server.terminate()
    server.wait()


def test_a_live_tensorboard_follows_new_rows_and_new_measurements(tmp_path, live_curve):
    for settings in [[], ["games=500"], ["games=500", "evaluation.games=40"]]:
        metrics = load_metrics(train(tmp_path, *settings))
        expected = list(zip(metrics["games"], metrics[TAG].round(4), strict=True))
        deadline = time.monotonic() + 60
        while live_curve() != expected and time.monotonic() < deadline:
            time.sleep(0.2)
        assert live_curve() == expected


def test_tensorboard_reads_back_every_metric_once(tmp_path):
    train(tmp_path, "evaluation.games=10")
    run = train(tmp_path)
    metrics = load_metrics(run)
    events = EventAccumulator(str(run)).Reload()

    columns = (run / "metrics.csv").read_text().splitlines()[0].split(",")[1:]
    assert sorted(events.Tags()["scalars"]) == sorted(columns)
    for column in columns:
        assert [event.step for event in events.Scalars(column)] == [0, 100, 200, 300]
        assert [event.value for event in events.Scalars(column)] == pytest.approx(list(metrics[column]))
