//! GNU Backgammon as a player: the real program, as a child process that answers on a loopback
//! socket.

use std::io;
use std::io::ErrorKind::{TimedOut, WouldBlock};
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tdlab_core::error::refuse;
use tdlab_core::game::{Launch, Playable, Program, Side};
use tdlab_core::{Error, Result, stop};

use crate::backgammon::rules::{BAR, Backgammon, Move, OFF, Position, mirror};
use crate::programs::{find_program, spawn_detached};

const PATIENCE: Duration = Duration::from_secs(120);

/// gnubg goes on listening after its client has left, so a shell ends it as soon as our end of the
/// shell's input closes. That happens however this process ends, even if it is killed.
const SUPERVISOR: &str = r#"
printf '%s\n' "$2" | "$1" --tty --quiet --no-rc --commands /dev/stdin &
exec >&-
read -r _
kill $! 2>/dev/null
"#;

struct Supervisor(Child);

impl Drop for Supervisor {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        self.0.wait().ok();
    }
}

/// What gnubg must be told as it starts, since a request cannot say it.
#[derive(Clone, Copy, PartialEq)]
struct Settings {
    plies: u32,
    has_cube: bool,
    has_jacoby_rule: bool,
}

struct Gnubg {
    settings: Settings,
    connection: BufReader<TcpStream>,
    _supervisor: Supervisor,
}

pub fn launch(Launch { argument, plies }: &Launch) -> Result<Box<dyn Program<Backgammon>>> {
    if let Some(argument) = argument {
        refuse!("gnubg takes no `:{argument}`; set GNUBG to name another build of it");
    }
    let settings = Settings {
        plies: plies.unwrap_or(0),
        has_cube: false,
        has_jacoby_rule: false,
    };
    Ok(Box::new(start(settings)?))
}

fn start(settings: Settings) -> Result<Gnubg> {
    let program = find_program("gnubg")?;
    connect(&program, settings)
        .map_err(|cause| Error::Failed(format!("cannot start {}: {cause}", program.display())))
}

fn connect(program: &Path, settings: Settings) -> io::Result<Gnubg> {
    // The host is always named, or gnubg would listen on every interface.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
    let plies = settings.plies;
    let switch = |is_on| if is_on { "on" } else { "off" };
    let (cubeful, jacoby) = (switch(settings.has_cube), switch(settings.has_jacoby_rule));
    let commands = format!(
        "set threads 1\nset jacoby {jacoby}\nset evaluation sameasanalysis off\n\
         set evaluation chequerplay evaluation plies {plies}\nset evaluation chequerplay evaluation cubeful {cubeful}\n\
         set evaluation cubedecision evaluation plies {plies}\nset beavers 0\n\
         external {address}"
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", SUPERVISOR, "sh"]).arg(program);
    shell.arg(commands).env("LC_ALL", "C");
    let mut supervisor = Supervisor(spawn_detached(&mut shell, Stdio::piped())?);

    let output = supervisor.0.stdout.take().expect("it was piped");
    let (ready, is_ready) = mpsc::channel();
    std::thread::spawn(move || {
        for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
            if line.starts_with(b"Waiting for") {
                ready.send(()).ok();
            }
        }
    });
    let never_listened = |_| io::Error::other("it never began to listen");
    is_ready.recv_timeout(PATIENCE).map_err(never_listened)?;
    let connection = TcpStream::connect(address)?;
    connection.set_nodelay(true)?;
    connection.set_read_timeout(Some(stop::POLL))?;
    Ok(Gnubg {
        settings,
        connection: BufReader::new(connection),
        _supervisor: supervisor,
    })
}

