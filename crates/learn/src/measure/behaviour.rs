//! What the code of a run's parts does, measured by a few milliseconds of fixed work.
//!
//! The rule learns from recorded games. In self-play, rounding could tip a near-tie and change all
//! that follows. Runs store these measurements, so a change to how they are made would disown them
//! all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tdlab_core::fault::Part;
use tdlab_core::game::{Input, InputRows, RecordedGame, Side, Survey};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::sketch::{Sketch, norm};
use tdlab_core::{Result, fault, stop};
use tdlab_net::fingerprints::Fingerprints;
use tdlab_net::{Architecture, Device, Evaluator, Network, NetworkConfig, Weights, fingerprints};

use crate::learner::Batch;
use crate::self_play::{Episode, Playback, Ply, Transition, Values, watch_one_game};
use crate::state::replay::Replay;
use crate::{LearnerConfig, Log, Opponent, Recipe, Targets, TrainerState};

/// Of a change to the weights, as a share of its norm.
const TOLERANCE: f32 = 3e-4;
/// Of a logged mean, whose terms may nearly cancel.
const LOG_TOLERANCE: f32 = 1e-2;
/// Besides, each step rounds the weights themselves.
const ROUNDING_OF_WEIGHTS: f32 = 2e-7;
/// TD errors, as shares of the largest that the game allows. A short recording has few large ones,
/// and rules clip them.
const SURPRISES: [f32; 8] = [0.999, -0.999, 0.6, -0.6, 0.1, -0.1, 0.003, -0.003];
const SELF_PLAY_PLIES: usize = 64;
const SEARCHED_PLIES: usize = 8;

/// What all the seeds of a configuration have in common. It is measured from the first weights of
/// seed 0.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Behaviour {
    #[serde(flatten)]
    network: Fingerprints,
    /// The first weights, and their outputs and gradient by the kind of device that trains.
    model: Vec<Sketch>,
    self_play: Sketch,
    /// The habits of a `learner.opponent` that is a player.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opponent: Option<Sketch>,
    learning: Learning,
}

/// What the model and the rule do from one state of one run. An edit that acts only late in a run
/// shows here.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Lesson {
    /// Empty if the model had a fault, which is behaviour too.
    outputs: Vec<Sketch>,
    learning: Learning,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
struct Learning {
    /// They end early if a part had a fault.
    changes: Vec<Sketch>,
    /// The means of what the rule logged.
    log: BTreeMap<String, Sketch>,
}

impl Learning {
    /// A new or dropped name in the log spoils nothing that is stored, but a name with a new
    /// meaning would.
    fn agrees_with(&self, other: &Self) -> bool {
        let is_same = |(name, own): (&String, &Sketch)| {
            other.log.get(name).is_none_or(|it| it.agrees_with(own))
        };
        Sketch::all_agree(&self.changes, &other.changes) && self.log.iter().all(is_same)
    }
}

impl Behaviour {
    /// The first part that differs, as messages name it.
    pub fn changed_part(
        &self,
        now: &Self,
        game: &str,
        network: &NetworkConfig,
        learner: &LearnerConfig,
    ) -> Option<String> {
        if let Some(part) = self.network.changed_part(&now.network, game, network) {
            Some(part)
        } else if !Sketch::all_agree(&self.model, &now.model) {
            Some(model(network))
        } else if !self.self_play.agrees_with(&now.self_play) {
            Some("tdlab's self-play".into())
        } else if !Sketch::all_agree(self.opponent.as_slice(), now.opponent.as_slice()) {
            Some(Part::new("player", learner.opponent.trim()).to_string())
        } else {
            (!self.learning.agrees_with(&now.learning)).then(|| rule(learner))
        }
    }
}

impl Lesson {
    pub fn changed_part(
        &self,
        now: &Self,
        network: &NetworkConfig,
        learner: &LearnerConfig,
    ) -> Option<String> {
        if Sketch::all_agree(&self.outputs, &now.outputs) {
            (!self.learning.agrees_with(&now.learning)).then(|| rule(learner))
        } else {
            Some(model(network))
        }
    }
}

fn model(network: &NetworkConfig) -> String {
    let (kind, name) = ("model", &*network.model);
    Part { kind, name }.to_string()
}

