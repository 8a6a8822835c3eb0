//! Pig, in which chance can follow chance without end: a turn starts with a roll, and a 1 passes it
//! on. Value iteration gives the true values.

use std::sync::Arc;

use tdlab::conformance;
use tdlab_core::game::{Baseline, Chance, Encoder, Game, Input, Playable, Side, Turn};
use tdlab_core::{Result, Stream};
use tdlab_learn::{Encoded, LearnerConfig, Recipe, Targets, Trainer, TrainerState, Training};
use tdlab_net::{Checkpoint, Device, Head, NetworkConfig, Weights};
use tdlab_play::census::Census;
use tdlab_play::{Match, NetPlayer, Player, Table, load_player, looking_ahead};

const GOAL: usize = 12;
/// The moves that are not faces of the die.
const ROLL: usize = 7;
const HOLD: usize = 8;

#[derive(Clone)]
struct Pig {
    /// Whether reaching the goal wins only once the points are banked.
    must_hold: bool,
}

const PIG: Pig = Pig { must_hold: false };

/// The scores are the mover's and then the opponent's.
#[derive(Clone, Copy)]
struct Position {
    scores: [usize; 2],
    pot: usize,
    mover: Side,
    is_rolling: bool,
}

impl Position {
    fn index(&self) -> usize {
        (self.scores[0] * GOAL + self.scores[1]) * GOAL + self.pot.min(GOAL - 1)
    }

    fn passed_on(&self, banked: usize) -> Self {
        Self {
            scores: [self.scores[1], self.scores[0] + banked],
            pot: 0,
            mover: self.mover.opponent(),
            is_rolling: true,
        }
    }
}

impl Game for Pig {
    type State = Position;
    type Move = usize;
    const CHANCE: Chance = Chance::Throughout;

    fn start(&self) -> Position {
        Position {
            scores: [0, 0],
            pot: 0,
            mover: Side::First,
            is_rolling: true,
        }
    }

    fn turn(&self, position: &Position) -> Turn {
        if position.scores[1] >= GOAL {
            Turn::Over(-position.mover.sign())
        } else if position.scores[0] + position.pot >= GOAL && !self.must_hold {
            Turn::Over(position.mover.sign())
        } else if position.is_rolling {
            Turn::Chance(position.mover)
        } else {
            Turn::Decide(position.mover)
        }
    }

    fn moves(&self, _: &Position, out: &mut Vec<usize>) {
        *out = vec![ROLL, HOLD];
    }

    fn chances(&self, _: &Position, out: &mut Vec<(usize, u32)>) {
        *out = (1..=6).map(|face| (face, 1)).collect();
    }

    fn apply(&self, position: &mut Position, mv: usize) {
        *position = match mv {
            1 => position.passed_on(0),
            HOLD => position.passed_on(position.pot),
            ROLL => Position {
                is_rolling: true,
                ..*position
            },
            face => Position {
                pot: position.pot + face,
                is_rolling: false,
                ..*position
            },
        };
    }
}

impl Playable for Pig {
    const NAME: &'static str = "pig";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("one-hot", Arc::new(OneHot))]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        vec![Baseline::new("timid", |_, _, mv| f32::from(mv == HOLD))]
    }

    fn write_move(&self, _: &Position, mv: usize) -> String {
        mv.to_string()
    }

    fn diagram(&self, position: &Position) -> String {
        format!("{:?} and {}", position.scores, position.pot)
    }
}

struct OneHot;

impl Encoder<Pig> for OneHot {
    fn inputs(&self) -> usize {
        GOAL.pow(3)
    }

    fn viewpoint(&self, _: &Pig, position: &Position) -> Side {
        position.mover
    }

    fn encode(&self, _: &Pig, position: &Position, out: &mut Vec<Input>) {
        out.push(Input::on(position.index()));
    }
}

/// Every position in which `First` is about to roll.
fn positions() -> impl Iterator<Item = Position> {
    let position = |index| Position {
        scores: [index / GOAL / GOAL, index / GOAL % GOAL],
        pot: index % GOAL,
        ..PIG.start()
    };
    (0..GOAL.pow(3))
        .map(position)
        .filter(|position| PIG.turn(position).result().is_none())
}

