//! Progress bars on a terminal, and a line for each run in a log.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{
    HumanDuration, MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle,
};
use tdlab_core::stop;
use tdlab_experiment::{Column, Event, PlannedRun};
use tdlab_report::thousands;

use super::output::say;

/// A length of time in words.
pub fn duration(seconds: f64) -> String {
    HumanDuration(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)).to_string()
}

fn styled(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template)
        .expect("the template is sound")
        .progress_chars("━╸─");
    ProgressBar::new(length)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

/// A bar for so many `things`, such as the games of a match.
pub fn counting_bar(count: u64, things: &str) -> ProgressBar {
    let template =
        format!("{{bar:30.cyan/dim}} {{human_pos}}/{{human_len}} {things}, {{eta}} left");
    let bar = styled(count, &template);
    // The first of them may take long.
    bar.enable_steady_tick(Duration::from_secs(1));
    bar
}

/// For work of unknown length.
#[cfg(feature = "viewer")]
pub fn spinner(work: &str) -> ProgressBar {
    let spinner = styled(0, &format!("{{spinner}} {work}, {{elapsed}}"));
    spinner.enable_steady_tick(Duration::from_millis(200));
    spinner
}

/// For a report: shows its head-to-head matches, if it has any to play, and goes on until a stop is
/// requested.
pub fn watch_matches() -> impl Fn(usize, usize) -> bool {
    let bar = OnceCell::new();
    move |played, all| {
        bar.get_or_init(|| counting_bar(all as u64, "head-to-head matches"))
            .set_position(played as u64);
        !stop::is_requested()
    }
}

/// A fleet has more runs under way than a terminal has lines.
const MOST_BARS: usize = 16;

/// A bar for each run under way, as far as there is room, and one for all of them.
pub struct RunBars {
    bars: MultiProgress,
    total: ProgressBar,
    running: Mutex<Running>,
}

#[derive(Default)]
struct Running {
    /// By the runs' numbers. Those without room are hidden.
    bars: HashMap<usize, ProgressBar>,
    shown: HashSet<usize>,
    /// Their latest scores, as a log gives them.
    scores: HashMap<usize, String>,
    /// The games played since the bars appeared, and those that the runs under way have left.
    games_played: u64,
    games_left: u64,
}

impl Running {
    /// Speaks for the runs that have no bar.
    fn summary(&self, elapsed: Duration) -> String {
        if self.bars.len() <= MOST_BARS {
            return String::new();
        }
        let mut summary = format!("; {} under way", self.bars.len());
        let left = elapsed.as_secs_f64() * self.games_left as f64 / self.games_played as f64;
        if left.is_finite() {
            summary += &format!(", {} left", duration(left));
        }
        summary
    }
}

fn score_column(run: &PlannedRun) -> Column {
    Column::first_of(&Column::planned(&[&run.config]))
}

impl RunBars {
    pub fn new(runs: &[PlannedRun]) -> Self {
        let bars = MultiProgress::new();
        let template = "{bar:12.green/dim} {pos}/{len} runs, {elapsed}{prefix}{wide_msg}";
        let total = bars.add(styled(runs.len() as u64, template));
        if let Some(run) = runs.first() {
            total.set_prefix(format!("; scores are {}", score_column(run).name));
        }
        // A fleet reports only every few seconds.
        total.enable_steady_tick(Duration::from_secs(1));
        Self {
            bars,
            total,
            running: Mutex::default(),
        }
    }

    fn show_progress(&self, running: &mut Running, run: &PlannedRun, games: u64) {
        let bar = running.bars.entry(run.index).or_insert_with(|| {
            running.games_left += run.goal().saturating_sub(games);
            // The title comes last, so that a narrow terminal cuts off only its end.
            let template =
                "{bar:12.cyan/dim} {human_pos:>9} games, {eta:>3} left {prefix:>7}  {wide_msg}";
            let bar = styled(run.goal(), template);
            bar.set_draw_target(ProgressDrawTarget::hidden());
            bar.with_message(run.title()).with_position(games)
        });
        if running.shown.len() < MOST_BARS && running.shown.insert(run.index) {
            self.bars.insert_before(&self.total, bar.clone());
        }
        let new_games = games.saturating_sub(bar.position());
        running.games_played += new_games;
        running.games_left = running.games_left.saturating_sub(new_games);
        bar.set_position(games);
        self.total
            .set_message(running.summary(self.total.elapsed()));
    }

    fn show_end(&self, running: &mut Running, run: &PlannedRun, has_failed: bool) {
        self.total.inc(1);
        let Some(bar) = running.bars.remove(&run.index) else {
            return;
        };
        let unplayed = run.goal().saturating_sub(bar.position());
        running.games_left = running.games_left.saturating_sub(unplayed);
        self.total
            .set_message(running.summary(self.total.elapsed()));
        if self.bars.is_hidden() {
            let (done, all) = (self.total.position(), self.total.length().unwrap_or(0));
            let games = thousands(bar.position());
            let score = running.scores.remove(&run.index).unwrap_or_default();
            let result = if has_failed { "failed" } else { &score };
            let line = format!("[{done}/{all}] {}: {games} games, {result}", run.title());
            say(line.trim_end_matches(", "));
        }
        bar.finish_and_clear();
        if running.shown.remove(&run.index) {
            self.bars.remove(&bar);
        }
    }

    pub fn observe(&self, run: &PlannedRun, event: Event) {
        let mut running = self.running.lock().expect("no bar panics");
        match event {
            Event::Played(games) => self.show_progress(&mut running, run, games),
            Event::Measured(metrics) => {
                let column = score_column(run);
                if let Some(games @ 1..) = metrics.games().next_back()
                    && let Some(score) = column.score_at(&run.config, metrics, games)
                    && let Some(bar) = running.bars.get(&run.index)
                {
                    bar.set_prefix(column.show(score));
                    let mut logged = format!("{} {}", column.name, column.show(score));
                    if games < run.goal() {
                        logged += &format!(" at {}", thousands(games));
                    }
                    running.scores.insert(run.index, logged);
                }
            }
            Event::Note(note) => {
                let line = format!("{}: {note}", run.title());
                self.bars.suspend(|| say(line));
            }
            Event::Ended { has_failed } => self.show_end(&mut running, run, has_failed),
        }
    }
}
