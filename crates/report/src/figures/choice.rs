//! Which figures a report has, and in what order.

use tdlab_experiment::Column;

use super::by_setting::ScoreBySetting;
use super::curves::{Against, Curves};
use super::figure::{Content, Figure, FileStem};
use super::heat_map::HeatMap;
use super::seeds::SeedScores;
use super::style::COLOURS;
use crate::report::Report;
use crate::runs::group::{Group, how_diverged_runs_count};
use crate::wording::only_if;

const MOST_PANELS: usize = 3;

const BY_SETTING: &str = "score-by-setting";
const BY_GAMES: &str = "strength-by-games";
const BY_TIME: &str = "strength-by-time";
const FINAL_SCORES: &str = "final-scores";
const HEAT_MAP: &str = "heat-map";
const DIAGNOSTICS: &str = "diagnostics";
const RULE_LOG: &str = "rule-log";
/// Of every figure that a report can save.
pub const FILE_STEMS: [&str; 7] = [
    BY_SETTING,
    BY_GAMES,
    BY_TIME,
    FINAL_SCORES,
    HEAT_MAP,
    DIAGNOSTICS,
    RULE_LOG,
];

const SIGNS: &str =
    "Signs of health, from fresh self-play games at each checkpoint. None of them is strength.";
const LOGS: &str = "What the learning rule logged, as means since the checkpoint before.";

impl Report {
    /// The figures for which there is something to draw. The first is the one that best shows the
    /// answer.
    pub(crate) fn figures(&self) -> Vec<Figure> {
        let by_games = self.curves(Some(BY_GAMES), &self.metric, Against::Games);
        let mut figures = vec![self.seed_scores(), by_games];
        if self.comparisons.is_empty() {
            figures.reverse();
        }
        figures.insert(0, self.score_by_setting());
        if !self.shown().iter().any(|group| group.was_in_a_fleet()) {
            figures.push(self.curves(Some(BY_TIME), &self.metric, Against::CpuTime));
        }
        // When some lines must be left out, only the heat map shows the whole grid.
        let lacks_lines = self.by_setting.iter().any(ScoreBySetting::lacks_lines);
        figures.insert(if lacks_lines { 0 } else { figures.len() }, self.heat_map());
        figures.push(self.panels(Some(DIAGNOSTICS), SIGNS, &Column::diagnostics()));
        for (number, columns) in self.logged().chunks(MOST_PANELS).enumerate() {
            figures.push(self.panels((number == 0).then_some(RULE_LOG), LOGS, columns));
        }
        for other in self.strengths().iter().filter(|&own| *own != self.metric) {
            figures.push(self.curves(None, other, Against::Games));
        }
        figures.into_iter().flatten().collect()
    }

    /// The strongest groups, as many as there are colours. Those follow the settings and not the
    /// ranks, so that they stay put as an experiment goes on.
    fn shown(&self) -> Vec<&Group> {
        let ranked = self.groups.iter().zip(self.ranks());
        let best = ranked.filter(|&(_, rank)| rank <= COLOURS.len());
        best.map(|(group, _)| group).collect()
    }

    fn title_of_shown(&self) -> String {
        let (shown, all) = (COLOURS.len(), self.groups.len());
        self.title.clone() + &only_if(shown < all, &format!(": the best {shown} of {all}"))
    }

    fn seed_scores(&self) -> Option<Figure> {
        let scores = SeedScores::new(&self.shown(), &self.metric, self.rules.bounds)?;
        Some(Figure {
            file_stem: Some(FINAL_SCORES),
            title: self.title_of_shown(),
            subtitle: scores.subtitle(),
            footnote: how_diverged_runs_count(&self.groups, &self.metric),
            content: Content::Seeds(scores),
        })
    }

    fn curves(&self, stem: FileStem, metric: &Column, against: Against) -> Option<Figure> {
        let curves = Curves::new(&self.shown(), metric, against)?;
        let subtitle = if matches!(against, Against::CpuTime) && self.has_schedules() {
            "The runs follow schedules, so only their ends can be compared fairly.".into()
        } else {
            curves.subtitle()
        };
        Some(Figure {
            file_stem: stem,
            title: self.title_of_shown(),
            subtitle,
            footnote: how_diverged_runs_count(&self.groups, metric),
            content: Content::Curves(vec![curves]),
        })
    }

    fn panels(&self, stem: FileStem, subtitle: &str, columns: &[Column]) -> Option<Figure> {
        let panel = |column| Curves::new(&self.shown(), column, Against::Games);
        let panels: Vec<Curves> = columns.iter().filter_map(panel).collect();
        (!panels.is_empty()).then(|| Figure {
            file_stem: stem,
            title: self.title_of_shown(),
            subtitle: subtitle.into(),
            footnote: None,
            content: Content::Curves(panels),
        })
    }

    fn score_by_setting(&self) -> Option<Figure> {
        let source = self.by_setting.as_ref()?;
        let plot = ScoreBySetting::new(source, &self.metric, self.rules.bounds)?;
        let groups = self.tuning_if(source.axes.is_of_tuning);
        Some(Figure {
            file_stem: Some(BY_SETTING),
            title: self.title.clone(),
            subtitle: ScoreBySetting::subtitle(source),
            footnote: how_diverged_runs_count(groups, &self.metric),
            content: Content::BySetting(plot),
        })
    }

    fn heat_map(&self) -> Option<Figure> {
        let groups = self.tuning_if(!self.tuning.is_empty());
        let map = HeatMap::new(groups, &self.metric)?;
        Some(Figure {
            file_stem: Some(HEAT_MAP),
            title: self.title.clone(),
            subtitle: map.subtitle(),
            footnote: how_diverged_runs_count(groups, &self.metric),
            content: Content::HeatMap(map),
        })
    }

    /// The tuning's groups, or else those of the claims.
    fn tuning_if(&self, wanted: bool) -> &[Group] {
        if wanted { &self.tuning } else { &self.groups }
    }
}
