use std::time::Duration;

use tdlab_core::Stream;
use tdlab_core::game::{Game, Playable, Side, Turn};
use tdlab_games::backgammon::samples::briefly_trained;
use tdlab_games::backgammon::{Backgammon, Move};
use tdlab_games::pong::Pong;
use tdlab_play::{Table, load_player};

use super::*;
use crate::library::{HUMAN, Library, Setup};
use crate::scene::{Entry, Viewable};

fn timeline() -> Timeline<Backgammon> {
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    Timeline::new(
        &Backgammon,
        &Table::new(&Backgammon, [&*pubeval, &*pubeval])
            .record(1, 0)
            .unwrap(),
    )
}

fn judges() -> Judges {
    Judges {
        named: None,
        usual: "champion".into(),
    }
}

fn live(first: &str, second: &str, seed: u64) -> LiveGame<Backgammon> {
    LiveGame::new(
        &Backgammon,
        Setup {
            players: [first.into(), second.into()],
            seed,
            has_cube: true,
        },
        Backgammon.start(),
    )
    .unwrap()
}

fn tick(game: &mut LiveGame<Backgammon>, seconds: f32) -> tdlab_core::Result<()> {
    game.tick(seconds, 1.0)
}

fn tick_until<T>(
    subject: &mut T,
    tick: fn(&mut T, f32) -> tdlab_core::Result<()>,
    is_so: impl Fn(&T) -> bool,
) {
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
    assert_eq!(
        (timeline.current_turn(), timeline.shown_state()),
        (0, &Backgammon.start())
    );
    timeline.play();
    timeline.tick(0.3);
    assert!(
        matches!(timeline.shot().action, Some((_, progress)) if 0.0 < progress && progress < 1.0)
    );
    timeline.pause();
    timeline.tick(100.0);
    assert!(
        timeline.current_turn() == 1
            && !timeline.is_playing()
            && timeline.shown_state().dice().is_some()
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
        assert_eq!(
            (stepped.current_turn(), stepped.shown_state()),
            (turn, sought.shown_state())
        );
    }
}

#[test]
fn quick_steps_are_not_lost() {
    let mut timeline = timeline();
    for step in [Timeline::step_forward as fn(&mut _); 5]
        .into_iter()
        .chain([Timeline::step_back as fn(&mut _); 2])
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
    let blocked = |game: &LiveGame<_>| {
        game.announcement()
            .is_some_and(|text| text.contains("cannot move"))
    };
    tick_until(&mut game, tick, blocked);
    tick_until(&mut game, tick, LiveGame::is_over);
    assert!(game.announcement().unwrap().starts_with("Black wins"));

    let folder = tempfile::tempdir().unwrap();
    let mut autosave = Autosave::new(folder.path().into(), None, &live("random", "pubeval", 1));
    autosave.follow(&mut game).unwrap();
    let showing = Showing::Saved {
        folder: folder.path().into(),
        id: autosave.id.unwrap(),
    };
    let reel = Replay::open(&Backgammon, showing, judges()).unwrap().reel;
    assert_eq!(
        (reel.timeline.moves(), &reel.details.players),
        (
            game.timeline.moves(),
            &["random", "pubeval"].map(String::from)
        )
    );
}

#[test]
fn a_game_that_is_cut_off_resumes_with_its_clocks_and_its_dice() {
    let (folder, mut game) = (
        tempfile::tempdir().unwrap(),
        live("champion", "champion", 4),
    );
    let mut autosave = Autosave::new(folder.path().into(), None, &game);
    while game.timeline.moves().len() < 31 {
        let moves = game.timeline.moves().len();
        tick_until(&mut game, tick, |game| game.timeline.moves().len() > moves);
        autosave.follow(&mut game).unwrap();
    }
    let (card, saved) = Library::open(folder.path())
        .unwrap()
        .load(&Backgammon, autosave.id.unwrap())
        .unwrap();
    assert!(
        card == game.card
            && card.seconds.iter().all(|&seconds| seconds > 0.0)
            && card.details.date.len() == 10
    );
    let mut resumed =
        LiveGame::resume(&Backgammon, card, saved.start(&Backgammon), &saved.moves).unwrap();
    for game in [&mut game, &mut resumed] {
        tick_until(game, tick, LiveGame::is_over);
    }
    assert_eq!(resumed.timeline.moves(), game.timeline.moves());
    assert!(game.timeline.moves().contains(&Move::Double));
}

