import json
import re
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import tdlab

TAG = "points/pubeval"


def train(out, games=300, evaluation_games=20):
    experiment = {"name": "trial", "games": games, "output": {"tensorboard": True}}
    return tdlab.Lab().run(experiment | {"evaluation": {"every": 100, "games": evaluation_games}}, out)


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
        url = f"{address}/data/plugin/scalars/scalars?run=checkpoints/trial/default/seed-1&tag={TAG}"
        try:
            with build_opener(ProxyHandler({})).open(url) as reply:
                return [(step, round(value, 4)) for _, step, value in json.load(reply)]
        except HTTPError:
            return []

    yield curve
    server.terminate()
    server.wait()


def test_a_live_tensorboard_follows_new_rows_and_new_measurements(tmp_path, live_curve):
    for settings in [[], [500], [500, 40]]:
        metrics = train(tmp_path, *settings).metrics
        expected = list(zip(metrics["games"], metrics[TAG].round(4), strict=True))
        deadline = time.monotonic() + 60
        while live_curve() != expected and time.monotonic() < deadline:
            time.sleep(0.2)
        assert live_curve() == expected


def test_tensorboard_reads_back_every_metric_once(tmp_path):
    train(tmp_path, evaluation_games=10)
    study = train(tmp_path)
    run, metrics = study.runs[0].folder, study.metrics
    events = EventAccumulator(str(run)).Reload()

    columns = (run / "metrics.csv").read_text().splitlines()[0].split(",")[1:]
    assert sorted(events.Tags()["scalars"]) == sorted(columns)
    for column in columns:
        assert [event.step for event in events.Scalars(column)] == [0, 100, 200, 300]
        assert [event.value for event in events.Scalars(column)] == pytest.approx(list(metrics[column]))
