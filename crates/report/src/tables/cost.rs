//! What it costs each configuration to reach some strength.

use tdlab_core::stats::RunScore;
use tdlab_experiment::{Quantity, State, StoredRun};

use super::table::Table;
use crate::report::Report;
use crate::runs::group::Group;
use crate::sorting::sorted;
use crate::wording::{only_if, seconds, thousands};

impl Report {
    /// A round figure a little short of the weakest configuration's score.
    fn usual_target(&self) -> Option<f64> {
        let metric = &self.metric;
        let sound = self.groups.iter().filter(|group| group.failures() == 0);
        let scores = sound.filter_map(|group| Some(metric.sign() * group.latest(metric)?));
        let weakest = scores.reduce(f64::min)?;
        let step = match metric.quantity {
            Quantity::Wins | Quantity::Score => 0.05,
            Quantity::Points => 0.1,
            Quantity::Other(_) => 10_f64.powf(weakest.abs().log10().floor()) / 2.0,
        };
        let round = metric.sign() * (weakest / step - 0.2).floor() * step;
        (round > self.rules.bounds.least).then_some(round)
    }

    pub(crate) fn cost_of_strength(&self) -> Option<Table> {
        let target = self.target.or_else(|| self.usual_target())?;
        let (strength, name) = (self.metric.show(target), &self.metric.name);
        let title = format!("Cost of reaching {strength} ({name})");
        let header = ["Configuration", "Seeds that reach it", "Games", "CPU time"];
        let rows = self.ranked().map(|group| self.cost_row(group, target));
        let mut table = Table::new(title, &header, rows).note(
            "Medians over the seeds of the first checkpoint that scores as much. They are not \
             tested.",
        );
        if self.has_schedules() {
            table = table.note("Each run is on the schedule of its whole length.");
        }
        if self.runs().any(|run| run.config.start_from.is_some()) {
            table = table.note("The games and the time that went into `start_from` are left out.");
        }
        if self.runs().any(|run| run.status.state == State::Diverged) {
            table = table.note("A diverged run counts as never reaching it.");
        }
        Some(table.without_empty_columns())
    }

    fn cost_row(&self, group: &Group, target: f64) -> Vec<String> {
        let metric = &self.metric;
        let cost = |run: &StoredRun, column: &str| {
            let mut curve = run.metrics.curve(column, &metric.name).into_iter();
            match curve.find(|(_, score)| metric.sign() * (score - target) >= 0.0) {
                Some((cost, _)) if run.status.state != State::Diverged => cost,
                // A seed that never gets there, or diverges, counts as infinitely slow, which a
                // median can bear.
                _ => f64::INFINITY,
            }
        };
        let reaches_it = |run: &&StoredRun| cost(run, "games").is_finite();
        let is_settled = |run| metric.final_score(run) != RunScore::Unknown || reaches_it(&run);
        let is_known = group.runs.iter().all(is_settled);
        let median = |column: &str, show: fn(f64) -> String| {
            let costs = group.runs.iter().map(|run| cost(run, column));
            let costs = sorted(costs.collect(), f64::total_cmp);
            let middle = (costs[(costs.len() - 1) / 2] + costs[costs.len() / 2]) / 2.0;
            if is_known && middle.is_finite() {
                show(middle)
            } else {
                "–".into()
            }
        };
        let reached = group.runs.iter().filter(reaches_it).count();
        vec![
            group.label.clone(),
            format!("{reached} of {}", group.runs.len()),
            median("games", |games| thousands(games.round() as u64)),
            only_if(!group.was_in_a_fleet(), &median("cpu_seconds", seconds)),
        ]
    }
}
