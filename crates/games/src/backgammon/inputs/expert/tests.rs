//! Each feature on a drawn board, whose answer is counted by hand, and the shots beside the legal
//! plays.

use super::*;
use crate::backgammon::rules::{CHECKERS, OFF, Phase, mirror};
use crate::backgammon::samples::{plays, random_decisions};

/// X is about to roll, and moves from 24 towards 1. `X2` is two of its checkers, and the rest are
/// off.
fn drawn(board: &str) -> Position {
    let mut sides = [Checkers::default(); 2];
    let lines: Vec<&str> = board.trim().lines().collect();
    let cells = |line: usize| lines[line].split_whitespace().filter(|&cell| cell != "|");
    let (top, bottom) = (cells(0).zip(cells(1)), cells(3).zip(cells(2)));
    for (point, cell) in top.chain(bottom).filter(|&(_, cell)| cell != ".") {
        let side = usize::from(cell.starts_with('O'));
        let own = |point| if side == 0 { point } else { mirror(point) };
        let point = point.parse().map_or(BAR, own);
        sides[side][point] = cell[1..].parse().unwrap();
    }
    for side in &mut sides {
        side[OFF] = CHECKERS - (1..=BAR).map(|point| side[point]).sum::<u8>();
    }
    Position {
        sides,
        phase: Phase::ToRoll,
        ..Backgammon.start()
    }
}

fn view_of_x(board: &str) -> View {
    let position = drawn(board);
    View::new(position.own(), position.opposing())
}

const START: &str = "
    13 14 15 16 17 18 | 19 20 21 22 23 24
    X5  .  .  . O3  . | O5  .  .  .  . X2
    O5  .  .  . X3  . | X5  .  .  .  . O2
    12 11 10  9  8  7 |  6  5  4  3  2  1";

#[test]
fn a_lone_blot_is_hit_as_often_as_the_textbooks_say() {
    let by_distance = [
        11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3, 0, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0, 1,
    ];
    for (distance, rolls) in (1..).zip(by_distance) {
        let blot = u32::from(BAR) - distance;
        let view = View {
            occupied: 1 << BAR,
            made: 0,
            on_bar: 1,
            blocked: 0,
            opposing_blots: 1 << blot,
        };
        let pips = rolls * blot;
        assert_eq!(view.shots(), Shots { rolls, pips }, "at {distance}");
    }
}

#[test]
fn made_points_block_shots() {
    // Eight away: 62 and 53 go by the open 2 and 3, but 44 and 22 are blocked.
    let board = "
        13 14 15 16 17 18 | 19 20 21 22 23 24
         .  .  . O1  . O2 | O2 O2  .  .  . X1
         .  .  .  .  .  . |  .  .  .  .  .  .
        12 11 10  9  8  7 |  6  5  4  3  2  1";
    let Shots { rolls, pips } = view_of_x(board).shots();
    assert_eq!((rolls, pips), (4, 4 * 16));
}

#[test]
fn checkers_on_the_bar_must_enter_before_another_hits() {
    let board = "
        13 14 15 16 17 18 | 19 20 21 22 23 24 bar
        X2  .  .  .  .  . | O2 O2 O2  .  .  . X1
         .  .  .  .  . O1 |  .  .  .  .  .  .
        12 11 10  9  8  7 |  6  5  4  3  2  1";
    // One enters with the 1, 2 or 3 of 61, 62 or 63. So do 22 and 33, with steps to spare for six
    // pips.
    assert_eq!(view_of_x(board).shots().rolls, 8);
    // With two on the bar, only 33 has enough left.
    assert_eq!(view_of_x(&board.replace("X1", "X2")).shots().rolls, 1);
}

