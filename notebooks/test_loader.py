from loader import load_metrics, tdlab


def test_only_the_planned_runs_are_loaded(tmp_path):
    tiny = ["name=trial", "games=4", "evaluation.games=2", "evaluation.diagnostic_games=0"]
    for change in (["seeds=3", "network.hidden=2"], ["seeds=3", "network.hidden=3"], ["network.hidden=3"]):
        tdlab("run", "--out", tmp_path, *(f"--set={setting}" for setting in tiny + change))
    metrics = load_metrics(tmp_path / "checkpoints")
    assert set(zip(metrics["seed"], metrics["network.hidden"], strict=True)) == {(1, 3)}
