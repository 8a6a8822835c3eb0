//! `tdlab devices`.

use clap::builder::PossibleValue;
use serde_json::json;

use super::output::Output;
use crate::Result;
use crate::net::Device;
use crate::report::Table;

impl clap::ValueEnum for Device {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Cpu => ("cpu", "Sparse vector kernels: the fastest for an mlp; other models take ndarray"),
            Self::Ndarray => ("ndarray", "The Burn module on the processor, with Burn's autodiff"),
            Self::Wgpu => ("wgpu", "The same on a GPU; needs the Cargo feature `gpu`"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

/// List what --device can be on this machine
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab devices --json")]
pub struct Args {}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let devices = Device::ALL.map(|device| match device.probe() {
            Ok(found) if found.is_emulated => (device, true, found.description + ": software, so very slow"),
            Ok(found) => (device, true, found.description),
            Err(absent) => (device, false, absent.to_string()),
        });
        let entry = |(device, available, detail): &(Device, bool, String)| json!({ "name": device.to_string(), "available": available, "detail": detail });
        let row = |(device, available, detail): &(Device, bool, String)| {
            vec![device.to_string(), if *available { "yes" } else { "no" }.into(), detail.clone()]
        };
        output.print(
            || json!({ "devices": devices.each_ref().map(entry) }),
            || Table::new("Devices", &["Name", "Here", "Detail"], devices.iter().map(row)),
        )
    }
}
