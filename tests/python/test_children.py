"""Interrupts and deaths, of the child and of its parent."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, example, wait_until

import tdlab

LONG = TINY | {"name": "long", "games": 40_000, "evaluation": {"every": 1000, "games": 2}}
RUN = Path("checkpoints/long/default/seed-1")


def children_of(parent):
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    return [int(child) for own in lists for child in own.read_text().split()]


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def has_begun():
    return (RUN / "checkpoints/0000001000.safetensors").exists()


def once(condition, act):
    threading.Thread(target=lambda: wait_until(condition) and act()).start()


def interrupt():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def test_an_interrupt_stops_the_run_and_the_same_call_carries_on_to_the_same_weights(lab):
    before = children_of(os.getpid())
    once(has_begun, interrupt)
    with pytest.raises(KeyboardInterrupt):
        lab.run(LONG)
    assert set(children_of(os.getpid())) <= set(before)
    stopped = tdlab.load("checkpoints/long")
    assert stopped.runs[0].status == "unfinished" and 1000 <= stopped.metrics["games"].max() < 40_000

    resumed, straight = lab.run(LONG), lab.run(LONG, out="straight")
    assert resumed.runs[0].checkpoint.read_bytes() == straight.runs[0].checkpoint.read_bytes()
    assert resumed.metrics["cpu_seconds"][1] == stopped.metrics["cpu_seconds"][1]


def test_a_killed_run_raises(lab):
    before = set(children_of(os.getpid()))
    once(has_begun, lambda: os.kill((set(children_of(os.getpid())) - before).pop(), signal.SIGKILL))
    with pytest.raises(tdlab.Error, match="signal 9"):
        lab.run(LONG)


def test_a_killed_server_raises_once_and_its_positions_live_on(lab):
    game, network = lab.game(), lab.network("champion@3")
    position = game.apply(game.start(), "White 21")
    for is_busy in (False, True):
        child = lab._server.connection.child
        if is_busy:
            threading.Timer(0.2, child.kill).start()
        else:
            child.kill()
        with pytest.raises(tdlab.Error, match="signal 9"):
            while True:
                network.rank(position)
        assert len(game.moves(position)) == 15


def test_an_interrupted_question_never_lends_its_answer_to_the_next(lab):
    game, network = lab.game(), lab.network()
    played = game.play("random", "random")
    expected = network.values(played[:3])
    for seconds in np.linspace(0.001, 0.2, 15):
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(seconds, interrupt).start()
            while True:
                network.values(played * 30)
        np.testing.assert_array_equal(network.values(played[:3]), expected)


def test_an_interrupt_or_a_close_ends_a_long_search(lab):
    network = lab.network("champion@8", "chess")
    for stop, error in [(interrupt, KeyboardInterrupt), (lab.close, tdlab.Error)]:
        with pytest.raises(error):
            threading.Timer(0.3, stop).start()
            network.rank("e4, e5, Nf3, Nc6")
        assert len(network.game.moves("e4")) == 20


def test_the_children_end_with_a_parent_that_is_killed_and_the_run_is_saved():
    script = f"""if True:
        import os, sys, tdlab
        lab = tdlab.Lab()
        lab.game()
        # A forked worker outlives its parent.
        if os.fork() == 0:
            sys.exit(sys.stdin.read())
        lab.run({LONG | {"games": 10**8}})
    """
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as parent:
        try:
            wait_until(has_begun)
            children = children_of(parent.pid)
        finally:
            parent.kill()
        assert len(children) == 3
        wait_until(lambda: sum(map(has_ended, children)) == 2)
    assert json.loads((RUN / "status.json").read_text())["state"] == "unfinished"


def test_threads_and_forks_can_share_a_network(lab):
    network = lab.network()
    played = network.game.play("random", "random")
    expected = [network.rank(it)[0] for it in played[1::2]]
    with ThreadPoolExecutor(4) as threads:
        assert [it[0] for it in threads.map(network.rank, played[1::2])] == expected
    fork = multiprocessing.get_context("fork").Process(target=network.values, args=[played])
    with lab._server.lock:
        fork.start()
    fork.join()
    assert fork.exitcode == 0 and network.rank(played[1])[0] == expected[0]


def test_a_labs_fault_raises_with_its_name(monkeypatch):
    lab = example("odd_lab")
    monkeypatch.setenv("FAULT", "game-panic")
    game = lab.game("race")
    with pytest.raises(tdlab.Error, match="`race` panicked.*out of stones"):
        game.moves(game.apply(game.start(), "2"))
    assert game.moves(game.start()) == ["1", "2"]
    monkeypatch.setenv("FAULT", "rule-panic")
    with pytest.raises(tdlab.Error, match="`momentum` panicked: lost its way"):
        lab.run(TINY | {"learner": {"method": "momentum"}})


def test_a_program_that_is_not_tdlab_raises():
    for program in ("true", "false"):
        for ask in (lambda lab: lab.game(), lambda lab: lab.run(TINY)):
            with pytest.raises(tdlab.Error, match="gave no answer"):
                ask(tdlab.Lab(program))
