//! One figure with its headings, as SVG and PNG.

use image::{RgbImage, imageops};
use plotters::coord::Shift;
use plotters::prelude::*;
use tdlab_core::{Error, Result};

use super::by_setting::ScoreBySetting;
use super::curves::Curves;
use super::heat_map::HeatMap;
use super::seeds::SeedScores;
use super::style::{Drawn, Pen};
use crate::wording::printable;

const SIZE: (u32, u32) = (880, 540);
/// plotters does not smooth thick lines, so PNGs are drawn at twice their final size.
const PNG_OVERSIZE: u32 = 3;

/// `None` for a figure that only the HTML page shows.
pub type FileStem = Option<&'static str>;

pub enum Content {
    BySetting(ScoreBySetting),
    /// Side by side.
    Curves(Vec<Curves>),
    Seeds(SeedScores),
    HeatMap(HeatMap),
}

pub struct Figure {
    pub file_stem: FileStem,
    pub title: String,
    pub subtitle: String,
    /// A figure may be shown without its report, so it says how it counts diverged runs.
    pub footnote: Option<String>,
    pub content: Content,
}

impl Figure {
    fn draw<B: DrawingBackend>(&self, area: DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        area.fill(&WHITE)?;
        let (heading, mut body) = area.split_vertically(pen.px(66));
        heading.draw_text(&self.title, &pen.text(20), (pen.px(18), pen.px(14)))?;
        let (left, faint) = (pen.px(18), pen.faint_text(13));
        heading.draw_text(&self.subtitle, &faint, (left, pen.px(42)))?;
        if let Some(footnote) = &self.footnote {
            let (rest, foot) = body.split_vertically(body.dim_in_pixel().1 as i32 - pen.px(24));
            foot.draw_text(footnote, &faint, (left, pen.px(2)))?;
            body = rest;
        }
        match &self.content {
            Content::BySetting(plot) => plot.draw(&body, pen),
            Content::Curves(panels) => Curves::draw_side_by_side(panels, &body, pen),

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
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        self.draw(area, Pen::new(scale)).map_err(undrawable)?;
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
    match image.write_to(&mut png, image::ImageOutputFormat::Png) {
        Ok(()) => Ok(png.into_inner()),
        Err(cause) => Err(Error::Failed(format!("cannot encode a picture: {cause}"))),
    }
}
