//! The effective rank of Roy and Vetterli (2007): how many directions some vectors really use.

use nalgebra::DMatrix;

/// `exp` of the entropy of the singular values, taken as shares of their sum. It is 0 if all the
/// numbers are, and `None` if any is not finite.
pub fn effective_rank(rows: &[Vec<f32>]) -> Option<f64> {
    let entry = |row: usize, column: usize| f64::from(rows[row][column]);
    let matrix = DMatrix::from_fn(rows.len(), rows.first()?.len(), entry);
    // The smaller of these has the squares of the singular values, and gives them far sooner.
    let gram = if matrix.nrows() < matrix.ncols() {
        &matrix * matrix.transpose()
    } else {
        matrix.transpose() * &matrix
    };
    if !gram.sum().is_finite() {
        return None;
    }
    let squares = gram.symmetric_eigenvalues();
    let values = Vec::from_iter(squares.iter().filter(|&&it| it > 0.0).map(|it| it.sqrt()));
    if values.is_empty() {
        return Some(0.0);
    }
    let sum: f64 = values.iter().sum();
    let shares = values.iter().map(|value| value / sum);
    Some(shares.map(|share| -share * share.ln()).sum::<f64>().exp())
}

#[cfg(test)]
#[test]
fn ranks_are_numpys() {
    let waves = |rows: usize, columns: usize| {
        let wave = |row| Vec::from_iter((1..=columns).map(|at| ((row * at * at) % 7) as f32));
        Vec::from_iter((1..=rows).map(wave))
    };
    let rank = |rows: &[Vec<f32>]| effective_rank(rows).unwrap();
    // From `numpy.linalg.svd`.
    assert!((rank(&waves(9, 5)) - 2.361_554).abs() < 1e-5);
    assert!((rank(&waves(2, 6)) - 1.855_793).abs() < 1e-5);
    assert!((rank(&vec![vec![0.5; 4]; 9]) - 1.0).abs() < 1e-5);
    assert_eq!(rank(&vec![vec![0.0; 4]; 9]), 0.0);
    assert_eq!(effective_rank(&[vec![f32::INFINITY, 1.0]]), None);
}
