//! Which games of a match count, against its recorded games.

use std::collections::HashSet;

use tdlab_core::game::Player;
use tdlab_core::{Result, Stream};
use tdlab_games::pong::Pong;
use tdlab_games::ultimate::{Position, Ultimate};

use crate::{Match, MatchResult, Table, load_player};

/// The moves of each pair of games, and the first player's points in both.
fn recorded(
    players: [&dyn Player<Ultimate>; 2],
    opening: u32,
    pairs: u64,
) -> Vec<([Vec<u8>; 2], i32)> {
    let mut table = Table {
        opening,
        ..Table::new(&Ultimate, players)
    };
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

#[track_caller]
fn assert_rests_on(result: &MatchResult, pairs: impl IntoIterator<Item = ([Vec<u8>; 2], i32)>) {
    let points: Vec<i32> = pairs.into_iter().map(|(_, points)| points).collect();
    let games = 2 * points.len() as u64;
    assert_eq!((result.games, 2 * result.raw.score.count()), (games, games));
    assert!(
        (result.raw.points.mean() - f64::from(points.iter().sum::<i32>()) / games as f64).abs()
            < 1e-9
    );
}

/// Plays the last legal move. If it tosses a coin, its first move of a game may be the first
/// instead.
struct Last {
    tosses_a_coin: bool,
}

impl Player<Ultimate> for Last {
    fn scores(&mut self, _: &Position, moves: &[u8]) -> Result<Vec<f32>> {
        Ok(moves.iter().copied().map(f32::from).collect())
    }

    fn choose(&mut self, _: &Position, moves: &[u8], stream: &mut Stream) -> Result<usize> {
        let is_heads = stream.below(10) == 0;
        Ok(if self.tosses_a_coin && is_heads && moves.len() == 81 {
            0
        } else {
            moves.len() - 1
        })
    }

    fn fork(&self) -> Box<dyn Player<Ultimate>> {
        Box::new(Self { ..*self })
    }
}

#[test]
fn players_without_chance_have_each_opening_count_once() {
    let champion = load_player(&Ultimate, "champion").unwrap();
    let players: [&dyn Player<Ultimate>; 2] = [
        &*champion,
        &Last {
            tosses_a_coin: false,
        },
    ];
    for opening in [0, 1, 2] {
        let series = || {
            Match::new(&Ultimate, players)
                .games(300)
                .random_opening(opening)
        };
        let (result, pairs) = (
            series().in_parallel().play().unwrap(),
            recorded(players, opening, 150),
        );
        assert!(result.repeats > 0 && result.played() == 300);
        assert_rests_on(&result, HashSet::<_>::from_iter(pairs.clone()));
        if opening > 0 {
            assert_rests_on(&series().for_means_alone().play().unwrap(), pairs);
        }
    }
}

#[test]
fn games_that_a_random_player_brings_back_all_count() {
    let players: [&dyn Player<Ultimate>; 2] = [
        &Last {
            tosses_a_coin: true,
        },
        &Last {
            tosses_a_coin: false,
        },
    ];
    let pairs = recorded(players, 0, 100);
    assert_eq!(HashSet::<_>::from_iter(pairs.clone()).len(), 2);
    assert_rests_on(
        &Match::new(&Ultimate, players)
            .games(200)
            .random_opening(0)
            .play()
            .unwrap(),
        pairs,
    );
}

#[test]
fn a_player_that_remembers_has_its_settled_games_count_once() {
    let last = Last {
        tosses_a_coin: false,
    };
    let learning = || load_player(&Ultimate, "learning").unwrap();
    let result = Match::new(&Ultimate, [&*learning(), &last])
        .games(400)
        .random_opening(0)
        .play()
        .unwrap();
    assert!(result.repeats > 0);
    assert_rests_on(
        &result,
        HashSet::<_>::from_iter(recorded([&*learning(), &last], 0, 200)),
    );
}

#[test]
fn no_serve_of_pong_counts_twice() {
    let game = Pong::default();
    let [a, b] = ["tracker", "tracker-2"].map(|name| load_player(&game, name).unwrap());
    let series = |games| {
        Match::new(&game, [&*a, &*b])
            .games(games)
            .for_means_alone()
            .play()
            .unwrap()
    };
    assert_eq!(
        series(50),
        MatchResult {
            repeats: 18,
            ..series(32)
        }
    );
}
