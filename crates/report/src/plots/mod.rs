//! The report's figures, drawn with plotters as SVG and PNG.

mod by_setting;
mod curves;
mod heat_map;
mod seeds;
mod style;

use by_setting::ScoreBySetting;
use curves::{Against, Curves};
use heat_map::HeatMap;
use image::{RgbImage, imageops};
use plotters::coord::Shift;
use plotters::prelude::*;
use seeds::SeedScores;
use style::{COLOURS, Drawn, Pen};
use tdlab_core::{Error, Result};
use tdlab_experiment::Column;

use super::caveats::how_diverged_runs_count;
use super::table::printable;
use super::{Group, Report};

const SIZE: (u32, u32) = (880, 540);
/// plotters does not smooth thick lines, so PNGs are drawn at twice their final size.
const PNG_OVERSIZE: u32 = 3;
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

enum Content {
    BySetting(ScoreBySetting),
    Panels(Vec<Curves>),
    Curves(Curves),
    Seeds(SeedScores),
    HeatMap(HeatMap),
}

pub struct Figure {
    /// `None` for a figure that only the HTML page shows.
    pub file_stem: Option<&'static str>,
    title: String,
    subtitle: String,
    /// A figure may be shown without its report, so it says how it counts diverged runs.
    footnote: Option<String>,
    content: Content,
}

/// The figures for which there is something to draw. The first is the one that best shows the
/// answer.
pub fn figures(report: &Report) -> Vec<Figure> {
    let ranked: Vec<usize> = report.ranking.iter().copied().take(COLOURS.len()).collect();
    // Colours follow the settings and not the ranks, so that they stay put as an experiment goes
    // on.
    let mut in_order = ranked.clone();
    in_order.sort_unstable();
    let shown: Vec<&Group> = in_order
        .iter()
        .map(|&group| &report.groups[group])
        .collect();
    let mut title = report.title.clone();
    if shown.len() < report.groups.len() {
        title += &format!(": the best {} of {}", shown.len(), report.groups.len());
    }
    let figure = |file_stem, subtitle: String, content| Figure {
        file_stem,
        title: title.clone(),
        subtitle,
        footnote: None,
        content,
    };
    let of_all = |file_stem, groups: &[Group], subtitle, content| Figure {
        title: report.title.clone(),
        footnote: how_diverged_runs_count(groups, &report.metric),
        ..figure(Some(file_stem), subtitle, content)
    };
    let curves = |file_stem, metric: &Column, against| {
        let curves = Curves::new(&shown, metric, against)?;
        let unfair = matches!(against, Against::CpuTime) && report.has_schedules();
        let subtitle = if unfair {
            "The runs follow schedules, so only their ends can be compared fairly.".into()
        } else {
            curves.subtitle()
        };
        let footnote = how_diverged_runs_count(&report.groups, metric);
        Some(Figure {
            footnote,
            ..figure(file_stem, subtitle, Content::Curves(curves))
        })
    };

    let (metric, bounds) = (&report.metric, report.rules.bounds);
    let by_setting = report.by_setting.as_ref().and_then(|source| {
        let plot = ScoreBySetting::new(source, metric, bounds)?;
        let groups = if source.is_of_tuning {
            &report.tuning
        } else {
            &report.groups
        };
        Some(of_all(
            BY_SETTING,
            groups,
            ScoreBySetting::subtitle(source),
            Content::BySetting(plot),
        ))
    });
    let final_scores = SeedScores::new(&shown, metric, bounds).map(|scores| Figure {
        footnote: how_diverged_runs_count(&report.groups, metric),
        ..figure(
            Some(FINAL_SCORES),
            scores.subtitle(),
            Content::Seeds(scores),
        )
    });
    let searched = if report.tuning.is_empty() {
        &report.groups
    } else {
        &report.tuning
    };
    let panels = |file_stem, subtitle: &str, columns: &[Column]| {
        let panels: Vec<Curves> = columns
            .iter()
            .filter_map(|column| Curves::new(&shown, column, Against::Games))
            .collect();
        (!panels.is_empty()).then(|| figure(file_stem, subtitle.into(), Content::Panels(panels)))
    };
    let signs =
        "Signs of health, from fresh self-play games at each checkpoint. None of them is strength.";
    let logs = "What the learning rule logged, as means since the checkpoint before.";

    let mut figures = vec![final_scores, curves(Some(BY_GAMES), metric, Against::Games)];
    if report.comparisons.is_empty() {
        figures.reverse();
    }
    figures.insert(0, by_setting);
    if !shown.iter().any(|group| group.was_in_a_fleet()) {
        figures.push(curves(Some(BY_TIME), metric, Against::CpuTime));
    }
    let heat_map = HeatMap::new(searched, metric)
        .map(|map| of_all(HEAT_MAP, searched, map.subtitle(), Content::HeatMap(map)));
    // When some lines must be left out, only the heat map shows the whole grid.
    let lacks_lines = report
        .by_setting
        .as_ref()
        .is_some_and(ScoreBySetting::lacks_lines);
    figures.insert(if lacks_lines { 0 } else { figures.len() }, heat_map);
    figures.push(panels(Some(DIAGNOSTICS), signs, &Column::diagnostics()));
    for (number, columns) in report.logged().chunks(MOST_PANELS).enumerate() {
        figures.push(panels((number == 0).then_some(RULE_LOG), logs, columns));
    }
    figures.extend(
        report
            .strengths()
            .iter()
            .filter(|other| *other != metric)
            .map(|other| curves(None, other, Against::Games)),
    );
    figures.into_iter().flatten().collect()
}

