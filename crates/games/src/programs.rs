//! Finding and starting the other programs that can play.

use std::env::consts::EXE_EXTENSION;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, io};

use tdlab_core::{Error, Result};

/// The file that the variable `NAME` gives, or else the program on the path or in Debian's
/// /usr/games.
pub fn find_program(name: &str) -> Result<PathBuf> {
    let variable = name.to_uppercase();
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/games".into()]);
    let mut usual = folders.map(|folder| folder.join(name).with_extension(EXE_EXTENSION));
    let found = match env::var_os(&variable) {
        Some(named) => Some(PathBuf::from(named)).filter(|place| place.is_file()),
        None => usual.find(|place| place.is_file()),
    };
    let advice =
        format!("(on Debian, the package {name}), or set {variable} to the program's path");
    found.ok_or_else(|| Error::Failed(format!("cannot find {name}: install it {advice}")))
}

/// Starts a program with its input piped. Ctrl-C is for us to act on: it must not take the opponent
/// away in the middle of a game.
pub fn spawn_detached(command: &mut Command, output: Stdio) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.stdin(Stdio::piped()).stdout(output);
    command.stderr(Stdio::null()).spawn()
}
