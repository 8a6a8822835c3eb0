//! `tdlab devices`, and the options that choose one.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::json;
use tdlab_core::Result;
use tdlab_net::gpu::adapter;
use tdlab_net::{Device, Hardware};
use tdlab_report::Table;

use crate::terminal::output::Output;

/// Reads `--device`.
pub fn device_parser() -> impl TypedValueParser<Value = Device> {
    let names = [
        PossibleValue::new("cpu").help("Sparse vector kernels: the fastest for an mlp; other models take ndarray"),
        PossibleValue::new("ndarray").help("The Burn module on the processor, with Burn's autodiff"),
        PossibleValue::new("wgpu").help("A GPU: small backgammon runs all at once, others through Burn; needs the Cargo feature `gpu`"),
    ];
    PossibleValuesParser::new(names)
        .map(|name| Device::named(&name).expect("it is one of the names"))
}

#[derive(clap::Args)]
pub struct AdapterArg {
    /// The GPU for --device wgpu: its number in `tdlab devices`, or a part of its name [default: 0]
    #[arg(long = "adapter", value_name = "GPU")]
    pub wanted: Option<String>,
}

impl AdapterArg {
    pub fn is_given(&self) -> bool {
        self.wanted.is_some()
    }

    pub fn choose(&self) -> Result<()> {
        self.wanted.as_deref().map_or(Ok(()), adapter::choose)
    }
}

/// An estimate in round words, such as `3 hours`.
pub fn duration(seconds: f64) -> String {
    indicatif::HumanDuration(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        .to_string()
}

/// List what --device and --adapter can be on this machine
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab devices --json")]
pub struct Args {}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let devices = Device::ALL.map(|device| match device.probe() {
            Ok(found) if found.is_emulated => {
                (device, true, found.description + ": software, so very slow")
            }
            Ok(found) => (device, true, found.description),
            Err(absent) => (device, false, absent.to_string()),
        });
        let entry = |(device, available, detail): &(Device, bool, String)| json!({ "name": device.to_string(), "available": available, "detail": detail });
        let row = |(device, available, detail): &(Device, bool, String)| {
            vec![
                device.to_string(),
                if *available { "yes" } else { "no" }.into(),
                detail.clone(),
            ]
        };
        let adapters = adapter::adapters();
        let adapter_entry = |(number, found): (usize, &Hardware)| json!({ "number": number, "name": found.description, "software": found.is_emulated });
        let adapter_row = |(number, found): (usize, &Hardware)| {
            vec![number.to_string(), found.description.clone()]
        };
        output.print(
            || {
                let adapters: Vec<_> = adapters.iter().enumerate().map(adapter_entry).collect();
                json!({ "devices": devices.each_ref().map(entry), "adapters": adapters })
            },
            || {
                let mut text = Table::new(
                    "Devices",
                    &["Name", "Here", "Detail"],
                    devices.iter().map(row),
                )
                .to_string();
                if !adapters.is_empty() {
                    let rows = adapters.iter().enumerate().map(adapter_row);
                    text += &format!(
                        "\n\n{}",
                        Table::new("GPUs, for --adapter", &["Number", "Name"], rows)
                    );
                }
                text
            },
        )
    }
}