/// `First`'s points with the best play, given the mover's before each roll.
fn value(table: &[f32], position: &Position) -> f32 {
    let sign = f32::from(position.mover.sign());
    match PIG.turn(position) {
        Turn::Over(points) => points.into(),
        Turn::Chance(_) => sign * table[position.index()],
        Turn::Decide(_) => {
            let [roll, hold] = [ROLL, HOLD].map(|mv| sign * value(table, &PIG.after(position, mv)));
            sign * roll.max(hold)
        }
    }
}

fn true_values() -> Vec<f32> {
    let mut table = vec![0.0; GOAL.pow(3)];
    for _ in 0..100 {
        for position in positions() {
            let after = (1..=6).map(|face| value(&table, &PIG.after(&position, face)));
            table[position.index()] = after.sum::<f32>() / 6.0;
        }
    }
    table
}

/// A network with one weight for each position.
fn tabular(game: &Pig, values: &[f32]) -> Checkpoint<Pig> {
    let network = NetworkConfig {
        inputs: "one-hot".into(),
        hidden: vec![],
        outputs: Head::Linear,
        ..Default::default()
    };
    let trainer =
        Trainer::new(game, &network, &LearnerConfig::default(), 1, 1, Device::Cpu).unwrap();
    let mut checkpoint = trainer.checkpoint().unwrap();
    checkpoint.saved.weights.values = [values, &[0.0]].concat();
    checkpoint
}

/// The most points that `First` can expect against `timid`, given them before each side's rolls.
fn value_against_timid(tables: &[Vec<f32>; 2], position: &Position) -> f32 {
    let after = |mv| value_against_timid(tables, &PIG.after(position, mv));
    match PIG.turn(position) {
        Turn::Over(points) => points.into(),
        Turn::Chance(side) => tables[side.index()][position.index()],
        Turn::Decide(Side::First) => after(ROLL).max(after(HOLD)),
        Turn::Decide(Side::Second) => after(HOLD),
    }
}

/// A position after holding has one weight, whoever has held. So learning from the opponent's moves
/// too would spoil it.
#[test]
fn against_a_fixed_player_the_values_are_those_of_the_best_reply_to_it() {
    let mut tables = [(); 2].map(|()| vec![0.0; GOAL.pow(3)]);
    for _ in 0..100 {
        for (position, mover) in positions().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
            let position = Position { mover, ..position };
            let after = |face| value_against_timid(&tables, &PIG.after(&position, face));
            tables[mover.index()][position.index()] = (1..=6).map(after).sum::<f32>() / 6.0;
        }
    }
    let learner = LearnerConfig {
        opponent: "timid".into(),
        lambda: 0.5,
        alpha: 0.02,
        final_alpha: Some(0.0),
        exploration: 0.5,
        ..Default::default()
    };
    let network = tabular(&PIG, &tables[0]).config().clone();
    let mut trainer = Trainer::new(&PIG, &network, &learner, 400_000, 1, Device::Cpu).unwrap();
    while !trainer.is_finished() {
        trainer.play_wave().unwrap();
    }
    let mut net = NetPlayer::new(&PIG, &trainer.checkpoint().unwrap());
    let in_self_play = true_values();
    for banked in 2..=6 {
        let held = PIG.start().passed_on(banked);
        let expected = value_against_timid(&tables, &held);
        let found = net.expected_points(&held).unwrap();
        assert!((found - expected).abs() < 0.05, "{found} for {expected}");
        assert!(expected - value(&in_self_play, &held) > 0.2);
    }
}

/// The weights after one game of self-play.
fn after_one_game(start: &Checkpoint<Pig>, targets: Targets, seed: u64) -> Weights {
    let learner = LearnerConfig {
        targets,
        ..Default::default()
    };
    let state = TrainerState::fresh(start.saved.weights.clone(), &learner).unwrap();
    let game = Arc::new(Encoded::new(&PIG, start.config()).unwrap());
    let recipe = Recipe::new(game, start.config(), &learner, 1, seed).unwrap();
    let mut training = Training::resume(recipe, Device::Cpu, &state).unwrap();
    training.play_batch(None).unwrap();
    training.state().unwrap().weights
}

