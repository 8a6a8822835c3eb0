//! The rules, and the notation, the inputs and pubeval on top of them.

use std::collections::BTreeSet;

use tdlab_core::game::{Candidate, Candidates, Encoder, Game, Input, Playable, Side, Turn};
use tdlab_core::random::{Purpose, Stream};

use super::inputs::encoding::Encoding;
use super::players::pubeval;
use super::rules::{BAR, Backgammon, Dice, Move, OFF, Play, Position};
use super::samples::{legal_table, plays, random_decisions, rolled};
use crate::testing::rows;

const START: &str = "4HPwATDgc/ABMA";

fn written_plays(id: &str, dice: &str) -> Vec<String> {
    let position = rolled(id, dice);
    let write = |play| Backgammon.write_move(&position, play);
    let mut written: Vec<_> = plays(&position).into_iter().map(write).collect();
    written.sort();
    written
}

fn after(id: &str, dice: &str, play: &str) -> Position {
    let position = rolled(id, dice);
    Backgammon.after(&position, Backgammon.read_move(&position, play).unwrap())
}

fn result_ids(position: &Position) -> Vec<String> {
    let mut moving = plays(position);
    moving.retain(|&play| play != Move::Play(Play::PASS));
    let id = |&play: &Move| Backgammon.after(position, play).id();
    let mut ids: Vec<_> = moving.iter().map(id).collect();
    ids.sort();
    ids
}

#[test]
fn legal_plays_match_gnubg_on_all_2000_rows() {
    for (position, expected) in legal_table() {
        let expected = Vec::from_iter(expected);
        assert_eq!(result_ids(&position), expected, "{}", position.gnu_id());
    }
    assert_eq!(legal_table().count(), 2000);
}

#[test]
fn rules_that_programs_get_wrong() {
    let table = "
        8N4ZAAbg/xMAIA | 62 | 24/22 8/2        | both dice must be played if any order allows it
        8P8BAwD/PwAAIA | 65 | 24/18            | if only one die can be played, the larger
        8P8ZAAD/PwAAIA | 65 | 24/13            | the smaller die first, so that both play
        37YNAADg/wcAQA | 31 | pass             | closed board
        4P8PAADg/wMAYA | 61 | bar/24           | nothing else moves while a checker is on the bar
        /x+AAQD/PwAAQA | 65 | bar/19           | the larger-die rule holds on the bar
        AwAAEAEAAAAAAA | 42 | 5/1 2/off, 5/off | a larger die waits for the higher checker
        AwAgAAIAAAAAAA | 61 | 6/5*/off         | the last checker still plays both dice
        AwAAhjEAAAAAAA | 55 | pass             | blocked while bearing off
        4P8DYAD/PwAAIA | 44 | 24/12            | three of a double's four moves";
    for [id, dice, expected, rule] in rows(table) {
        assert_eq!(written_plays(id, dice).join(", "), expected, "{rule}");
    }
}

#[test]
fn an_id_keeps_the_opponents_checker_on_the_bar() {
    let position = rolled("4HPwAVDQ5+ADIA", "65");
    assert_eq!(Side::BOTH.map(|side| position.checkers(side, BAR)), [0, 1]);
    assert_eq!(plays(&position).len(), 10);
    assert_eq!(position.id(), "4HPwAVDQ5+ADIA");
}

#[test]
fn the_start_has_167_pips_and_447_results() {
    let start = Backgammon.start();
    assert_eq!(start.id(), START);
    assert_eq!(Side::BOTH.map(|side| start.pips(side)), [167; 2]);
    let results = Dice::ALL.map(|dice| plays(&rolled(START, &dice.to_string())).len());
    assert_eq!(results.iter().sum::<usize>(), 447);
}

