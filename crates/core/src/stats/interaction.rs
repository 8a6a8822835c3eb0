//! Whether the effect of one setting depends on another.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::Sample;
use super::sample::SIGNIFICANCE;

/// A two-way analysis of variance whose cells may differ in noise: Brunner, Dette and Munk's form
/// of it. With equal seeds the statistic is the usual F, and only the degrees of freedom differ.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Interaction {
    pub f: f64,
    pub degrees_of_freedom: [f64; 2],
    /// Multiplied by the number of looks at the scores.
    pub p_value: f64,
    pub conclusive: bool,
}

/// Sums of squares over a grid of numbers: of its cells, of its rows' sums, of its columns' sums,
/// and of its total.
struct Margins {
    cells: f64,
    rows: f64,
    columns: f64,
    whole: f64,
}

impl Margins {
    fn of(grid: &[Vec<Sample>], number: impl Fn(&Sample) -> Option<f64>) -> Option<Self> {
        let rows = grid.iter().map(|row| row.iter().map(&number).collect());
        let grid: Vec<Vec<f64>> = rows.collect::<Option<_>>()?;
        let column_sum = |column: usize| grid.iter().map(|row| row[column]).sum::<f64>();
        Some(Self {
            cells: grid.iter().flatten().map(|cell| cell.powi(2)).sum(),
            rows: grid.iter().map(|row| row.iter().sum::<f64>().powi(2)).sum(),
            columns: (0..grid[0].len()).map(|at| column_sum(at).powi(2)).sum(),
            whole: grid.iter().flatten().sum::<f64>().powi(2),
        })
    }
}

impl Interaction {
    /// `rows` are of one length. `None` unless there are two rows and two columns, with the noise
    /// known in every cell.
    pub fn test(rows: &[Vec<Sample>], looks: usize) -> Option<Self> {
        let (height, width) = (rows.len() as f64, rows.first()?.len() as f64);
        let means = Margins::of(rows, |cell| Some(cell.mean()))?;
        let noises = Margins::of(rows, |cell| Some(cell.variance()? / cell.count() as f64))?;

        // What the rows' and the columns' own effects cannot explain, and how much of that noise
        // alone would leave.
        let unexplained = means.cells - means.rows / width - means.columns / height
            + means.whole / (height * width);
        let expected = (1.0 - 1.0 / height) * (1.0 - 1.0 / width) * noises.whole.sqrt();

        // Box's degrees of freedom match the variances of those two.
        let (same_row, any_row) = (1.0 - 2.0 / height, height.powi(-2));
        let (same_column, any_column) = (1.0 - 2.0 / width, width.powi(-2));
        let unexplained_variance = same_row
            * (same_column * noises.cells + any_column * noises.rows)
            + any_row * (same_column * noises.columns + any_column * noises.whole);
        let variance_of_noise = |cell: &Sample| {
            Some((cell.variance()? / cell.count() as f64).powi(2) / (cell.count() - 1) as f64)
        };
        let noise_variance: f64 = rows.iter().flatten().filter_map(variance_of_noise).sum();
        if expected == 0.0 {
            return None;
        }
        let between = expected.powi(2) / unexplained_variance;
        let within = noises.whole / noise_variance;
        let distribution = FisherSnedecor::new(between, within).ok()?;
        let f = (unexplained / expected).max(0.0);
        let p_value = (distribution.sf(f) * looks as f64).min(1.0);
        Some(Self {
            f,
            degrees_of_freedom: [between, within],
            p_value,
            conclusive: p_value < SIGNIFICANCE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::sample::tests::{Noise, assert_near};

    /// Three seeds with this mean and a variance of 1.
    fn cell(mean: f64) -> Sample {
        Sample::from_iter([mean - 1.0, mean, mean + 1.0])
    }

    #[test]
    fn with_equal_noise_it_is_the_textbook_analysis_of_variance() {
        // The residuals are ±1/2 four times and ±1 twice, so F = 3 · 3 / 2 on (2, 12), whose tail
        // is (1 + 2F/12)^−6.
        let rows = [[0.0, 1.0, 2.0], [5.0, 6.0, 10.0]].map(|row| row.map(cell).into());
        let test = Interaction::test(&rows, 1).unwrap();
        assert_near(test.f, 4.5, 1e-9);
        assert_near(test.p_value, 1.75_f64.powi(-6), 1e-9);
    }

    #[test]
    fn effects_that_only_add_are_called_an_interaction_one_time_in_twenty_at_most() {
        let mut noise = Noise::new();
        let mut is_called = || {
            let mut cell = |row: usize, column: usize| {
                let spread = if column == 3 { 4.0 } else { 1.0 };
                let mean = (3 * row + column) as f64;
                (0..5).map(|_| mean + spread * noise.next()).collect()
            };
            let rows = [0, 1].map(|row| (0..4).map(|column| cell(row, column)).collect());
            Interaction::test(&rows, 1).unwrap().conclusive
        };
        // The bound is three standard errors above 5%.
        let calls = (0..4000).filter(|_| is_called()).count();
        assert!((100..=241).contains(&calls), "{calls} of 4000");
    }

    #[test]
    fn one_row_or_no_noise_gives_no_test() {
        assert!(Interaction::test(&[vec![cell(2.0); 2]], 1).is_none());
        let noiseless = vec![Sample::from_iter([1.0; 3]); 2];
        assert!(Interaction::test(&[noiseless.clone(), noiseless], 1).is_none());
    }
}