#[test]
fn looking_ahead_from_the_true_values_finds_them_again() {
    let table = true_values();
    let net = NetPlayer::new(&PIG, &tabular(&PIG, &table));
    for plies in 1..=3 {
        let mut player = looking_ahead(&PIG, net.clone(), plies);
        for mut position in positions().filter(|position| position.pot > 0).step_by(37) {
            position.is_rolling = false;
            let scores = player.scores(&position, &[ROLL, HOLD]).unwrap();
            let (found, expected) = (scores[0].max(scores[1]), value(&table, &position));
            let error = (found - expected).abs();
            assert!(error < 2e-3, "{found} for {expected} at {plies}");
            let chosen = player.choose(&position, &[ROLL, HOLD], &mut Stream::from_seed(1));
            assert!(found - scores[chosen.unwrap()] < 2e-3);
        }
    }
}

#[test]
fn the_luck_of_perfect_play_explains_its_whole_result() {
    let table = true_values();
    let mut net = NetPlayer::new(&PIG, &tabular(&PIG, &table));
    let mut seated = Table::new(&PIG, [&net; 2]);
    for number in 0..200 {
        let mut luck = 0.0;
        let mut watch = |state: &Position, mv| luck += net.luck(state, mv).points;
        let points = seated.play(1, number, &mut watch).unwrap();
        let unexplained = f64::from(points) - luck - f64::from(table[0]);
        assert!(unexplained.abs() < 5e-3, "{points} with {luck}");
    }
}

#[test]
fn a_poor_judges_luck_has_mean_zero() {
    let nonsense: Vec<f32> = (0..GOAL.pow(3)).map(|index| (index as f32).sin()).collect();
    let mut net = NetPlayer::new(&PIG, &tabular(&PIG, &nonsense));
    for position in positions().step_by(37) {
        let sum: f64 = (1..=6).map(|face| net.luck(&position, face).points).sum();
        assert!(sum.abs() < 1e-5, "{sum}");
    }
}

#[test]
fn averaged_targets_leave_the_true_values_where_they_are() {
    let start = tabular(&PIG, &true_values());
    let furthest_moved = |targets| {
        let moved = |seed| {
            let weights = after_one_game(&start, targets, seed);
            weights.plus(-1.0, &start.saved.weights).values
        };
        (0..30).flat_map(moved).map(f32::abs).fold(0.0, f32::max)
    };
    assert!(furthest_moved(Targets::Averaged) < 1e-3 && furthest_moved(Targets::Sampled) > 0.05);
}

#[test]
fn pig_conforms_and_tree_search_plays_it_well() {
    conformance::check_game(&PIG).unwrap();
    conformance::check_game(&Pig { must_hold: true }).unwrap();
    assert_eq!(Census::take(&PIG, 100, 1, &|| ()).unwrap().results[2], 0);
    let [uct, random] = ["uct-300", "random"].map(|name| load_player(&PIG, name).unwrap());
    let series = Match::new(&PIG, [&*uct, &*random]).games(600);
    let result = series.play().unwrap();
    assert!(result.raw.points.interval().unwrap().0 > 0.0, "{result:?}");
}

#[test]
fn short_games_that_the_dice_bring_back_all_count() {
    let net = NetPlayer::new(&PIG, &tabular(&PIG, &true_values()));
    let series = Match::new(&PIG, [&net, &NeverHolds]).games(2000);
    let result = series.play().unwrap();
    assert_eq!((result.games, result.repeats), (2000, 0));
}

struct NeverHolds;

impl Player<Pig> for NeverHolds {
    fn scores(&mut self, _: &Position, moves: &[usize]) -> Result<Vec<f32>> {
        Ok(moves.iter().map(|&mv| f32::from(mv == ROLL)).collect())
    }

    fn fork(&self) -> Box<dyn Player<Pig>> {
        Box::new(Self)
    }
}

#[test]
fn a_game_that_its_players_never_end_is_drawn() {
    let game = Pig { must_hold: true };
    let result = Match::new(&game, [&NeverHolds; 2]).games(2).play().unwrap();
    assert_eq!((result.draws, result.endless), (2, 2));
}