#[test]
fn a_person_can_double_and_the_other_must_answer() {
    let mut game = live(HUMAN, HUMAN, 3);
    let opening = Backgammon
        .import("Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 13/7 8/7\n")
        .remove(0)
        .moves;
    game = LiveGame::resume(&Backgammon, game.card, Backgammon.start(), &opening).unwrap();
    assert_eq!(game.cube_actions(), [Move::Double]);
    game.play(Move::Double);
    tick_until(&mut game, tick, |game| {
        game.cube_actions() == [Move::Take, Move::Drop]
    });
    game.play(Move::Take);
    tick_until(&mut game, tick, LiveGame::can_roll);
    assert_eq!(
        (game.cube_actions(), game.timeline.last_state().cube().owner),
        (vec![], Some(Side::Second))
    );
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
    assert!(
        arcade.score[1] == WINNING_SCORE
            && arcade.winner() == Some(Side::Second)
            && !arcade.is_running
    );
}

#[test]
fn a_match_file_replays_game_by_game_and_blunder_by_blunder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.mat");
    let game = "Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 24/18 24/23\n 2) 61: 13/7* 8/7  42: bar/21 6/4\n";
    std::fs::write(&path, game.repeat(2)).unwrap();
    let mut replay = Replay::open(&Backgammon, Showing::file(path), judges()).unwrap();
    let jump = |_| {
        replay.reel.next_notable();
        let (_, state, played) = replay
            .reel
            .timeline
            .turn(replay.reel.timeline.current_turn());
        let [best, shown] = replay.reel.rival_moves().unwrap();
        assert!(replay.reel.timeline.shown_state() == state && shown == played && best != played);
        replay.reel.timeline.current_turn()
    };
    assert_eq!([(); 3].map(jump), [2, 4, 2]);
    replay.next_game();
    tick_until(&mut replay, Replay::tick, |replay| {
        replay.reel.place == "game 2 of 2"
    });
}

#[test]
fn a_person_is_waited_for_and_can_follow_hints_to_the_end() {
    let mut game = live("pubeval", HUMAN, 2);
    game.tick(100.0, 1.0).unwrap();
    assert!(game.can_roll() && game.timeline.moves().is_empty());
    while !game.is_over() {
        game.proceed();
        if game.entry.is_some() {
            assert_eq!(
                Backgammon.turn(game.timeline.last_state()),
                Turn::Decide(Side::Second)
            );
            assert!(
                game.entry.as_ref().unwrap().finished().is_none(),
                "an empty entry must not end the turn"
            );
            game.ask_hint("pubeval".into());
            tick_until(&mut game, tick, |game| game.hint.is_some());
            let Advice::Moves(choices) = &game.hint.as_ref().unwrap().advice else {
                panic!("it has rolled")
            };
            game.play(choices[0].mv);
        }
        tick_until(&mut game, tick, |game| {
            game.can_roll() || game.entry.is_some() || game.is_over()
        });
    }
    // With pubeval as the advisor, this is the game that pubeval plays against itself on these
    // dice.
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    assert_eq!(
        game.timeline.moves(),
        Table::new(&Backgammon, [&*pubeval, &*pubeval])
            .record(2, 0)
            .unwrap()
    );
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
    let mut replay =
        Replay::open(&Backgammon, Showing::Checkpoint { path, game: 1 }, judges()).unwrap();
    let reel = &replay.reel;
    assert!(
        (1..)
            .zip(&reel.opinions)
            .all(|(turn, opinion)| opinion.choices[0].1.mv == reel.timeline.turn(turn).2)
    );
    let Turn::Over(points) = Backgammon.turn(reel.timeline.last_state()) else {
        panic!("the game is unfinished")
    };
    assert_eq!(
        reel.opinions.last().unwrap().win,
        Some(if points > 0 { 1.0 } else { 0.0 })
    );
    let first = reel.timeline.moves().to_vec();
    tick_until(&mut replay, Replay::tick, |replay| {
        replay.reel.timeline.moves() != first
    });
}

