//! That the rules learn, and that self-play tells them what it should.

use tdlab_core::random::Purpose;
use tdlab_play::{Match, NetPlayer, load_player};

use tdlab_core::game::Game;

use super::*;

fn wins_against_pubeval(network: &NetworkConfig, learner: &LearnerConfig, games: u64) -> f64 {
    let trained = train(&Backgammon, network, learner, games, Device::Cpu);
    let net = NetPlayer::new(&Backgammon, &trained);
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    let played = Match::new(&Backgammon, [&net, &*pubeval])
        .games(2000)
        .play();
    played.unwrap().raw.wins.mean()
}

#[test]
fn the_modern_recipe_learns() {
    let wins = wins_against_pubeval(&modern_mlp(40), &modern(), 12_000);
    assert!(wins > 0.5, "{wins}");
}

#[test]
fn the_classic_recipe_learns() {
    let wins = wins_against_pubeval(&NetworkConfig::default(), &classic(), 20_000);
    assert!(wins > 0.38, "{wins}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for (model, batch, games) in [("mlp", 23, 300), ("residual", 48, 96)] {
        let mut network = modern_mlp(12);
        network.model = model.into();
        let learner = modern().batch(batch).alpha(0.0003);
        let [one, two, five] = [1, 2, 5].map(|n| train_on_threads(n, &network, &learner, games));
        assert!(one == two && one == five, "{model}");
    }
}

/// Each move of a game that the champion plays against itself, with the value after it.
fn transitions<G: Playable>(game: &G, config: &LearnerConfig) -> Vec<(Transition, Outputs)> {
    let (mut network, mut games) = champion(game, config);
    let dice = Stream::new(1, Purpose::TrainingDice, 0);
    let mut all = Vec::new();
    let see = &mut |ply: &Ply, _: &mut Evaluator| {
        all.extend(ply.transitions.iter().copied().zip(ply.values.clone()));
        true
    };
    watch_one_game(&mut *games, &mut network, dice, config.exploration, see);
    all
}

#[test]
fn averaged_targets_take_the_dice_out_of_the_td_error() {
    let squared_errors = |targets| {
        let steps = transitions(&Backgammon, &classic().targets(targets));
        let mut sum = 0.0;
        for ((_, before), (step, after)) in steps.iter().zip(&steps[1..]) {
            sum += (after[0] + step.correction[0] - before[0]).powi(2);
        }
        sum
    };
    assert!(squared_errors(Targets::Averaged) < squared_errors(Targets::Sampled) / 20.0);
}

#[test]
fn a_random_move_cuts_the_trace_and_its_harm_is_undone() {
    for targets in [Targets::Sampled, Targets::Leaf] {
        let mut config = classic().targets(targets);
        config.exploration = 0.5;
        let steps = transitions(&Ultimate, &config);
        let cuts = steps.iter().filter(|(step, _)| step.is_cut).count();
        assert!(0 < cuts && cuts < steps.len());
        for (ply, (step, _)) in steps.iter().enumerate() {
            let for_the_mover = step.correction[0] * if ply % 2 == 0 { 1.0 } else { -1.0 };
            assert!(for_the_mover == 0.0 || (step.is_cut && for_the_mover > -1e-6));
        }
    }
}

/// The chance of each first move follows from the values that the network gives them.
#[test]
fn with_a_temperature_moves_are_drawn_by_the_softmax_of_their_points() {
    const GAMES: u64 = 4000;
    let mut config = classic();
    config.temperature = 0.05;
    let (mut network, mut games) = champion(&Ultimate, &config);
    let checkpoint = Checkpoint::champion(&Ultimate).unwrap();
    let head = checkpoint.saved.config.outputs;
    let (start, mut moves) = (Ultimate.start(), Vec::new());
    Ultimate.moves(&start, &mut moves);
    let (mut values, evaluator) = (MoveValues::new(head), &mut network.evaluator());
    values.of_moves(&Ultimate, &*checkpoint.encoder, evaluator, &start, &moves);
    let points = Vec::from_iter(values.scores().into_iter().map(f64::from));
    let odds = Vec::from_iter(points.iter().map(|it| (it / config.temperature).exp()));
    let mean = |of: fn(f64) -> f64| {
        let terms = points.iter().zip(&odds).map(|(&it, odds)| of(it) * odds);
        terms.sum::<f64>() / odds.iter().sum::<f64>()
    };
    let (expected, best) = (mean(|it| it), f64::from(values.best_score(0)));
    let error = ((mean(|it| it * it) - expected * expected) / GAMES as f64).sqrt();
    assert!(best - expected > 10.0 * error);

    let mut sum = 0.0;
    for game in 0..GAMES {
        let see = &mut |ply: &Ply, _: &mut Evaluator| {
            let (value, step) = (ply.values[0], ply.transitions[0]);
            let corrected = std::array::from_fn(|k| value[k] + step.correction[k]);
            assert!((f64::from(head.points(&corrected)) - best).abs() < 1e-4);
            assert!(step.is_cut || step.correction == Outputs::default());
            sum += f64::from(head.points(&value));
            false
        };
        watch_one_game(&mut *games, &mut network, Stream::from_seed(game), 0.0, see);
    }
    let found = sum / GAMES as f64;
    assert!(
        (found - expected).abs() < 4.0 * error,
        "{found}, not {expected}"
    );
}

#[test]
fn every_rule_finds_the_values_of_a_random_walk() {
    let forward = || by("lambda-return");
    for (config, head, alpha) in [
        (classic(), Head::Win, 0.5),
        (
            classic().loss(Loss::CrossEntropy).batch(4),
            Head::Points,
            0.1,
        ),
        (forward().loss(Loss::CrossEntropy), Head::Win, 0.1),
        (forward().batch(8).optimised_by("adam"), Head::Equity, 0.01),
        (by("true-online"), Head::Linear, 0.03),
        (by("tdc").batch(2), Head::Win, 0.5),
    ] {
        let network = mlp(&[12], "only", head);
        let mut config = config.alpha(alpha);
        config.final_alpha = Some(0.0);
        let trained = train(&RandomWalk, &network, &config, 60_000, Device::Cpu);
        let mut player = NetPlayer::new(&RandomWalk, &trained);
        for square in 1..=5 {
            let points = player.expected_points(&Walker { square, step: None });
            let chance = (points.unwrap() + 1.0) / 2.0;
            let error = (chance - f32::from(square) / 6.0).abs();
            assert!(error < 0.03, "{config:?}: square {square} is {chance}");
        }
    }
}
