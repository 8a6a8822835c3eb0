import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PUBLISHED, ROOT, TINY
from scipy import stats

import tdlab


def test_a_dictionary_runs_as_its_file_does_and_the_answer_is_the_programs(lab):
    sweep = {"learner.lambda": np.array([0.2, 0.4])}
    study = lab.run(TINY | {"seeds": range(1, 3), "sweep": sweep, "start_from": None}, out=Path("out"))
    Path("-same.toml").write_text("games = 40\nseeds = 2\nsweep.learner.lambda = [0.2, 0.4]\n")
    from_file = lab.run(
        "-same.toml", overrides={"network.hidden": np.int64(4), "evaluation": TINY["evaluation"]}
    )

    assert from_file.folder == Path("checkpoints/-same").absolute()
    untimed = ["train_seconds", "cpu_seconds"]
    pd.testing.assert_frame_equal(
        study.metrics.drop(columns=untimed), from_file.metrics.drop(columns=untimed)
    )
    printed = subprocess.run([lab.program, "report", study.folder, "--json"], capture_output=True).stdout
    assert study.answer == json.loads(printed)["answer"]
    for run in study.runs:
        stored = pd.read_csv(run.folder / "metrics.csv")
        own = study.metrics.query("configuration == @run.configuration and seed == @run.seed")
        np.testing.assert_allclose(own[stored.columns], stored, rtol=1e-12)
        assert run.checkpoint.name == "0000000040.safetensors"


def test_every_setting_has_a_column_that_can_be_grouped_by(lab):
    variants = [{}, {"learner.optimiser_options.beta1": 0.5, "network.hidden": [4, 3]}]
    learner = {"method": "tdc", "optimiser": "adam", "alpha": 0.001}
    study = lab.run(
        TINY | {"learner": learner, "variants": variants, "sweep.learner.options.beta": [0.25, 2]}
    )
    for frame in (study.summary, study.metrics, study.curves):
        assert set(frame["learner.options.beta"]) == {0.25, 2}
        assert set(frame["learner.optimiser_options.beta1"]) == {0.5, 0.9}
        assert set(frame["learner.final_alpha"]) == {0.001}
        assert list(frame.groupby("network.hidden").size().index) == [(4,), (4, 3)]
        assert set(frame["total_games"]) == {40} and frame.columns.is_unique


def test_only_the_planned_runs_are_loaded_and_a_replaced_checkpoint_is_not_handed_out(lab):
    earlier = lab.run(TINY | {"name": "trial", "seeds": 2})
    network = lab.network(earlier.runs[0])
    lab.run(TINY | {"name": "trial"}, overrides={"network.hidden": 3})
    assert [(run.seed, run.settings["network.hidden"]) for run in tdlab.load("checkpoints").runs] == [(1, 3)]
    assert len(tdlab.load("checkpoints/trial", all=True).runs) == 3
    with pytest.raises(tdlab.Error, match="moved or replaced"):
        lab.network(earlier.runs[0].folder)
    with pytest.raises(tdlab.Error, match="has changed"):
        network.game.play(network, "random")


def test_calls_at_once_under_one_name_each_get_their_own_study(lab):
    def alpha_of(alpha):
        study = lab.run(TINY | {"name": "shared", "seeds": 2, "learner": {"alpha": alpha}}, progress=False)
        return set(study.metrics["alpha"])

    alphas = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(alpha_of, alphas)) == [{alpha} for alpha in alphas]


def test_dictionaries_without_names_stand_side_by_side(lab):
    studies = [lab.run(TINY | {"learner": {"alpha": alpha}}) for alpha in (0.1, 0.2, 0.1)]
    assert studies[0].runs[0].checkpoint == studies[2].runs[0].checkpoint != studies[1].runs[0].checkpoint
    assert set(tdlab.load(studies[0].folder, studies[1].folder).summary["learner.alpha"]) == {0.1, 0.2}


