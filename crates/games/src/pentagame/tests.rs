use tdlab_core::game::{Game, Playable, Side, Turn};
use tdlab_play::census::Census;
use tdlab_play::{Match, load_player};

use super::position::OUT;
use super::*;
use crate::testing::play_written;

fn moves(position: &Position) -> Vec<Move> {
    let mut moves = Vec::new();
    Pentagame.moves(position, &mut moves);
    moves
}

/// Counts complete turns by playing every phase.
fn perft(position: &Position, turns: u32) -> u64 {
    let count = |mv| {
        let next = Pentagame.after(position, mv);
        match turns - u32::from(next.phase == Phase::Piece) {
            0 => 1,
            left => perft(&next, left),
        }
    };
    moves(position).into_iter().map(count).sum()
}

fn after(start: Position, texts: &[&str]) -> Position {
    play_written(&Pentagame, start, texts.iter().copied())
}

fn with(pieces: [[u8; 5]; 2], black: &[u8], grey: &[u8]) -> Position {
    let mut position = Position::start();
    [position.black, position.grey] =
        [black, grey].map(|stops| stops.iter().map(|stop| 1 << stop).sum());
    position.pieces = pieces;
    position
}

#[test]
fn the_opening_counts() {
    let start = Position::start();
    assert_eq!([perft(&start, 1), perft(&start, 2)], [1_005, 869_455]);
    assert_eq!(Pentagame.branching(&start, &moves(&start)), Some(1_005));
}

#[test]
fn the_position_with_the_most_moves() {
    let pieces = [[11, OUT, 39, 51, 68], [OUT, OUT, 89, OUT, OUT]];
    let position = with(pieces, &[5, 7, 8, 12, 81], &[31, 32, 33, 75, 88]);
    let moves = moves(&position);
    assert_eq!((moves.len(), perft(&position, 1)), (378, 114_741));
    assert_eq!(Pentagame.branching(&position, &moves), Some(114_741));
}

#[test]
fn a_swap_that_was_undone_may_not_be_repeated() {
    let swap = "white 0-1 for opposing blue";
    let undone = after(Position::start(), &[swap, "blue 0-1 for opposing white"]);
    assert_eq!(undone.pieces, Position::start().pieces);
    assert!(Pentagame.read_move(&undone, swap).is_err());
    let other_swap = "white 0-4 for opposing green";
    assert!(Pentagame.read_move(&undone, other_swap).is_ok());
}

#[test]
fn a_piece_swapped_onto_its_goal_must_leave_and_counts_only_then() {
    let position = with([[0, 5, 2, 3, 4], [25, OUT, OUT, 3, 4]], &[], &[]);
    let swapped = after(position, &["blue 5-25 for opposing white"]);
    assert_eq!(moves(&swapped), [Move::Exit { colour: 0 }]);
    assert_eq!(swapped.exits(Side::Second), 2);
    let left = after(swapped, &["white out", "grey on 5"]);
    assert_eq!(Pentagame.turn(&left), Turn::Over(-1));
}

#[test]
fn the_round_is_completed_and_can_be_drawn() {
    let position = with([[25, OUT, OUT, 3, 4], [OUT, 28, OUT, 3, 4]], &[], &[]);
    let won = after(position, &["white 25-5", "grey on 10"]);
    let caught_up = after(won, &["blue 28-6", "grey on 11"]);
    assert_eq!(Pentagame.turn(&caught_up), Turn::Over(0));
    assert_eq!(Pentagame.turn(&after(won, &["blue 28-29"])), Turn::Over(1));
    let mut late = Position::start();
    late.turns = 498;
    let last = after(late, &["white 0-10", "white 0-24"]);
    assert_eq!(Pentagame.turn(&last), Turn::Over(0));
}

/// The figures of an independent program's 100,001 games.
#[test]
fn random_games_have_the_known_statistics() {
    let census = Census::take(&Pentagame, 10_000, 1, &|| ()).unwrap();
    for (found, expected) in [
        (census.rounds.quantile(0.5) as f64, 14.0),
        (census.rounds.mean(), 14.7),
        (census.branching.quantile(0.5) as f64, 1_247.0),
        (census.branching.mean(), 1_697.0),
    ] {
        assert!((found / expected - 1.0).abs() < 0.03, "{found}");
    }
    for (&games, share) in census.results.iter().zip([41.4, 49.4, 9.2]) {
        assert!((games as f64 / 100.0 - share).abs() < 1.5);
    }
}

#[test]
fn the_racer_beats_random_and_random_beats_the_aimless_kind() {
    for names in [["racer", "random"], ["random", "phase-random"]] {
        let [a, b] = names.map(|name| load_player(&Pentagame, name).unwrap());
        let result = Match::new(&Pentagame, [&*a, &*b]).games(30).play().unwrap();
        assert!(result.raw.score.mean() > 0.9, "{names:?}");
    }
}

#[test]
fn a_third_visit_to_a_board_stalls_but_stays_legal() {
    let (there, back) = ("white 0-1 for own blue", "white 1-0 for own blue");
    let round = [there, there, back, back];
    let stalls = |position: Position| {
        Pentagame.stalls(&position, Pentagame.read_move(&position, round[0]).unwrap())
    };
    let once = after(Position::start(), &round);
    let visits = [Position::start(), once, after(once, &round)];
    assert_eq!(visits.map(stalls), [false, false, true]);
}

#[test]
fn the_champion_seldom_draws_against_itself() {
    let champion = load_player(&Pentagame, "champion").unwrap();
    let series = Match::new(&Pentagame, [&*champion; 2]).games(1000);
    let result = series.play().unwrap();
    assert!(result.draw_rate() < 0.15, "{}", result.draw_rate());
}
