//! Finding and starting the other programs that can play.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use tdlab_core::{Error, Result};

/// The file that the variable `NAME` gives, or else the program on the path or in Debian's
/// /usr/games.
pub fn find_program(name: &str) -> Result<PathBuf> {
    let (variable, path) = (name.to_uppercase(), env::var_os("PATH").unwrap_or_default());
    let usual = env::split_paths(&path).chain(["/usr/games".into()]);
    let usual = usual.map(|folder| folder.join(name).with_extension(env::consts::EXE_EXTENSION));
    let places: Vec<PathBuf> =
        env::var_os(&variable).map_or_else(|| usual.collect(), |named| vec![named.into()]);
    places.into_iter().find(|place| place.is_file()).ok_or_else(|| {
        let advice =
            format!("install it (on Debian, the package {name}), or set {variable} to the program's path");
        Error::Failed(format!("cannot find {name}: {advice}"))
    })
}

/// Ctrl-C is for us to act on: it must not take the opponent away in the middle of a game.
pub fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}
