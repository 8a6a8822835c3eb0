//! What a player is.

use tdlab_core::game::{Game, Side, drop_stalling_moves};
use tdlab_core::random::Purpose;
use tdlab_core::{Result, Stream};
use tdlab_net::first_best;

/// Anything that picks moves. It is only asked in states where a side is to decide.
///
/// ```
/// use tdlab::game::Game;
/// use tdlab::game::backgammon::{Backgammon, Move, Position};
/// use tdlab::play::{Match, Player, load_player};
///
/// /// Sets the opponent as far back as it can.
/// struct Hitter;
///
/// impl Player<Backgammon> for Hitter {
///     fn scores(&mut self, position: &Position, moves: &[Move]) -> tdlab::Result<Vec<f32>> {
///         let opponent = position.on_roll().opponent();
///         Ok(moves.iter().map(|&mv| Backgammon.after(position, mv).pips(opponent) as f32).collect())
///     }
///     fn fork(&self) -> Box<dyn Player<Backgammon>> {
///         Box::new(Hitter)
///     }
/// }
///
/// let result = Match::new(&Backgammon, [&Hitter, &*load_player(&Backgammon, "pubeval")?]).games(100).play()?;
/// assert!(result.raw.wins.mean() < 0.5);
/// # Ok::<(), tdlab::Error>(())
/// ```
pub trait Player<G: Game>: Send + Sync {
    /// A score for each of `moves`; higher is better for the side to decide.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>>;

    /// The index of the move to play: by default the first with the top score. Randomness must come from `stream`.
    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        _stream: &mut Stream,
    ) -> Result<usize> {
        Ok(first_best(self.scores(state, moves)?))
    }

    /// Each move's own score, for showing to people. A search that leaves some moves out does search `wanted`.
    #[doc(hidden)]
    fn judge(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        _wanted: Option<G::Move>,
    ) -> Result<Vec<Judgement>> {
        Ok(self
            .scores(state, moves)?
            .into_iter()
            .map(Judgement::from)
            .collect())
    }

    /// Replaces `bests` with the first best move of each decision, and its score. A network values them all at once.
    #[doc(hidden)]
    fn best_of_each(&mut self, decisions: &[Decision<G>], bests: &mut Vec<Best>) -> Result<()> {
        bests.clear();
        for Decision { state, moves } in decisions {
            let scores = self.scores(state, moves)?;
            let index = first_best(scores.iter().copied());
            bests.push(Best {
                index,
                score: scores[index],
            });
        }
        Ok(())
    }

    /// Whether it takes a state's scores from a table, which a search would not improve on.
    #[doc(hidden)]
    fn looks_up(&self, _state: &G::State) -> bool {
        false
    }

    /// Whether it makes the [`Game::double`] that it could.
    fn doubles(&mut self, _state: &G::State) -> Result<bool> {
        Ok(false)
    }

    /// An unlisted move that it makes before each game, to weaken its side.
    fn handicap(&self, _side: Side) -> Option<G::Move> {
        None
    }

    /// Whether it learns from [`Player::review`], so that its games must be played one after another.
    fn remembers(&self) -> bool {
        false
    }

    /// Shows it a whole game that it has just played.
    fn review(&mut self, _moves: &[G::Move]) {}

    /// A copy for another thread.
    fn fork(&self) -> Box<dyn Player<G>>;
}

/// A state in which a side is to decide, and its legal moves.
pub struct Decision<G: Game> {
    pub state: G::State,
    pub moves: Vec<G::Move>,
}

/// The best of a decision's moves.
#[derive(Clone, Copy)]
pub struct Best {
    pub index: usize,
    pub score: f32,
}

/// A move's score, and what it rests on.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Judgement {
    pub score: f32,
    /// The look-ahead behind the score, if the player searches some moves deeper than others.
    pub plies: Option<u32>,
}

impl From<f32> for Judgement {
    fn from(score: f32) -> Self {
        Self { score, plies: None }
    }
}

/// The move that `choose` picks from all of them or, if that one [stalls](Game::stalls), from those that do not.
#[inline]
pub(super) fn without_stalling<G: Game>(
    game: &G,
    state: &G::State,
    moves: &[G::Move],
    mut choose: impl FnMut(&[G::Move]) -> Result<usize>,
) -> Result<usize> {
    let favourite = choose(moves)?;
    if !game.stalls(state, moves[favourite]) {
        return Ok(favourite);
    }
    let mut others = moves.to_vec();
    drop_stalling_moves(game, state, &mut others);
    let chosen = others[choose(&others)?];
    Ok(moves
        .iter()
        .position(|&mv| mv == chosen)
        .expect("it is one of the moves"))
}

/// Any of the moves with the top score.
pub(super) fn any_best(scores: &[f32], stream: &mut Stream) -> usize {
    let top = scores[first_best(scores.iter().copied())];
    let tied: Vec<usize> = (0..scores.len())
        .filter(|&at| scores[at].total_cmp(&top).is_eq())
        .collect();
    tied[stream.below(tied.len())]
}

/// Every legal move with its judgement: the deepest searched first, and among those the best. Among equals, the move
/// that the player would make leads. `wanted` is searched as deeply as any.
pub fn judged_moves<G: Game>(
    game: &G,
    player: &mut dyn Player<G>,
    state: &G::State,
    wanted: Option<G::Move>,
) -> Result<Vec<(G::Move, Judgement)>> {
    let mut moves = Vec::new();
    game.moves(state, &mut moves);
    let order =
        |a: &Judgement, b: &Judgement| b.plies.cmp(&a.plies).then(b.score.total_cmp(&a.score));
    let mut ranked: Vec<_> = moves
        .iter()
        .copied()
        .zip(player.judge(state, &moves, wanted)?)
        .collect();
    ranked.sort_by(|a, b| order(&a.1, &b.1));
    if ranked.get(1).is_some_and(|second| second.1 == ranked[0].1) {
        let chosen =
            moves[player.choose(state, &moves, &mut Stream::new(0, Purpose::Choices, 0))?];
        ranked.sort_by(|a, b| order(&a.1, &b.1).then((a.0 != chosen).cmp(&(b.0 != chosen))));
    }
    Ok(ranked)
}

/// The same, with the scores alone.
pub fn ranked_moves<G: Game>(
    game: &G,
    player: &mut dyn Player<G>,
    state: &G::State,
) -> Result<Vec<(G::Move, f32)>> {
    Ok(judged_moves(game, player, state, None)?
        .into_iter()
        .map(|(mv, judged)| (mv, judged.score))
        .collect())
}