fn settings(games: u64) -> Settings {
    Settings {
        games,
        hidden: 8,
        ..Settings::usual::<Backgammon>().unwrap()
    }
}

/// A run of three games, with a checkpoint after each.
fn trained(data: &DataFolder) -> RunEntry {
    Training::start(&Backgammon, data, &settings(3), 1)
        .unwrap()
        .task
        .wait()
        .unwrap()
        .unwrap()
        .unwrap()
}

#[test]
fn training_leaves_an_opponent_and_a_run_and_cancelling_keeps_the_old_ones() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataFolder {
        folder: folder.path().into(),
    };
    assert_eq!(data.opponent(), None);
    let chosen = Settings {
        rule: "traces".into(),
        lambda: 0.55,
        alpha: 0.16,
        ..settings(3)
    };
    let mut training = Training::start(&Backgammon, &data, &chosen, 1).unwrap();
    let entry = training.task.wait().unwrap().unwrap().unwrap();
    assert_eq!(
        (training.progress().games, training.progress().curve.len()),
        (3, 4)
    );
    let learner = &entry.run.config.learner;
    assert_eq!((&*learner.method, learner.lambda), ("traces", 0.55));
    assert_eq!((learner.alpha, learner.final_alpha), (0.16, Some(0.008)));
    assert_eq!(
        live(HUMAN, &data.opponent().unwrap(), 1)
            .card
            .details
            .players[1],
        "your AI"
    );
    let standing = data.opponent_standing("backgammon");
    assert!(standing == entry.standing() && standing.unwrap().ends_with("against pubeval"));

    let mut replay = Replay::open(&Backgammon, Showing::run(entry), judges()).unwrap();
    assert!(!replay.reel.is_fresh && replay.reel.advisor.ends_with("3 games"));
    assert!(replay.showing.cursors()[0].go_to(0));
    replay.reload();
    tick_until(&mut replay, Replay::tick, |replay| {
        replay.reel.advisor.ends_with(" 0 games")
    });

    let opponent = std::fs::read(data.opponent_path()).unwrap();
    let mut endless = Training::start(&Backgammon, &data, &settings(1_000_000_000), 2).unwrap();
    tick_until(
        &mut endless,
        |_, _| Ok(()),
        |training| training.progress().games > 0,
    );
    endless.cancel();
    assert!(endless.task.wait().unwrap().unwrap().is_none());
    assert_eq!(std::fs::read(data.opponent_path()).unwrap(), opponent);
    assert_eq!(
        RunEntry::find(folder.path(), "backgammon").unwrap().len(),
        1
    );
}

#[test]
fn a_replay_goes_on_to_a_checkpoint_that_its_run_adds() {
    let folder = tempfile::tempdir().unwrap();
    let entry = trained(&DataFolder {
        folder: folder.path().into(),
    });
    let (newest, aside) = (
        entry.run.folder.checkpoint_path(3),
        folder.path().join("aside"),
    );
    std::fs::rename(&newest, &aside).unwrap();
    let earlier = RunEntry {
        checkpoints: entry.run.folder.checkpoints().unwrap(),
        ..entry
    };
    let [mut following, mut staying] = [(); 2]
        .map(|()| Replay::open(&Backgammon, Showing::run(earlier.clone()), judges()).unwrap());
    staying.showing.cursors()[0].go_to(1);
    std::fs::rename(&aside, &newest).unwrap();

    let mut watcher = Watcher::default();
    watcher.watch(folder.path());
    let runs = std::iter::repeat_with(|| watcher.tick(1.0, "backgammon"))
        .flatten()
        .next()
        .unwrap();
    following.refresh(&runs);
    staying.refresh(&runs);
    assert!(
        following.is_behind()
            && following.reel.advisor.ends_with("2 games")
            && !staying.is_behind()
    );
    tick_until(&mut following, Replay::tick, |replay| {
        replay.reel.advisor.ends_with("3 games")
    });
}

