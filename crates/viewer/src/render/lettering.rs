//! Short labels that lie flat on a board.

use std::collections::BTreeSet;

use ab_glyph::{Font, FontRef, ScaleFont};
use macroquad::prelude::*;

use super::Model;

const CELL: usize = 48;
const EM: f32 = 36.0;

/// A strip of glyphs, one to a square cell.
pub struct Lettering {
    pub texture: Texture2D,
    /// Each character, and its advance as a share of the cell.
    glyphs: Vec<(char, f32)>,
}

impl Lettering {
    pub fn new(alphabet: &str) -> Self {
        let font =
            FontRef::try_from_slice(dejavu::sans::bold()).expect("the built-in font is sound");
        let (font, width) = (font.as_scaled(EM), CELL * alphabet.chars().count());
        let (mut texels, mut glyphs) = (vec![[255, 255, 255, 0]; width * CELL], Vec::new());
        for (cell, character) in alphabet.chars().enumerate() {
            let mut glyph = font.scaled_glyph(character);
            let advance = font.h_advance(glyph.id);
            let left = (cell * CELL) as f32 + (CELL as f32 - advance) / 2.0;
            glyph.position = ab_glyph::point(left, 0.73 * CELL as f32);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    let (row, column) = (
                        corner.y as usize + y as usize,
                        corner.x as usize + x as usize,
                    );
                    // A very large glyph must not spill into the next one's cell.
                    if row < CELL && column / CELL == cell {
                        texels[row * width + column][3] = (255.0 * coverage) as u8;
                    }
                });
            }
            glyphs.push((character, advance / CELL as f32));
        }
        Self {
            texture: Texture2D::from_rgba8(width as u16, CELL as u16, texels.as_flattened()),
            glyphs,
        }
    }

    /// Makes sure that it has the characters of these texts, as far as a texture has room.
    pub fn learn<'a>(&mut self, texts: impl Iterator<Item = &'a str>) {
        const MOST_GLYPHS: usize = 160;
        let known = || self.glyphs.iter().map(|glyph| glyph.0);
        let wanted = BTreeSet::from_iter(texts.flat_map(str::chars));
        if wanted
            .iter()
            .take(MOST_GLYPHS)
            .any(|&it| known().all(|own| own != it))
        {
            let others = known().filter(|own| !wanted.contains(own));
            let alphabet = wanted.iter().copied().chain(others).take(MOST_GLYPHS);
            *self = Self::new(&String::from_iter(alphabet));
        }
    }

    /// The text, centred on the origin and one unit high.
    pub fn label(&self, text: &str) -> Model {
        let cell_of = |character| self.glyphs.iter().position(|glyph| glyph.0 == character);
        let cells: Vec<usize> = text.chars().filter_map(cell_of).collect();
        let count = self.glyphs.len() as f32;
        let mut left = -cells.iter().map(|&cell| self.glyphs[cell].1).sum::<f32>() / 2.0;
        let mut label = Model::default();
        for cell in cells {
            let half = self.glyphs[cell].1 / 2.0;
            let uv = |at: Vec3| vec2((cell as f32 + 0.5 + at.x) / count, 0.5 + at.z);
            let glyph = Model::rectangle(Vec3::ZERO, vec2(half, 0.5)).mapped(uv);
            label.put(&glyph, Vec3::X * (left + half), 1.0, WHITE);
            left += 2.0 * half;
        }
        label
    }
}
