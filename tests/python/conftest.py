import os
import subprocess
import time
from pathlib import Path

import pytest

import tdlab

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED = ROOT / "checkpoints" / "published"
TINY = {
    "games": 40,
    "network": {"hidden": 4},
    "evaluation": {"every": 20, "games": 10, "diagnostic_games": 2},
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    folder = tmp_path / "my földer"
    folder.mkdir()
    monkeypatch.chdir(folder)


@pytest.fixture
def lab():
    with tdlab.Lab() as lab:
        yield lab


def example(name):
    """One of the labs under examples/ or tests/labs/."""
    subprocess.run(["cargo", "build", "--quiet", "--release", "--example", name], cwd=ROOT, check=True)
    return tdlab.Lab(ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "examples" / name)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