impl Figure {
    fn draw<B: DrawingBackend>(&self, area: DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        area.fill(&WHITE)?;
        let (heading, mut body) = area.split_vertically(pen.px(66));
        heading.draw_text(&self.title, &pen.text(20), (pen.px(18), pen.px(14)))?;
        heading.draw_text(
            &self.subtitle,
            &pen.faint_text(13),
            (pen.px(18), pen.px(42)),
        )?;
        if let Some(footnote) = &self.footnote {
            let (rest, foot) = body.split_vertically(body.dim_in_pixel().1 as i32 - pen.px(24));
            foot.draw_text(footnote, &pen.faint_text(13), (pen.px(18), pen.px(2)))?;
            body = rest;
        }
        match &self.content {
            Content::BySetting(plot) => plot.draw(&body, pen),
            Content::Panels(panels) => Curves::draw_side_by_side(panels, &body, pen),
            Content::Curves(curves) => curves.draw(&body, pen),
            Content::Seeds(scores) => scores.draw(&body, pen),
            Content::HeatMap(map) => map.draw(&body, pen),
        }?;
        area.present()
    }

    pub fn svg(&self) -> Result<String> {
        // plotters rounds to whole units, so the drawing is made large and scaled down by its view
        // box.
        let (scale, mut svg) = (4, String::new());
        let size = (SIZE.0 * scale, SIZE.1 * scale);
        self.draw(
            SVGBackend::with_string(&mut svg, size).into_drawing_area(),
            Pen::new(scale),
        )
        .map_err(undrawable)?;
        let attributes =
            |(width, height): (u32, u32)| format!("width=\"{width}\" height=\"{height}\"");
        Ok(printable(&svg).replacen(&attributes(size), &attributes(SIZE), 1))
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (width, height) = (SIZE.0 * PNG_OVERSIZE, SIZE.1 * PNG_OVERSIZE);
        let mut image = RgbImage::new(width, height);
        let area = BitMapBackend::with_buffer(&mut image, (width, height)).into_drawing_area();
        self.draw(area, Pen::new(PNG_OVERSIZE))
            .map_err(undrawable)?;
        png(imageops::thumbnail(&image, width / 2, height / 2).into())
    }
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("cannot draw a plot: {cause}"))
}

pub fn png(image: image::DynamicImage) -> Result<Vec<u8>> {
    let mut png = std::io::Cursor::new(Vec::new());
    let encoded = image.write_to(&mut png, image::ImageOutputFormat::Png);
    encoded
        .map(|()| png.into_inner())
        .map_err(|cause| Error::Failed(format!("cannot encode a picture: {cause}")))
}
