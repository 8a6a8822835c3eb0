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
pub struct Gif(Option<(gif::Encoder<Vec<u8>>, NeuQuant, RgbaImage)>);

impl Gif {
    pub const FRAME_SECONDS: f32 = 0.05;

    pub fn add(&mut self, image: &RgbaImage) -> Result<()> {
        let (width, height) = (image.width() as u16, image.height() as u16);
        let (encoder, palette, previous) = match &mut self.0 {
            Some(started) => started,
            None => {
                let palette = NeuQuant::new(2, UNCHANGED.into(), image);
                let mut encoder =
                    gif::Encoder::new(Vec::new(), width, height, &palette.color_map_rgb())
                        .map_err(unencodable)?;
                encoder
                    .set_repeat(gif::Repeat::Infinite)
                    .map_err(unencodable)?;
                self.0.insert((
                    encoder,
                    palette,
                    RgbaImage::new(image.width(), image.height()),
                ))
            }
        };
        if image.dimensions() != previous.dimensions() {
            return Err(unencodable(
                "the window was resized while it was being recorded",
            ));
        }
        let index = |(now, before): (&image::Rgba<u8>, _)| {
            if now == before {
                UNCHANGED
            } else {
                palette.index_of(&now.0) as u8
            }
        };
        let indices: Vec<u8> = image.pixels().zip(previous.pixels()).map(index).collect();
        let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(UNCHANGED));
        frame.delay = (100.0 * Self::FRAME_SECONDS).round() as u16;
        previous.clone_from(image);
        encoder.write_frame(&frame).map_err(unencodable)
    }

    pub fn save(self, path: &Path) -> Result<()> {
        let (encoder, ..) = self.0.ok_or_else(|| unencodable("it has no frames"))?;
        files::save(path, encoder.into_inner().map_err(unencodable)?)
    }
}
