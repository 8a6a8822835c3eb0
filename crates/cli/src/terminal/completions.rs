//! `tdlab completions`.

use clap::CommandFactory;
use tdlab_core::Result;

use super::output::Output;

/// Print a script that completes tdlab's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example: source <(tdlab completions bash)")]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        // The generator panics if it cannot write, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Cli::command(),
            super::arguments::program_name(),
            &mut script,
        );
        let script = String::from_utf8_lossy(&script);
        output.print(
            || serde_json::json!({ "script": script }),
            || script.trim_end(),
        )
    }
}
