//! Which games of a match count, against its recorded games.

use std::collections::HashSet;

use tdlab_core::{Result, Stream};
use tdlab_games::pong::Pong;
use tdlab_games::ultimate::{Position, Ultimate};

use crate::{Match, MatchResult, Player, Table, load_player};

type Players<'a> = [&'a dyn Player<Ultimate>; 2];
/// The moves of both games, and the first player's points in both.
type Pair = ([Vec<u8>; 2], i32);

fn series(players: Players<'_>, opening: u32, pairs: u64) -> Match<'_, Ultimate> {
    let series = Match::new(&Ultimate, players).games(2 * pairs);
    series.random_opening(opening)
}

/// The pairs of the same [`series`].
fn recorded(players: Players, opening: u32, pairs: u64) -> Vec<Pair> {
    let mut table = Table::new(&Ultimate, players);
    table.opening = opening;
    let mut play = |number| {
        let mut moves = Vec::new();
        let points = table.play(1, number, &mut |_, mv| moves.push(mv)).unwrap();
        table.players.swap(0, 1);
        (moves, points)
    };
    let pair = |number| {
        let [(first, won), (second, lost)] = [play(number), play(number)];
        ([first, second], won - lost)
    };
    (0..pairs).map(pair).collect()
}

fn distinct(pairs: &[Pair]) -> HashSet<&Pair> {
    pairs.iter().collect()
}

#[track_caller]
fn assert_rests_on<'a>(result: MatchResult, pairs: impl IntoIterator<Item = &'a Pair>) {
    let points: Vec<i32> = pairs.into_iter().map(|&(_, points)| points).collect();
    let games = 2 * points.len() as u64;
    assert_eq!((result.games, 2 * result.raw.score.count()), (games, games));
    let mean = f64::from(points.iter().sum::<i32>()) / games as f64;
    assert!((result.raw.points.mean() - mean).abs() < 1e-9);
}

/// Plays the last legal move.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Always,
    /// One time in ten, it opens a game with the first move instead.
    Mostly,
}

impl Player<Ultimate> for Last {
    fn scores(&mut self, _: &Position, moves: &[u8]) -> Result<Vec<f32>> {
        Ok(moves.iter().copied().map(f32::from).collect())
    }

    fn choose(&mut self, _: &Position, moves: &[u8], stream: &mut Stream) -> Result<usize> {
        let strays = stream.below(10) == 0 && *self == Self::Mostly && moves.len() == 81;
        Ok(if strays { 0 } else { moves.len() - 1 })
    }

    fn fork(&self) -> Box<dyn Player<Ultimate>> {
        Box::new(*self)
    }
}

#[test]
fn players_without_chance_have_each_opening_count_once() {
    let champion = load_player(&Ultimate, "champion").unwrap();
    let players: Players = [&*champion, &Last::Always];
    for opening in [0, 1, 2] {
        let result = series(players, opening, 150).in_parallel().play().unwrap();
        let pairs = recorded(players, opening, 150);
        assert!(result.repeats > 0 && result.played() == 300);
        assert_rests_on(result, distinct(&pairs));
        if opening > 0 {
            let for_means = series(players, opening, 150).for_means_alone();
            assert_rests_on(for_means.play().unwrap(), &pairs);
        }
    }
}

#[test]
fn games_that_a_random_player_brings_back_all_count() {
    let players: Players = [&Last::Mostly, &Last::Always];
    let pairs = recorded(players, 0, 100);
    assert_eq!(distinct(&pairs).len(), 2);
    assert_rests_on(series(players, 0, 100).play().unwrap(), &pairs);
}

#[test]
fn a_player_that_remembers_has_its_settled_games_count_once() {
    let learning = || load_player(&Ultimate, "learning").unwrap();
    let (one, another) = (learning(), learning());
    let result = series([&*one, &Last::Always], 0, 200).play().unwrap();
    assert!(result.repeats > 0);
    let pairs = recorded([&*another, &Last::Always], 0, 200);
    assert_rests_on(result, distinct(&pairs));
}

#[test]
fn no_serve_of_pong_counts_twice() {
    let game = Pong::default();
    let [a, b] = ["tracker", "tracker-2"].map(|name| load_player(&game, name).unwrap());
    let series = || Match::new(&game, [&*a, &*b]).for_means_alone();
    let mut expected = series().games(32).play().unwrap();
    expected.repeats = 18;
    assert_eq!(series().games(50).play().unwrap(), expected);
}