@pytest.mark.parametrize(
    "experiment, message",
    [
        ({"learner": {"alpah": 0.1}}, r"^`learner.alpah`.*learner.alpha"),
        ({"games": -1}, "^`games`"),
        ({"name": "../up"}, "^`name`"),
        ({"learner": {"alpha": float("nan")}}, "^`learner.alpha`"),
        ({"seeds": [1, None]}, "None cannot be"),
        ("missing.toml", "missing.toml"),
    ],
)
def test_bad_input_raises_the_programs_message_and_leaves_nothing(lab, experiment, message):
    with pytest.raises(tdlab.InputError, match=message):
        lab.run(experiment)
    assert not list(Path().iterdir())


def test_bad_options_and_folders_raise(lab):
    with pytest.raises(tdlab.InputError, match="cpu"):
        lab.run(TINY, device="abacus")
    with pytest.raises(tdlab.InputError, match="nowhere"):
        tdlab.load("nowhere")
    with pytest.raises(tdlab.InputError, match="no program"):
        tdlab.Lab("nowhere")


def test_a_diverged_run_warns_and_has_no_checkpoint(lab, capsys):
    network = {"hidden": 4, "activation": "relu", "outputs": "linear"}
    experiment = TINY | {"network": network, "sweep": {"learner.alpha": [0.001, 100]}}
    Path("blocked").mkdir()
    Path("blocked/plots").touch()
    with pytest.raises(tdlab.Error, match="cannot write"):
        lab.run(experiment, out="blocked")
    study = lab.run(experiment)
    assert "warning: 1 of 2 runs failed" in capsys.readouterr().err
    assert list(study.summary["diverged"]) == [0, 1] and study.runs[1].score is None
    with pytest.raises(tdlab.Error, match="diverged"):
        lab.network(study.runs[1].checkpoint)


def test_the_frames_hold_what_scipy_works_out_from_the_scores():
    study = tdlab.load(PUBLISHED / "width-study")
    last = study.metrics.query("stage == 'final' and games == total_games")
    scores = {name: rows[study.metric] for name, rows in last.groupby("configuration")}
    pairs = study.comparisons.query("basis == 'final'")
    assert len(pairs) == 6 and set(study.summary["stage"]) == {"final", "tuning"}
    for pair in pairs.itertuples():
        test = stats.ttest_ind(scores[pair.a], scores[pair.b], equal_var=False)
        expected = (*test.confidence_interval(), test.pvalue)
        assert (pair.ci95_low, pair.ci95_high, pair.p_value) == pytest.approx(expected)
    assert study.summary.query("stage == 'tuning'")["mean"].is_monotonic_decreasing
    ends = study.curves.query("metric == @study.metric and games == total_games")
    for frame in (study.summary, ends):
        for row in frame.query("stage == 'final'").itertuples():
            expected = stats.ttest_1samp(scores[row.configuration], 0).confidence_interval()
            assert (row.ci95_low, row.ci95_high) == pytest.approx(expected)


def test_the_first_formats_unfinished_run_loads_and_loading_writes_nothing():
    shutil.copytree(ROOT / "tests/data/format-1", "old")
    before = sorted(Path().rglob("*"))
    study = tdlab.load("old/checkpoints/old")
    assert [run.status for run in study.runs] == ["unfinished"] and study.summary["mean"].isna().all()
    assert study.metrics["games"].max() < study.metrics["total_games"].max()
    assert study.comparisons.empty and "<table" in study._repr_html_()
    assert {repr(study).count(warning) for warning in study.warnings} == {1}
    assert sorted(Path().rglob("*")) == before


def test_a_study_shows_its_answer_and_curves_and_keeps_labels_as_text(lab, capsys):
    variants = [{"label": "<script>a & b", "learner.alpha": 0.1}, {"label": "NA", "learner.alpha": 0.2}]
    study = lab.run(TINY | {"seeds": 2, "variants": variants})
    page = study._repr_html_()
    assert "&lt;script&gt;a &amp; b" in page and "<script" not in page and "data:image/svg+xml" in page
    assert set(study.summary["configuration"]) == {"<script>a & b", "NA"}
    assert "/160 " in capsys.readouterr().err
    lab.run(TINY, progress=False)
    assert capsys.readouterr() == ("", "")
