mod endless;
mod files;
mod repeats;

use std::sync::atomic::{AtomicUsize, Ordering};

use tdlab_core::game::{Game, Pick, Playable, Side, Turn};
use tdlab_core::stats::Difference;
use tdlab_core::{Result, Stream};
use tdlab_games::backgammon::samples::{briefly_trained, rolled};
use tdlab_games::backgammon::{Backgammon, Move, Position};

use crate::rollout::Rollout;
use crate::search::alpha_beta::SearchPlayer;
use crate::search::expectimax::Expectimax;
use crate::search::move_filter::Filter;
use crate::{Match, MatchResult, NetPlayer, Player, grading, judged_moves, load_net, load_player};

pub fn player(name: &str) -> Box<dyn Player<Backgammon>> {
    load_player(&Backgammon, name).unwrap()
}

pub fn net() -> NetPlayer<Backgammon> {
    NetPlayer::new(&Backgammon, briefly_trained())
}

fn play(first: &str, second: &str, games: u64) -> MatchResult {
    let (first, second) = (player(first), player(second));
    let series = Match::new(&Backgammon, [&*first, &*second]).games(games);
    series.in_parallel().play().unwrap()
}

#[test]
fn a_deterministic_player_scores_exactly_zero_against_itself() {
    let MatchResult { games, raw, .. } = play("pubeval", "PubEval@0", 200);
    assert_eq!((games, raw.wins.mean(), raw.points.mean()), (200, 0.5, 0.0));
    assert_eq!(raw.points.variance(), Some(0.0));
}

#[test]
fn random_play_has_its_known_strength() {
    let score = play("random", "pubeval", 2000).raw;
    assert!(score.wins.mean() < 0.01, "{score:?}");
    assert!((score.points.mean() + 2.51).abs() < 0.06, "{score:?}");
    let error = grading::reference_error(&Backgammon, &mut *player("random")).unwrap();
    assert!((error - 268.0).abs() < 15.0, "{error}");
}

#[test]
fn minimax_beats_its_own_evaluation_without_the_search() {
    let result = play("minimax", "minimax@0", 400);
    assert!(result.raw.points.interval().unwrap().0 > 0.0, "{result:?}");
}

#[test]
fn a_match_does_not_depend_on_the_threads() {
    let random = player("random");
    let series = || Match::new(&Backgammon, [&*random; 2]).games(901).seed(5);
    let pool = tdlab_core::stop::thread_pool(3).unwrap();
    let in_parallel = pool.install(|| series().in_parallel().play().unwrap());
    assert_eq!(in_parallel, series().play().unwrap());
}

#[test]
fn luck_has_mean_zero_over_the_rolls() {
    let (mut judge, mut chances) = (net(), Vec::new());
    let later = ["4HPwAVDQ5+ADIA", "AwAAEAEAAAAAAA"].map(|id| Position::from_id(id).unwrap());
    for state in [Backgammon.start()].iter().chain(&later) {
        Backgammon.chances(state, &mut chances);
        let (mut wins, mut points) = (0.0, Vec::new());
        for &(roll, ways) in &chances {
            let luck = judge.luck(state, roll);
            wins += luck.wins * f64::from(ways);
            points.push(luck.points * f64::from(ways));
        }
        assert!(points.iter().any(|luck| luck.abs() > 0.01));
        assert!(wins.abs() < 1e-4 && points.iter().sum::<f64>().abs() < 1e-4);
    }
}

#[test]
fn luck_adjustment_keeps_the_mean_and_narrows_the_interval() {
    let (net, pubeval) = (net(), player("pubeval"));
    let series = || Match::new(&Backgammon, [&net, &*pubeval]).in_parallel();
    let short = series().games(600).luck_judge(Some(&net)).play().unwrap();
    let (raw, adjusted) = (short.raw.points, short.luck_adjusted.unwrap().points);
    let is_narrower = adjusted.variance().unwrap() < 0.6 * raw.variance().unwrap();
    assert!(is_narrower, "{short:?}");
    let long = series().games(20_000).seed(2).play().unwrap().raw.points;
    let difference = Difference::between(&adjusted, &long).unwrap();
    assert!(difference.p_value() > 0.001, "{adjusted:?} {long:?}");
}

#[test]
fn a_bear_off_rolls_out_to_the_tables_value() {
    let net = load_net(&Backgammon, "champion").unwrap();
    let position = Position::from_id("2wYAAGy7AQAAAA").unwrap();
    let expected = 2.0 * f64::from(Backgammon.known_chance(&position).unwrap()) - 1.0;
    let rollout = Rollout {
        game: &Backgammon,
        player: &net,
        judge: &net,
        games: 400,
    };
    let mean = rollout.play(&position, Side::First, || ()).unwrap().mean();
    assert!(expected.abs() < 0.99);
    assert!((mean - expected).abs() < 0.01, "{mean} for {expected}");
}

#[test]
fn a_net_takes_an_outright_win() {
    // 6/off 5/off wins, and 6/1 5/off does not.
    let mut position = rolled("AwAAgAIAAAAAAA", "65");
    let (mut net, mut stream) = (net(), Stream::from_seed(1));
    let ranked = judged_moves(&Backgammon, &mut net, &position, None).unwrap();
    let moves: Vec<_> = ranked.iter().rev().map(|(mv, _)| *mv).collect();
    let chosen = moves[net.choose(&position, &moves, &mut stream).unwrap()];
    assert_eq!((ranked.len(), ranked[0]), (2, (chosen, 1.0.into())));
    Backgammon.apply(&mut position, chosen);
    assert_eq!(Backgammon.turn(&position), Turn::Over(1));
}

#[test]
fn a_wrapped_player_keeps_its_handicap_and_memory() {
    static REVIEWS: AtomicUsize = AtomicUsize::new(0);
    struct Mindful;

    impl Player<Backgammon> for Mindful {
        fn scores(&mut self, _: &Position, moves: &[Move]) -> Result<Vec<f32>> {
            Ok(vec![0.0; moves.len()])
        }
        fn handicap(&self, side: Side) -> Option<Move> {
            Some(Move::Roll(side, "21".parse().unwrap()))
        }
        fn remembers(&self) -> bool {
            true
        }
        fn review(&mut self, _: &[Move]) {
            REVIEWS.fetch_add(1, Ordering::Relaxed);
        }
        fn fork(&self) -> Box<dyn Player<Backgammon>> {
            Box::new(Self)
        }
    }

    let expectimax = Expectimax::new(&Backgammon, Mindful.fork(), 1, Filter::POINTS);
    let alpha_beta = SearchPlayer::new(&Backgammon, Mindful.fork(), 1, Pick::FirstBest);
    let completed = Backgammon.complete_player(Mindful.fork(), None, 0);
    for mut wrapper in [completed, Box::new(expectimax), Box::new(alpha_beta)] {
        assert!(wrapper.remembers());
        assert_eq!(wrapper.handicap(Side::First), Mindful.handicap(Side::First));
        wrapper.review(&[]);
    }
    assert_eq!(REVIEWS.load(Ordering::Relaxed), 3);
}
