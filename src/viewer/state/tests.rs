use std::time::Duration;

use super::*;
use crate::game::backgammon::{Backgammon, Move};
use crate::game::pong::Pong;
use crate::game::{Game, Playable, Side, Turn};
use crate::learn::tests::briefly_trained;
use crate::library::{HUMAN, Library, Setup};
use crate::play::{Table, load_player};
use crate::viewer::scene::{Entry, Viewable};

fn timeline() -> Timeline<Backgammon> {
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    Timeline::new(&Backgammon, &Table::new(&Backgammon, [&*pubeval, &*pubeval]).record(1, 0).unwrap())
}

fn judges() -> Judges {
    Judges { named: None, usual: "champion".into() }
}

fn live(first: &str, second: &str, seed: u64) -> LiveGame<Backgammon> {
    LiveGame::new(&Backgammon, Setup { players: [first.into(), second.into()], seed, has_cube: true })
        .unwrap()
}

fn tick(game: &mut LiveGame<Backgammon>, seconds: f32) -> crate::Result<()> {
    game.tick(seconds, 1.0)
}

fn tick_until<T>(subject: &mut T, tick: fn(&mut T, f32) -> crate::Result<()>, is_so: impl Fn(&T) -> bool) {
    for _ in 0..200_000 {
        if is_so(subject) {
            return;
        }
        tick(subject, 0.5).unwrap();
        std::thread::sleep(Duration::from_micros(100));
    }
    panic!("it never happened");
}

#[test]
fn a_replay_plays_pauses_and_ends_with_the_result() {
    let mut timeline = timeline();
    timeline.tick(5.0);
    assert_eq!((timeline.current_turn(), timeline.shown_state()), (0, &Backgammon.start()));
    timeline.play();
    timeline.tick(0.3);
    assert!(matches!(timeline.shot().action, Some((_, progress)) if 0.0 < progress && progress < 1.0));
    timeline.pause();
    timeline.tick(100.0);
    assert!(
        timeline.current_turn() == 1 && !timeline.is_playing() && timeline.shown_state().dice().is_some()
    );
    timeline.play();
    timeline.tick(1e4);
    assert!(timeline.is_at_end() && timeline.announcement().unwrap().contains("wins"));
}

#[test]
fn stepping_either_way_agrees_with_seeking() {
    let (mut stepped, mut sought) = (timeline(), timeline());
    let turns = stepped.turns();
    for (turn, forwards) in (1..=turns)
        .chain([turns])
        .map(|turn| (turn, true))
        .chain((0..turns).rev().chain([0]).map(|turn| (turn, false)))
    {
        if forwards {
            stepped.step_forward()
        } else {
            stepped.step_back()
        }
        stepped.tick(60.0);
        sought.seek(turn);
        assert_eq!((stepped.current_turn(), stepped.shown_state()), (turn, sought.shown_state()));
    }
}

#[test]
fn quick_steps_are_not_lost() {
    let mut timeline = timeline();
    for step in
        [Timeline::step_forward as fn(&mut _); 5].into_iter().chain([Timeline::step_back as fn(&mut _); 2])
    {
        step(&mut timeline);
        timeline.tick(0.01);
    }
    timeline.tick(60.0);
    assert_eq!(timeline.current_turn(), 3);
}

#[test]
fn two_programs_play_to_the_end_and_the_saved_game_replays() {
    let mut game = live("random", "pubeval", 1);
    let blocked = |game: &LiveGame<_>| game.announcement().is_some_and(|text| text.contains("cannot move"));
    tick_until(&mut game, tick, blocked);
    tick_until(&mut game, tick, LiveGame::is_over);
    assert!(game.announcement().unwrap().starts_with("Black wins"));

    let folder = tempfile::tempdir().unwrap();
    let mut autosave = Autosave::new(folder.path().into(), None, &live("random", "pubeval", 1));
    autosave.follow(&mut game).unwrap();
    let showing = Showing::Saved { folder: folder.path().into(), id: autosave.id.unwrap() };
    let reel = Replay::open(&Backgammon, showing, judges()).unwrap().reel;
    assert_eq!(
        (reel.timeline.moves(), &reel.details.players),
        (game.timeline.moves(), &["random", "pubeval"].map(String::from))
    );
}

