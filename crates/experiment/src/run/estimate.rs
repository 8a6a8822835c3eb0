//! How long some runs would take together on a device, from short measurements.
//!
//! Games get shorter as a network learns. So that this favours no device, all are given the lengths
//! that `cpu` sees.

use std::time::Instant;

use cpu_time::ProcessTime;
use tdlab_core::Result;
use tdlab_fleet::{FleetRun, PubevalMatch};
use tdlab_games::GameKind;
use tdlab_net::Device;

use super::runner::{fleet_size, runs_at_once};
use super::speed::{Speed, Timing, match_speed, training_speed};
use crate::config::run_config::Config;
use crate::plan::planned_run::PlannedRun;
use crate::store::measures::Opponent;

/// A fleet's matches are timed with about this many games under way in all.
const MATCH_GAMES_TIMED: u64 = 1 << 17;

/// A run, and how many games it has left.
#[derive(Clone, Copy)]
pub struct Remainder<'a> {
    pub run: &'a PlannedRun,
    pub games: u64,
}

impl Remainder<'_> {
    fn games_against(&self, opponent: &Opponent) -> f64 {
        let (regular, goal) = (self.run.config.regular_checkpoints(), self.run.goal());
        let to_come = regular.skip_while(|games| games + self.games <= goal);
        let checkpoints = 1 + to_come.take_while(|&games| games < goal).count() as u64;
        (checkpoints * opponent.games + opponent.games_at(self.run.goal())) as f64
    }
}

fn games_in(members: &[Remainder]) -> f64 {
    members.iter().map(|member| member.games as f64).sum()
}

/// Whether two runs differ only in settings that hardly change what a game costs.
pub fn cost_alike(a: &Config, b: &Config) -> bool {
    let mut learner = a.learner.clone();
    learner.alpha = b.learner.alpha;
    learner.final_alpha = b.learner.final_alpha;
    learner.lambda = b.learner.lambda;
    learner.final_lambda = b.learner.final_lambda;
    learner.schedule = b.learner.schedule;
    learner.warmup = b.learner.warmup;
    learner.average = b.learner.average;
    learner == b.learner
        && a.network == b.network
        && a.evaluation.opponents == b.evaluation.opponents
        && a.evaluation.look_ahead == b.evaluation.look_ahead
}

/// Runs that cost alike, and how fast the first of them is on `cpu`.
struct Class<'a> {
    members: Vec<Remainder<'a>>,
    /// How many times its own games it stands for, where other classes are not measured.
    scale: f64,
    training: Speed,
    /// For each opponent.
    matches: Vec<Speed>,
}

impl<'a> Class<'a> {
    fn first(&self) -> &'a PlannedRun {
        self.members[0].run
    }

    /// The processor's seconds for a run's matches, but for those that a fleet plays.
    fn match_seconds(&self, member: &Remainder, is_in_fleet: bool) -> f64 {
        let measures = &member.run.measures;
        let mut seconds = 0.0;
        for (opponent, speed) in measures.opponents.iter().zip(&self.matches) {
            if !(is_in_fleet && measures.suit_a_fleet(opponent)) {
                seconds += member.games_against(opponent) / speed.games_per_second();
            }
        }
        seconds
    }
}

pub struct Estimate<'a> {
    /// For all the training and the matches.
    pub seconds: f64,
    /// The training's plies in all.
    pub plies: f64,
    pub runs_in_fleet: usize,
    /// One run of each class, and its speed: on its share of the threads, or in a fleet with all
    /// the others.
    pub speeds: Vec<(&'a PlannedRun, Speed)>,
}

pub struct Estimator<'a> {
    game: &'a GameKind,
    classes: Vec<Class<'a>>,
    runs: usize,
    /// As `--jobs` gave it, and the machine's cores otherwise.
    jobs: Option<usize>,
    threads: usize,
    timing: Timing,
}

/// What an [`Estimator`] may spend.
pub struct Effort {
    pub timing: Timing,
    /// The time for `cpu`, which is always measured.
    pub cpu_timing: Timing,
    /// Of those that a fleet could train, and again of the others. If there are more, some stand
    /// for the rest.
    pub most_classes: usize,
}

