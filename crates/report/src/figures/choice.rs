//! Which figures a report has, and in what order.

use tdlab_experiment::Column;

use super::by_setting::ScoreBySetting;
use super::curves::{Against, Curves};
use super::figure::{Content, Figure, FileStem};
use super::heat_map::HeatMap;
use super::seeds::SeedScores;
use super::tuning::Tuning;
use crate::report::Report;
use crate::runs::group::{Group, how_diverged_runs_count};
use crate::runs::looks::COLOURS;
use crate::wording::only_if;

const MOST_PANELS: usize = 3;

pub const BY_GAMES: &str = "strength-by-games";
const BY_SETTING: &str = "score-by-setting";
const BY_TIME: &str = "strength-by-time";
const FINAL_SCORES: &str = "final-scores";
const HEAT_MAP: &str = "heat-map";
const TUNING: &str = "tuning";
const DIAGNOSTICS: &str = "diagnostics";
const LEARNT: &str = "what-was-learnt";
const CALIBRATION: &str = "calibration";
const RULE_LOG: &str = "rule-log";
/// Of every figure that a report can save.
pub const FILE_STEMS: [&str; 10] = [
    BY_GAMES,
    BY_SETTING,
    BY_TIME,
    FINAL_SCORES,
    HEAT_MAP,
    TUNING,
    DIAGNOSTICS,
    LEARNT,
    CALIBRATION,
    RULE_LOG,
];

pub const UNFAIR_IN_TIME: &str =
    "The runs follow schedules, so only their ends can be compared fairly.";
pub const OTHER_VALUES: &str = "A network that trained against an opponent predicts its results \
    against that one, so its values seem wrong between equal players.";
const SIGNS: &str = "From fresh self-play games at each checkpoint. None of them is strength.";
const FEATURES: &str = "The features are the last hidden layer's activations in self-play, and \
    their effective rank is how many directions they really use. Neither panel is strength.";
const LOGS: &str = "Means since the checkpoint before.";

impl Report {
    /// The figures for which there is something to draw.
    pub(crate) fn figures(&self) -> Vec<Figure> {
        let mut figures = vec![
            self.learning_curves(),
            self.score_by_setting(),
            self.seed_scores(),
            self.heat_map(),
            self.tuning_figure(),
        ];
        let was_in_a_fleet = self.shown().iter().any(|group| group.was_in_a_fleet());
        if !was_in_a_fleet && !self.has_unequal_parents() {
            let title = "Learning curves by CPU time";
            figures.push(self.curves(Some(BY_TIME), title, &self.metric, Against::CpuTime));
        }
        let [td_error, saturation, game_length, norm, rank] = Column::diagnostics();
        let (signs, learnt) = (&[td_error, saturation, game_length], &[norm, rank]);
        figures.push(self.panels(
            Some(DIAGNOSTICS),
            "Signs of health",
            &self.of_values(SIGNS),
            signs,
        ));
        figures.push(self.panels(Some(LEARNT), "Weights and features", FEATURES, learnt));
        figures.push(self.calibration());
        for (number, columns) in self.logged().chunks(MOST_PANELS).enumerate() {
            let stem = (number == 0).then_some(RULE_LOG);
            figures.push(self.panels(stem, "What the learning rule logged", LOGS, columns));
        }
        for other in self.strengths().iter().filter(|&own| *own != self.metric) {
            figures.push(self.curves(None, &other.title(), other, Against::Games));
        }
        figures.into_iter().flatten().collect()
    }

    pub(crate) fn learning_curves(&self) -> Option<Figure> {
        let title = "Learning curves";
        self.curves(Some(BY_GAMES), title, &self.metric, Against::Games)
    }

    /// For the caption of a figure that judges values.
    fn of_values(&self, caption: &str) -> String {
        caption.to_owned() + &only_if(self.has_training_opponents(), &format!(" {OTHER_VALUES}"))
    }

    /// The strongest groups, as many as a figure has room for, in the order of their settings.
    fn shown(&self) -> Vec<&Group> {
        let ranked = self.groups.iter().zip(self.ranks());
        let best = ranked.filter(|&(_, rank)| rank <= COLOURS.len());
        best.map(|(group, _)| group).collect()
    }

