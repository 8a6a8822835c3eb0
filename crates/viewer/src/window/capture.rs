//! The window's picture as PNG and GIF files.

use std::path::Path;

use color_quant::NeuQuant;
use image::{RgbaImage, imageops};
use tdlab_core::{Error, Result, files};

/// The palette entry that leaves a pixel as it was in the frame before.
const UNCHANGED: u8 = 255;

pub fn grab() -> RgbaImage {
    let screen = macroquad::texture::get_screen_data();
    let mut image = RgbaImage::from_raw(screen.width.into(), screen.height.into(), screen.bytes)
        .expect("the screen is RGBA");
    imageops::flip_vertical_in_place(&mut image);
    // Blending leaves holes in the window's alpha, which a screen ignores and a file would not.
    for pixel in image.pixels_mut() {
        pixel[3] = 255;
    }
    image
}

fn unencodable(cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("cannot encode the picture: {cause}"))
}

/// A looping GIF with one palette, whose frames hold only what has changed. That keeps it small and
/// free of flicker.
#[derive(Default)]
pub struct Gif(Option<Started>);

struct Started {
    encoder: gif::Encoder<Vec<u8>>,
    palette: NeuQuant,
    previous: RgbaImage,
}

impl Started {
    fn new(image: &RgbaImage) -> Result<Self, gif::EncodingError> {
        let (width, height) = image.dimensions();
        let palette = NeuQuant::new(2, UNCHANGED.into(), image);
        let colours = palette.color_map_rgb();
        let mut encoder = gif::Encoder::new(Vec::new(), width as u16, height as u16, &colours)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self {
            encoder,
            palette,
            previous: RgbaImage::new(width, height),
        })
    }
}

impl Gif {
    pub const FRAME_SECONDS: f32 = 0.05;

    pub fn add(&mut self, image: &RgbaImage) -> Result<()> {
        let (width, height) = (image.width() as u16, image.height() as u16);
        let gif = match &mut self.0 {
            Some(started) => started,
            None => self.0.insert(Started::new(image).map_err(unencodable)?),
        };
        if image.dimensions() != gif.previous.dimensions() {
            let problem = "the window was resized while it was being recorded";
            return Err(unencodable(problem));
        }
        let mut indices = vec![UNCHANGED; image.pixels().len()];
        for (at, (now, before)) in image.pixels().zip(gif.previous.pixels()).enumerate() {
            if now != before {
                indices[at] = gif.palette.index_of(&now.0) as u8;
            }
        }
        let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(UNCHANGED));
        frame.delay = (100.0 * Self::FRAME_SECONDS).round() as u16;
        gif.previous.clone_from(image);
        gif.encoder.write_frame(&frame).map_err(unencodable)
    }

    pub fn save(self, path: &Path) -> Result<()> {
        let gif = self.0.ok_or_else(|| unencodable("it has no frames"))?;
        files::save(path, gif.encoder.into_inner().map_err(unencodable)?)
    }
}
