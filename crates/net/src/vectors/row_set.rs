//! A set of a table's rows. Going through it costs what it holds, and next to nothing for the rest.

/// Rows always come in rising order, so that sums round alike whatever the set's history.
#[derive(Clone)]
pub struct RowSet {
    /// A bit for each row.
    words: Vec<u64>,
    /// A bit for each word that may not be zero.
    summary: Vec<u64>,
    rows: usize,
    is_full: bool,
}

impl RowSet {
    pub fn empty(rows: usize) -> Self {
        Self {
            words: vec![0; rows.div_ceil(64)],
            summary: vec![0; rows.div_ceil(64 * 64)],
            rows,
            is_full: false,
        }
    }

    /// True only after [`RowSet::fill`].
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    #[inline(always)]
    pub fn insert(&mut self, rows: impl Iterator<Item = usize>) {
        if self.is_full {
            return;
        }
        let (words, summary) = (&mut self.words[..], &mut self.summary[..]);
        if let [summary] = summary {
            // A few words are quicker to go through than to keep track of.
            *summary = u64::MAX >> (64 - words.len());
            for row in rows {
                words[row / 64] |= 1 << (row % 64);
            }
            return;
        }
        for row in rows {
            words[row / 64] |= 1 << (row % 64);
            summary[row / (64 * 64)] |= 1 << (row / 64 % 64);
        }
    }

    pub fn fill(&mut self) {
        if !std::mem::replace(&mut self.is_full, true) {
            let counts = [self.rows, self.words.len()];
            for (words, count) in [&mut self.words, &mut self.summary].into_iter().zip(counts) {
                for (at, word) in words.iter_mut().enumerate() {
                    *word = u64::MAX >> (64 * (at + 1)).saturating_sub(count);
                }
            }
        }
    }

    #[inline(always)]
    pub fn insert_all(&mut self, other: &Self) {
        if other.is_full {
            self.fill();
        } else if !self.is_full {
            for (at, (own, &others)) in self.summary.iter_mut().zip(&other.summary).enumerate() {
                *own |= others;
                for word in members(at, others) {
                    self.words[word] |= other.words[word];
                }
            }
        }
    }

    #[inline(always)]
    pub fn retain(&mut self, mut keeps: impl FnMut(usize) -> bool) {
        for (at, summary) in self.summary.iter_mut().enumerate() {
            for word in members(at, *summary) {
                let bits = &mut self.words[word];
                for row in members(word, *bits) {
                    let is_kept = keeps(row);
                    *bits &= !(u64::from(!is_kept) << (row % 64));
                    self.is_full &= is_kept;
                }
                *summary &= !(u64::from(*bits == 0) << (word % 64));
            }
        }
    }

    #[inline(always)]
    pub fn for_each(&self, visit: impl FnMut(usize)) {
        self.for_each_also_in(self, visit);
    }

    #[inline(always)]
    pub fn for_each_also_in(&self, other: &Self, mut visit: impl FnMut(usize)) {
        for (at, (own, others)) in self.summary.iter().zip(&other.summary).enumerate() {
            for word in members(at, own & others) {
                for row in members(word, self.words[word] & other.words[word]) {
                    visit(row);
                }
            }
        }
    }
}

/// The members that one word of a bit set holds.
#[inline(always)]
pub fn members(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        member
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use tdlab_core::Stream;

    use super::*;

    #[test]
    fn it_holds_what_a_plain_set_does() {
        let mut stream = Stream::from_seed(1);
        for rows in [1, 64, 198, 4096, 4097, 10_000] {
            let mut sets = [RowSet::empty(rows), RowSet::empty(rows)];
            let mut plain = [BTreeSet::new(), BTreeSet::new()];
            for _ in 0..200 {
                sets.reverse();
                plain.reverse();
                let ([set, other], [expected, others]) = (&mut sets, &mut plain);
                let some: Vec<usize> = (0..9).map(|_| stream.below(rows)).collect();
                match stream.below(12) {
                    0 => (set.fill(), expected.extend(0..rows)),
                    1..3 => (set.insert_all(other), expected.extend(&*others)),
                    3..5 => (
                        set.retain(|row| row % 3 == 0),
                        expected.retain(|row| row % 3 == 0),
                    ),
                    5..8 => (set.retain(|_| false), expected.clear()),
                    _ => (set.insert(some.iter().copied()), expected.extend(some)),
                };
                let (mut all, mut shared) = (Vec::new(), Vec::new());
                set.for_each(|row| all.push(row));
                set.for_each_also_in(other, |row| shared.push(row));
                assert!(
                    all.iter().eq(&*expected) && shared.iter().eq(expected.intersection(others))
                );
                assert!(!set.is_full() || all.len() == rows);
            }
        }
    }
}
