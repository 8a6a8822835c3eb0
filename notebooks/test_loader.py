import pytest

from loader import load_checkpoint, load_metrics, newest_checkpoint, tdlab


def test_only_the_planned_runs_are_loaded(tmp_path):
    tiny = ["name=trial", "games=4", "evaluation.games=2", "evaluation.diagnostic_games=0"]
    for change in (["seeds=3", "network.hidden=2"], ["seeds=3", "network.hidden=3"], ["network.hidden=3"]):
        tdlab("run", "--out", tmp_path, *(f"--set={setting}" for setting in tiny + change))
    metrics = load_metrics(tmp_path / "checkpoints")
    assert set(zip(metrics["seed"], metrics["network.hidden"], strict=True)) == {(1, 3)}


def test_options_other_models_strings_and_numbers_work_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = ["games=4", "evaluation.games=2", "network.model=residual", "network.hidden=4"]
    settings += ["learner.method=tdc", "sweep.learner.options.beta=[0.5,2]"]
    run = tdlab("run", "--jobs", 1, *(f"--set={setting}" for setting in settings))["runs"][0]["dir"]
    assert set(load_metrics("checkpoints")["learner.options.beta"]) == {0.5, 2}
    checkpoint = load_checkpoint(str(newest_checkpoint(run)))
    assert (198, 4) in {tensor.shape for tensor in checkpoint.tensors.values()}
    with pytest.raises(ValueError, match="tensors"):
        _ = checkpoint.layers