    fn title_of_shown(&self, title: &str) -> String {
        let (shown, all) = (COLOURS.len(), self.groups.len());
        title.to_owned() + &only_if(shown < all, &format!(": the best {shown} of {all}"))
    }

    fn seed_scores(&self) -> Option<Figure> {
        let scores = SeedScores::new(&self.shown(), &self.metric, self.rules.bounds)?;
        Some(Figure {
            file_stem: Some(FINAL_SCORES),
            title: self.title_of_shown("Final scores"),
            caption: caption(scores.caption(), &self.groups, &self.metric),
            content: Content::Seeds(scores),
        })
    }

    fn curves(
        &self,
        stem: FileStem,
        title: &str,
        metric: &Column,
        against: Against,
    ) -> Option<Figure> {
        let curves = Curves::new(&self.shown(), metric, against)?;
        let is_unfair = matches!(against, Against::CpuTime) && self.has_schedules();
        let text = curves.caption() + &only_if(is_unfair, &format!(" {UNFAIR_IN_TIME}"));
        Some(Figure {
            file_stem: stem,
            title: self.title_of_shown(title),
            caption: caption(text, &self.groups, metric),
            content: Content::Curves(vec![curves]),
        })
    }

    fn panels(
        &self,
        stem: FileStem,
        title: &str,
        caption: &str,
        columns: &[Column],
    ) -> Option<Figure> {
        let panel = |column| Curves::new(&self.shown(), column, Against::Games);
        let panels: Vec<Curves> = columns.iter().filter_map(panel).collect();
        (!panels.is_empty()).then(|| Figure {
            file_stem: stem,
            title: self.title_of_shown(title),
            caption: caption.into(),
            content: Content::Curves(panels),
        })
    }

    fn calibration(&self) -> Option<Figure> {
        let curves = Curves::of_calibration(&self.shown())?;
        let meaning = "The reference positions, in bins by the final network's value for the side \
                       to move. Above zero, that side is better off than the network thinks.";
        Some(Figure {
            file_stem: Some(CALIBRATION),
            title: self.title_of_shown("Calibration"),
            caption: format!("{} {}", self.of_values(meaning), curves.caption()),
            content: Content::Curves(vec![curves]),
        })
    }

    fn score_by_setting(&self) -> Option<Figure> {
        let source = self.by_setting.as_ref()?;
        let groups = if source.axes.is_of_tuning {
            &self.tuning
        } else {
            &self.groups
        };
        let plot = ScoreBySetting::new(source, groups, &self.metric, self.rules.bounds)?;
        Some(Figure {
            file_stem: Some(BY_SETTING),
            title: format!("Score by {}", tdlab_experiment::short_key(&source.axes.x)),
            caption: caption(ScoreBySetting::caption(source), groups, &self.metric),
            content: Content::BySetting(plot),
        })
    }

    fn heat_map(&self) -> Option<Figure> {
        let groups = self.tuning_groups().unwrap_or(&self.groups);
        let map = HeatMap::new(groups, &self.metric)?;
        let scores = if groups[0].is_tuning() {
            "Tuning"
        } else {
            "Final"
        };
        Some(Figure {
            file_stem: Some(HEAT_MAP),
            title: format!("{scores} scores over the grid"),
            caption: caption(map.caption(), groups, &self.metric),
            content: Content::HeatMap(map),
        })
    }

    fn tuning_figure(&self) -> Option<Figure> {
        // Without a plan, nothing says what was tuned, picked or dropped.
        let tuned = Some(self.tuned_keys()).filter(|keys| !keys.is_empty())?;
        let groups = self.tuning_groups()?;
        let tuning = Tuning::new(groups, &tuned, &self.metric)?;
        Some(Figure {
            file_stem: Some(TUNING),
            title: "How the tuning went".into(),
            caption: caption(tuning.caption(), groups, &self.metric),
            content: Content::Tuning(tuning),
        })
    }
}

/// A figure may be shown without its report, so it says how it counts diverged runs.
fn caption(text: String, groups: &[Group], metric: &Column) -> String {
    match how_diverged_runs_count(groups, metric) {
        Some(rule) => format!("{text} {rule}"),
        None => text,
    }
}
