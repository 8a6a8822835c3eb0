use std::collections::BTreeSet;

use tdlab_core::game::{Candidate, Candidates, Input};
use tdlab_core::random::{Purpose, Stream};

use super::samples::*;
use super::*;

const START: &str = "4HPwATDgc/ABMA";

fn written_plays(id: &str, dice: &str) -> Vec<String> {
    let position = rolled(id, dice);
    let mut written: Vec<_> = plays(&position)
        .iter()
        .map(|&p| Backgammon.write_move(&position, p))
        .collect();
    written.sort();
    written
}

fn after(id: &str, dice: &str, play: &str) -> Position {
    let position = rolled(id, dice);
    Backgammon.after(&position, Backgammon.read_move(&position, play).unwrap())
}

fn result_ids(position: &Position) -> Vec<String> {
    let moving = plays(position)
        .into_iter()
        .filter(|&play| play != Move::Play(Play::PASS));
    let mut ids: Vec<_> = moving
        .map(|play| Backgammon.after(position, play).id())
        .collect();
    ids.sort();
    ids
}

#[test]
fn legal_plays_match_gnubg_on_all_2000_rows() {
    let mut rows = 0;
    for (position, expected) in legal_table() {
        assert_eq!(
            result_ids(&position),
            Vec::from_iter(expected),
            "{} {:?}",
            position.id(),
            position.dice()
        );
        rows += 1;
    }
    assert_eq!(rows, 2000);
}

#[test]
fn rules_that_programs_get_wrong() {
    let table: [(&str, &str, &[&str], &str); 10] = [
        (
            "8N4ZAAbg/xMAIA",
            "62",
            &["24/22 8/2"],
            "both dice must be played if any order allows it",
        ),
        (
            "8P8BAwD/PwAAIA",
            "65",
            &["24/18"],
            "if only one die can be played, the larger",
        ),
        (
            "8P8ZAAD/PwAAIA",
            "65",
            &["24/13"],
            "the smaller die first, so that both play",
        ),
        ("37YNAADg/wcAQA", "31", &["pass"], "closed board"),
        (
            "4P8PAADg/wMAYA",
            "61",
            &["bar/24"],
            "nothing else moves while a checker is on the bar",
        ),
        (
            "/x+AAQD/PwAAQA",
            "65",
            &["bar/19"],
            "the larger-die rule holds on the bar",
        ),
        (
            "AwAAEAEAAAAAAA",
            "42",
            &["5/1 2/off", "5/off"],
            "a larger die waits for the higher checker",
        ),
        (
            "AwAgAAIAAAAAAA",
            "61",
            &["6/5*/off"],
            "the last checker still plays both dice",
        ),
        (
            "AwAAhjEAAAAAAA",
            "55",
            &["pass"],
            "blocked while bearing off",
        ),
        (
            "4P8DYAD/PwAAIA",
            "44",
            &["24/12"],
            "three of a double's four moves",
        ),
    ];
    for (id, dice, expected, rule) in table {
        assert_eq!(written_plays(id, dice), expected, "{rule}");
    }
}

#[test]
fn an_id_keeps_the_opponents_checker_on_the_bar() {
    let position = rolled("4HPwAVDQ5+ADIA", "65");
    assert_eq!(
        [Side::First, Side::Second].map(|side| position.checkers(side, BAR)),
        [0, 1]
    );
    assert_eq!(plays(&position).len(), 10);
    assert_eq!(position.id(), "4HPwAVDQ5+ADIA");
}

#[test]
fn the_start_has_167_pips_and_447_results() {
    let start = Backgammon.start();
    assert_eq!(
        (
            start.id().as_str(),
            start.pips(Side::First),
            start.pips(Side::Second)
        ),
        (START, 167, 167)
    );
    assert_eq!(
        Dice::ALL
            .iter()
            .map(|dice| plays(&rolled(START, &dice.to_string())).len())
            .sum::<usize>(),
        447
    );
}

