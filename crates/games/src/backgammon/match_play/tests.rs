use tdlab_core::Stream;
use tdlab_core::game::{Game, Playable, Transcript};
use tdlab_play::{Match, Table, load_net, load_player};

use super::account::accounts;
use super::analysis::{Analyst, Kind};
use super::stakes::MatchTo;
use crate::backgammon::cube::CubeDecision;
use crate::backgammon::{Backgammon, Move, Position};

fn rows(table: &str) -> impl Iterator<Item = (Position, Vec<&str>)> {
    let fields = table
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect::<Vec<_>>());
    fields.map(|fields| {
        (
            Position::from_any_id(fields[0]).unwrap(),
            fields[2..].to_vec(),
        )
    })
}

/// What the doubler's and the taker's decisions give away together, in thousandths, by GNU
/// Backgammon's 2-ply equities.
fn cube_error(table: &str, plies: u32) -> f32 {
    let mut net = load_net(&Backgammon, "champion").unwrap();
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
        let mut plays = Vec::new();
        Backgammon.moves(&position, &mut plays);
        let chosen = plays[player
            .choose(&position, &plays, &mut Stream::from_seed(1))
            .unwrap()];
        let result = format!("{}:", Backgammon.after(&position, chosen).id());
        fields[0]
            .split(' ')
            .find_map(|entry| entry.strip_prefix(&result))
            .unwrap()
            .parse::<f32>()
            .unwrap()
    };
    let losses: Vec<f32> = rows(include_str!("../data/match-plays.tsv"))
        .map(loss)
        .collect();
    let error = 1000.0 * losses.iter().sum::<f32>() / losses.len() as f32;
    assert!(error < 4.0, "{error}");
}

/// Two checkers on the 5 and 2 points come off in 19 rolls of 36, and otherwise the opponent wins.
fn last_roll(terms: &str) -> Position {
    Position::from_id("AQAAiAAAAAAAAA")
        .unwrap()
        .under(terms.parse().unwrap())
}

#[test]
fn a_last_roll_is_doubled_and_taken_by_its_exact_odds() {
    let mut net = load_net(&Backgammon, "champion").unwrap();
    // At 2-away each, a single game is worth 2 × 0.67736 − 1 of a match, and a doubled one all of
    // it.
    for (terms, taken) in [
        ("money", 4.0 / 36.0),
        ("match to 5, 3-3", 2.0 / 36.0 / 0.35472),
    ] {
        let ours = CubeDecision::of(&mut net, &last_roll(terms), 2);
        assert!(
            (ours.no_double - 2.0 / 36.0).abs() < 1e-4 && (ours.double_take - taken).abs() < 1e-4,
            "{ours:?}"
        );
        assert_eq!(ours.action(), "double, take");
    }
    let in_crawford_game =
        CubeDecision::of(&mut net, &last_roll("match to 5, 2-4, Crawford game"), 0);
    assert!(!in_crawford_game.doubles());
}

#[test]
fn the_jacoby_rule_turns_too_good_into_a_double() {
    let mut net = load_net(&Backgammon, "champion").unwrap();
    let mut action = |rules| {
        let closed_out = format!("XGID=cBBBBBC-B---c----c-f------:0:0:1:00:0:0:{rules}:0:10");
        CubeDecision::of(&mut net, &Position::from_any_id(&closed_out).unwrap(), 1).action()
    };
    assert_eq!(
        [action(0), action(1)],
        ["too good to double, pass", "double, pass"]
    );
}

#[test]
fn a_position_is_never_too_good_without_a_gammon_to_play_for() {
    let mut net = load_net(&Backgammon, "champion").unwrap();
    let with_jacoby_rule = "XGID=cBBBBBC-B---c----c-f------:0:0:1:00:0:0:1:0:10";
    let sure_wins = ["0:0:0:0", "1:2:0:7"]
        .map(|score| format!("XGID=-B-----------------fe-----:0:0:1:00:{score}:10"));
    for id in [with_jacoby_rule, &sure_wins[0], &sure_wins[1]] {
        let position = Position::from_any_id(id).unwrap();
        for plies in 0..=2 {
            let decision = CubeDecision::of(&mut net, &position, plies);
            assert!(
                decision.action() == "double, pass" && decision.no_double <= 1.0,
                "{id}: {decision:?}"
            );
            assert!(
                load_player(&Backgammon, &format!("champion@{plies}"))
                    .unwrap()
                    .before_chance(&position.with_cube())
                    .unwrap()
                    .is_some()
            );
        }
    }
}