/// The position as a FIBS board, with the checkers of the side that is asked positive.
fn fibs_board(position: &Position) -> String {
    let (is_doubled, asked) = (position.is_doubled(), position.decider());
    let [own, opposing] = [asked, asked.opponent()].map(|side| &position.sides[side.index()]);
    let count = |point: u8| match point {
        OFF => -i32::from(opposing[BAR]),
        BAR => own[BAR].into(),
        _ => i32::from(own[point]) - i32::from(opposing[mirror(point)]),
    };
    let board: Vec<String> = (OFF..=BAR).map(|point| count(point).to_string()).collect();
    let dice = position.dice().map_or("0:0".into(), |dice| {
        format!("{}:{}", dice.high(), dice.low())
    });
    // The fields say who may double, and then whether a double is waiting.
    let may_double = |side: Side| u8::from(position.cube.owner != Some(side.opponent()));
    let (may, opponent_may) = (may_double(asked), may_double(asked.opponent()));
    let (value, is_waiting) = (position.cube.value(), u8::from(is_doubled));
    let cube = format!("{value}:{may}:{opponent_may}:{is_waiting}");
    let turn = if is_doubled { -1 } else { 1 };
    // Whoever is asked, gnubg takes the second score for that of the side on roll.
    let terms = position.seen_by(position.on_roll).terms;
    let score = format!("{}:{}:{}", terms.length, terms.score[1], terms.score[0]);
    let is_post_crawford = u8::from(terms.is_match_point_for_one_side() && !terms.is_crawford_game);
    let board = board.join(":");
    format!(
        "board:me:you:{score}:{board}:{turn}:{dice}:{dice}:{cube}:1:-1:0:25:0:0:0:0:0:0:{is_post_crawford}:0\n"
    )
}

impl Gnubg {
    fn ask(&mut self, position: &Position) -> Result<String> {
        let mut settings = self.settings;
        settings.has_cube = position.terms.has_cube;
        settings.has_jacoby_rule = position.terms.has_jacoby_rule;
        if settings != self.settings {
            *self = start(settings)?;
        }
        let has_stopped = |cause: io::Error| Error::Failed(format!("gnubg has stopped: {cause}"));
        let (board, socket) = (fibs_board(position), self.connection.get_mut());
        socket.write_all(board.as_bytes()).map_err(has_stopped)?;
        let (mut reply, deadline) = (Vec::new(), Instant::now() + PATIENCE);
        let is_still_thinking = |cause: &io::Error| matches!(cause.kind(), WouldBlock | TimedOut);
        loop {
            match self.connection.read_until(b'\n', &mut reply) {
                Ok(0) => return Err(has_stopped(io::Error::other("it closed the connection"))),
                Ok(_) => return Ok(String::from_utf8_lossy(&reply).trim().into()),
                Err(cause) if is_still_thinking(&cause) && Instant::now() < deadline => {
                    stop::check()?
                }
                Err(cause) => return Err(has_stopped(cause)),
            }
        }
    }
}

impl Program<Backgammon> for Gnubg {
    fn choose(&mut self, position: &Position, _: &[Move]) -> Result<Move> {
        let reply = self.ask(position)?.replace("beaver", "take");
        let read = Backgammon.read_move(position, &reply);
        read.map_err(|cause| Error::Failed(format!("gnubg's reply {cause}")))
    }

    fn before_chance(&mut self, position: &Position) -> Result<Option<Move>> {
        if !position.may_double() {
            return Ok(None);
        }
        match self.ask(position)?.as_str() {
            "double" => Ok(Some(Move::Double)),
            "roll" => Ok(None),
            other => Err(Error::Failed(format!(
                "gnubg's reply `{other}` is neither roll nor double"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_of_the_side_on_roll_comes_second_whoever_is_asked() {
        let xgid = |dice| format!("XGID=-b----E-C---eE---c-e----B-:0:0:1:{dice}:2:6:0:7:10");
        for dice in ["00", "31", "D"] {
            let board = fibs_board(&Position::from_any_id(&xgid(dice)).unwrap());
            assert!(board.starts_with("board:me:you:7:6:2:"), "{board}");
            assert!(board.ends_with(":1:0\n"), "{board}");
        }
    }
}
