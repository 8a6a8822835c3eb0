use tdlab_core::Stream;
use tdlab_core::game::{Game, Playable, Transcript};
use tdlab_play::{Match, NetPlayer, load_net, load_player};

use super::account::accounts;
use super::analysis::{Analyst, Kind};
use super::stakes::MatchTo;
use crate::backgammon::cube::CubeDecision;
use crate::backgammon::rules::{Backgammon, Move, Position};
use crate::backgammon::samples::plays;
use crate::testing::table_of;

fn champion() -> NetPlayer<Backgammon> {
    load_net(&Backgammon, "champion").unwrap()
}

fn decide(id: &str, plies: u32) -> CubeDecision {
    CubeDecision::of(&mut champion(), &Position::from_any_id(id).unwrap(), plies)
}

fn rows(table: &str) -> impl Iterator<Item = (Position, Vec<&str>)> {
    table.lines().skip(1).map(|row| {
        let fields: Vec<_> = row.split('\t').collect();
        let position = Position::from_any_id(fields[0]).unwrap();
        (position, fields[2..].to_vec())
    })
}

/// What the doubler's and the taker's decisions give away together, in thousandths, by GNU
/// Backgammon's 2-ply equities.
fn cube_error(table: &str, plies: u32) -> f32 {
    let mut net = champion();
    let loss = |(position, fields): (Position, Vec<&str>)| {
        let [no_double, take, pass] = [0, 1, 2].map(|field| fields[field].parse::<f32>().unwrap());
        let ours = CubeDecision::of(&mut net, &position, plies);
        let doubled = take.min(pass);
        let doublers = no_double.max(doubled) - if ours.doubles() { doubled } else { no_double };
        doublers + (if ours.takes() { take } else { pass }) - doubled
    };
    1000.0 * rows(table).map(loss).sum::<f32>() / rows(table).count() as f32
}

#[test]
fn the_champions_cube_decisions_are_close_to_gnubgs() {
    let for_money = [0, 1].map(|plies| cube_error(include_str!("../data/cube.tsv"), plies));
    assert!(for_money[0] < 8.0 && for_money[1] < 5.0, "{for_money:?}");
    let at_scores = cube_error(include_str!("../data/match-cube.tsv"), 1);
    assert!(at_scores < 10.0, "{at_scores}");
}

#[test]
fn the_champions_plays_at_match_scores_are_close_to_gnubgs() {
    let mut player = load_player(&Backgammon, "champion@1").unwrap();
    let loss = |(position, fields): (Position, Vec<&str>)| {
        let (plays, mut stream) = (plays(&position), Stream::from_seed(1));
        let chosen = plays[player.choose(&position, &plays, &mut stream).unwrap()];
        let result = format!("{}:", Backgammon.after(&position, chosen).id());
        let mut entries = fields[0].split(' ');
        let loss = entries.find_map(|entry| entry.strip_prefix(&result));
        loss.unwrap().parse::<f32>().unwrap()
    };
    let table = include_str!("../data/match-plays.tsv");
    let error = 1000.0 * rows(table).map(loss).sum::<f32>() / rows(table).count() as f32;
    assert!(error < 4.0, "{error}");
}

/// Two checkers on the 5 and 2 points come off in 19 rolls of 36, and otherwise the opponent wins.
fn last_roll(terms: &str) -> Position {
    let position = Position::from_id("AQAAiAAAAAAAAA").unwrap();
    position.under(terms.parse().unwrap())
}

#[test]
fn a_last_roll_is_doubled_and_taken_by_its_exact_odds() {
    let mut net = champion();
    // At 2-away each, a single game is worth 2 × 0.67736 − 1 of a match, and a doubled one all of
    // it.
    for (terms, taken) in [
        ("money", 4.0 / 36.0),
        ("match to 5, 3-3", 2.0 / 36.0 / 0.35472),
    ] {
        let ours = CubeDecision::of(&mut net, &last_roll(terms), 2);
        assert!((ours.no_double - 2.0 / 36.0).abs() < 1e-4, "{ours:?}");
        assert!((ours.double_take - taken).abs() < 1e-4, "{ours:?}");
        assert_eq!(ours.action(), "double, take");
    }
    let in_crawford_game = last_roll("match to 5, 2-4, Crawford game");
    assert!(!CubeDecision::of(&mut net, &in_crawford_game, 0).doubles());
}

#[test]
fn the_jacoby_rule_turns_too_good_into_a_double() {
    let closed_out = |rules| format!("XGID=cBBBBBC-B---c----c-f------:0:0:1:00:0:0:{rules}:0:10");
    let actions = [0, 1].map(|rules| decide(&closed_out(rules), 1).action());
    assert_eq!(actions, ["too good to double, pass", "double, pass"]);
}

