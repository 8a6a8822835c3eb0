//! `tdlab devices`.

use serde_json::json;

use super::output::Output;
use crate::Result;
use crate::net::Device;
use crate::report::Table;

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
