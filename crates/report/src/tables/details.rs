//! The tables that only the page shows, at its end.

use tdlab_experiment::Column;

use super::scores::score_table;
use super::table::{Medium, Table};
use crate::report::Report;
use crate::runs::group::{Group, how_diverged_runs_count, runs_of};

impl Report {
    pub(crate) fn further_tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        // With `--target` it is one of the main tables.
        if self.target.is_none() {
            tables.extend(self.cost_of_strength());
        }
        tables.push(self.other_measures());
        if !self.tuning.is_empty() {
            let table = self.scores_apart("tuning runs", &self.tuning);
            tables
                .push(table.note("These only picked the settings above. No claim rests on them."));
        }
        if !self.set_aside.is_empty() {
            let table = self.scores_apart("runs set aside", &self.set_aside);
            tables.push(table.note("No claim rests on these."));
        }
        tables
    }

    fn scores_apart(&self, what: &str, groups: &[Group]) -> Table {
        let shared = Column::shared(&Vec::from_iter(runs_of(groups)));
        let metric = if shared.contains(&self.metric) {
            self.metric.clone()
        } else {
            Column::first_of(&shared)
        };
        let mut table = score_table(what, groups, &metric, Medium::Page);
        table.notes.extend(how_diverged_runs_count(groups, &metric));
        table
    }

    fn other_measures(&self) -> Table {
        let rows = self.ranked().map(|group| vec![group.label.clone()]);
        let title = "Every measure, as means over the seeds";
        let mut table = Table::new(title, &["Configuration"], rows);
        for metric in self.measures() {
            table.header.push(metric.score_title());
            for (row, group) in table.rows.iter_mut().zip(self.ranked()) {
                let mean = group.latest(&metric);
                row.push(mean.map_or(String::new(), |mean| metric.show(mean)));
            }
        }
        table.without_empty_columns().note(
            "An error on reference decisions is in thousandths of a point a decision, and lower is \
             better. TD error, saturation and game length come from fresh self-play games of the \
             runs that did not diverge, and are not strength.",
        )
    }
}
