//! The file that `learner.starts` names: a position on each line.

use std::path::Path;

use tdlab_core::game::Playable;
use tdlab_core::{Error, Result, files};

const MAX_MIB: u64 = 16;
const MAX_POSITIONS: usize = 100_000;

pub fn read<G: Playable>(game: &G, path: &Path) -> Result<Vec<G::State>> {
    let mut states = Vec::new();
    for (number, line) in lines(path)? {
        let bad = |problem: &dyn std::fmt::Display| {
            Error::in_file(path, format!("line {number}: {problem}"))
        };
        let state = game.read_position(&line).map_err(|cause| bad(&cause))?;
        if game.turn(&state).result().is_some() {
            return Err(bad(&"the game is over in this position"));
        }
        states.push(state);
    }
    Ok(states)
}

/// It is the same whatever the file's comments, blank lines and encoding.
pub fn fingerprint(path: &Path) -> Result<String> {
    let lines = lines(path)?.into_iter();
    Ok(files::fingerprint(lines.map(|(_, line)| line + "\n")))
}

/// Those that hold something, with their numbers and without their comments.
fn lines(path: &Path) -> Result<Vec<(usize, String)>> {
    let text = files::read_text(path, MAX_MIB)?.replace("\r\n", "\n");
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        // Within a word, `#` may belong to the notation.
        let words = line.split_whitespace();
        let words = Vec::from_iter(words.take_while(|word| !word.starts_with('#')));
        if !words.is_empty() {
            lines.push((number, words.join(" ")));
        }
        if lines.len() > MAX_POSITIONS {
            let problem = format!("it has over {MAX_POSITIONS} positions, which is the limit");
            return Err(Error::in_file(path, problem));
        }
    }
    if lines.is_empty() {
        return Err(Error::in_file(path, "it has no positions"));
    }
    Ok(lines)
}
