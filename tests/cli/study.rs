//! Comparing, dragging and pasting in the real window.

use crate::json::Json;
use crate::process::{Run, wait_until};
use crate::sandbox::Sandbox;
use crate::screen::{EIGHT_RING, MAIN_BUTTON, Pixel, SIX, Screen, without_display};

const REPLAY_TAB: Pixel = (85, 21);
const NEW_GAME: Pixel = (1000, 131);
const OPENING_31: &str = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10";

fn wait_for_the_replay_screen(screen: &Screen) {
    wait_until(|| screen.colour(REPLAY_TAB) == [96, 76, 36]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn an_experiment_opens_with_two_configurations_to_drag_through_and_to_pick_among() {
    let colours = [[0, 114, 178], [213, 94, 0]];
    let screen = Screen::new();
    let sweep = "--set sweep.network.hidden=[4,8]";
    screen.sandbox.succeed(&format!("run trial.toml {sweep}"));
    let _window = screen.open("checkpoints/trial --seed 1");
    // Of the panel beside the board: the pixels down one line that have a colour.
    let rows = |x: usize, colour| {
        let column = screen.column(x).into_iter().enumerate().skip(60);
        Vec::from_iter(column.filter_map(|(y, own)| (own == colour).then_some(y)))
    };
    let picked = || rows(280, [96, 76, 36]);
    wait_until(|| picked().len() > 40);
    screen.xdotool("mousemove 600 100 sleep 0.5 key d");
    wait_until(|| screen.has_right_of(365, colours) == [true, true]);

    // The sliders on the right follow the checkpoints.
    let sliders = || screen.column(1000)[110..200].to_vec();
    let (late, graph) = (sliders(), rows(20, [15, 17, 22])[0] + 100);
    screen.drag((320, graph), (62, graph));
    wait_until(|| sliders() != late);
    screen.xdotool("key l");
    wait_until(|| sliders() == late);

    let first_row = (280, picked()[5]);
    screen.click(first_row);
    wait_until(|| picked().len() < 25);
    screen.click((280, picked()[0] - 10));
    wait_until(|| picked().len() > 40);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_blunder_is_shown_before_its_move() {
    let screen = Screen::new();
    let game = "Game 1\n a : 0  b : 0\n 1) 31: 24/21 6/5  61: 13/7 8/7\n";
    screen.sandbox.write("a.mat", game);
    let _window = screen.open("a.mat --turn 2");
    wait_for_the_replay_screen(&screen);
    screen.click((1110, 162));
    wait_until(|| screen.arrows() == [true, true]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_person_who_plays_black_sits_in_front_and_drags_checkers() {
    let screen = Screen::new();
    let _window = screen.open("--white pubeval --black human --seed 2");
    screen.wait_for_gold(MAIN_BUTTON);
    assert!(screen.colour(SIX).iter().all(|&channel| channel < 80));
    screen.click(MAIN_BUTTON);
    screen.wait_for_gold(EIGHT_RING);
    let [thirteen, four] = [(200, 308), (625, 520)];
    screen.drag(thirteen, four);
    screen.wait_for_gold(MAIN_BUTTON);
    screen.click(MAIN_BUTTON);
    screen.wait_for_moves(1, 2);
    assert_eq!(screen.saved(1)["moves"].list()[..2], ["Black 54", "13/4"]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_position_is_opened_copied_and_pasted() {
    let screen = Screen::new();
    let _window = screen.open(OPENING_31);
    wait_until(|| screen.arrows() == [true, false]);
    screen.xdotool("mousemove 500 80 sleep 0.3 key --delay 300 ctrl+c sleep 0.5");
    screen.click(NEW_GAME);
    wait_until(|| screen.arrows() == [false, false]);
    screen.xdotool("key --delay 300 ctrl+v");
    wait_until(|| screen.arrows() == [true, false]);

    let [position, field] = [(900, 21), (600, 420)];
    for pixel in [NEW_GAME, position, field] {
        screen.click(pixel);
    }
    screen.xdotool("key --delay 300 ctrl+v sleep 0.5 key Return");
    wait_until(|| screen.arrows() == [true, false]);
    screen.wait_for_gold(EIGHT_RING);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_game_is_changed_in_the_window() {
    let [menu, chess, e2, e4] = [(1210, 21), (1190, 151), (505, 500), (508, 380)];
    let screen = Screen::new();
    let _window = screen.open("");
    screen.wait_for_gold(MAIN_BUTTON);
    screen.click(menu);
    screen.click(chess);
    wait_until(|| screen.colour((1200, 274))[0] < 100);
    screen.drag(e2, e4);
    screen.wait_for_moves(1, 1);
    assert_eq!(screen.saved(1)["moves"][0], "e4");
}

#[test]
fn what_cannot_be_compared_or_set_up_is_explained() {
    let sandbox = Sandbox::new("");
    let view = |options: &str| without_display(&sandbox, options);

    view("champion pubeval").ends(2, "`pubeval` is not a network");
    view(&OPENING_31.replace(":31:", ":71:")).ends(2, "its dice");
    view("AAAA/38AAAAAAA").ends(2, "not a possible position");
}