#[test]
fn a_cube_limit_and_beavers_change_a_last_roll_by_its_exact_odds() {
    let mut net = load_net(&Backgammon, "champion").unwrap();
    // On the 6 and 1 points two checkers come off in 15 rolls of 36, and otherwise the opponent
    // wins.
    let mut decide = |fields: &str| {
        let id = format!("XGID=-A----A-----------------a-:{fields}");
        CubeDecision::of(&mut net, &Position::from_any_id(&id).unwrap(), 2)
    };
    let beavered = decide("0:0:1:00:0:0:2:0:10");
    assert_eq!(beavered.action(), "no double, beaver");
    assert!(
        (beavered.double_beaver.unwrap() - 4.0 * -6.0 / 36.0).abs() < 1e-4,
        "{beavered:?}"
    );
    assert_eq!(decide("0:0:1:00:0:0:0:0:10").action(), "no double, take");
    assert_eq!(decide("0:0:1:00:0:0:2:0:1").action(), "no double, take");
    assert_eq!(
        decide("3:1:1:00:0:0:0:0:3").action(),
        "no double: the cube is at its limit"
    );
}

#[test]
fn a_missed_double_and_a_wrong_pass_are_graded_by_their_exact_odds() {
    let mut analyst = Analyst {
        player: load_player(&Backgammon, "champion@2").unwrap(),
        net: load_net(&Backgammon, "champion").ok(),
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
        for (found, expected) in [
            (accounts[0].cube.loss, missed_double),
            (
                accounts[0].performance_rating().unwrap() / 500.0,
                missed_double / 2.0,
            ),
            (accounts[0].luck.unwrap(), 1.0 - lead),
            (accounts[1].cube.loss, 1.0 - doubled * lead),
        ] {
            assert!(
                (found - expected).abs() < 0.01,
                "{found} for {expected} in {terms}"
            );
        }
    }
}

#[test]
fn nobody_doubles_in_the_crawford_game_and_the_trailer_does_after_it() {
    let champion = load_player(&Backgammon, "champion").unwrap();
    for (terms, games_with_doubles) in [
        ("match to 5, 4-1, Crawford game", 0),
        ("match to 5, 4-1", 10),
    ] {
        let start = Backgammon.read_start(terms).unwrap();
        let mut table = Table {
            start,

            ..Table::new(&Backgammon, [&*champion; 2])
        };
        let doubled =
            (0..10).filter(|&game| table.record(1, game).unwrap().contains(&Move::Double));
        assert_eq!(doubled.count(), games_with_doubles);
    }
}

#[test]
fn matches_are_paired_and_their_luck_averages_nothing() {
    let [champion, pubeval] =
        ["champion", "pubeval"].map(|name| load_player(&Backgammon, name).unwrap());
    let to_three = MatchTo { length: 3 };
    let mirrored = Match::new(&Backgammon, [&*champion; 2])
        .contest(&to_three)
        .games(20)
        .play()
        .unwrap();
    assert_eq!(
        (mirrored.raw.wins.mean(), mirrored.raw.wins.variance()),
        (0.5, Some(0.0))
    );

    let judge = load_net(&Backgammon, "champion").unwrap();
    let contest = Match::new(&Backgammon, [&*champion, &*pubeval])
        .contest(&to_three)
        .games(200);
    let result = contest
        .luck_judge(Some(&judge))
        .in_parallel()
        .play()
        .unwrap();
    let (raw, adjusted) = (result.raw.wins, result.luck_adjusted.unwrap().wins);
    let interval = raw.interval().unwrap();
    assert!(
        interval.0 > 0.65 && (interval.0..interval.1).contains(&adjusted.mean()),
        "{result:?}"
    );
    // Over 1,600 matches the ratio is 2.2, but a hundred pairs have put it on either side of 2.
    assert!(
        adjusted.variance().unwrap() < raw.variance().unwrap() / 1.5,
        "{result:?}"
    );
}