#[test]
fn a_prime_holds_the_rearmost_checker() {
    let board = "
        13 14 15 16 17 18 | 19 20 21 22 23 24
         .  .  .  . O2 O2 | O2 O2 O2 X1  .  .
         .  .  .  .  .  . | X5  .  .  .  .  .
        12 11 10  9  8  7 |  6  5  4  3  2  1";
    let blockade = |view: View| (view.opposing_prime(), view.blocked_rolls());
    // Only the eleven rolls with a 6 leap five points.
    assert_eq!(blockade(view_of_x(board)), (5, 25));
    assert_eq!(blockade(view_of_x(&board.replace("X1", " ."))), (0, 0));
    // From the 24 point, 55 and 66 cannot be played, and 41, 32, 61, 52 and 43 end on a made point.
    assert_eq!(blockade(view_of_x(START)), (1, 12));
}

#[test]
fn anchors_are_made_points_in_the_opposing_home_or_on_its_bar_point() {
    let board = "
        13 14 15 16 17 18 | 19 20 21 22 23 24
        X2  .  .  . X2  . | O2 X2 X1  .  . X3
         .  .  .  .  .  . | X5  .  .  .  .  .
        12 11 10  9  8  7 |  6  5  4  3  2  1";
    let anchors = |view: View| (view.anchors(), view.best_anchor());
    assert_eq!(anchors(view_of_x(board)), (2, 5));
    assert_eq!(anchors(view_of_x(START)), (1, 1));
}

#[test]
fn four_closed_points_keep_out_16_rolls() {
    let board = "
        13 14 15 16 17 18 | 19 20 21 22 23 24 bar
         .  .  .  .  . O2 | O2 O3 O1 O2  . O2 X1
         .  .  .  .  .  . | X5  .  .  .  .  .
        12 11 10  9  8  7 |  6  5  4  3  2  1";
    let [.., if_it_were_hit, as_it_stands, _] = view_of_x(board).features(55);
    assert!((if_it_were_hit - 16.0 / 36.0).abs() < 1e-6 && as_it_stands == if_it_were_hit);
    let [.., if_it_were_hit, as_it_stands, _] = view_of_x(START).features(167);
    assert!((if_it_were_hit - 1.0 / 36.0).abs() < 1e-6 && as_it_stands == 0.0);
}

#[test]
fn a_race_is_described_by_its_pips_alone() {
    let board = "
        13 14 15 16 17 18 | 19 20 21 22 23 24
         .  .  .  .  .  . | O4  .  .  .  .  .
         .  .  .  . X5  . |  .  .  .  .  .  .
        12 11 10  9  8  7 |  6  5  4  3  2  1";
    let mut inputs = Vec::new();
    encode_features(&drawn(board), &mut inputs);
    // O has just moved, and leads by 24 pips to 40, less 4 for X's roll. Its one made point would
    // keep out 66.
    let indices: Vec<_> = inputs.iter().map(|input| input.index).collect();
    let values: Vec<_> = inputs.iter().map(|input| input.value).collect();
    assert_eq!(indices, [196, 197, 198, 208, 215]);
    let lead = 12.0 / (12.0 + 8.0);
    assert_eq!(values[..4], [lead, 1.0, 24.0 / 167.0, 40.0 / 167.0]);
}

#[test]
fn shots_agree_with_the_legal_plays() {
    let (mut rolls, mut overlooked) = (0, 0);
    for position in random_decisions(60) {
        let view = View::new(position.own(), position.opposing());
        let reached = view.reach(position.dice().unwrap()) & view.opposing_blots;
        let steps = plays(&position)
            .into_iter()
            .flat_map(|mv| mv.as_play().steps());
        let hit = steps.fold(0, |hit, step| hit | u32::from(step.hits) << step.to);
        assert_eq!(hit & !reached, 0, "{position}");
        rolls += 1;
        overlooked += u32::from(hit != reached);
    }
    // The rest are hits that would leave a die unplayed.
    assert!(rolls > 4000, "{rolls}");
    assert!(200 * overlooked < rolls, "{overlooked} of {rolls}");
}
