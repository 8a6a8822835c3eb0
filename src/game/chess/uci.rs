//! Any UCI engine as a player: a child process that is asked on its standard input.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use cozy_chess::util::display_uci_move;

use super::{Chess, Move, Position};
use crate::error::refuse;
use crate::game::opponents::{detach, find_program};
use crate::game::{Launch, Playable, Program};
use crate::{Error, Result};

const GREETING_PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(120);
const MILLISECONDS_A_MOVE: u32 = 20;

struct Engine {
    name: String,
    child: Child,
    lines: Receiver<String>,
    go: String,
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// `stockfish` plays at its lowest Elo setting, and `stockfish:1800` at that one.
pub fn launch_stockfish(Launch { argument, plies }: &Launch) -> Result<Box<dyn Program<Chess>>> {
    let (mut engine, options) = Engine::start(&find_program("stockfish")?, &[], *plies)?;
    let bound = |name| {
        let option = options.iter().find(|line| line.starts_with("option name UCI_Elo "))?;
        option.split_whitespace().skip_while(|&word| word != name).nth(1)?.parse::<u32>().ok()
    };
    let (Some(least), Some(most)) = (bound("min"), bound("max")) else {
        return Err(engine.failure("it has no option UCI_Elo"));
    };
    let Some(elo) = argument
        .as_ref()
        .map_or(Some(least), |text| text.parse().ok())
        .filter(|elo| (least..=most).contains(elo))
    else {
        refuse!("stockfish's strength must be from {least} to {most}, as in stockfish:{least}");
    };
    let options =
        format!("setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value {elo}\nisready");
    engine.ask(&options, "readyok", PATIENCE)?;
    Ok(Box::new(engine))
}

/// `uci:COMMAND`, where the command is a program's path, with any arguments after it.
pub fn launch_any(Launch { argument, plies }: &Launch) -> Result<Box<dyn Program<Chess>>> {
    let command = argument.as_deref().unwrap_or_default();
    let words = if Path::new(command).is_file() {
        vec![command.to_owned()]
    } else {
        shlex::split(command).unwrap_or_default()
    };
    let [program, arguments @ ..] = &words[..] else {
        refuse!("`uci` needs the command that starts an engine, as in uci:/usr/games/stockfish");
    };
    Ok(Box::new(Engine::start(Path::new(program), arguments, *plies)?.0))
}

impl Engine {
    /// Also gives the lines in which it introduces itself.
    fn start(program: &Path, arguments: &[String], plies: Option<u32>) -> Result<(Self, Vec<String>)> {
        let (name, mut command) = (program.display().to_string(), Command::new(program));
        detach(&mut command)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child =
            command.spawn().map_err(|cause| Error::Failed(format!("cannot start {name}: {cause}")))?;
        let output = child.stdout.take().expect("it was piped");
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(output).split(b'\n').map_while(io::Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim().to_owned()))
        });
        let go = plies
            .map_or(format!("go movetime {MILLISECONDS_A_MOVE}"), |plies| format!("go depth {}", plies + 1));
        let mut engine = Self { name, child, lines, go };
        let greeting = engine.ask("uci", "uciok", GREETING_PATIENCE)?;
        Ok((engine, greeting))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::Failed(format!("the chess engine {} has failed: {cause}", self.name))
    }

    /// Sends a command, and collects the lines up to the one that starts with `last`.
    fn ask(&mut self, command: &str, last: &str, patience: Duration) -> Result<Vec<String>> {
        let input = self.child.stdin.as_mut().expect("it was piped");
        input.write_all(format!("{command}\n").as_bytes()).map_err(|_| self.failure("it has stopped"))?;
        let (deadline, mut lines) = (Instant::now() + patience, Vec::<String>::new());
        while !lines.last().is_some_and(|line| line.starts_with(last)) {
            let line = deadline
                .checked_duration_since(Instant::now())
                .and_then(|left| self.lines.recv_timeout(left).ok());
            lines.push(line.ok_or_else(|| self.failure(format!("it stopped, or never said `{last}`")))?);
        }
        Ok(lines)
    }
}

impl Program<Chess> for Engine {
    fn choose(&mut self, position: &Position, _: &[Move]) -> Result<Move> {
        // It is given the recent moves, so that it can see repetitions.
        let root = position.history().last().map_or(&position.board, |past| &past.board);
        let mut moves: Vec<_> =
            position.history().map(|past| display_uci_move(&past.board, past.mv).to_string()).collect();
        moves.reverse();
        let request = format!("position fen {root} moves {}\n{}", moves.join(" "), self.go);
        let answer = self.ask(&request, "bestmove", PATIENCE)?.pop().unwrap_or_default();
        Chess
            .read_move(position, answer.split_whitespace().nth(1).unwrap_or_default())
            .map_err(|cause| self.failure(cause))
    }
}
