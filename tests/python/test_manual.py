"""The manual's code, and the package as users install it."""

import re
import subprocess
import sys
from pathlib import Path

import matplotlib
from conftest import ROOT, TINY


def test_the_manuals_examples_run_in_order():
    matplotlib.use("agg")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(code, names)

    assert sorted(names["study"].summary["network.hidden"]) == [80, 160]
    assert names["position"].is_over
    search, confirmed = names["search"], names["confirmed"]
    assert len({trial.value for trial in search.trials}) > 5
    assert confirmed.summary["learner.alpha"][0] == search.best_params["alpha"]
    assert min(run.seed for run in confirmed.runs) > 100
    assert Path("curves.pdf").read_bytes().startswith(b"%PDF") and len(names["axis"].lines) == 2


def test_a_wheel_works_in_a_fresh_environment_without_rust():
    wheels = Path("wheels").absolute()
    subprocess.run(
        [sys.executable, "-m", "maturin", "build", "--release", "--out", wheels], cwd=ROOT, check=True
    )
    subprocess.run([sys.executable, "-m", "venv", "fresh"], check=True)
    subprocess.run(["fresh/bin/pip", "install", "--quiet", *wheels.iterdir()], check=True)

    def output_of(*command):
        return subprocess.run(command, env={}, check=True, stdout=subprocess.PIPE, text=True).stdout

    script = f"import tdlab; lab = tdlab.Lab(); print(lab.program, lab.run({TINY}).runs[0].status)"
    assert output_of("fresh/bin/python", "-c", script).endswith("bin/tdlab finished\n")
    assert output_of("fresh/bin/tdlab", "--version").startswith("tdlab ")
    assert list(Path("fresh").rglob("tdlab/py.typed"))
