//! The variances along a structure's principal axes.

/// Jacobi's method squares its error with each sweep, so a 3 x 3 matrix needs about five.
const SWEEPS: usize = 12;

/// Of a covariance, from the largest. Rotations keep even the smallest accurate, which a cubic's roots would not.
pub fn eigenvalues(mut matrix: [[f64; 3]; 3]) -> [f64; 3] {
    for [i, j, other] in [[0, 1, 2], [0, 2, 1], [1, 2, 0]].into_iter().cycle().take(3 * SWEEPS) {
        let coupling = matrix[i][j];
        if coupling == 0.0 {
            continue;
        }
        // The tangent of the smaller rotation that makes the coupling 0.
        let ratio = (matrix[j][j] - matrix[i][i]) / (2.0 * coupling);
        let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let (with_i, with_j) = (matrix[other][i], matrix[other][j]);
        matrix[i][i] -= tangent * coupling;
        matrix[j][j] += tangent * coupling;
        for (a, b, value) in [
            (i, j, 0.0),
            (other, i, cosine * (with_i - tangent * with_j)),
            (other, j, cosine * (with_j + tangent * with_i)),
        ] {
            (matrix[a][b], matrix[b][a]) = (value, value);
        }
    }
    let mut values = [0, 1, 2].map(|axis| matrix[axis][axis].max(0.0));
    values.sort_by(|a, b| b.total_cmp(a));
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_matrix_has_its_known_values() {
        let found = eigenvalues([[2.0, -1.0, 0.0], [-1.0, 2.0, -1.0], [0.0, -1.0, 2.0]]);
        let expected = [2.0 + 2f64.sqrt(), 2.0, 2.0 - 2f64.sqrt()];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-14), "{found:?}");
    }
}
