//! What the code of a run's parts does, measured by a few milliseconds of fixed work.
//!
//! The rule learns from recorded games. In self-play, rounding could tip a near-tie and change all
//! that follows. Runs store these measurements, so a change to how they are made would disown them
//! all.

use std::collections::BTreeMap;
use std::iter::once;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use tdlab_core::fault::Part;
use tdlab_core::game::{Input, InputRows, RecordedGame, Side, Survey};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::sketch::{Sketch, norm};
use tdlab_core::{Result, fault, stop};
use tdlab_net::fingerprints::Fingerprints;
use tdlab_net::{Architecture, Device, Evaluator, Network, NetworkConfig, Weights, fingerprints};

use super::learner::Batch;
use super::playback::{Episode, Playback};
use super::replay::Replay;
use super::self_play::{Ply, Settings, Transition, Values, Watcher, play_and_learn};
use super::{LearnerConfig, Log, Optimiser, Recipe, Targets, TrainerState};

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
    Part {
        kind: "model",
        name: &network.model,
    }
    .to_string()
}

/// The change to the weights is the optimiser's work too.
fn rule(learner: &LearnerConfig) -> String {
    let rule = Part {
        kind: "rule",
        name: &learner.method,
    };
    match learner.optimiser {
        Optimiser::Sgd => rule.to_string(),
        Optimiser::Adam => format!("{rule} or the optimiser `adam`"),
        Optimiser::Muon => format!("{rule} or the optimiser `muon`"),
    }
}

impl Recipe {
    pub fn behaviour(&self, device: Device) -> Result<Behaviour> {
        let survey = self.game.survey();
        let weights = Weights::initial(&self.architecture, 0);
        // Burn runs an `mlp`'s module on every other device, where the kernels run none of it.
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
        let moments = [
            first / 2,
            first,
            first.midpoint(last).max(first),
            last.max(first),
        ];
        let behaviour = Behaviour {
            network: Fingerprints::of(&survey, &weights),
            model,
            self_play: self.sketch_self_play()?,
            learning: self.sketch_learning(
                &survey,
                TrainerState::fresh(weights, &self.learner)?,
                &moments,
            ),
        };
        // A signal cuts self-play short.
        stop::check().map(|()| behaviour)
    }

    pub fn lesson(&self, state: &TrainerState) -> Lesson {
        let survey = self.game.survey();
        let copy = TrainerState {
            weights: state.weights.clone(),
            adam: state.adam.clone(),
            average: state.average.clone(),
            replay: Replay::new(&self.learner),
            pruner: None,
            memory: state.memory.clone(),
            log: Log::default(),
            ..*state
        };
        let outputs = fault::catch(|| {
            Ok(fingerprints::outputs(
                &survey,
                &mut Network::portable(&state.weights),
            ))
        });
        // By now the step size may be too small to show anything, so the full one is tried too.
        let moments = [state.games.saturating_sub(1), self.learner.warmup];
        Lesson {
            outputs: outputs.into_iter().collect(),
            learning: self.sketch_learning(&survey, copy, &moments),
        }
    }

