//! How the tuning went: every setting's curve as far as it was allowed to go, and the rungs.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::stats::Bounds;
use tdlab_experiment::{Column, Fate, label};

use super::axes::{Axis, short, span};
use super::curves::MOST_POINTS;
use super::style::{Area, Drawn, FAINT_INK, Key, Pen, Place, pixel, rgb};
use crate::runs::curve::thinned;
use crate::runs::group::{Group, rungs_of};
use crate::runs::looks::{COLOURS, Look};
use crate::wording::{only_if, thousands};

/// The size of the names beside the crosses.
const SMALL: i32 = 12;

pub struct Tuning {
    metric: Column,
    bounds: Bounds,
    /// The strongest first.
    settings: Vec<Setting>,
    /// Of the first few that were picked.
    keys: Vec<Key>,
    /// The games at each rung, and how many settings went on from it.
    rungs: Vec<(u64, usize)>,
}

struct Setting {
    /// Its values of the tuned keys.
    name: String,
    look: Look,
    fate: Option<Fate>,
    /// The games, and the mean score.
    points: Vec<(f64, f64)>,
}

impl Tuning {
    pub fn new(groups: &[Group], tuned: &[String], metric: &Column) -> Option<Self> {
        let setting = |at: usize| {
            let (group, curve) = (&groups[at], groups[at].curve(metric));
            let trained = curve.iter().filter(|point| point.games > 0.0);
            let points = Vec::from_iter(trained.map(|point| (point.games, point.scores.mean())));
            (!points.is_empty()).then(|| Setting {
                name: label(&group.settings, tuned),
                look: group.look,
                fate: group.fate,
                points: thinned(points, MOST_POINTS / 10),
            })
        };
        let settings = Vec::from_iter(
            Group::ranking(groups, metric)
                .into_iter()
                .filter_map(setting),
        );
        let picked = groups.iter().filter(|it| it.fate == Some(Fate::Picked));
        let picked = picked
            .take(COLOURS.len())
            .map(|it| (it.label.clone(), it.look));
        let goes_past = |rung| {
            groups
                .iter()
                .filter(move |it| it.rung.is_none_or(|own| own > rung))
        };
        let rungs = rungs_of(groups).into_iter();
        (!settings.is_empty()).then(|| Self {
            metric: metric.clone(),
            bounds: groups[0].bounds(metric),
            settings,
            keys: Key::all(picked.collect()),
            rungs: rungs.map(|rung| (rung, goes_past(rung).count())).collect(),
        })
    }

    pub fn caption(&self) -> String {
        let decided = self.rungs.iter().filter(|(_, kept)| *kept > 0);
        let rungs = decided
            .map(|(games, kept)| format!("{kept} went on after {} games", thousands(*games)));
        let rungs = Vec::from_iter(rungs).join(", ");
        let rungs = only_if(
            !rungs.is_empty(),
            &format!(" Upright lines are rungs: {rungs}."),
        );
        let all = self.settings.len();
        format!(
            "Mean scores of the {all} settings on the tuning seeds. A cross marks where one was \
             dropped, and bold lines were picked.{rungs}"
        )
    }

    pub fn height(&self, pen: Pen) -> i32 {
        pen.chart_height() + 60 + pen.legend_height(&self.keys)
    }

    /// Rungs are usually some multiple apart, so they get a logarithmic axis.
    fn x(&self, games: f64) -> f64 {
        if self.rungs.is_empty() {
            games
        } else {
            games.log10()
        }
    }

    /// It goes on past the longest run, to leave room for names.
    fn x_axis(&self, pen: Pen) -> Axis {
        let games = || {
            self.settings
                .iter()
                .flat_map(|it| &it.points)
                .map(|point| point.0)
        };
        let (first, last) = (
            games().fold(f64::MAX, f64::min),
            games().fold(0.0, f64::max),
        );
        let start = if self.rungs.is_empty() {
            0.0
        } else {
            self.x(first) - 0.05
        };
        let end = self.x(last) + (self.x(last) - start) * if pen.is_narrow() { 0.5 } else { 0.15 };
        let mut ticks = Vec::from_iter(self.rungs.iter().map(|&(games, _)| games as f64));
        ticks.extend([first, last]);
        ticks.retain(|games| (first..=last).contains(games));
        ticks.sort_by(f64::total_cmp);
        let ticks = ticks.into_iter().map(|games| (self.x(games), short(games)));
        let title = format!(
            "Training games{}",
            only_if(!self.rungs.is_empty(), " (log scale)")
        );
        Axis::new(start..end, &title).with_ticks(ticks.collect(), true)
    }

    pub fn draw<B: DrawingBackend>(&self, area: &Area<B>, pen: Pen) -> Drawn<B> {
        let area = &pen.legend(area, &self.keys)?;
        let points = self.settings.iter().flat_map(|setting| &setting.points);
        let heights = span(points.map(|point| point.1), self.bounds);
        let y = Axis::new(heights.clone(), &self.metric.title()).measuring(&self.metric);
        let chart = pen.chart(area, self.x_axis(pen), y)?;
        let at = |&(games, score): &(f64, f64)| pixel(&chart, area, (self.x(games), score));
        for &(games, _) in &self.rungs {
            let ends = [heights.start, heights.end].map(|score| at(&(games as f64, score)));
            area.draw(&PathElement::new(ends, pen.line(rgb(FAINT_INK), 1)))?;
        }
        for Setting {
            look, fate, points, ..
        } in self.settings.iter().rev()
        {
            let (line, colour) = (Vec::from_iter(points.iter().map(at)), rgb(look.colour));
            let end = line[line.len() - 1];
            if *fate == Some(Fate::Picked) {
                area.draw(&Circle::new(end, pen.px(3), colour.filled()))?;
                pen.stroke(area, line, look.dash, pen.line(colour, 3))?;
                continue;
            }
            pen.stroke(area, line, look.dash, pen.line(colour.mix(0.5), 1))?;
            if *fate == Some(Fate::Dropped) {
                area.draw(&Cross::new(end, pen.px(3), pen.line(colour, 2)))?;
            }
        }
        self.name_the_ends(area, pen, &at)
    }

    /// As many as there is room for.
    fn name_the_ends<B: DrawingBackend>(
        &self,
        area: &Area<B>,
        pen: Pen,
        at: &dyn Fn(&(f64, f64)) -> Place,
    ) -> Drawn<B> {
        let mut taken: Vec<[Place; 2]> = Vec::new();
        for Setting {
            name, look, points, ..
        } in &self.settings
        {
            let (x, y) = at(&points[points.len() - 1]);
            let (left, half) = (x + pen.px(6), pen.px(SMALL) / 2);
            let corners = [
                (left, y - half),
                (left + pen.px(pen.width_of(name, SMALL)), y + half),
            ];
            let overlaps = |[from, to]: &[Place; 2]| {
                from.0 < corners[1].0
                    && corners[0].0 < to.0
                    && from.1 < corners[1].1
                    && corners[0].1 < to.1
            };
            if corners[1].0 <= area.dim_in_pixel().0 as i32 && !taken.iter().any(overlaps) {
                taken.push(corners);
                area.draw(&Rectangle::new(corners, WHITE.mix(0.75).filled()))?;
                let style = pen.centred_text(SMALL, look.colour, HPos::Left);
                area.draw_text(name, &style, (left, y))?;
            }
        }
        Ok(())
    }
}