impl<'a> Estimator<'a> {
    /// Measures the runs on `cpu`.
    pub fn new(
        game: &'a GameKind,
        work: &[Remainder<'a>],
        jobs: Option<usize>,
        cores: usize,
        effort: Effort,
    ) -> Result<Self> {
        let mut alike: Vec<Vec<Remainder>> = Vec::new();
        for &member in work {
            let config = &member.run.config;
            let is_alike = |class: &&mut Vec<Remainder>| cost_alike(&class[0].run.config, config);
            match alike.iter_mut().find(is_alike) {
                Some(class) => class.push(member),
                None => alike.push(vec![member]),
            }
        }
        let mut estimator = Self {
            game,
            classes: Vec::new(),
            runs: work.len(),
            jobs,
            threads: jobs.unwrap_or(cores),
            timing: effort.timing,
        };
        let joins = |class: &Vec<Remainder>| class[0].run.joins_fleet(Device::Wgpu);
        let (for_fleet, others): (Vec<_>, Vec<_>) = alike.into_iter().partition(joins);
        for classes in [for_fleet, others] {
            let stride = classes.len().div_ceil(effort.most_classes).max(1);
            let measured = classes.iter().skip(stride / 2).step_by(stride);
            let measured: Vec<_> = measured.cloned().collect();
            let scale = games_in(&classes.concat()) / games_in(&measured.concat());
            for members in measured {
                estimator.add_class(members, scale, effort.cpu_timing)?;
            }
        }
        Ok(estimator)
    }

    fn add_class(&mut self, members: Vec<Remainder<'a>>, scale: f64, timing: Timing) -> Result<()> {
        let run = members[0].run;
        let training = self.speed_alone(run, Device::Cpu, timing)?;
        let mut matches = Vec::new();
        for Opponent { name, .. } in &run.measures.opponents {
            matches.push(match_speed(self.game, run, name, timing.least / 8)?);
        }
        self.classes.push(Class {
            members,
            scale,
            training,
            matches,
        });
        Ok(())
    }

    fn side_by_side(&self, device: Device) -> usize {
        runs_at_once(device, self.jobs, self.threads).min(self.runs)
    }

    fn speed_alone(&self, run: &PlannedRun, device: Device, timing: Timing) -> Result<Speed> {
        let threads = self.threads / self.side_by_side(device);
        let device = device.for_network(&run.architecture);
        training_speed(self.game, run, device, threads, timing)
    }

    pub fn on(&self, device: Device) -> Result<Estimate<'a>> {
        let joins = |class: &&Class| class.first().joins_fleet(device);
        let (in_fleet, alone): (Vec<&Class>, Vec<&Class>) = self.classes.iter().partition(joins);
        let plies = |it: &Class| it.scale * games_in(&it.members) * it.training.plies_per_game;
        let mut estimate = Estimate {
            seconds: 0.0,
            plies: self.classes.iter().map(plies).sum::<f64>(),
            runs_in_fleet: in_fleet.iter().map(|class| class.members.len()).sum(),
            speeds: Vec::new(),
        };
        if !in_fleet.is_empty() {
            self.add_fleet(&in_fleet, &mut estimate)?;
        }

        let side_by_side = self.side_by_side(device);
        let (mut longest, mut total) = (0.0, 0.0);
        for class in alone {
            let (run, mut speed) = (class.first(), class.training);
            if !run.trains_as_on_cpu(device) {
                speed = self.speed_alone(run, device, self.timing)?;
                speed.plies_per_game = class.training.plies_per_game;
            }
            estimate.speeds.push((run, speed));
            for member in &class.members {
                let matches =
                    class.match_seconds(member, false) / (self.threads / side_by_side) as f64;
                let seconds = member.games as f64 / speed.games_per_second() + matches;
                longest = seconds.max(longest);
                total += class.scale * seconds;
            }
        }
        estimate.seconds += f64::max(longest, total / side_by_side as f64);
        Ok(estimate)
    }

    fn add_fleet(&self, classes: &[&Class<'a>], estimate: &mut Estimate<'a>) -> Result<()> {
        // Each class fills its share of the fleet, also for the classes that it stands for.
        let runs_of = |class: &&Class| class.scale * class.members.len() as f64;
        let runs: f64 = classes.iter().map(runs_of).sum();
        let at_once = runs.min(fleet_size() as f64);
        let copies = |class: &Class| (runs_of(&class) * at_once / runs).ceil() as usize;
        let (mut trainings, mut evaluations) = (Vec::new(), Vec::new());
        for class in classes {
            let run = class.first();
            let (_, state) = run.first_state(self.game)?;
            let opponent = run.measures.against(tdlab_fleet::OPPONENT);
            let games = opponent.map_or(0, |opponent| opponent.games.max(opponent.final_games));
            // What traces cost depends on λ, so each copy has the settings of another member.
            for (seed, member) in (0..copies(class) as u64).zip(class.members.iter().cycle()) {
                let learner = &member.run.config.learner;
                trainings.push(FleetRun::new(&state, learner, u64::MAX, seed));
                let games = games.min(MATCH_GAMES_TIMED / at_once as u64).max(2);
                evaluations.push(PubevalMatch::new(&state.weights, seed, games));
            }
        }
        let (clock, cpu_clock) = (Instant::now(), ProcessTime::now());
        let mut training_speeds =
            tdlab_fleet::plies_a_second(&trainings, self.timing.least)?.into_iter();
        let cores = cpu_clock.elapsed().div_duration_f64(clock.elapsed());
        let mut match_speeds =
            tdlab_fleet::plies_a_second(&evaluations, self.timing.least / 2)?.into_iter();

        let (mut run_seconds, mut host_seconds) = (Vec::new(), 0.0);
        for class in classes {
            let count = copies(class);
            let speed = Speed {
                plies_per_second: training_speeds.by_ref().take(count).sum::<f64>() / count as f64,
                cores,
                ..class.training
            };
            let match_speed = match_speeds.by_ref().take(count).sum::<f64>() / count as f64;
            estimate.speeds.push((class.first(), speed));
            for member in &class.members {
                let measures = &member.run.measures;
                let matches = measures.opponents.iter().zip(&class.matches);
                let match_plies: f64 = matches
                    .filter(|(opponent, _)| measures.suit_a_fleet(opponent))
                    .map(|(opponent, speed)| member.games_against(opponent) * speed.plies_per_game)
                    .sum();
                let training = member.games as f64 / speed.games_per_second();
                run_seconds.push(training + match_plies / match_speed);
                host_seconds +=
                    class.scale * class.match_seconds(member, true) / self.threads as f64;
            }
        }
        // A card runs its tasks side by side, so the slowest decides. The software adapter takes
        // them in turn.
        let fleet_seconds = if Device::Wgpu.probe()?.is_emulated {
            run_seconds.iter().sum::<f64>() / run_seconds.len() as f64
        } else {
            run_seconds.into_iter().fold(0.0, f64::max)
        };
        estimate.seconds += f64::max(fleet_seconds * runs / at_once, host_seconds);
        Ok(())
    }
}
