//! `tdlab completions`.

use tdlab_core::Result;

use super::arguments::program_name;
use super::output::Output;

/// Print a script that completes tdlab's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example: source <(tdlab completions bash)")]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Args {
    pub fn execute(self, mut cli: clap::Command, output: Output) -> Result<()> {
        // The generator panics if it cannot write, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, program_name(), &mut script);
        let script = String::from_utf8_lossy(&script);
        let json = || serde_json::json!({ "script": script });
        output.print(json, || script.trim_end())
    }
}
