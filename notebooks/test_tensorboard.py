from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from loader import load_metrics, tdlab


def test_tensorboard_reads_back_every_metric(tmp_path):
    settings = ["games=300", "evaluation.every=100", "evaluation.games=20", "output.tensorboard=true"]
    run = Path(
        tdlab("run", "--out", tmp_path, *(f"--set={setting}" for setting in settings))["runs"][0]["dir"]
    )
    metrics = load_metrics(run)
    events = EventAccumulator(str(run)).Reload()

    columns = (run / "metrics.csv").read_text().splitlines()[0].split(",")[1:]
    assert sorted(events.Tags()["scalars"]) == sorted(columns)
    for column in columns:
        assert [event.step for event in events.Scalars(column)] == [0, 100, 200, 300]
        assert [event.value for event in events.Scalars(column)] == pytest.approx(list(metrics[column]))
