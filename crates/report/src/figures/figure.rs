//! One figure, as SVG, PNG and PDF.

use image::{RgbImage, imageops};
use plotters::prelude::*;
use svg2pdf::usvg;
use tdlab_core::{Error, Result};

use super::by_setting::ScoreBySetting;
use super::cross_table::CrossTable;
use super::curves::Curves;
use super::heat_map::HeatMap;
use super::seeds::SeedScores;
use super::style::{Area, Drawn, FAINT_INK, INK, LINE, Pen, TEXT};
use super::tuning::Tuning;
use crate::wording::printable;

const WIDE: i32 = 880;
const NARROW: i32 = 350;
/// At this width a narrow figure's text is over 8 points high.
const COLUMN_INCHES: f32 = 3.3;
const TITLE: i32 = 19;
/// The margin above a title.
const TOP: i32 = 16;
/// plotters does not smooth thick lines, so PNGs are drawn at twice their final size.
const PNG_OVERSIZE: u32 = 3;

/// `None` for a figure that only the HTML page shows.
pub type FileStem = Option<&'static str>;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout<'a> {
    /// To be seen without its report, so it has its words in it. This is the experiment's name.
    Alone(&'a str),
    Wide,
    /// For a paper's column, or a telephone.
    Narrow,
}

pub enum Content {
    BySetting(ScoreBySetting),
    /// Over one legend.
    Curves(Vec<Curves>),
    Seeds(SeedScores),
    HeatMap(HeatMap),
    Tuning(Tuning),
    CrossTable(CrossTable),
}

pub struct Figure {
    pub file_stem: FileStem,
    pub title: String,
    pub caption: String,
    pub content: Content,
}

impl Figure {
    /// The lines above the plot, each with its size.
    fn heading(&self, layout: Layout, pen: Pen) -> Vec<(String, i32)> {
        let Layout::Alone(experiment) = layout else {
            return Vec::new();
        };
        let lines = |text: &str, size| {
            let lines = pen.wrapped(text, size, WIDE - 30).into_iter();
            lines.map(move |line| (line, size))
        };
        let title = lines(&format!("{} – {experiment}", self.title), TITLE);
        title.chain(lines(&self.caption, TEXT)).collect()
    }

    /// The pen, and the figure's size in its pixels.
    fn lay_out(&self, layout: Layout, scale: u32) -> (Pen, (u32, u32)) {
        let pen = Pen::new(
            scale,
            if layout == Layout::Narrow {
                NARROW
            } else {
                WIDE
            },
        );
        let plot = match &self.content {
            Content::BySetting(plot) => plot.height(pen),
            Content::Curves(panels) => Curves::height(panels, pen),
            Content::Seeds(scores) => scores.height(pen),
            Content::HeatMap(map) => map.height(pen),
            Content::Tuning(tuning) => tuning.height(pen),
            Content::CrossTable(table) => table.height(),
        };
        let height = plot + heading_height(&self.heading(layout, pen));
        (pen, (pen.px(pen.width) as u32, pen.px(height) as u32))
    }

    fn draw<B: DrawingBackend>(&self, area: Area<B>, layout: Layout, pen: Pen) -> Drawn<B> {
        area.fill(&WHITE)?;
        let heading = self.heading(layout, pen);
        for (number, (text, size)) in heading.iter().enumerate() {
            let style = pen.text(*size, if *size == TITLE { INK } else { FAINT_INK });
            let top = heading_height(&heading[..number]).max(TOP);
            area.draw_text(text, &style, (pen.px(14), pen.px(top)))?;
        }
        let body = area.margin(pen.px(heading_height(&heading)), 0, 0, 0);
        match &self.content {
            Content::BySetting(plot) => plot.draw(&body, pen),
            Content::Curves(panels) => Curves::draw_all(panels, &body, pen),
            Content::Seeds(scores) => scores.draw(&body, pen),
            Content::HeatMap(map) => map.draw(&body, pen),
            Content::Tuning(tuning) => tuning.draw(&body, pen),
            Content::CrossTable(table) => table.draw(&body, pen),
        }?;
        area.present()
    }

    pub fn svg(&self, layout: Layout) -> Result<String> {
        // plotters rounds to whole units, so the drawing is made large and scaled down by its view
        // box.
        let (scale, mut svg) = (4, String::new());
        let (pen, (width, height)) = self.lay_out(layout, scale);
        let area = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
        self.draw(area, layout, pen).map_err(undrawable)?;
        let size = match layout {
            Layout::Narrow => {
                let inches = COLUMN_INCHES * height as f32 / width as f32;
                format!("width=\"{COLUMN_INCHES}in\" height=\"{inches:.3}in\"")
            }
            _ => format!("width=\"{}\" height=\"{}\"", width / scale, height / scale),
        };
        let drawn_size = format!("width=\"{width}\" height=\"{height}\"");
        Ok(printable(&svg).replacen(&drawn_size, &size, 1))
    }

    pub fn png(&self, layout: Layout) -> Result<Vec<u8>> {
        let (pen, (width, height)) = self.lay_out(layout, PNG_OVERSIZE);
        let mut image = RgbImage::new(width, height);
        let area = BitMapBackend::with_buffer(&mut image, (width, height)).into_drawing_area();
        self.draw(area, layout, pen).map_err(undrawable)?;
        png(imageops::thumbnail(&image, width / 2, height / 2).into())
    }
}

fn heading_height(lines: &[(String, i32)]) -> i32 {
    let heights = lines
        .iter()
        .map(|&(_, size)| if size == TITLE { 28 } else { LINE });
    heights.sum::<i32>() + if lines.is_empty() { 0 } else { TOP }
}

/// At the SVG's own size, with its font embedded.
pub fn pdf(svg: &str) -> Result<Vec<u8>> {
    let mut options = usvg::Options::default();
    options
        .fontdb_mut()
        .load_font_data(dejavu::sans::regular().into());
    let tree = usvg::Tree::from_str(svg, &options).map_err(undrawable)?;
    let page = svg2pdf::PageOptions { dpi: options.dpi };
    svg2pdf::to_pdf(&tree, Default::default(), page).map_err(undrawable)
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