#[test]
fn the_opening_roll_is_no_double_and_picks_the_starter() {
    let mut chances = Vec::new();
    Backgammon.chances(&Backgammon.start(), &mut chances);
    let rolls_of = |side| {
        let is_theirs = |roll| matches!(roll, (Move::Roll(s, d), 1) if s == side && !d.is_double());
        chances.iter().filter(|&&roll| is_theirs(roll)).count()
    };
    assert_eq!((chances.len(), Side::BOTH.map(rolls_of)), (30, [15, 15]));
    Backgammon.chances(&Position::from_id(START).unwrap(), &mut chances);
    let ways: u32 = chances.iter().map(|&(_, ways)| ways).sum();
    assert_eq!((chances.len(), ways), (21, 36));
}

#[test]
fn gammons_and_backgammons_are_scored() {
    for (straggler, borne_off, points) in [(24, 1, 1), (18, 0, 2), (19, 0, 3), (BAR, 0, 3)] {
        for winner in Side::BOTH {
            let mut position = Backgammon.start();
            position.sides = Default::default();
            let won = &mut position.sides[winner.index()];
            (won[OFF], won[2]) = (14, 1);
            let lost = &mut position.sides[winner.opponent().index()];
            (lost[OFF], lost[3], lost[straggler]) = (borne_off, 14 - borne_off, 1);
            Backgammon.apply(&mut position, Move::Roll(winner, "65".parse().unwrap()));
            let end = Backgammon.after(&position, plays(&position)[0]);
            assert_eq!(Backgammon.turn(&end), Turn::Over(points * winner.sign()));
        }
    }
}

#[test]
fn a_beaver_and_a_raccoon_leave_the_cube_with_the_taker() {
    let mut position = Position::from_id(START).unwrap().with_cube();
    for (text, mv, value) in [
        ("double", Move::Double, 1),
        ("beaver", Move::Beaver, 4),
        ("raccoon", Move::Raccoon, 8),
    ] {
        assert_eq!(Backgammon.read_move(&position, text).unwrap(), mv);
        assert_eq!(Backgammon.write_move(&position, mv), text);
        Backgammon.apply(&mut position, mv);
        assert_eq!(position.cube().value(), value);
    }
    assert_eq!(position.cube().owner, Some(Side::Second));
    assert_eq!(Backgammon.turn(&position), Turn::Chance(Side::First));
    assert_eq!(size_of::<Move>(), 16);
}

#[test]
fn impossible_positions_are_refused_by_cause() {
    for (id, cause) in [
        ("4HPwATDgc/AB", "14 characters"),
        ("4HPwATDgc/ABM!", "letters, digits"),
        ("//8AAAAAAAAAAA", "more than 15"),
        ("AQAAAAAAAgAAAA", "both sides have checkers on the 24 point"),
        ("AAAAAAAAAAAAAA", "no checkers left"),
        ("27YBAMjbtgEACA", "possible position"),
    ] {
        let message = Position::from_id(id).unwrap_err().to_string();
        assert!(message.contains(cause), "{id}: {message}");
    }
}

/// The rules with no shortcuts: try the dice in every order, and keep the plays that use the most.
fn results_by_brute_force(position: &Position) -> Vec<String> {
    /// How many dice a play uses, and their sum.
    type Used = (usize, u8);
    fn explore(position: Position, dice: &[u8], used: Used, found: &mut Vec<(Used, String)>) {
        let mut ended = position;
        ended.end_turn();
        found.push((used, ended.id()));
        let [die, rest @ ..] = dice else { return };
        for step in position.steps(*die) {
            let mut next = position;
            next.take_step(step);
            explore(next, rest, (used.0 + 1, used.1 + step.die), found);
        }
    }
    let dice = position.dice().unwrap();
    let (high, low, mut found) = (dice.high(), dice.low(), Vec::new());
    if dice.is_double() {
        explore(*position, &[high; 4], (0, 0), &mut found);
    } else {
        explore(*position, &[high, low], (0, 0), &mut found);
        explore(*position, &[low, high], (0, 0), &mut found);
    }
    let most = found.iter().map(|(used, _)| *used).max().unwrap();
    found.retain(|(used, _)| *used == most && most.0 > 0);
    let ids: BTreeSet<_> = found.into_iter().map(|(_, id)| id).collect();
    Vec::from_iter(ids)
}

