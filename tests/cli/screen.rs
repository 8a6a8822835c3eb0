//! An X server of a test's own, with a real pointer and keyboard.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::process::{send, wait_until};
use crate::sandbox::{Sandbox, TINY};

const WIDTH: usize = 1280;
const HEIGHT: usize = 720;
const BOARD_WIDTH: usize = 930;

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
        send("TERM", self.0.id());
        self.0.wait().unwrap();
    }
}

/// `tdlab view` where no window can open.
pub fn without_display(sandbox: &Sandbox, options: &str) -> Command {
    let mut command = sandbox.command(&format!("view {options}"));
    command.env_remove("DISPLAY");
    command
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
        xvfb.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp"]);
        xvfb.args(["-screen", "0", &format!("{WIDTH}x{HEIGHT}x24")]);
        xvfb.arg("-fbdir").arg(sandbox.path(""));
        let server = xvfb.stdout(Stdio::piped()).spawn();
        let mut server = Process(server.expect("Xvfb is installed"));
        let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let number = lines.next().unwrap().unwrap();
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
        let mut xdotool = Command::new("xdotool");
        xdotool.args(line.split(' ')).env("DISPLAY", &self.display);
        assert!(xdotool.status().unwrap().success());
    }

    pub fn click(&self, (x, y): Pixel) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1 sleep 0.3"));
    }

    pub fn drag(&self, (x, y): Pixel, (to_x, to_y): Pixel) {
        let (half_x, half_y) = (x.midpoint(to_x), y.midpoint(to_y));
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.4 mousedown 1 sleep 0.4 mousemove {half_x} {half_y} \
             sleep 0.4 mousemove {to_x} {to_y} sleep 0.4 mouseup 1 sleep 0.4"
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

    pub fn column(&self, x: usize) -> Vec<[u8; 3]> {
        self.picture().chunks(WIDTH).map(|row| row[x]).collect()
    }

    /// The pixels of the board, above any panel.
    pub fn board(&self) -> Vec<[u8; 3]> {
        let picture = self.picture();
        let rows = picture.chunks(WIDTH).take(500).skip(100);
        rows.flat_map(|row| &row[..BOARD_WIDTH]).copied().collect()
    }

    /// Whether the board has a blue arrow, and whether an orange one.
    pub fn arrows(&self) -> [bool; 2] {
        self.has_right_of(0, [[80, 190, 255], [255, 140, 50]])
    }

    /// Whether each colour is on the board, to the right of any panel that ends at `x`.
    pub fn has_right_of(&self, x: usize, colours: [[u8; 3]; 2]) -> [bool; 2] {
        let board = self.board();
        let pixels = || board.chunks(BOARD_WIDTH).flat_map(|row| &row[x..]);
        colours.map(|colour| pixels().filter(|&&pixel| pixel == colour).count() > 40)
    }

    #[track_caller]
    pub fn wait_for_gold(&self, pixel: Pixel) {
        wait_until(|| matches!(self.colour(pixel), [200..=255, 140..=215, 0..=110]));
    }

    pub fn saved(&self, number: u32) -> Value {
        self.sandbox.json(&format!("library show {number}"))["games"][0].clone()
    }

    pub fn wait_for_moves(&self, number: u32, count: usize) {
        wait_until(|| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            let newest = &self.sandbox.json("library")["games"][0];
            newest["id"] == number && newest["moves"].as_u64() >= Some(count as u64)
        });
    }
}
