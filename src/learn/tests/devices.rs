//! Every device learns the same from whole recorded games.

use super::recording::{Recording, defined_return};
use super::*;

fn agrees_with_cpu_and_autodiff(device: Device) {
    let (classic, modern) = (<(NetworkConfig, LearnerConfig)>::default(), modern(24));
    let deep = NetworkConfig { hidden: vec![40, 17, 8], activation: Activation::Relu, ..modern.0.clone() };
    let adam = |method| LearnerConfig {
        method,
        optimiser: Optimiser::Adam,
        alpha: 1e-3,
        weight_decay: 0.02,
        batch: 2,
        ..modern.1.clone()
    };
    for (network, config) in [
        (&classic.0, classic.1.clone()),
        (&modern.0, modern.1.clone()),
        (&modern.0, LearnerConfig { method: Method::Traces, batch: 3, alpha: 0.02, ..modern.1.clone() }),
        (&modern.0, adam(Method::Traces)),
        (&deep, adam(Method::LambdaReturn)),
    ] {
        let recording = Recording::new(network, config.batch).with_detours();
        let [ours, cpu] = [device, Device::Cpu].map(|device| {
            let mut engine = device.engine(&recording.start(&config)).unwrap();
            recording.teach(&config, &mut *engine)
        });
        // Adam divides by the size of the gradient, which magnifies the rounding of tiny ones.
        assert_close(&ours, &cpu, if config.optimiser == Optimiser::Adam { 5e-2 } else { 1e-3 });
    }

    let config = LearnerConfig { batch: 9, alpha: 1.0, final_alpha: None, ..modern.1 };
    let recording = Recording::new(&deep, config.batch);
    let expected = recording.autodiff_update(config.loss, defined_return(0.3));
    for device in [device, Device::Cpu] {
        assert_close(
            &recording.teach(&config, &mut *device.engine(&recording.start(&config)).unwrap()),
            &expected,
            1e-3,
        );
    }
}

/// A near-tie could send the devices down different games, but these few have none.
fn trains_like_cpu_by_self_play(device: Device) {
    for mut recipe in [Default::default(), modern(16)] {
        recipe.1.batch = 2;
        assert_close(&train(&recipe, 2, device).weights, &train(&recipe, 2, Device::Cpu).weights, 1e-3);
    }
}

#[test]
fn ndarray_agrees_on_recorded_games() {
    agrees_with_cpu_and_autodiff(Device::Ndarray);
}

#[test]
fn ndarray_trains() {
    trains_like_cpu_by_self_play(Device::Ndarray);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_agrees_on_recorded_games() {
    agrees_with_cpu_and_autodiff(Device::Wgpu);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_trains() {
    trains_like_cpu_by_self_play(Device::Wgpu);
}
