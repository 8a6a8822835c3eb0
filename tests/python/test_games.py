import pickle
import random
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT, TINY, example
from safetensors.numpy import load_file

import tdlab

OPENING = "4HPwATDgc/ABMA"


def sign(position):
    return 1 if position.side == 0 else -1


@pytest.mark.parametrize("name", ["backgammon", "ultimate", "pentagame", "chess", "pong"])
def test_any_game_is_stepped_through_drawn_and_valued(lab, name):
    game, network = lab.game(name), lab.network("champion", lab.game(name))
    played = game.play(network, "random", seed=3)
    position = game.start()
    for move, expected in zip(played[-1].history, played[1:], strict=True):
        assert move in game.moves(position)
        position = game.apply(position, move)
        assert position == expected
    assert position.is_over and position.side is None and game.moves(position) == []
    assert ElementTree.fromstring(position._repr_svg_()).tag.endswith("svg")
    assert str(position) != str(game.start())

    values = network.values(played)
    assert values[-1] == position.result and np.abs(values).max() <= 3
    assert ((network.win_chances(played) >= 0) & (network.win_chances(played) <= 1)).all()
    # A fresh child knows none of them, and is asked for the last first.
    lab.close()
    np.testing.assert_array_equal(network.values(played[::-1]), values[::-1])
    network, played = pickle.loads(pickle.dumps((network, played)))
    np.testing.assert_array_equal(network.values(played), values)


def test_chess_has_its_published_perft_count(lab):
    game = lab.game("chess")

    def perft(position, depth):
        moves = game.moves(position)
        return len(moves) if depth == 1 else sum(perft(game.apply(position, it), depth - 1) for it in moves)

    assert perft(game.start(), 3) == 8902
    kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
    assert perft(game.position(kiwipete), 2) == 2039


@pytest.mark.parametrize("name", ["backgammon", "ultimate", "pong"])
def test_a_moves_score_is_the_value_that_it_leads_to_for_its_mover(lab, name):
    game, network = lab.game(name), lab.network("champion", name)
    decisions = [it for it in game.play("random", "random")[:30] if not it.is_chance and not it.is_over]
    assert {position.side for position in decisions} == {0, 1}
    for position in decisions:
        ranked = network.rank(position)
        assert sorted(it.move for it in ranked) == sorted(game.moves(position))
        values = sign(position) * network.values(game.apply(position, it.move) for it in ranked)
        np.testing.assert_allclose([it.score for it in ranked], values, atol=2e-4)


def test_backgammon_before_and_after_the_roll(lab):
    game, network = lab.game(), lab.network()
    chances = game.chances(OPENING)
    assert len(chances) == 21 and (chances["31"], chances["66"]) == pytest.approx((2 / 36, 1 / 36))
    assert game.chances(f"{OPENING} 31") == {}
    played = game.apply("White 31", network.rank("White 31")[0])
    assert played.history == ["White 31", "8/5 6/5"] and played == game.position("White 31, 6/5 8/5")
    assert network.rank("White 31")[0].move == network.rank(f"{OPENING} 31")[0].move == "8/5 6/5"

    start, on_roll, rolled = network.values([game.start(), OPENING, "Black 31"])
    # Either side may win the opening roll.
    assert start == pytest.approx(0, abs=1e-6)
    assert on_roll == pytest.approx(lab.command("hint", OPENING)["value"], abs=1e-3) and on_roll > 0.03
    assert -rolled == pytest.approx(network.rank("Black 31")[0].score, abs=2e-4)

    searching = lab.network("champion@1")
    hinted = lab.command("hint", OPENING, 43, "--player", "champion@1")["plays"]
    ranked = searching.rank(f"{OPENING} 43")
    assert ranked[0][:2] == (hinted[0]["play"], pytest.approx(hinted[0]["score"], abs=1e-3))
    assert ranked[-1].is_shallow and not ranked[0].is_shallow
    with pytest.raises(tdlab.InputError, match="leave out `@1`"):
        searching.values([OPENING])


def test_bad_input_raises_and_the_next_question_is_answered(lab):
    game, network = lab.game(), lab.network()
    for ask, message in [
        (lambda: lab.game("go"), "the games are"),
        (lambda: lab.network("pubeval"), "not a network"),
        (lambda: lab.network("champion@9"), "too far"),
        (lambda: game.apply("White 31", "8/4 6/5"), "8/4"),
        (lambda: game.apply(game.start(), "White 31\n8/5 6/5"), "8/5"),
        (lambda: game.position("\udc80"), "surrogate"),
        (lambda: game.play("random", "nobody"), "unknown player"),
        (lambda: game.play("random", "random", seed=-1), "-1"),
        (lambda: network.values([OPENING, "4HPw"]), "at index 1"),
        (lambda: network.values([lab.game("chess").start()]), "of chess"),
        (lambda: network.rank(OPENING), "until chance has acted"),
    ]:
        with pytest.raises(tdlab.InputError, match=message):
            ask()
        assert len(game.moves(f"{OPENING} 31")) == 16
    with pytest.raises(TypeError, match="list"):
        network.values(OPENING)
    assert network.values([]).shape == (0,)


def test_a_network_keeps_the_weights_that_it_was_loaded_with(lab, monkeypatch):
    run = lab.run(TINY).runs[0]
    shutil.copy(run.checkpoint, "net.safetensors")
    stored, network = load_file("net.safetensors"), lab.network("net.safetensors")
    value = network.values([OPENING])
    assert (network.games, network.settings["hidden"]) == (40, 4)
    gammon = network.game.play("champion", "random", seed=2)[-1]
    assert gammon.result > 1 and network.values([gammon]) == 1

    shutil.copy(run.folder / "checkpoints/0000000000.safetensors", "net.safetensors")
    assert lab.network("net.safetensors").values([OPENING]) != value
    monkeypatch.chdir(run.folder)
    assert network.values([OPENING]) == value == lab.network(".").values([OPENING])
    np.testing.assert_equal(network.tensors(), stored)
    lab.close()
    with pytest.raises(tdlab.InputError, match="has changed"):
        network.values([OPENING])


def test_a_labs_own_model_loads_in_that_lab_alone(lab):
    own = example("own_network")
    study = own.run(TINY | {"games": 2, "network": {"model": "conv", "hidden": 4, "inputs": "mover"}})
    checkpoint = study.runs[0].checkpoint
    network = own.network(checkpoint)
    np.testing.assert_equal(network.tensors(), load_file(checkpoint))
    hinted = own.command("hint", OPENING, "--player", checkpoint)
    assert network.values([OPENING]) == pytest.approx([hinted["value"]])
    assert list(tdlab.load(study.folder).summary["network.model"]) == ["conv"]
    with pytest.raises(tdlab.InputError, match="conv"):
        lab.network(checkpoint)


def test_a_labs_own_game_is_learnt_and_played():
    lab = example("own_game")
    overrides = {"seeds": 1, "network.hidden": 80, "games": 60_000}
    network = lab.network(lab.run(ROOT / "examples/own_game.toml", overrides=overrides).runs[0].checkpoint)
    game, dice, wins = network.game, random.Random(1), 0
    for _ in range(50):
        position = game.start()
        while not position.is_over:
            move = dice.choice(game.moves(position)) if position.side else network.rank(position)[0].move
            position = game.apply(position, move)
        wins += position.result > 0
    assert game.name == "nim" and wins >= 45
    assert "<text" in game.start().svg() and Path("plots/own_game/report.html").exists()
