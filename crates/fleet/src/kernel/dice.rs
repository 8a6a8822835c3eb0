//! The numbers of a [`Stream`](tdlab_core::Stream), each computed from its key and its place:
//! Bernstein's ChaCha, with eight rounds.

use cubecl::prelude::*;

/// A row of ChaCha's four-by-four state.
pub type Row = Vector<u32, Const<4>>;

#[cube]
pub fn row(a: u32, b: u32, c: u32, d: u32) -> Row {
    let mut row = Row::new(a);
    row[1] = b;
    row[2] = c;
    row[3] = d;
    row
}

#[cube]
fn rotate_bits(words: Row, #[comptime] by: u32) -> Row {
    (words << Row::new(by)) | (words >> Row::new(comptime![32 - by]))
}

#[cube]
fn rotate_words(words: Row, #[comptime] by: usize) -> Row {
    row(
        words[by],
        words[comptime![(by + 1) % 4]],
        words[comptime![(by + 2) % 4]],
        words[comptime![(by + 3) % 4]],
    )
}

/// 64 random bits.
#[derive(CubeType)]
pub struct Draw {
    low: u32,
    high: u32,
}

#[cube]
impl Draw {
    /// The draw with this number, in the stream whose key is these two rows.
    pub fn new(key_start: Row, key_end: Row, number: u32) -> Draw {
        let constants = row(
            0x6170_7865u32,
            0x3320_646eu32,
            0x7962_2d32u32,
            0x6b20_6574u32,
        );
        let counter = row(number / 8, 0, 0, 0);
        let mut a = constants;
        let mut b = key_start;
        let mut c = key_end;
        let mut d = counter;
        #[unroll]
        for round in 0..8usize {
            a += b;
            d = rotate_bits(d ^ a, 16u32);
            c += d;
            b = rotate_bits(b ^ c, 12u32);
            a += b;
            d = rotate_bits(d ^ a, 8u32);
            c += d;
            b = rotate_bits(b ^ c, 7u32);
            // The diagonals become the columns, and after the next round they go back.
            b = rotate_words(b, comptime![if round % 2 == 0 { 1usize } else { 3 }]);
            c = rotate_words(c, 2usize);
            d = rotate_words(d, comptime![if round % 2 == 0 { 3usize } else { 1 }]);
        }
        let is_odd_row = number & 2 != 0;
        let words = select(
            number & 4 == 0,
            select(is_odd_row, b + key_start, a + constants),
            select(is_odd_row, d + counter, c + key_end),
        );
        let is_odd = number & 1 != 0;
        Draw {
            low: select(is_odd, words[2], words[0]),
            high: select(is_odd, words[3], words[1]),
        }
    }

    /// `Stream::below`, by long multiplication, for a bound under 2¹⁶.
    pub fn below(&self, bound: u32) -> u32 {
        let mut carry = ((self.low & 0xffff) * bound) >> 16;
        carry = ((self.low >> 16) * bound + carry) >> 16;
        carry = ((self.high & 0xffff) * bound + carry) >> 16;
        ((self.high >> 16) * bound + carry) >> 16
    }

    /// Whether `Stream::fraction` would be below this number over 2³¹.
    pub fn is_within(&self, parts: u32) -> bool {
        self.high >> 1 < parts
    }
}