fn check_by_brute_force(position: &Position) {
    let expected = results_by_brute_force(position);
    assert_eq!(result_ids(position), expected, "{position:?}");
}

#[test]
fn the_generator_agrees_with_brute_force_in_random_games() {
    random_decisions(150).iter().for_each(check_by_brute_force);
}

#[test]
fn the_generator_agrees_with_brute_force_on_every_small_bear_off() {
    for (code, blot) in (0..8u32.pow(4)).flat_map(|code| [1, 2, 3, 12].map(|blot| (code, blot))) {
        let mut position = Backgammon.start();
        position.sides = Default::default();
        let points = [0, 3, 6, 9].map(|shift| (code >> shift & 7) as u8);
        if code == 0 || !points.is_sorted() || points.contains(&blot) {
            continue;
        }
        position.sides[0][OFF] = 11;
        for &point in points.iter() {
            position.sides[0][point] += 1;
        }
        (position.sides[1][OFF], position.sides[1][BAR - blot]) = (14, 1);
        for dice in Dice::ALL {
            check_by_brute_force(&Backgammon.after(&position, Move::Roll(Side::First, dice)));
        }
    }
}

#[test]
fn plays_keep_15_checkers_a_side_and_ids_read_back() {
    for position in random_decisions(40) {
        for side in Side::BOTH {
            let checkers = (OFF..=BAR).map(|point| position.checkers(side, point));
            assert_eq!(checkers.sum::<u8>(), 15);
        }
        let read = Position::from_id(&position.id()).unwrap();
        assert_eq!(read.own(), position.own());
        assert_eq!(read.opposing(), position.opposing());
    }
}

#[test]
fn every_play_reads_back_from_its_notation() {
    for (position, _) in legal_table().step_by(4) {
        for play in plays(&position) {
            let text = Backgammon.write_move(&position, play);
            let read = Backgammon.read_move(&position, &text).unwrap();
            assert_eq!(read, play, "{} {text}", position.id());
        }
    }
}

#[test]
fn notation_reads_as_people_write_it() {
    assert!(written_plays(START, "66").contains(&"24/18(2) 13/7(2)".to_string()));
    for (id, dice, one, other) in [
        (START, "65", "24/18, 18/13", "24/13"),
        (START, "31", "6/5  8/5", "8/5 6/5"),
        ("4P8PAADg/wMAYA", "61", "Bar/24", "25/24"),
    ] {
        assert_eq!(after(id, dice, one), after(id, dice, other));
    }
    for wrong in ["24/19", "8/5", "5/8", "8/5 6/5(9)", "pass", "hello"] {
        let read = Backgammon.read_move(&rolled(START, "31"), wrong);
        assert!(read.is_err(), "{wrong}");
    }
}

#[test]
fn pubeval_gives_its_reference_scores() {
    let start = Backgammon.start();
    for (weights, position, expected) in [
        (&pubeval::CONTACT, start, 6.84055),
        (&pubeval::RACE, start, 9.93903),
        (&pubeval::CONTACT, after(START, "31", "8/5 6/5"), 10.34312),
        (&pubeval::CONTACT, after(START, "65", "24/13"), 8.01652),
    ] {
        let score = weights.score(&position);
        assert!((score - expected).abs() < 1e-4, "{score} for {expected}");
    }
}

fn dense(lists: &[&[Input]]) -> Vec<f32> {
    let mut values = vec![0.0; 198];
    for input in lists.concat().iter() {
        values[input.index as usize] += input.value;
    }
    values
}

