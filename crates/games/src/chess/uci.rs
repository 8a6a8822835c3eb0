//! Any UCI engine as a player.

use std::path::Path;
use std::time::Duration;

use cozy_chess::util::display_uci_move;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Launch, Program};

use super::engine_process::EngineProcess;
use super::notation::read_move;
use super::{Chess, Move, Position};
use crate::programs::find_program;

const GREETING_PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(120);
const MILLISECONDS_A_MOVE: u32 = 20;

struct Engine {
    process: EngineProcess,
    go: String,
    /// The line in which it has declared `UCI_Elo`.
    elo_option: Option<String>,
}

/// `stockfish` plays at its lowest Elo setting, and `stockfish:1800` at that one.
pub fn launch_stockfish(Launch { argument, plies }: &Launch) -> Result<Box<dyn Program<Chess>>> {
    let mut engine = Engine::start(&find_program("stockfish")?, &[], *plies)?;
    let bound = |name| {
        let words = engine.elo_option.as_ref()?.split_whitespace();
        let value = words.skip_while(|&word| word != name).nth(1)?;
        value.parse::<u32>().ok()
    };
    let (Some(least), Some(most)) = (bound("min"), bound("max")) else {
        return Err(engine.process.failure("it has no option UCI_Elo"));
    };
    let elo = argument.as_deref().map_or(Ok(least), str::parse);
    let Some(elo) = elo.ok().filter(|elo| (least..=most).contains(elo)) else {
        refuse!("stockfish's strength must be from {least} to {most}, as in stockfish:{least}");
    };
    let process = &mut engine.process;
    process.send("setoption name UCI_LimitStrength value true")?;
    process.send(&format!("setoption name UCI_Elo value {elo}"))?;
    engine.wait_until_ready()?;
    Ok(Box::new(engine))
}

/// `uci:COMMAND`, where the command is a program's path, with any arguments after it.
pub fn launch_any(Launch { argument, plies }: &Launch) -> Result<Box<dyn Program<Chess>>> {
    let command = argument.as_deref().unwrap_or_default();
    let words = if Path::new(command).is_file() {
        vec![command.to_owned()]
    } else if cfg!(windows) {
        split_for_windows(command)
    } else {
        shlex::split(command).unwrap_or_default()
    };
    let [program, arguments @ ..] = &words[..] else {
        refuse!("`uci` needs the command that starts an engine, as in uci:/usr/games/stockfish");
    };
    let engine = Engine::start(Path::new(program), arguments, *plies)?;
    Ok(Box::new(engine))
}

/// There a backslash parts folders, and only double quotes join words.
fn split_for_windows(command: &str) -> Vec<String> {
    let mut is_quoted = false;
    let words = command.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    let words = words.filter(|word| !word.is_empty());
    words.map(|word| word.replace('"', "")).collect()
}

impl Engine {
    fn start(program: &Path, arguments: &[String], plies: Option<u32>) -> Result<Self> {
        let mut process = EngineProcess::start(program, arguments)?;
        let mut elo_option = None;
        process.send("uci")?;
        process.wait_for("uciok", GREETING_PATIENCE, |line| {
            if line.starts_with("option name UCI_Elo ") {
                elo_option = Some(line);
            }
        })?;
        let go = match plies {
            Some(plies) => format!("go depth {}", plies + 1),
            None => format!("go movetime {MILLISECONDS_A_MOVE}"),
        };
        let mut engine = Self {
            process,
            go,
            elo_option,
        };
        engine.wait_until_ready()?;
        Ok(engine)
    }

    fn wait_until_ready(&mut self) -> Result<()> {
        self.process.send("isready")?;
        self.process.wait_for("readyok", PATIENCE, drop).map(drop)
    }
}

impl Program<Chess> for Engine {
    fn choose(&mut self, position: &Position, _: &[Move]) -> Result<Move> {
        // Games share their engines, so what one remembered would depend on the threads. Each move
        // is a new game to it.
        self.process.send("ucinewgame")?;
        self.wait_until_ready()?;

        // It is given the recent moves, so that it can see repetitions.
        let mut moves = String::new();
        for past in position.history() {
            moves = format!(" {}{moves}", display_uci_move(&past.board, past.mv));
        }
        let heading = if moves.is_empty() { "" } else { " moves" };
        let command = format!("position fen {}{heading}{moves}", position.earliest_board());
        self.process.send(&command)?;
        self.process.send(&self.go)?;
        let answer = self.process.wait_for("bestmove", PATIENCE, drop)?;
        let best = answer.split_whitespace().nth(1).unwrap_or_default();
        read_move(position, best).map_err(|cause| self.process.failure(cause))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let program = r"C:\Program Files\lc0.exe";
        let option = r"--weights=\\host\O'Neil\net.pb";
        let words = super::split_for_windows(&format!("\"{program}\"  {option}"));
        assert_eq!(words, [program, option]);
    }
}