#[test]
fn the_opening_roll_is_no_double_and_picks_the_starter() {
    let mut chances = Vec::new();
    Backgammon.chances(&Backgammon.start(), &mut chances);
    let rolls_of = |side| {
        let is_theirs = |roll: &&(Move, u32)| matches!(roll, (Move::Roll(s, d), 1) if *s == side && !d.is_double());
        chances.iter().filter(is_theirs).count()
    };
    assert_eq!(
        (chances.len(), rolls_of(Side::First), rolls_of(Side::Second)),
        (30, 15, 15)
    );
    Backgammon.chances(&Position::from_id(START).unwrap(), &mut chances);
    assert_eq!(
        (
            chances.len(),
            chances.iter().map(|chance| chance.1).sum::<u32>()
        ),
        (21, 36)
    );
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
    fn explore(
        position: Position,
        dice: &[u8],
        used: (usize, u8),
        found: &mut Vec<((usize, u8), String)>,
    ) {
        let mut ended = position;
        ended.end_turn();
        found.push((used, ended.id()));
        for step in dice
            .first()
            .into_iter()
            .flat_map(|&die| position.steps(die))
        {
            let mut next = position;
            next.take_step(step);
            explore(next, &dice[1..], (used.0 + 1, used.1 + step.die), found);
        }
    }
    let dice = position.dice().unwrap();
    let (high, low, mut found) = (dice.high(), dice.low(), Vec::new());
    let orders = if dice.is_double() {
        vec![vec![high; 4]]
    } else {
        vec![vec![high, low], vec![low, high]]
    };
    for order in orders.iter() {
        explore(*position, order, (0, 0), &mut found);
    }
    let most = found.iter().map(|(used, _)| *used).max().unwrap();
    let kept = found
        .into_iter()
        .filter(|(used, _)| *used == most && most.0 > 0);
    kept.map(|(_, id)| id)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

#[test]
fn the_generator_agrees_with_brute_force_in_random_games() {
    for position in random_decisions(150) {
        assert_eq!(
            result_ids(&position),
            results_by_brute_force(&position),
            "{position:?}"
        );
    }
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
            let position = Backgammon.after(&position, Move::Roll(Side::First, dice));
            assert_eq!(
                result_ids(&position),
                results_by_brute_force(&position),
                "{position:?}"
            );
        }
    }
}

#[test]
fn plays_keep_15_checkers_a_side_and_ids_read_back() {
    for position in random_decisions(40) {
        for side in Side::BOTH {
            assert_eq!(
                (OFF..=BAR)
                    .map(|point| position.checkers(side, point))
                    .sum::<u8>(),
                15
            );
        }
        let read = Position::from_id(&position.id()).unwrap();
        assert_eq!(
            (read.own(), read.opposing()),
            (position.own(), position.opposing())
        );
    }
}

#[test]
fn every_play_reads_back_from_its_notation() {
    for (position, _) in legal_table().step_by(4) {
        for play in plays(&position) {
            let text = Backgammon.write_move(&position, play);
            assert_eq!(
                Backgammon.read_move(&position, &text).unwrap(),
                play,
                "{} {text}",
                position.id()
            );
        }
    }
}

#[test]
fn notation_reads_as_people_write_it() {
    assert!(written_plays(START, "66").contains(&"24/18(2) 13/7(2)".to_string()));
    assert_eq!(
        after(START, "65", "24/18, 18/13"),
        after(START, "65", "24/13")
    );
    assert_eq!(
        after(START, "31", "6/5  8/5"),
        after(START, "31", "8/5 6/5")
    );
    assert_eq!(
        after("4P8PAADg/wMAYA", "61", "Bar/24"),
        after("4P8PAADg/wMAYA", "61", "25/24")
    );
    for wrong in ["24/19", "8/5", "5/8", "8/5 6/5(9)", "pass", "hello"] {
        assert!(
            Backgammon.read_move(&rolled(START, "31"), wrong).is_err(),
            "{wrong}"
        );
    }
}

