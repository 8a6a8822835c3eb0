//! Playing, training and taking pictures in the real window.

use std::fs;

use serde_json::{Value, json};

use crate::json::Json;
use crate::process::{Run, assert_has, wait_until};
use crate::sandbox::{RUN, Sandbox};
use crate::screen::{EIGHT, EIGHT_RING, FIVE, MAIN_BUTTON, Pixel, SIX, Screen, without_display};

const TRAIN_TAB: Pixel = (236, 21);
const UNDO: Pixel = (980, 311);
const THREE: Pixel = (680, 520);
const GAMES_FIELD: Pixel = (1205, 175);
const TRAIN_BUTTON: Pixel = (980, 448);
const PLAY_AGAINST_IT: Pixel = (1010, 510);

impl Screen {
    fn select(&self, checker: Pixel) {
        self.click(checker);
        self.wait_for_gold((checker.0, checker.1 - 8));
    }

    /// Plays White's opening 31 of seed 3 as 8/5 6/5, with a refused click and an undo on the way.
    /// The window is then killed.
    fn play_and_kill(&self, number: u32) -> Value {
        let window = self.open("--seed 3");
        self.wait_for_gold(MAIN_BUTTON);
        self.click(MAIN_BUTTON);
        self.wait_for_gold(EIGHT_RING);
        self.select(EIGHT);
        self.click(THREE);
        self.select(SIX);
        self.click(THREE);
        self.click(UNDO);
        for checker in [EIGHT, SIX] {
            self.select(checker);
            self.click(FIVE);
        }
        self.wait_for_gold(MAIN_BUTTON);
        self.click(MAIN_BUTTON);
        self.wait_for_moves(number, 4);
        drop(window);
        self.saved(number)
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn clicks_play_a_move_and_train_an_opponent_that_must_be_asked_for() {
    let screen = Screen::new();
    let game = screen.play_and_kill(1);
    assert_eq!(game["players"], json!(["human", "champion"]));
    assert_eq!(game["moves"].list()[..2], ["White 31", "8/5 6/5"]);
    assert_eq!(game["moves"].list().len(), 4);
    screen.sandbox.succeed("library export 1 --out game.mat");
    screen.view("game.mat --screenshot game.png").ends(0, "");

    let window = screen.open("--seed 1");
    screen.wait_for_gold(MAIN_BUTTON);
    screen.click(TRAIN_TAB);
    screen.click(GAMES_FIELD);
    screen.xdotool("key --delay 150 ctrl+a 2 0 0 Return");
    screen.click(TRAIN_BUTTON);
    let (sandbox, folder) = (&screen.sandbox, "data/tdlab/backgammon");
    wait_until(|| sandbox.has(format!("{folder}/your-ai.safetensors")));
    let config = format!("{folder}/checkpoints/your-ai-1-hidden-80/default/seed-2/config.toml");
    assert_has(sandbox.read(&config), "games = 200\n");
    let earlier = screen.board();
    wait_until(|| screen.board() != earlier);
    screen.wait_for_gold(TRAIN_BUTTON);
    screen.click(PLAY_AGAINST_IT);
    screen.wait_for_gold(MAIN_BUTTON);
    screen.click(MAIN_BUTTON);
    screen.wait_for_moves(2, 1);
    assert_eq!(screen.saved(2)["players"][1], "your AI");
    drop(window);
    assert_eq!(screen.play_and_kill(3)["players"][1], "champion");
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_resumed_chess_game_promotes_a_pawn_by_clicks() {
    let screen = Screen::new();
    screen
        .sandbox
        .write("a.pgn", "1. e4 d5 2. exd5 c6 3. dxc6 Nf6 4. cxb7 Nc6 *");
    screen.sandbox.succeed("library import a.pgn");
    let _window = screen.open("--resume 1");
    let [pawn, rook, queen_button] = [(297, 205), (226, 150), (642, 680)];
    wait_until(|| screen.colour(pawn)[2] > 150);
    for pixel in [pawn, rook] {
        screen.click(pixel);
    }
    wait_until(|| screen.colour((590, 680))[0] < 80 && screen.colour((590, 653))[0] < 80);
    screen.click(queen_button);
    screen.wait_for_moves(1, 9);
    let time = screen.sandbox.json("library")["games"][0]["seconds"][0].as_f64();
    assert!(screen.saved(1)["moves"][8] == "bxa8=Q" && time > Some(0.0));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn pongs_paddle_follows_the_keyboard() {
    let screen = Screen::new();
    let _window = screen.open("--game pong");
    let is_paddle = |pixel| screen.colour(pixel).iter().all(|&channel| channel > 170);
    wait_until(|| is_paddle((157, 348)));
    screen.xdotool("mousemove 500 400 sleep 0.3 keydown Down key space");
    wait_until(|| is_paddle((117, 540)));
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn every_game_has_a_scene() {
    let screen = Screen::new();
    for game in ["ultimate", "pentagame", "chess", "pong"] {
        // The board, without the panels beside it and below it. Before the first turn, Ultimate
        // lights every square.
        let [start, later] = [1, 20].map(|turn| {
            let root = env!("CARGO_MANIFEST_DIR");
            let champion = format!("{root}/crates/games/src/{game}/champion.safetensors");
            let options = format!("{champion} --turn {turn} --size 400x300 --screenshot a.png");
            screen.view(&options).ends(0, "");
            let picture = image::open(screen.sandbox.path("a.png")).unwrap();
            picture.crop_imm(0, 40, 260, 190).into_rgba8()
        });
        let is_rim = |pixel: [u8; 4]| matches!(pixel, [90..=170, 40..=100, 10..=70, _]);
        let rim = start.pixels().filter(|pixel| is_rim(pixel.0)).count();
        let pairs = start.pixels().zip(later.pixels());
        let moved = pairs.filter(|(before, after)| before != after).count();
        assert!(
            rim > 300 && (20..20_000).contains(&moved),
            "{game}: {rim} pixels of rim, and {moved} moved"
        );
        let options =
            format!("--game {game} --first random --size 400x300 --gif a.gif --seconds 0.2");
        screen.view(&options).ends(0, "");
    }
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn a_labs_game_is_replayed_from_its_pictures() {
    let mut screen = Screen::new();
    screen.sandbox = screen.sandbox.of_lab("connect_four");
    screen
        .sandbox
        .succeed("match random searcher --game connect-four --games 2 --save games");
    // The pixels of yellow and of red discs: one of each after two turns, and three after six.
    let [second, sixth] = [2, 6].map(|turn| {
        screen
            .view(&format!(
                "games --number 2 --turn {turn} --top --screenshot a.png"
            ))
            .ends(0, "");
        let picture = image::open(screen.sandbox.path("a.png")).unwrap();
        let board = picture.crop_imm(0, 50, 930, 490).into_rgb8();
        let yellow = board
            .pixels()
            .filter(|it| matches!(it.0, [200..=255, 160..=255, 0..70]));
        // The light makes some discs paler, but never brown like the rim.
        let red = board
            .pixels()
            .filter(|it| matches!(it.0, [180..=255, 0..130, _]) && it[1].abs_diff(it[2]) < 5);
        [yellow.count(), red.count()]
    });
    let discs = [0, 1].map(|side| (sixth[side] as f64 / second[side] as f64).round());
    assert_eq!(discs, [3.0, 3.0], "{second:?} {sixth:?}");
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn another_models_checkpoint_is_replayed_and_judged() {
    let screen = Screen::new();
    screen.sandbox.succeed(
        "run trial.toml --only 0 --set network.model=residual --set learner.method=lambda-return",
    );
    let options = format!("{RUN} --player {RUN}@1 --size 400x300 --screenshot a.png");
    screen.view(&options).ends(0, "");
    assert!(screen.sandbox.has("a.png"));
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn pictures_are_rendered_at_the_size_asked_for() {
    let screen = Screen::new();
    screen.sandbox.succeed("run trial.toml --only 0");
    let options = format!(
        "{RUN}/games/0000000060-1.json --size 640x480 --screenshot shots/a.png --gif shots/a.gif --seconds 0.5"
    );
    screen.view(&options).ends(0, "");

    let picture = image::open(screen.sandbox.path("shots/a.png")).unwrap();
    let picture = picture.into_rgba8();
    let is_felt = |pixel: [u8; 4]| matches!(pixel, [0..=50, 70..=110, 50..=100, 255]);
    let felt = picture.pixels().filter(|pixel| is_felt(pixel.0)).count();
    assert!(
        picture.dimensions() == (640, 480) && felt > 10_000,
        "{felt} pixels of felt"
    );

    let mut gif =
        gif::Decoder::new(fs::File::open(screen.sandbox.path("shots/a.gif")).unwrap()).unwrap();
    let mut changed = Vec::new();
    while let Some(frame) = gif.read_next_frame().unwrap() {
        let is_drawn = |&&index: &&u8| Some(index) != frame.transparent;
        changed.push(frame.buffer.iter().filter(is_drawn).count());
    }
    assert!(
        changed.len() == 10 && changed[0] == 640 * 480 && changed[5] > 100,
        "{changed:?}"
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn a_missing_library_or_an_unusable_display_is_explained() {
    let screen = Screen::new();
    for library in ["libX11.so", "libX11.so.6"] {
        screen.sandbox.write(library, "not a library");
    }
    let mut view = screen.view("");
    view.env("LD_LIBRARY_PATH", screen.sandbox.path(""));
    view.ends(1, "libX11");
    let mut view = screen.view("");
    view.env("DISPLAY", format!("{}.9", screen.display));
    view.ends(1, "cannot open a window");
}

#[test]
fn no_display_and_damaged_files_are_explained() {
    let sandbox = Sandbox::new("");
    let view = |options: &str| without_display(&sandbox, options);

    view("").ends(1, "there is no display");
    let record = json!({
        "format": 1, "game": "backgammon", "players": ["a", "b"], "result": null,
        "moves": ["White 31", "8/1"],
    });
    sandbox.write("game.json", record.to_string());
    view("game.json").ends(2, "`8/1` is not a legal play of 31");
    view("trial.toml").ends(2, "trial.toml: this experiment has no runs");
    view("absent").ends(2, "absent");
    view("--black nobody").ends(2, "unknown player");
}