/// With none of them left out.
fn all_inputs(encoding: Encoding, position: &Position) -> Vec<f32> {
    let mut inputs = Vec::new();
    encoding.encode(&Backgammon, position, &mut inputs);
    dense(&[&inputs])
}

fn assert_close(found: &[f32], expected: &[f32]) {
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() < 1e-6);
    }
}

fn inputs_by_definition(position: &Position, side: Side) -> Vec<f32> {
    let count = |point| f32::from(position.checkers(side, point));
    let mut inputs = Vec::new();
    for n in (1..=24).map(count) {
        inputs.extend([n, n - 1.0, n - 2.0].map(|more| more.clamp(0.0, 1.0)));
        inputs.push((n - 3.0).max(0.0) / 2.0);
    }
    inputs.extend([count(BAR) / 2.0, count(OFF) / 15.0]);
    inputs
}

#[test]
fn inputs_follow_tesauros_definition() {
    for position in random_decisions(10) {
        let of = |side| inputs_by_definition(&position, side);
        let on_roll = position.on_roll();
        let turn = Side::BOTH.map(|side| f32::from(side == on_roll)).to_vec();
        let tesauro = [of(Side::First), of(Side::Second), turn].concat();
        let mover = [of(on_roll.opponent()), of(on_roll)].concat();
        for (encoding, expected) in [(Encoding::Tesauro, tesauro), (Encoding::Mover, mover)] {
            assert_eq!(encoding.inputs(), expected.len());
            assert_close(&all_inputs(encoding, &position), &expected);
        }
    }
}

#[test]
fn pubevals_gains_find_the_first_play_with_the_top_score() {
    for position in random_decisions(40) {
        let plays = plays(&position);
        let score = |&play: &Move| pubeval::score_move(&Backgammon, &position, play);
        let scores: Vec<f32> = plays.iter().map(score).collect();
        let is_top = |score| scores.iter().all(|other| other <= score);
        let found = pubeval::best_move(&Backgammon, &position, &plays);
        let id = position.id();
        assert_eq!(Some(found), scores.iter().position(is_top), "{id}");
    }
}

#[test]
fn a_plays_changed_inputs_add_up_to_the_inputs_after_it() {
    let in_both = |position| [(position, Encoding::Tesauro), (position, Encoding::Mover)];
    let positions = random_decisions(20);
    for (position, encoding) in positions.iter().flat_map(in_both) {
        let (plays, mut candidates) = (plays(position), Candidates::default());
        encoding.encode_moves(&Backgammon, position, &plays, &mut candidates);
        for (i, &play) in plays.iter().enumerate() {
            let next = Backgammon.after(position, play);
            if let Turn::Over(points) = Backgammon.turn(&next) {
                assert_eq!(candidates.kinds[i], Candidate::Over(points));
                continue;
            }
            let viewpoint = encoding.viewpoint(&Backgammon, &next);
            assert_eq!(candidates.kinds[i], Candidate::Open(viewpoint));
            let summed = dense(&[candidates.shared.row(0), candidates.changes.row(i)]);
            assert_close(&summed, &all_inputs(encoding, &next));
        }
    }
}

/// Stored runs resume on these dice, and published ones are repeated on them.
#[test]
fn the_dice_of_a_seed_never_change() {
    let rolls = |purpose| {
        let mut stream = Stream::new(1, purpose, 0);
        let mut state = Backgammon.start();
        let mut written = Vec::new();
        for _ in 0..6 {
            let roll = Backgammon.draw_chance(&state, &mut stream, &mut Vec::new());
            written.push(Backgammon.write_move(&state, roll));
            Backgammon.apply(&mut state, roll);
            state = Backgammon.after(&state, plays(&state)[0]);
        }
        written.join(" ")
    };
    assert_eq!(rolls(Purpose::TrainingDice), "Black 42 41 51 33 11 21");
    assert_eq!(rolls(Purpose::MatchDice), "Black 52 21 55 66 63 62");
}
