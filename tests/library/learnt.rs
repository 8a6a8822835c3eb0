//! What a metric can read of a network, and the error of its values.

use tdlab::game::Playable;
use tdlab::game::backgammon::{Backgammon, Position};
use tdlab::metric::{Better, Metric, Subject};
use tdlab::net::{Activation, Checkpoint, NetworkConfig};
use tdlab_any_game::{AnyGame, MetricKind};
use tdlab_learn::diagnostics::{Diagnostics, diagnose};
use tdlab_learn::{LearnerConfig, Trainer};
use tdlab_net::Device;

/// How far the output layer, applied by hand to the features, is from the network's own value.
struct Readout(&'static str);

impl Metric<Backgammon> for Readout {
    const NAME: &str = "readout";
    const BETTER: Better = Better::Lower;

    fn measure(&self, subject: &Subject<Backgammon>) -> tdlab::Result<f64> {
        let known = &Backgammon.reference_values()[..50];
        let states: Vec<Position> = known.iter().map(|it| it.state).collect();
        let weights = subject.tensor(&format!("{}.weight", self.0))?;
        let bias = subject.tensor(&format!("{}.bias", self.0))?.values[0];
        let mut furthest = 0.0_f32;
        for (state, units) in states.iter().zip(subject.features(&states)?) {
            assert_eq!(weights.dims, [units.len(), 1]);
            let products = units.iter().zip(weights.values).map(|(a, b)| a * b);
            let by_hand = 2.0 / (1.0 + (-bias - products.sum::<f32>()).exp()) - 1.0;
            furthest = furthest.max((by_hand - subject.network().expected_points(state)?).abs());
        }
        Ok(furthest.into())
    }
}

fn untrained(model: &str, hidden: &[usize]) -> Checkpoint<Backgammon> {
    untrained_with(NetworkConfig {
        model: model.into(),
        hidden: hidden.into(),
        ..Default::default()
    })
}

fn untrained_with(network: NetworkConfig) -> Checkpoint<Backgammon> {
    let learner = LearnerConfig::default();
    let trainer = Trainer::new(&Backgammon, &network, &learner, 1, 1, Device::Cpu);
    trainer.unwrap().checkpoint().unwrap()
}

#[test]
fn the_features_are_what_the_output_layer_reads() {
    let measure = |model, hidden: &[usize], layer| {
        let metric = MetricKind::of(Readout(layer));
        Backgammon.measure(&metric, &untrained(model, hidden).saved, 1, 0)
    };
    assert!(measure("mlp", &[40, 19], "layers.2").unwrap() < 1e-5);
    assert!(measure("residual", &[21], "output").unwrap() < 1e-5);
    let refusal = |hidden, layer| measure("mlp", hidden, layer).unwrap_err().to_string();
    assert!(refusal(&[], "layers.0").contains("features need"));
    assert!(refusal(&[4], "output").contains("it has: layers.0.weight, layers.0.bias"));
}

#[test]
fn the_value_error_is_the_mean_distance_from_gnubgs_equities() {
    let metrics = Backgammon.metrics();
    let metric = metrics
        .iter()
        .find(|it| it.description.name == "value_error");
    let error = |it: &Checkpoint<_>| {
        Backgammon
            .measure(metric.unwrap(), &it.saved, 1, 0)
            .unwrap()
    };

    // With no weights, every position seems even. The table's mean size of an equity is from NumPy.
    let mut blank = untrained("mlp", &[]);
    blank.saved.weights.values.fill(0.0);
    assert!((error(&blank) - 641.75).abs() < 0.01, "{}", error(&blank));
    // The champion has never seen the table, so they agree only if both sides are read rightly.
    let champion = error(&Checkpoint::champion(&Backgammon).unwrap());
    assert!(champion < 25.0, "{champion}");
}

fn diagnosed(checkpoint: &Checkpoint<Backgammon>) -> Diagnostics {
    let game = Backgammon.encoded(checkpoint.config()).unwrap();
    diagnose(&*game, &checkpoint.saved, &LearnerConfig::default(), 1, 1).unwrap()
}

#[test]
fn the_diagnostics_of_a_network_of_biases_alone_are_those_worked_out_by_hand() {
    // A sigmoid reaches 0.99 at 4.595, and a tanh 0.98 at 2.298.
    for (activation, biases) in [
        (Activation::Sigmoid, [0.0_f32, -4.5, 4.5, -4.7, 4.7]),
        (Activation::Tanh, [0.0, -2.2, 2.2, -2.4, 2.4]),
        (Activation::Relu, [0.1, 1.0, 50.0, -0.1, -50.0]),
    ] {
        let mut network = untrained_with(NetworkConfig {
            activation,
            hidden: vec![5],
            ..Default::default()
        });
        let values = &mut network.saved.weights.values;
        values.fill(0.0);
        values[198 * 5..][..5].copy_from_slice(&biases);
        let signs = diagnosed(&network);
        let norm = biases.iter().map(|bias| bias * bias).sum::<f32>().sqrt();
        assert!((signs.saturated_units.unwrap() - 0.4).abs() < 1e-9);
        assert!((signs.weight_norm - f64::from(norm)).abs() < 1e-4);
        assert!((signs.effective_rank.unwrap() - 1.0).abs() < 1e-3);
    }
}

#[test]
fn any_traced_model_with_hidden_units_has_a_saturation_and_a_rank() {
    let residual = diagnosed(&untrained("residual", &[21]));
    assert!(residual.saturated_units.is_some() && residual.effective_rank > Some(1.0));
    let linear = diagnosed(&untrained("mlp", &[]));
    assert_eq!(
        (linear.saturated_units, linear.effective_rank),
        (None, None)
    );
}
