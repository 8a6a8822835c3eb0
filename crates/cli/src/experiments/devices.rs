//! `tdlab devices`, and the options that choose one.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::json;
use tdlab_core::Result;
use tdlab_net::Device;
use tdlab_net::gpu::adapter;
use tdlab_report::Table;

use super::card_check;
use crate::terminal::output::Output;

/// Reads `--device`.
pub fn device_parser() -> impl TypedValueParser<Value = Device> {
    let names = [
        PossibleValue::new("cpu")
            .help("The Burn module, traced onto sparse vector kernels: the fastest on a processor"),
        PossibleValue::new("ndarray")
            .help("The Burn module on the processor, with Burn's autodiff"),
        PossibleValue::new("wgpu").help(
            "A GPU: small backgammon runs all at once, others through Burn; needs the Cargo \
             feature `gpu`",
        ),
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

/// List what --device and --adapter can be on this machine, or check and measure a GPU
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab devices --check")]
pub struct Args {
    /// Check that a GPU agrees with cpu, then time fleets and a run through Burn on it. It takes
    /// a minute or two, and prints a table for a bug report
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    adapter: AdapterArg,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        self.adapter.choose()?;
        if self.check {
            return card_check::execute(output);
        }
        let (mut devices, mut rows) = (Vec::new(), Vec::new());
        for device in Device::ALL {
            let (name, found) = (device.to_string(), device.probe());
            let available = found.is_ok();
            let detail = match found {
                Ok(found) if found.is_emulated => found.description + ": software, so very slow",
                Ok(found) => found.description,
                Err(absent) => absent.to_string(),
            };
            devices.push(json!({ "name": name, "available": available, "detail": detail }));
            let here = if available { "yes" } else { "no" };
            rows.push(vec![name, here.into(), detail]);
        }
        let mut text = Table::new("Devices", &["Name", "Here", "Detail"], rows).to_string();

        let (mut adapters, mut rows) = (Vec::new(), Vec::new());
        for (number, found) in adapter::adapters().iter().enumerate() {
            let name = found.description.clone();
            adapters.push(json!({ "number": number, "name": name, "software": found.is_emulated }));
            rows.push(vec![number.to_string(), name]);
        }
        if !rows.is_empty() {
            let table = Table::new("GPUs, for --adapter", &["Number", "Name"], rows);
            text += &format!("\n\n{table}");
        }
        let json = json!({ "devices": devices, "adapters": adapters });
        output.print(|| json, || text)
    }
}