#[test]
fn a_position_is_never_too_good_without_a_gammon_to_play_for() {
    let with_jacoby_rule = "XGID=cBBBBBC-B---c----c-f------:0:0:1:00:0:0:1:0:10";
    let sure_wins = ["0:0:0:0", "1:2:0:7"]
        .map(|score| format!("XGID=-B-----------------fe-----:0:0:1:00:{score}:10"));
    for id in [with_jacoby_rule, &sure_wins[0], &sure_wins[1]] {
        let position = Position::from_any_id(id).unwrap().with_cube();
        for plies in 0..=2 {
            let decision = decide(id, plies);
            assert_eq!(decision.action(), "double, pass", "{id}: {decision:?}");
            assert!(decision.no_double <= 1.0, "{id}: {decision:?}");
            let mut player = load_player(&Backgammon, &format!("champion@{plies}")).unwrap();
            assert!(player.before_chance(&position).unwrap().is_some());
        }
    }
}

#[test]
fn a_cube_limit_and_beavers_change_a_last_roll_by_its_exact_odds() {
    // On the 6 and 1 points two checkers come off in 15 rolls of 36, and otherwise the opponent
    // wins.
    let decide = |fields: &str| decide(&format!("XGID=-A----A-----------------a-:{fields}"), 2);
    let beavered = decide("0:0:1:00:0:0:2:0:10");
    assert_eq!(beavered.action(), "no double, beaver");
    let equity = beavered.double_beaver.unwrap();
    assert!((equity - 4.0 * -6.0 / 36.0).abs() < 1e-4, "{beavered:?}");
    assert_eq!(decide("0:0:1:00:0:0:0:0:10").action(), "no double, take");
    assert_eq!(decide("0:0:1:00:0:0:2:0:1").action(), "no double, take");
    let at_limit = decide("3:1:1:00:0:0:0:0:3");
    assert_eq!(at_limit.action(), "no double: the cube is at its limit");
}

#[test]
fn a_missed_double_and_a_wrong_pass_are_graded_by_their_exact_odds() {
    let mut analyst = Analyst {
        player: load_player(&Backgammon, "champion@2").unwrap(),
        net: Some(champion()),
        plies: 2,
        adds_cubeless_grades: false,
    };
    // At 2-away each, a doubled game is worth this many single ones.
    for (terms, doubled) in [("money", 2.0), ("match to 5, 3-3", 1.0 / 0.35472)] {
        let start = last_roll(terms);
        let mut analyse = |moves: Vec<Move>| {
            let mut game = Transcript::new(["a".into(), "b".into()], moves);
            game.start = Some(start);
            analyst.analyse(&game).unwrap()
        };
        let rolled = analyse(vec![Backgammon.read_move(&start, "66").unwrap()]);
        let passed = analyse(vec![Move::Double, Move::Drop]);
        assert!(rolled.grades[0].kind == Kind::Cube && rolled.grades[0].best == "double");

        let players = ["a".to_owned(), "b".to_owned()];
        let accounts = accounts([(&players, &rolled), (&players, &passed)].into_iter());
        let lead = 2.0 / 36.0;
        let missed_double = doubled * lead - lead;
        let rating = accounts[0].performance_rating().unwrap();
        for (found, expected) in [
            (accounts[0].cube.loss, missed_double),
            (rating / 500.0, missed_double / 2.0),
            (accounts[0].luck.unwrap(), 1.0 - lead),
            (accounts[1].cube.loss, 1.0 - doubled * lead),
        ] {
            let is_close = (found - expected).abs() < 0.01;
            assert!(is_close, "{found} for {expected} in {terms}");
        }
    }
}

#[test]
fn nobody_doubles_in_the_crawford_game_and_the_trailer_does_after_it() {
    let mut table = table_of(&Backgammon, ["champion"; 2]);
    for (terms, games_with_doubles) in [
        ("match to 5, 4-1, Crawford game", 0),
        ("match to 5, 4-1", 10),
    ] {
        table.start = Backgammon.read_start(terms).unwrap();
        let doubled =
            (0..10).filter(|&game| table.record(1, game).unwrap().contains(&Move::Double));
        assert_eq!(doubled.count(), games_with_doubles);
    }
}

#[test]
fn matches_are_paired_and_their_luck_averages_nothing() {
    let judge = champion();
    let champion = load_player(&Backgammon, "champion").unwrap();
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    let to_three = MatchTo { length: 3 };
    let mirrored = Match::new(&Backgammon, [&*champion; 2]).contest(&to_three);
    let wins = mirrored.games(20).play().unwrap().raw.wins;
    assert_eq!((wins.mean(), wins.variance()), (0.5, Some(0.0)));

    let uneven = Match::new(&Backgammon, [&*champion, &*pubeval]).contest(&to_three);
    let judged = uneven.games(200).luck_judge(Some(&judge));
    let result = judged.in_parallel().play().unwrap();
    let (raw, adjusted) = (result.raw.wins, result.luck_adjusted.unwrap().wins);
    let interval = raw.interval().unwrap();
    // Over 3,000 matches both rates are 85%. For a hundred pairs, allow three standard errors.
    let agree = (raw.mean() - adjusted.mean()).abs() < 1.5 * interval.half_width();
    assert!(interval.0 > 0.65 && agree, "{result:?}");
    // Over 3,000 matches the ratio is 2.2, but a hundred pairs have put it on either side of 2.
    let most = raw.variance().unwrap() / 1.5;
    assert!(adjusted.variance().unwrap() < most, "{result:?}");
}