#[test]
fn pubeval_gives_its_reference_scores() {
    let start = Backgammon.start();
    for (score, expected) in [
        (pubeval::CONTACT.score(&start), 6.84055),
        (pubeval::RACE.score(&start), 9.93903),
        (
            pubeval::CONTACT.score(&after(START, "31", "8/5 6/5")),
            10.34312,
        ),
        (
            pubeval::CONTACT.score(&after(START, "65", "24/13")),
            8.01652,
        ),
    ] {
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

#[test]
fn inputs_follow_tesauros_definition() {
    for position in random_decisions(10) {
        let side_inputs = |side| {
            let count = |point| f32::from(position.checkers(side, point));
            let units = |n: f32| {
                [
                    n.min(1.0),
                    (n - 1.0).clamp(0.0, 1.0),
                    (n - 2.0).clamp(0.0, 1.0),
                    (n - 3.0).max(0.0) / 2.0,
                ]
            };
            (1..=24)
                .flat_map(|p| units(count(p)))
                .chain([count(BAR) / 2.0, count(OFF) / 15.0])
                .collect::<Vec<_>>()
        };
        let on_roll = position.on_roll();
        let turn = Side::BOTH
            .map(|side| f32::from(u8::from(side == on_roll)))
            .to_vec();
        for (encoding, expected) in [
            (
                Encoding::Tesauro,
                [side_inputs(Side::First), side_inputs(Side::Second), turn].concat(),
            ),
            (
                Encoding::Mover,
                [side_inputs(on_roll.opponent()), side_inputs(on_roll)].concat(),
            ),
        ] {
            let mut inputs = Vec::new();
            encoding.encode(&Backgammon, &position, &mut inputs);
            assert_eq!(encoding.inputs(), expected.len());
            assert!(
                dense(&[&inputs])
                    .iter()
                    .zip(expected)
                    .all(|(a, b)| (a - b).abs() < 1e-6)
            );
        }
    }
}

#[test]
fn pubevals_gains_find_the_first_play_with_the_top_score() {
    for position in random_decisions(40) {
        let plays = plays(&position);
        let scores: Vec<f32> = plays
            .iter()
            .map(|&play| pubeval::score_move(&Backgammon, &position, play))
            .collect();
        let first_best = scores
            .iter()
            .position(|score| scores.iter().all(|other| other <= score));
        assert_eq!(
            Some(pubeval::best_move(&Backgammon, &position, &plays)),
            first_best,
            "{}",
            position.id()
        );
    }
}

#[test]
fn a_plays_changed_inputs_add_up_to_the_inputs_after_it() {
    for (position, encoding) in random_decisions(20)
        .iter()
        .flat_map(|p| [(p, Encoding::Tesauro), (p, Encoding::Mover)])
    {
        let (plays, mut candidates) = (plays(position), Candidates::default());
        encoding.encode_moves(&Backgammon, position, &plays, &mut candidates);
        for (i, &play) in plays.iter().enumerate() {
            let next = Backgammon.after(position, play);
            if let Turn::Over(points) = Backgammon.turn(&next) {
                assert_eq!(candidates.kinds[i], Candidate::Over(points));
                continue;
            }
            assert_eq!(
                candidates.kinds[i],
                Candidate::Open(encoding.viewpoint(&Backgammon, &next))
            );
            let mut whole = Vec::new();
            encoding.encode(&Backgammon, &next, &mut whole);
            let summed = dense(&[candidates.shared.row(0), candidates.changes.row(i)]);
            assert!(
                summed
                    .iter()
                    .zip(dense(&[&whole]))
                    .all(|(a, b)| (a - b).abs() < 1e-6)
            );
        }
    }
}

/// Stored runs resume on these dice, and published ones are repeated on them.
#[test]
fn the_dice_of_a_seed_never_change() {
    let rolls = |purpose| {
        let mut stream = Stream::new(1, purpose, 0);
        let mut state = Backgammon.start();
        let mut moves = Vec::new();
        let mut written = Vec::new();
        for _ in 0..6 {
            let roll = Backgammon.draw_chance(&state, &mut stream, &mut Vec::new());
            written.push(Backgammon.write_move(&state, roll));
            Backgammon.apply(&mut state, roll);
            Backgammon.moves(&state, &mut moves);
            Backgammon.apply(&mut state, moves[0]);
        }
        written.join(" ")
    };
    assert_eq!(
        [Purpose::TrainingDice, Purpose::MatchDice].map(rolls),
        ["Black 42 41 51 33 11 21", "Black 52 21 55 66 63 62"]
    );
}
