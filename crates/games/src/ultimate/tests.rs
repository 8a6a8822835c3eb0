//! The perft counts agree with OpenSpiel's, and the choices with the UltiMATE program's.

use tdlab_core::game::{Game, perft};
use tdlab_play::census::Census;
use tdlab_play::{Match, judged_moves, load_player};

use super::*;
use crate::testing::{play_written, table_of};

const A: &str = "17 73 13 37 12 34 70 69 57 28 14 45 6 61 67 36 8 77 49 42";
const B: &str = "7 64 10 15 56 22 40 39 27 2 25 70 71 80 77 53 75 32 45 8 72 3 31 38 21 33 57 35 74 19 11 18 1 13 37 12 30 34 \
                 69 60 55 17 79 68 52 66";
const C: &str = "79 67 41 53 72 7 66 27 2 19 14 52 71 74 25 69 55 12 28 16 64 13 40 37 15 57 35 73 10 17 80 78 56 20 18 8 75 \
                 30 31 38 22 42 59 46 9 1 11 26";
const WEIGHTED: [&str; 4] = ["local", "aggressive", "defensive", "hybrid"];

fn after(moves: &str) -> Position {
    play_written(&Ultimate, Ultimate.start(), moves.split_whitespace())
}

fn score(a: &str, b: &str, games: u64) -> f64 {
    let [a, b] = [a, b].map(|name| load_player(&Ultimate, name).unwrap());
    let series = Match::new(&Ultimate, [&*a, &*b]).games(games);
    100.0 * series.in_parallel().play().unwrap().raw.score.mean()
}

#[test]
fn perft_counts() {
    for (moves, counts) in [
        ("", [81, 720, 6_336, 55_080, 473_256, 4_020_960]),
        (A, [7, 97, 1_042, 10_761, 111_118, 1_139_201]),
        (B, [33, 171, 1_078, 5_944, 40_421, 253_246]),
        (C, [2, 10, 69, 337, 1_882, 11_469]),
    ] {
        let found = [1, 2, 3, 4, 5, 6].map(|depth| perft(&Ultimate, &after(moves), depth));
        assert_eq!(found, counts);
    }
}

#[test]
fn the_weighted_players_choose_as_the_originals() {
    for (moves, expected) in [
        (A, [(54, 3.0), (54, 3.0), (56, 716.0), (56, 719.0)]),
        (B, [(9, 51.0), (78, 19.0), (14, 744.0), (14, 746.0)]),
        (C, [(76, 49.0), (76, 17.0), (76, 608.0), (76, 625.0)]),
    ] {
        let best = |name| {
            let mut player = load_player(&Ultimate, name).unwrap();
            let (mv, judged) =
                judged_moves(&Ultimate, &mut *player, &after(moves), None).unwrap()[0];
            (mv, judged.score)
        };
        assert_eq!(WEIGHTED.map(best), expected);
    }
}

#[test]
fn each_weighted_player_plays_the_known_game_against_itself() {
    let against_itself = |name| {
        let (mut table, mut plies) = (table_of(&Ultimate, [name; 2]), 0);
        table.opening = 0;
        let points = table.play(1, 0, &mut |_, _| plies += 1);
        (points.unwrap(), plies)
    };
    let known = [(0, 53), (0, 45), (0, 68), (-1, 76)];
    assert_eq!(WEIGHTED.map(against_itself), known);
}

#[test]
fn the_cross_table_is_reproduced() {
    let table: [&[f64]; 4] = [
        &[85.4, 87.6, 57.1, 86.0],
        &[85.5, 40.7, 77.6],
        &[36.2, 66.7],
        &[82.6],
    ];
    for (at, row) in table.into_iter().enumerate() {
        for (opponent, expected) in WEIGHTED[at + 1..].iter().chain(&["random"]).zip(row) {
            let found = score(WEIGHTED[at], opponent, 20_000);
            let pair = [WEIGHTED[at], opponent];
            assert!((found - expected).abs() < 1.2, "{pair:?}: {found}");
        }
    }
}

#[test]
fn random_games_have_the_known_length_and_results() {
    let census = Census::take(&Ultimate, 40_000, 1, &|| ()).unwrap();
    assert!((census.turns.mean() - 58.9).abs() < 0.2);
    for (&games, share) in census.results.iter().zip([41.2, 36.5, 22.2]) {
        assert!((games as f64 / 400.0 - share).abs() < 0.8);
    }
}

#[test]
fn uct_beats_hybrid_as_often_as_it_should() {
    let found = score("uct-100", "hybrid", 400);
    assert!((74.0..87.0).contains(&found), "{found}");
}

#[test]
fn the_learning_player_never_loses_the_same_way_twice() {
    let mut table = table_of(&Ultimate, ["learning", "local"]);
    table.opening = 0;
    let [first, second] = [0, 1].map(|number| table.record(1, number).unwrap());
    let losing = first.len() - 2;
    assert_eq!(first.len() % 2, 0, "it loses the first game");
    assert!(first[..losing] == second[..losing] && first[losing] != second[losing]);
}