#[test]
fn a_newer_checkpoint_takes_over_the_game_on_the_board() {
    let folder = tempfile::tempdir().unwrap();
    let run = trained(&DataFolder {
        folder: folder.path().into(),
    })
    .run
    .folder;
    let mut exhibition = Exhibition::new(&Backgammon, run.clone());
    while exhibition.timeline.current_turn() < 5 {
        exhibition.tick(0.5, 1.0, 0);
    }
    let before = exhibition.timeline.moves().to_vec();
    while exhibition.games != Some(3) {
        exhibition.tick(0.0, 1.0, 3);
    }
    let (timeline, (kept, _)) = (&exhibition.timeline, exhibition.timeline.ahead_by(0.0));
    assert!(
        timeline.moves()[..kept] == before[..kept]
            && timeline.current_turn() == 5
            && timeline.is_playing()
    );
    let mut newest = Advisor::named(&Backgammon, run.checkpoint_path(3).to_str().unwrap()).unwrap();
    for (_, state, played) in (8..=timeline.turns()).map(|turn| timeline.turn(turn)) {
        let ranked = newest.rank(state, None).unwrap();
        assert!(
            ranked[0].score
                - ranked
                    .iter()
                    .find(|choice| choice.mv == played)
                    .unwrap()
                    .score
                < 1e-3
        );
    }
}

#[test]
fn two_networks_disagree_where_their_own_choices_differ() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weak.safetensors");
    briefly_trained().save(&path).unwrap();
    let contenders =
        [&*path, "champion".as_ref()].map(|path| Contender::locate(&Backgammon, path).unwrap());
    let mut players = contenders
        .each_ref()
        .map(|each| load_player(&Backgammon, &each.player()).unwrap());
    let mut replay =
        Replay::open(&Backgammon, Showing::pair(contenders, 1).unwrap(), judges()).unwrap();
    let reel = &mut replay.reel;
    let (mut expected, mut moves) = (Vec::new(), Vec::new());
    for turn in 1..=reel.timeline.turns() {
        let (_, state, _) = reel.timeline.turn(turn);
        Backgammon.moves(state, &mut moves);
        let own = players
            .each_mut()
            .map(|player| player.choose(state, &moves, &mut Stream::from_seed(1)));
        let own = own.map(|index| moves[index.unwrap()]);
        expected.extend((own[0] != own[1]).then_some((turn, own, *state)));
    }
    assert!(expected.len() > 5 && expected.len() == reel.notable_turns().len());
    for (turn, own, state) in expected {
        reel.next_notable();
        assert_eq!(
            (reel.timeline.current_turn(), reel.rival_moves()),
            (turn, Some(own))
        );
        assert_eq!(reel.timeline.shot().next(&Backgammon), state);
    }
    // The judge is the second contender.
    let comparison = reel.comparison.as_ref().unwrap();
    assert!(comparison.losses()[0] > 0.1 && comparison.losses()[1] == 0.0);
    assert!(
        comparison.wins[0] != comparison.wins[1]
            && comparison.wins[0].len() == reel.timeline.turns()
    );

    let opening_roll = reel.timeline.moves()[0];
    assert_eq!(reel.details.players, ["weak", "champion"]);
    replay.next_game();
    tick_until(&mut replay, Replay::tick, |replay| {
        replay.reel.details.players == ["champion", "weak"]
    });
    assert_eq!(replay.reel.timeline.moves()[0], opening_roll);
}

#[test]
fn a_network_never_disagrees_with_itself() {
    let contenders = [(); 2].map(|()| Contender::Named("champion".into()));
    for seed in 0..5 {
        let showing = Showing::pair(contenders.clone(), seed).unwrap();
        let reel = Replay::open(&tdlab_games::pentagame::Pentagame, showing, judges())
            .unwrap()
            .reel;
        assert!(reel.timeline.turns() > 10 && reel.notable_turns().is_empty());
    }
}

#[test]
fn a_run_that_is_named_twice_meets_its_early_self() {
    let folder = tempfile::tempdir().unwrap();
    let entry = trained(&DataFolder {
        folder: folder.path().into(),
    });
    let configuration = entry.run.folder.path.parent().unwrap();
    let contenders = [configuration; 2].map(|path| Contender::locate(&Backgammon, path).unwrap());
    let reel = Replay::open(&Backgammon, Showing::pair(contenders, 1).unwrap(), judges())
        .unwrap()
        .reel;
    assert_eq!(
        reel.comparison.unwrap().titles,
        ["after 1 games", "after 3 games"]
    );
}

