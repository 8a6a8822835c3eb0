//! The report's figures, drawn with plotters as SVG and PNG.

mod curves;
mod heat_map;
mod seeds;
mod style;

use image::{RgbImage, imageops};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Group, Report};
use crate::experiment::Metric;
use crate::{Error, Result, files};
use curves::{Against, Curves};
use heat_map::HeatMap;
use seeds::SeedScores;
use style::{COLOURS, Drawn, Pen};

const SIZE: (u32, u32) = (880, 540);
/// plotters does not smooth thick lines, so PNGs are drawn at twice their final size.
const PNG_OVERSIZE: u32 = 3;

enum Content {
    Curves(Curves),
    Seeds(SeedScores),
    HeatMap(HeatMap),
}

pub struct Figure {
    /// `None` for a figure that only the HTML page shows.
    pub file_stem: Option<&'static str>,
    title: String,
    subtitle: String,
    content: Content,
}

/// The figures for which there is something to draw.
pub fn figures(report: &Report) -> Vec<Figure> {
    let mut leaders: Vec<usize> = report.ranking().into_iter().take(COLOURS.len()).collect();
    leaders.sort_unstable();
    let shown: Vec<&Group> = leaders.iter().map(|&group| &report.groups[group]).collect();
    let mut title = report.title.clone();
    if shown.len() < report.groups.len() {
        title += &format!(": the best {} of {}", shown.len(), report.groups.len());
    }
    let figure = |file_stem, subtitle: &str, content| Figure {
        file_stem,
        title: title.clone(),
        subtitle: subtitle.into(),
        content,
    };
    let curves = |file_stem, metric: &Metric, against| {
        Curves::new(&shown, metric, against)
            .map(|curves| figure(file_stem, &curves.subtitle(), Content::Curves(curves)))
    };

    let metric = &report.metric;
    let searched = if report.tuning.is_empty() { &report.groups } else { &report.tuning };
    let mut figures = vec![
        curves(Some("strength-by-games"), metric, Against::Games),
        curves(Some("strength-by-time"), metric, Against::CpuTime),
        SeedScores::new(&shown, metric)
            .map(|scores| figure(Some("final-scores"), SeedScores::SUBTITLE, Content::Seeds(scores))),
        HeatMap::new(searched, metric).map(|map| Figure {
            title: report.title.clone(),
            ..figure(Some("heat-map"), &map.subtitle(), Content::HeatMap(map))
        }),
    ];
    let others = report.measures().into_iter().filter(|other| other != metric);
    figures.extend(others.map(|other| curves(None, &other, Against::Games)));
    figures.into_iter().flatten().collect()
}

impl Figure {
    fn draw<B: DrawingBackend>(&self, area: DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        area.fill(&WHITE)?;
        let (heading, body) = area.split_vertically(pen.px(66));
        heading.draw_text(&self.title, &pen.text(20), (pen.px(18), pen.px(14)))?;
        heading.draw_text(&self.subtitle, &pen.faint_text(13), (pen.px(18), pen.px(42)))?;
        match &self.content {
            Content::Curves(curves) => curves.draw(&body, pen),
            Content::Seeds(scores) => scores.draw(&body, pen),
            Content::HeatMap(map) => map.draw(&body, pen),
        }?;
        area.present()
    }

    pub fn svg(&self) -> Result<String> {
        // plotters rounds to whole units, so the drawing is made large and scaled down by its view box.
        let (scale, mut svg) = (4, String::new());
        let size = (SIZE.0 * scale, SIZE.1 * scale);
        self.draw(SVGBackend::with_string(&mut svg, size).into_drawing_area(), Pen::new(scale))
            .map_err(undrawable)?;
        let attributes = |(width, height): (u32, u32)| format!("width=\"{width}\" height=\"{height}\"");
        Ok(svg.replacen(&attributes(size), &attributes(SIZE), 1))
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (width, height) = (SIZE.0 * PNG_OVERSIZE, SIZE.1 * PNG_OVERSIZE);
        let mut image = RgbImage::new(width, height);
        let area = BitMapBackend::with_buffer(&mut image, (width, height)).into_drawing_area();
        self.draw(area, Pen::new(PNG_OVERSIZE)).map_err(undrawable)?;
        files::png(imageops::thumbnail(&image, width / 2, height / 2).into())
    }
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("cannot draw a plot: {cause}"))
}