/// The change to the weights is the optimiser's work too.
fn rule(learner: &LearnerConfig) -> String {
    let (kind, name) = ("rule", &*learner.method);
    let rule = Part { kind, name };
    match learner.optimiser() {
        Ok(optimiser) if !optimiser.is_plain => format!("{rule} or {}", optimiser.part()),
        _ => rule.to_string(),
    }
}

impl Recipe {
    pub fn behaviour(&self, device: Device) -> Result<Behaviour> {
        let survey = self.game.survey();
        let weights = Weights::initial(&self.architecture, 0);
        let mut network = match device {
            Device::Cpu => Network::portable(&weights),
            Device::Ndarray | Device::Wgpu => Network::new(&weights, Device::Ndarray)?,
        };
        let model = vec![
            Sketch::of(&weights.values, 1e-6),
            fingerprints::outputs(&survey, &mut network),
            fingerprints::gradient(&survey, &mut network),
        ];
        drop(network);
        let (first, last) = (self.learner.warmup, self.total_games - 1);
        let middle = first.midpoint(last).max(first);
        let times = [first / 2, first, middle, last.max(first)];
        let network = Fingerprints::of(&survey, &weights);
        let self_play = self.sketch_self_play()?;
        let state = TrainerState::fresh(weights, &self.learner)?;
        let behaviour = Behaviour {
            network,
            model,
            self_play,
            opponent: match self.learner.opponent() {
                Opponent::Player(name) => Some(Sketch::of(&self.game.habits(name), 1e-6)),
                Opponent::Itself | Opponent::Past => None,
            },
            learning: self.sketch_learning(&survey, state, &times),
        };
        // A signal cuts self-play short.
        stop::check().map(|()| behaviour)
    }

    pub fn lesson(&self, state: &TrainerState) -> Lesson {
        let survey = self.game.survey();
        let copy = TrainerState {
            weights: state.weights.clone(),
            optimiser: state.optimiser.clone(),
            average: state.average.clone(),
            replay: Replay::new(&self.learner),
            past: None,
            pruner: None,
            memory: state.memory.clone(),
            log: Log::default(),
            ..*state
        };
        let network = || Network::portable(&state.weights);
        let outputs = fault::catch(|| Ok(fingerprints::outputs(&survey, &mut network())));
        // By now the step size may be too small to show anything, so the full one is tried too.
        let times = [state.games.saturating_sub(1), self.learner.warmup];
        Lesson {
            outputs: outputs.into_iter().collect(),
            learning: self.sketch_learning(&survey, copy, &times),
        }
    }

    /// Learns from a batch of recorded games at the rates of each of these times in the run, and
    /// then from some surprises. Sketches each change to the weights, the rule's memory and the
    /// running mean.
    fn sketch_learning(&self, survey: &Survey, mut state: TrainerState, times: &[u64]) -> Learning {
        let config = &self.learner;
        let mut changes = Vec::new();
        let learn = || -> Result<()> {
            let mut network = Network::portable(&state.weights);
            let mut learner = config.rule()?.learner(config, &network, &state)?;
            let mut teach = |network: &mut Network, episodes: &[Episode], time: u64| {
                let mut games = Playback::new(episodes, self.network.outputs, learner.values());
                let rates = config.rates(time, self.total_games);
                let batch = Batch {
                    sub_batches: &mut [&mut games],
                    rates,
                    seed: 0,
                    first_game: time,
                };
                learner.learn(network, batch, &mut state.log);
            };
            let mut note_change = |network: &Network| {
                let weights = network.own_weights();
                changes.push(sketch_change(&state.weights, &weights));
                state.weights = weights;
                state.games += config.batch as u64;
                if let Some(average) = &mut state.average {
                    average.after_batch(state.games, || state.weights.clone());
                }
            };
            let recorded = survey.recorded.iter();
            let mut games = recorded.clone().cycle().map(|game| self.episode(game));
            for &time in times {
                let episodes: Vec<_> = games.by_ref().take(config.batch.min(2)).collect();
                teach(&mut network, &episodes, time);
                note_change(&network);
            }
            let last_positions = recorded.filter_map(|game| game.positions.last());
            for (share, position) in SURPRISES.into_iter().zip(last_positions.cycle()) {
                let episode = self.surprise(&mut network, position, share);
                teach(&mut network, &[episode], config.warmup);
            }
            note_change(&network);

            let memory = learner.memory(&network);
            let vectors = memory.vectors.into_iter().flat_map(|vector| vector.values);
            let numbers: Vec<f32> = vectors.chain(memory.numbers).collect();
            changes.push(Sketch::of(&numbers, TOLERANCE));
            if let Some(average) = &state.average {
                let mean = average.read(state.games, &state.weights);
                changes.push(sketch_change(&state.weights, &mean));
            }
            Ok(())
        };
        // A fault is for the run itself to meet and report.
        fault::catch(learn).ok();
        let mean =
            |(name, mean): (&str, f64)| (name.into(), Sketch::of(&[mean as f32], LOG_TOLERANCE));
        Learning {
            changes,
            log: state.log.means().map(mean).collect(),
        }
    }

