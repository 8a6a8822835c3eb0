//! GNU Backgammon as a player: the real program, as a child process that answers on a loopback socket.

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::position::mirror;
use super::{BAR, Backgammon, Move, OFF, Position};
use crate::game::{Playable, Program};
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(120);

/// gnubg goes on listening after its client has left, so a shell ends it as soon as our end of the shell's input
/// closes. That happens however this process ends, even if it is killed.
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

struct Gnubg {
    connection: BufReader<TcpStream>,
    _supervisor: Supervisor,
}

/// Debian puts it in /usr/games, which is often not on the path.
fn find() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let usual = env::split_paths(&path).chain(["/usr/games".into()]).map(|folder| folder.join("gnubg"));
    let places: Vec<PathBuf> =
        env::var_os("GNUBG").map_or_else(|| usual.collect(), |named| vec![named.into()]);
    places.into_iter().find(|place| place.is_file())
}

pub(super) fn launch(plies: u32) -> Result<Box<dyn Program<Backgammon>>> {
    let advice = "install GNU Backgammon (on Debian, the package gnubg), or set GNUBG to the program's path";
    let program = find().ok_or_else(|| Error::Failed(format!("cannot find gnubg: {advice}")))?;
    let started = start(&program, plies);
    Ok(Box::new(
        started.map_err(|cause| Error::Failed(format!("cannot start {}: {cause}", program.display())))?,
    ))
}

fn start(program: &PathBuf, plies: u32) -> io::Result<Gnubg> {
    // The host is always named, or gnubg would listen on every interface.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
    let commands = format!(
        "set threads 1\nset jacoby off\nset evaluation sameasanalysis off\n\
         set evaluation chequerplay evaluation plies {plies}\nset evaluation chequerplay evaluation cubeful off\n\
         external {address}"
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", SUPERVISOR, "sh"]).arg(program).arg(commands).env("LC_ALL", "C");
    // Ctrl-C is for us to act on: it must not take the opponent away in the middle of a game.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    let mut supervisor =
        Supervisor(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);

    let (output, (ready, is_ready)) = (supervisor.0.stdout.take().expect("it was piped"), mpsc::channel());
    std::thread::spawn(move || {
        let lines = BufReader::new(output).split(b'\n').map_while(io::Result::ok);
        lines
            .filter(|line| line.starts_with(b"Waiting for"))
            .for_each(|_| ready.send(()).unwrap_or_default());
    });
    is_ready.recv_timeout(PATIENCE).map_err(|_| io::Error::other("it never began to listen"))?;
    let connection = TcpStream::connect(address)?;
    connection.set_nodelay(true)?;
    connection.set_read_timeout(Some(PATIENCE))?;
    Ok(Gnubg { connection: BufReader::new(connection), _supervisor: supervisor })
}

/// The position as a FIBS board, with the mover's checkers positive.
fn fibs_board(position: &Position) -> String {
    let (own, opposing) = (position.own(), position.opposing());
    let count = |point: u8| match point {
        OFF => -i32::from(opposing[BAR]),
        BAR => own[BAR].into(),
        _ => i32::from(own[point]) - i32::from(opposing[mirror(point)]),
    };
    let board: Vec<String> = (OFF..=BAR).map(|point| count(point).to_string()).collect();
    let dice = position.dice().map_or("0:0".into(), |dice| format!("{}:{}", dice.high(), dice.low()));
    // Both sides must be marked as free to double, or gnubg reads the board as a pending double.
    format!("board:me:you:0:0:0:{}:1:{dice}:{dice}:1:1:1:0:1:-1:0:25:0:0:0:0:0:0:0:0\n", board.join(":"))
}

impl Program<Backgammon> for Gnubg {
    fn choose(&mut self, position: &Position, _: &[Move]) -> Result<Move> {
        let mut reply = String::new();
        let asked = self.connection.get_mut().write_all(fibs_board(position).as_bytes());
        match asked.and_then(|()| self.connection.read_line(&mut reply)) {
            Ok(0) => Err(Error::Failed("gnubg has stopped: it closed the connection".into())),
            Err(cause) => Err(Error::Failed(format!("gnubg has stopped: {cause}"))),
            Ok(_) => Backgammon
                .read_move(position, reply.trim())
                .map_err(|cause| Error::Failed(format!("gnubg's reply {cause}"))),
        }
    }
}
