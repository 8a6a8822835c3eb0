//! What a player is, the players that need no network, and the names that users give them.

use std::path::Path;

use super::NetPlayer;
use crate::error::refuse;
use crate::game::{Baseline, Game, Playable};
use crate::net::Checkpoint;
use crate::random::Purpose;
use crate::{Result, Stream};

/// Anything that picks moves. It is only asked in states where a side is to decide.
pub trait Player<G: Game>: Send + Sync {
    /// A score for each of `moves`; higher is better for the side to decide.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<f32>;

    /// The index of the move to play: by default the first with the top score. Randomness must come from `stream`.
    fn choose(&mut self, state: &G::State, moves: &[G::Move], _stream: &mut Stream) -> usize {
        first_best(self.scores(state, moves))
    }

    /// A copy for another thread.
    fn fork(&self) -> Box<dyn Player<G>>;
}

fn first_best(scores: impl IntoIterator<Item = f32>) -> usize {
    let better = |best: (usize, f32), next: (usize, f32)| if next.1 > best.1 { next } else { best };
    scores.into_iter().enumerate().fold((0, f32::NEG_INFINITY), better).0
}

/// Picks uniformly among the legal moves.
struct RandomPlayer;

impl<G: Game> Player<G> for RandomPlayer {
    fn scores(&mut self, _: &G::State, moves: &[G::Move]) -> Vec<f32> {
        vec![0.0; moves.len()]
    }

    fn choose(&mut self, _: &G::State, moves: &[G::Move], stream: &mut Stream) -> usize {
        stream.below(moves.len())
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(Self)
    }
}

#[derive(Clone)]
struct BaselinePlayer<G: Game> {
    game: G,
    score: Baseline<G>,
}

impl<G: Game> Player<G> for BaselinePlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<f32> {
        moves.iter().map(|&mv| (self.score)(&self.game, state, mv)).collect()
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}

/// The player called `name`: `random`, one of the game's baselines, or the path of a checkpoint or run folder.
pub fn load_player<G: Playable>(game: &G, name: &str) -> Result<Box<dyn Player<G>>> {
    let bare = without_look_ahead(name)?;
    let baselines = game.baselines();
    if bare.eq_ignore_ascii_case("random") {
        Ok(Box::new(RandomPlayer))
    } else if let Some(&(_, score)) = baselines.iter().find(|(known, _)| bare.eq_ignore_ascii_case(known)) {
        Ok(Box::new(BaselinePlayer { game: game.clone(), score }))
    } else if Path::new(bare).exists() {
        Ok(Box::new(load_net(game, name)?))
    } else {
        let names: String = baselines.iter().map(|(known, _)| format!("{known}, ")).collect();
        refuse!("unknown player `{name}`: give random, {names}or the path of a checkpoint or run folder")
    }
}

/// [`load_player`] for jobs that need a network's estimates.
pub(crate) fn load_net<G: Playable>(game: &G, name: &str) -> Result<NetPlayer<G>> {
    Ok(NetPlayer::new(game, &Checkpoint::load(game, without_look_ahead(name)?)?))
}

fn without_look_ahead(name: &str) -> Result<&str> {
    match name
        .rsplit_once('@')
        .filter(|_| !Path::new(name).exists())
        .map(|(bare, n)| (bare, n.parse::<u32>()))
    {
        Some((bare, Ok(0))) => Ok(bare),
        Some((_, Ok(_))) => refuse!("`{name}` asks for look-ahead, and players only play at @0"),
        _ => Ok(name),
    }
}

/// Every legal move with its score, best first.
pub(crate) fn ranked_moves<G: Game>(
    game: &G,
    player: &mut dyn Player<G>,
    state: &G::State,
) -> Vec<(G::Move, f32)> {
    let mut moves = Vec::new();
    game.moves(state, &mut moves);
    let chosen = moves[player.choose(state, &moves, &mut Stream::new(0, Purpose::Choices, 0))];
    let scores = player.scores(state, &moves);
    let mut ranked: Vec<_> = moves.into_iter().zip(scores).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then((b.0 == chosen).cmp(&(a.0 == chosen))));
    ranked
}

/// A player's mean loss on the game's reference decisions, in thousandths of a point.
pub(crate) fn reference_error<G: Playable>(game: &G, player: &mut dyn Player<G>) -> Option<f64> {
    let decisions = game.reference_decisions();
    let (mut moves, mut stream, mut lost) = (Vec::new(), Stream::new(0, Purpose::Choices, 0), 0.0);
    for decision in decisions {
        game.moves(&decision.state, &mut moves);
        lost += f64::from(decision.losses[player.choose(&decision.state, &moves, &mut stream)]);
    }
    (!decisions.is_empty()).then(|| 1000.0 * lost / decisions.len() as f64)
}