    /// A game of one position, whose TD error is this share of the gap between the worst result and
    /// the best.
    fn surprise(&self, net: &mut Network, position: &(Vec<Input>, Side), share: f32) -> Episode {
        let head = self.network.outputs;
        let (inputs, viewpoint) = position;
        let mut rows = InputRows::default();
        rows.push(|row| row.extend_from_slice(inputs));
        let value = head.reorient(net.forward(&rows)[0], *viewpoint);
        let most = self.game.facts().max_points as i8;
        let (worst, best) = (head.targets(-most), head.targets(most));
        Episode {
            positions: vec![position.clone()],
            result: std::array::from_fn(|k| value[k] + share * (best[k] - worst[k])),
            transitions: vec![Transition::default(); 2],
        }
    }

    fn explores(&self) -> bool {
        let config = &self.learner;
        config.exploration > 0.0
            || config.final_exploration > Some(0.0)
            || config.random_opening > 0
            || config.temperature > 0.0
    }

    /// If the run explores, one of the moves passes for a random one.
    fn episode(&self, game: &RecordedGame) -> Episode {
        let mut transitions = vec![Transition::default(); game.positions.len() + 1];
        transitions[game.positions.len() / 4].is_cut = self.explores();
        Episode {
            positions: game.positions.clone(),
            result: self.network.outputs.targets(game.points),
            transitions,
        }
    }

    /// What the first plies of self-play tell the learner. A linear network plays them, whose
    /// moves' values lie far apart.
    fn sketch_self_play(&self) -> Result<Sketch> {
        let head = self.network.outputs;
        let linear = NetworkConfig {
            hidden: Vec::new(),
            outputs: head,
            ..NetworkConfig::default()
        };
        let architecture = Architecture::new(&linear, self.game.inputs())?;
        let mut network = Network::portable(&Weights::initial(&architecture, 0));
        let mut config = self.learner.clone();
        config.look_ahead = config.look_ahead.min(1);
        let exploration = if self.explores() { 0.25 } else { 0.0 };
        let mut self_play = self.game.self_play(head, &config, Values::AfterEveryMove);

        // Beginning a game takes a step, like each of its plies. The step's number picks the game's
        // dice.
        let steps = match config.targets {
            Targets::Sampled | Targets::Averaged => SELF_PLAY_PLIES,
            Targets::Leaf => SEARCHED_PLIES,
        };
        let (mut step, mut numbers) = (0, Vec::new());
        while step + 1 < steps {
            let dice = Stream::new(3, Purpose::Fingerprint, step as u64);
            step += 1;
            let note = &mut |ply: &Ply, _: &mut Evaluator| {
                let going_on = ply.values.iter().zip(&ply.transitions);
                let ended = ply.endings.iter().map(|end| (&end.result, &end.transition));
                for (value, transition) in going_on.chain(ended) {
                    numbers.extend(&value[..head.outputs()]);
                    numbers.extend(&transition.correction[..head.outputs()]);
                    numbers.push(transition.is_cut.into());
                }
                step += 1;
                step < steps
            };
            watch_one_game(&mut *self_play, &mut network, dice, exploration, note);
        }
        Ok(Sketch::of(&numbers, TOLERANCE))
    }
}

fn sketch_change(before: &Weights, after: &Weights) -> Sketch {
    let change = after.plus(-1.0, before).values;
    let slack = TOLERANCE * norm(&change) + ROUNDING_OF_WEIGHTS * norm(&before.values);
    Sketch::with_slack(&change, slack)
}
