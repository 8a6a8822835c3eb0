use tdlab_core::game::{Game, Playable, Turn, perft};
use tdlab_play::{Match, judged_moves, load_player};

use super::{Chess, Position};
use crate::testing::{play_written, rows};

const POSITIONS: [&str; 6] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8",
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10",
];
/// Their perft counts, as in Stockfish's test suite, and the heuristic player's choices and score.
const EXPECTED: [([u64; 4], &str, f32); 6] = [
    ([20, 400, 8_902, 197_281], "Nc3 Nf3", 5.0),
    ([48, 2_039, 97_862, 4_085_603], "Bxa6", 307.0),
    ([14, 191, 2_812, 43_238], "Rxf4+", 144.0),
    ([6, 264, 9_467, 422_333], "Kh1", 1.0),
    ([44, 1_486, 62_379, 2_103_487], "Kxf2", 306.0),
    ([46, 2_079, 89_890, 3_894_594], "Ba2 Bb3", 46.0),
];

fn after(fen: &str, moves: &str) -> Position {
    play_written(&Chess, fen.parse().unwrap(), moves.split_whitespace())
}

/// The moves with the top score, and that score.
fn choices(player: &str, position: &Position) -> (String, f32) {
    let mut player = load_player(&Chess, player).unwrap();
    let ranked = judged_moves(&Chess, &mut *player, position, None).unwrap();
    let best = ranked
        .iter()
        .filter(|(_, judged)| judged.score == ranked[0].1.score);
    let names = best.map(|&(mv, _)| Chess.write_move(position, mv));
    let mut names: Vec<_> = names.collect();
    names.sort();
    (names.join(" "), ranked[0].1.score)
}

#[test]
fn perft_counts() {
    for (fen, (counts, ..)) in POSITIONS.into_iter().zip(EXPECTED) {
        let found = [1, 2, 3, 4].map(|depth| perft(&Chess, &after(fen, ""), depth));
        assert_eq!(found, counts);
    }
}

#[test]
fn the_heuristic_player_makes_the_listed_choices() {
    for (fen, (_, moves, score)) in POSITIONS.into_iter().zip(EXPECTED) {
        assert_eq!(choices("heuristic", &after(fen, "")), (moves.into(), score));
    }
}

#[test]
fn every_draw_rule() {
    // A lost right to castle makes a new position. So does a capture in passing, if it is legal.
    let table = "
        7k/8/6K1/8/8/8/8/5Q2 w - - 0 1     | Qf7                                 | stalemate
        7k/8/8/8/8/8/8/KR6 w - - 98 80     | Rb2                                 |
        7k/8/8/8/8/8/8/KR6 w - - 98 80     | Rb2 Kh7                 | the fifty-move rule
        7k/8/8/8/8/8/P7/KR6 w - - 99 80    | a3                                  |
        START                              | Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1         |
        START                              | Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8     | repetition
        4k3/8/8/8/8/8/8/4K2R w K - 0 1     | Rh2 Kd8 Rh1 Ke8 Rh2 Kd8 Rh1 Ke8     |
        4k3/8/8/8/3p4/8/4P3/4K3 w - - 0 1  | e4 Kd8 Kd1 Ke8 Ke1 Kd8 Kd1 Ke8 Ke1  |
        3k4/8/8/8/3p4/8/4P3/3RK3 w - - 0 1 | e4 Kd7 Kf1 Kd8 Ke1 Kd7 Kf1 Kd8 Ke1  | repetition
        7k/8/8/8/8/8/1r6/K7 w - - 0 1      | Kxb2                    | too little material
        7k/8/8/8/8/8/8/KN6 w - - 0 1       |                         | too little material
        6bk/8/8/8/8/8/8/KB1B4 w - - 0 1    |                         | too little material
        5b1k/8/8/8/8/8/8/KB6 w - - 0 1     |                         |
        7k/8/8/8/8/8/8/KNN5 w - - 0 1      |                         |";
    for [fen, moves, rule] in rows(&table.replace("START", POSITIONS[0])) {
        let found = after(fen, moves).draw();
        assert_eq!(found.unwrap_or_default(), rule, "{fen} {moves}");
    }
    let mated = after("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8#");
    assert_eq!(Chess.turn(&mated), Turn::Over(1));
}

#[test]
fn the_baselines_do_as_well_against_random_as_they_should() {
    for (name, wins, draws) in [
        ("random", 8.1, 83.7),
        ("heuristic", 9.2, 90.4),
        ("finishing", 76.9, 22.7),
    ] {
        let [a, b] = [name, "random"].map(|name| load_player(&Chess, name).unwrap());
        let series = Match::new(&Chess, [&*a, &*b]).random_opening(0);
        let result = series.games(2000).in_parallel().play().unwrap();
        let found = [result.raw.wins.mean(), result.draw_rate()].map(|share| 100.0 * share);
        assert!((found[0] - wins).abs() < 3.5, "{name}: {found:?}");
        assert!((found[1] - draws).abs() < 3.5, "{name}: {found:?}");
    }
}

#[test]
fn search_finds_a_mate_in_two_and_quiescence_sees_a_recapture() {
    let mate_in_two = after("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "");
    assert_eq!(choices("material@2", &mate_in_two).0, "Ra6");
    let guarded = after("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1", "");
    assert!(!choices("material@0", &guarded).0.contains("Qxd5"));
}
