//! `learner.revive`: the bias of a ReLU that has stopped firing rises until it fires again.

use tdlab_net::{Matrix, Place, Vector};

/// After some thirty updates with no gradient, the mean has faded to this share of the root mean
/// square.
const FADED: f32 = 0.01;

/// The silent units of one layer.
pub struct Silent {
    biases: Place,
    units: Vec<usize>,
}

impl Silent {
    /// A ReLU that does not fire passes no gradient to its bias. `moments` are those of the biases.
    pub fn find(biases: Place, gradient: &Vector, moments: &[Matrix]) -> Self {
        let gradient = gradient.matrix(biases);
        let [gradient, mean, square] = [&gradient, &moments[0], &moments[1]].map(|it| it.row(0));
        let is_silent = |&unit: &usize| {
            gradient[unit] == 0.0 && mean[unit].abs() <= FADED * square[unit].sqrt()
        };
        let units = (0..gradient.len()).filter(is_silent).collect();
        Self { biases, units }
    }

    pub fn revive(self, direction: &mut Vector) {
        let mut of_biases = direction.matrix(self.biases);
        for unit in self.units {
            of_biases.row_mut(0)[unit] = 1.0;
        }
        direction.set_matrix(self.biases, &of_biases);
    }
}
