//! GNU Backgammon as a player: the real program, as a child process that answers on a loopback
//! socket.

use std::io;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tdlab_core::error::refuse;
use tdlab_core::game::{Launch, Playable, Program};
use tdlab_core::{Error, Result, stop};

use super::position::mirror;
use super::{BAR, Backgammon, Move, OFF, Position, Terms};
use crate::programs::{detach, find_program};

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

pub(super) fn launch(Launch { argument, plies }: &Launch) -> Result<Box<dyn Program<Backgammon>>> {
    if let Some(argument) = argument {
        refuse!("gnubg takes no `:{argument}`; set GNUBG to name another build of it");
    }
    Ok(Box::new(start(Settings {
        plies: plies.unwrap_or(0),
        has_cube: false,
        has_jacoby_rule: false,
    })?))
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
    let [cubeful, jacoby] =
        [settings.has_cube, settings.has_jacoby_rule].map(|is_on| if is_on { "on" } else { "off" });
    let commands = format!(
        "set threads 1\nset jacoby {jacoby}\nset evaluation sameasanalysis off\n\
         set evaluation chequerplay evaluation plies {plies}\nset evaluation chequerplay evaluation cubeful {cubeful}\n\
         set evaluation cubedecision evaluation plies {plies}\nset beavers 0\n\
         external {address}"
    );
    let mut shell = Command::new("sh");
    detach(&mut shell)
        .args(["-c", SUPERVISOR, "sh"])
        .arg(program)
        .arg(commands)
        .env("LC_ALL", "C");
    let mut supervisor = Supervisor(
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?,
    );

    let output = supervisor.0.stdout.take().expect("it was piped");
    let (ready, is_ready) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(output)
            .split(b'\n')
            .map_while(io::Result::ok);
        for _ in lines.filter(|line| line.starts_with(b"Waiting for")) {
            ready.send(()).unwrap_or_default();
        }
    });
    is_ready
        .recv_timeout(PATIENCE)
        .map_err(|_| io::Error::other("it never began to listen"))?;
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
    let is_doubled = position.is_doubled();
    let asked = if is_doubled {
        position.on_roll.opponent()
    } else {
        position.on_roll
    };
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
    let [may, opponent_may] = [asked, asked.opponent()]
        .map(|side| u8::from(position.cube.owner != Some(side.opponent())));
    let cube = format!(
        "{}:{may}:{opponent_may}:{}",
        position.cube.value(),
        u8::from(is_doubled)
    );
    let turn = if is_doubled { -1 } else { 1 };
    let Terms {
        length,
        score,
        is_crawford_game,
        ..
    } = position.terms;
    // Whoever is asked, gnubg takes the second score for that of the side on roll.
    let score = format!(
        "{length}:{}:{}",
        score[position.on_roll.opponent().index()],
        score[position.on_roll.index()]
    );
    let is_post_crawford =
        u8::from(position.terms.is_match_point_for_one_side() && !is_crawford_game);
    let board = board.join(":");
    format!(
        "board:me:you:{score}:{board}:{turn}:{dice}:{dice}:{cube}:1:-1:0:25:0:0:0:0:0:0:{is_post_crawford}:0\n"
    )
}

impl Gnubg {
    fn ask(&mut self, position: &Position) -> Result<String> {
        let Terms {
            has_cube,
            has_jacoby_rule,
            ..
        } = position.terms;
        let settings = Settings {
            has_cube,
            has_jacoby_rule,
            ..self.settings
        };
        if settings != self.settings {
            *self = start(settings)?;
        }
        let has_stopped = |cause: io::Error| Error::Failed(format!("gnubg has stopped: {cause}"));
        self.connection
            .get_mut()
            .write_all(fibs_board(position).as_bytes())
            .map_err(has_stopped)?;
        let (mut reply, deadline) = (Vec::new(), Instant::now() + PATIENCE);
        let is_still_thinking = |cause: &io::Error| {
            matches!(
                cause.kind(),
                io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut
            )
        };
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
        Backgammon
            .read_move(position, &reply)
            .map_err(|cause| Error::Failed(format!("gnubg's reply {cause}")))
    }

    fn before_chance(&mut self, position: &Position) -> Result<Option<Move>> {
        if !(position.terms.has_cube && position.may_double()) {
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
            assert!(
                board.starts_with("board:me:you:7:6:2:") && board.ends_with(":1:0\n"),
                "{board}"
            );
        }
    }
}