    /// Learns from a batch of recorded games at the rates of each of these moments of the run, and
    /// then from some surprises. Sketches each change to the weights, the rule's memory and the
    /// running mean.
    fn sketch_learning(
        &self,
        survey: &Survey,
        mut state: TrainerState,
        moments: &[u64],
    ) -> Learning {
        let config = &self.learner;
        let mut changes = Vec::new();
        let learn = || -> Result<()> {
            let mut network = Network::portable(&state.weights);
            let rule = config.rule()?.configure(&config.options)?;
            let mut learner = (rule.new_learner)(config, &network, &state);
            let mut teach = |network: &mut Network, episodes: &[Episode], moment: u64| {
                let mut games = Playback::new(episodes, self.network.outputs, learner.values());
                let rates = config.rates(moment, self.total_games);
                let batch = Batch {
                    sub_batches: &mut [&mut games],
                    rates,
                    seed: 0,
                    first_game: moment,
                };
                learner.learn(network, batch, &mut state.log);
            };
            let mut note_change = |network: &Network| {
                let weights = network.to_weights(&network.weights);
                changes.push(sketch_change(&state.weights, &weights));
                state.weights = weights;
                state.games += config.batch as u64;
                if let Some(average) = &mut state.average {
                    average.after_batch(state.games, || state.weights.clone());
                }
            };
            let mut games = survey
                .recorded
                .iter()
                .cycle()
                .map(|game| self.episode(game));
            for &moment in moments {
                teach(
                    &mut network,
                    &games.by_ref().take(config.batch.min(2)).collect::<Vec<_>>(),
                    moment,
                );
                note_change(&network);
            }
            let last_positions = survey
                .recorded
                .iter()
                .filter_map(|game| game.positions.last())
                .cycle();
            for (share, position) in SURPRISES.into_iter().zip(last_positions) {
                let episode = self.surprise(&mut network, position, share);
                teach(&mut network, &[episode], config.warmup);
            }
            note_change(&network);

            let memory = learner.memory(&network);
            let vectors = memory.vectors.into_iter().flat_map(|vector| vector.values);
            changes.push(Sketch::of(
                &vectors.chain(memory.numbers).collect::<Vec<_>>(),
                TOLERANCE,
            ));
            if let Some(average) = &state.average {
                changes.push(sketch_change(
                    &state.weights,
                    &average.read(state.games, &state.weights),
                ));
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
    fn surprise(
        &self,
        network: &mut Network,
        position: &(Vec<Input>, Side),
        share: f32,
    ) -> Episode {
        let (head, (inputs, viewpoint)) = (self.network.outputs, position);
        let (mut rows, mut outputs) = (InputRows::default(), Vec::new());
        rows.push(|row| row.extend_from_slice(inputs));
        network
            .pass
            .forward(&network.weights, rows.all(), &mut outputs);
        let value = head.reorient(outputs[0], *viewpoint);
        let [worst, best] =
            [-1, 1].map(|sign| head.targets(sign * self.game.facts().max_points as i8));
        Episode {
            positions: vec![position.clone()],
            result: std::array::from_fn(|output| {
                value[output] + share * (best[output] - worst[output])
            }),
            transitions: vec![Transition::default(); 2],
        }
    }

    fn explores(&self) -> bool {
        let LearnerConfig {
            exploration,
            final_exploration,
            random_opening,
            ..
        } = self.learner;
        exploration > 0.0 || final_exploration > Some(0.0) || random_opening > 0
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
        let mut network = Network::portable(&Weights::initial(
            &Architecture::new(&linear, self.game.inputs())?,
            0,
        ));
        let mut config = self.learner.clone();
        config.look_ahead = config.look_ahead.min(1);
        let exploration = if self.explores() { 0.25 } else { 0.0 };
        let mut self_play = self.game.self_play(head, &config, Values::AfterEveryMove);

        // Beginning a game takes a step, like each of its plies. The step's number picks the game's
        // dice.
        let steps = if config.targets == Targets::Leaf {
            SEARCHED_PLIES
        } else {
            SELF_PLAY_PLIES
        };
        let (mut step, mut numbers) = (0, Vec::new());
        while step + 1 < steps {
            let dice = Stream::new(3, Purpose::Fingerprint, step as u64);
            self_play.begin(
                &mut once(dice),
                Settings {
                    exploration,
                    deadline: None,
                },
            );
            step += 1;
            let note = |ply: &Ply, _: &mut Evaluator| {
                let going_on = ply.values.iter().zip(&ply.transitions);
                let ended = ply.endings.iter().map(|end| (&end.result, &end.transition));
                for (value, transition) in going_on.chain(ended) {
                    numbers.extend(&value[..head.outputs()]);
                    numbers.extend(&transition.correction[..head.outputs()]);
                    numbers.push(transition.is_cut.into());
                }
                step += 1;
                if step < steps {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            };
            let mut watcher = Watcher {
                network: network.evaluator(),
                see: note,
            };
            play_and_learn(&mut *self_play, &mut watcher, &mut Ply::default());
        }
        Ok(Sketch::of(&numbers, TOLERANCE))
    }
}

fn sketch_change(before: &Weights, after: &Weights) -> Sketch {
    let change: Vec<f32> = after
        .values
        .iter()
        .zip(&before.values)
        .map(|(after, before)| after - before)
        .collect();
    Sketch::with_slack(
        &change,
        TOLERANCE * norm(&change) + ROUNDING_OF_WEIGHTS * norm(&before.values),
    )
}