#[test]
fn a_game_that_is_cut_off_resumes_with_its_clocks_and_its_dice() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), live("champion", "champion", 4));
    let mut autosave = Autosave::new(folder.path().into(), None, &game);
    while game.timeline.moves().len() < 31 {
        let moves = game.timeline.moves().len();
        tick_until(&mut game, tick, |game| game.timeline.moves().len() > moves);
        autosave.follow(&mut game).unwrap();
    }
    let (card, saved) =
        Library::open(folder.path()).unwrap().load(&Backgammon, autosave.id.unwrap()).unwrap();
    assert!(
        card == game.card
            && card.seconds.iter().all(|&seconds| seconds > 0.0)
            && card.details.date.len() == 10
    );
    let mut resumed = LiveGame::resume(&Backgammon, card, &saved.moves).unwrap();
    for game in [&mut game, &mut resumed] {
        tick_until(game, tick, LiveGame::is_over);
    }
    assert_eq!(resumed.timeline.moves(), game.timeline.moves());
    assert!(game.timeline.moves().contains(&Move::Double));
}

#[test]
fn a_person_can_double_and_the_other_must_answer() {
    let mut game = live(HUMAN, HUMAN, 3);
    let opening = Backgammon.import("Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 13/7 8/7\n").remove(0).moves;
    game = LiveGame::resume(&Backgammon, game.card, &opening).unwrap();
    assert_eq!(game.cube_actions(), [Move::Double]);
    game.play(Move::Double);
    tick_until(&mut game, tick, |game| game.cube_actions() == [Move::Take, Move::Drop]);
    game.play(Move::Take);
    tick_until(&mut game, tick, LiveGame::can_roll);
    assert_eq!((game.cube_actions(), game.timeline.last_state().cube().owner), (vec![], Some(Side::Second)));
}

#[test]
fn pong_is_played_to_five_and_follows_the_keys() {
    let names = [HUMAN, "tracker"].map(String::from);
    let mut arcade = Arcade::new(&Pong::default(), Pong::CONTROLS.unwrap(), &names, 1).unwrap();
    arcade.tick(5.0, [1, 0]).unwrap();
    assert!(arcade.timeline.moves().is_empty());
    arcade.is_running = true;
    // The serve takes 0.7 seconds, and then the paddle goes 3 for each tick of 0.01.
    arcade.tick(0.7 + 0.19, [-1, 0]).unwrap();
    assert_eq!(arcade.timeline.last_state().paddles[0], 150 - 3 * 20);
    for _ in 0..2000 {
        arcade.tick(0.05, [-1, 0]).unwrap();
    }
    assert!(arcade.score[1] == WINNING_SCORE && arcade.winner() == Some(Side::Second) && !arcade.is_running);
}

#[test]
fn a_match_file_replays_game_by_game_and_blunder_by_blunder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.mat");
    let game = "Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 24/18 24/23\n 2) 61: 13/7* 8/7  42: bar/21 6/4\n";
    std::fs::write(&path, game.repeat(2)).unwrap();
    let mut replay = Replay::open(&Backgammon, Showing::file(path), judges()).unwrap();
    let jump = |_| {
        replay.reel.next_blunder();
        replay.reel.timeline.current_turn()
    };
    assert_eq!([(); 3].map(jump), [2, 4, 2]);
    replay.next_game();
    tick_until(&mut replay, Replay::tick, |replay| replay.reel.place == "game 2 of 2");
}