#[test]
fn an_experiments_configurations_are_ranked_and_one_must_be_named() {
    let study = std::path::Path::new("checkpoints/published/lambda-study");
    let runs = RunEntry::find(study, "backgammon").unwrap();
    let finals = runs
        .chunk_by(|a, b| a.group == b.group)
        .filter(|seeds| !seeds[0].group.contains("tuning"));
    let lambdas: Vec<f64> = finals
        .map(|seeds| seeds[0].run.config.learner.lambda)
        .collect();
    assert_eq!(lambdas, [0.0, 0.3, 0.5, 0.7, 0.9, 1.0]);
    let one = RunEntry::find(&study.join("alpha=1,lambda=0"), "backgammon").unwrap();
    assert_eq!((&*one[0].group, one[0].seeds), (&*runs[0].group, 10));
    let refusal = Contender::locate(&Backgammon, study)
        .err()
        .unwrap()
        .to_string();
    assert!(refusal.contains("several configurations"), "{refusal}");
}

#[test]
fn a_pasted_position_is_played_on_and_its_cube_hint_has_equities() {
    // Two checkers on the 5 and 2 points come off in 19 rolls of 36, and otherwise the opponent
    // wins.
    let pasted = "a diagram\nAQAAiAAAAAAAAA and more";
    let state = Backgammon.read_id(pasted).unwrap().unwrap();
    let setup = Setup {
        players: [HUMAN.into(), "champion".into()],
        seed: 1,
        has_cube: true,
    };
    let mut game = LiveGame::new(&Backgammon, setup, state).unwrap();
    game.ask_hint("champion@2".into());
    game.wait_for_hint().unwrap();
    let Advice::Cube(Some(equities)) = game.hint.as_ref().unwrap().advice else {
        panic!("it has not rolled")
    };
    assert!(
        (equities.no_double - 2.0 / 36.0).abs() < 1e-5
            && (equities.taken - 4.0 / 36.0).abs() < 1e-5
    );
    let from_gnubg = "misunderstands\n GNU Backgammon  Position ID: 4HPwATDgc/ABMA\n   Match ID   : cIkFAAAAAAAE\n";
    assert_eq!(
        Backgammon.read_id(from_gnubg).unwrap().unwrap().dice(),
        "31".parse().ok()
    );
    let doubled = Backgammon
        .read_id("XGID=-b----E-C---eE---c-e----B-:0:0:1:D:0:0:0:0:10")
        .unwrap()
        .unwrap();
    assert!(doubled.is_doubled() && Backgammon.turn(&doubled) == Turn::Decide(Side::First));
    assert!(
        Backgammon.read_id("no position").is_none()
            && Backgammon.read_id("XGID=-").unwrap().is_err()
    );
}

#[test]
fn a_match_goes_on_game_by_game_and_exports_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let setup = Setup {
        players: ["champion".into(), "champion".into()],
        seed: 1,
        has_cube: true,
    };
    let mut next = LiveGame::new(&Backgammon, setup, Backgammon.start_of_match(5).unwrap()).ok();
    let (mut games, mut last_words) = (Vec::new(), None);
    while let Some(mut game) = next {
        let mut autosave = Autosave::new(folder.path().into(), None, &game);
        tick_until(&mut game, tick, LiveGame::is_over);
        autosave.follow(&mut game).unwrap();
        games.push(
            Library::open(folder.path())
                .unwrap()
                .load(&Backgammon, autosave.id.unwrap())
                .unwrap()
                .1,
        );
        last_words = game.announcement();
        next = game.next_in_match(games.len() as u64 + 1).unwrap();
    }
    assert!(games.len() > 1 && last_words.unwrap().ends_with("and the match"));
    let text = Backgammon.export(&games).unwrap();
    assert_eq!(
        [
            text.matches("5 point match").count(),
            text.matches("and the match").count()
        ],
        [1, 1],
        "{text}"
    );
    for (ours, read) in games.iter().zip(Backgammon.import(&text)) {
        assert_eq!(
            (read.end(&Backgammon), read.problem),
            (ours.end(&Backgammon), None)
        );
    }
}
