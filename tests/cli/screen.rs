//! An X server of a test's own, with a real pointer and keyboard.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::sandbox::{Sandbox, TINY, wait_until};

const WIDTH: usize = 1280;
const HEIGHT: usize = 720;

// Places in the default window.
pub type Pixel = (usize, usize);
pub const MAIN_BUTTON: Pixel = (980, 274);
/// The top checkers of the near side's 8 and 6 points, the ring that marks the first as movable,
/// and the 5 point.
pub const EIGHT: Pixel = (367, 473);
pub const EIGHT_RING: Pixel = (347, 473);
pub const SIX: Pixel = (519, 400);
pub const FIVE: Pixel = (575, 520);

pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // X needs the gentler signal to remove its socket.
        Command::new("sh")
            .args(["-c", &format!("kill {}", self.0.id())])
            .status()
            .unwrap();
        self.0.wait().unwrap();
    }
}

pub struct Screen {
    _server: Process,
    pub display: String,
    pub sandbox: Sandbox,
}

impl Screen {
    pub fn new() -> Self {
        let sandbox = Sandbox::new(TINY);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
            "-fbdir",
        ]);
        let mut server = Process(
            xvfb.arg(sandbox.path(""))
                .stdout(Stdio::piped())
                .spawn()
                .expect("Xvfb is installed"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            _server: server,
            display: format!(":{number}"),
            sandbox,
        }
    }

    pub fn view(&self, options: &str) -> Command {
        let mut command = self.sandbox.command(&format!("view {options}"));
        command.env("DISPLAY", &self.display);
        command
    }

    /// Opens a window, once the picture of any earlier one has gone.
    pub fn open(&self, options: &str) -> Process {
        wait_until(|| self.colour(MAIN_BUTTON) == [0; 3]);
        Process(self.view(options).spawn().unwrap())
    }

    pub fn xdotool(&self, line: &str) {
        assert!(
            Command::new("xdotool")
                .args(line.split(' '))
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn click(&self, (x, y): Pixel) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1 sleep 0.3"));
    }

    pub fn drag(&self, (x, y): Pixel, (to_x, to_y): Pixel) {
        let halfway = format!(
            "mousemove {} {} sleep 0.4",
            x.midpoint(to_x),
            y.midpoint(to_y)
        );
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.4 mousedown 1 sleep 0.4 {halfway} mousemove {to_x} {to_y} sleep 0.4 mouseup 1 sleep 0.4"
        ));
    }

    /// Red, green and blue, from the end of the server's frame buffer file.
    fn picture(&self) -> Vec<[u8; 3]> {
        let file = fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
        file[file.len() - 4 * WIDTH * HEIGHT..]
            .chunks(4)
            .map(|pixel| [pixel[2], pixel[1], pixel[0]])
            .collect()
    }

    pub fn colour(&self, (x, y): Pixel) -> [u8; 3] {
        self.picture()[y * WIDTH + x]
    }

    /// The pixels of the board's part of the window, above any panel.
    pub fn board(&self) -> Vec<[u8; 3]> {
        self.picture()
            .chunks(WIDTH)
            .take(500)
            .skip(100)
            .flat_map(|row| &row[..930])
            .copied()
            .collect()
    }

    /// Whether the board has a blue arrow, and whether an orange one.
    pub fn arrows(&self) -> [bool; 2] {
        let board = self.board();
        [[80, 190, 255], [255, 140, 50]]
            .map(|colour| board.iter().filter(|&&pixel| pixel == colour).count() > 40)
    }

    #[track_caller]
    pub fn wait_for_gold(&self, pixel: Pixel) {
        wait_until(|| matches!(self.colour(pixel), [200..=255, 140..=215, 0..=110]));
    }

    pub fn saved(&self, number: u32) -> Value {
        self.sandbox.json(&format!("library show {number}"))["games"][0].take()
    }

    pub fn wait_for_moves(&self, number: u32, count: usize) {
        wait_until(|| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            let newest = self.sandbox.json("library")["games"][0].take();
            newest["id"] == number && newest["moves"].as_u64() >= Some(count as u64)
        });
    }
}