#[test]
fn a_person_is_waited_for_and_can_follow_hints_to_the_end() {
    let mut game = live("pubeval", HUMAN, 2);
    game.tick(100.0, 1.0).unwrap();
    assert!(game.can_roll() && game.timeline.moves().is_empty());
    while !game.is_over() {
        game.proceed();
        if game.entry.is_some() {
            assert_eq!(Backgammon.turn(game.timeline.last_state()), Turn::Decide(Side::Second));
            assert!(
                game.entry.as_ref().unwrap().finished().is_none(),
                "an empty entry must not end the turn"
            );
            game.ask_hint("pubeval".into());
            tick_until(&mut game, tick, |game| game.hint.is_some());
            game.play(game.hint.as_ref().unwrap().choices[0].mv);
        }
        tick_until(&mut game, tick, |game| game.can_roll() || game.entry.is_some() || game.is_over());
    }
    // With pubeval as the advisor, this is the game that pubeval plays against itself on these dice.
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    assert_eq!(game.timeline.moves(), Table::new(&Backgammon, [&*pubeval, &*pubeval]).record(2, 0).unwrap());
}

#[test]
fn an_aborted_game_goes_no_further() {
    let mut game = live("random", "random", 3);
    tick_until(&mut game, tick, |game| game.timeline.turns() > 2);
    game.abort();
    let moves = game.timeline.moves().len();
    for _ in 0..50 {
        game.tick(1.0, 1.0).unwrap();
    }
    game.roll();
    assert!(game.is_over() && game.timeline.moves().len() == moves);
}

#[test]
fn a_bare_checkpoint_plays_fresh_games_and_judges_its_own_moves_best() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.safetensors");
    briefly_trained().save(&path).unwrap();
    let mut replay = Replay::open(&Backgammon, Showing::Checkpoint { path, game: 1 }, judges()).unwrap();
    let reel = &replay.reel;
    assert!(
        (1..)
            .zip(&reel.opinions)
            .all(|(turn, opinion)| opinion.choices[0].1.mv == reel.timeline.turn(turn).2)
    );
    let Turn::Over(points) = Backgammon.turn(reel.timeline.last_state()) else {
        panic!("the game is unfinished")
    };
    assert_eq!(reel.opinions.last().unwrap().win, Some(if points > 0 { 1.0 } else { 0.0 }));
    let first = reel.timeline.moves().to_vec();
    tick_until(&mut replay, Replay::tick, |replay| replay.reel.timeline.moves() != first);
}

#[test]
fn training_leaves_an_opponent_and_a_run_and_cancelling_keeps_the_old_ones() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataFolder { folder: folder.path().into() };
    assert_eq!(data.opponent(), None);
    let mut training = Training::start(&Backgammon, &data, 3, 8, 1).unwrap();
    let entry = training.task.wait().unwrap().unwrap().unwrap();
    assert_eq!((training.progress().games, training.progress().curve.len()), (3, 4));
    assert_eq!(live(HUMAN, &data.opponent().unwrap(), 1).card.details.players[1], "your AI");

    let mut replay = Replay::open(&Backgammon, Showing::run(entry), judges()).unwrap();
    assert!(!replay.reel.is_fresh && replay.reel.advisor.ends_with("3 games"));
    let Showing::Run { checkpoint, .. } = &mut replay.showing else { unreachable!() };
    *checkpoint = 0;
    replay.reload();
    tick_until(&mut replay, Replay::tick, |replay| replay.reel.advisor.ends_with(" 0 games"));

    let opponent = std::fs::read(data.opponent_path()).unwrap();
    let mut endless = Training::start(&Backgammon, &data, 1_000_000_000, 8, 2).unwrap();
    tick_until(&mut endless, |_, _| Ok(()), |training| training.progress().games > 0);
    endless.cancel();
    assert!(endless.task.wait().unwrap().unwrap().is_none());
    assert_eq!(std::fs::read(data.opponent_path()).unwrap(), opponent);
    assert_eq!(RunEntry::find(folder.path(), "backgammon").unwrap().len(), 1);
}
