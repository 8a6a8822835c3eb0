//! UCT, after Kocsis and Szepesvári: a tree grown by uniformly random playouts. It needs nothing but the rules.

use super::Player;
use crate::game::{Game, Side, Turn};
use crate::net::first_best;
use crate::random::Purpose;
use crate::{Result, Stream, stop};

struct Node<M> {
    mv: M,
    visits: u32,
    /// The sum of `First`'s rewards: 1 for a win and a half for a draw.
    rewards: f32,
    /// Empty until the node is visited a second time.
    children: Vec<Node<M>>,
}

impl<M> Node<M> {
    fn new(mv: M) -> Self {
        Self { mv, visits: 0, rewards: 0.0, children: Vec::new() }
    }

    fn mean(&self, side: Side) -> f32 {
        let first = self.rewards / self.visits as f32;
        if side == Side::First { first } else { 1.0 - first }
    }
}

#[derive(Clone)]
pub(super) struct Uct<G: Game> {
    game: G,
    playouts: u32,
    moves: Vec<G::Move>,
    chances: Vec<(G::Move, u32)>,
}

impl<G: Game> Uct<G> {
    pub fn new(game: &G, playouts: u32) -> Self {
        Self { game: game.clone(), playouts, moves: Vec::new(), chances: Vec::new() }
    }

    /// Each move's share of the playouts.
    fn search(&mut self, state: &G::State, moves: &[G::Move], stream: &mut Stream) -> Result<Vec<f32>> {
        let mut roots: Vec<_> = moves.iter().copied().map(Node::new).collect();
        for _ in 0..self.playouts {
            stop::check()?;
            self.descend(&mut roots, state.clone(), stream);
        }
        Ok(roots.iter().map(|root| root.visits as f32 / self.playouts as f32).collect())
    }

    /// Makes one playout through one of `children`, the nodes that follow `state`, and returns its reward.
    fn descend(
        &mut self,
        children: &mut Vec<Node<G::Move>>,
        mut state: G::State,
        stream: &mut Stream,
    ) -> f32 {
        let at = match self.game.turn(&state) {
            Turn::Over(_) => return self.play_out(state, stream),
            Turn::Chance(_) => {
                let event = self.game.draw_chance(&state, stream, &mut self.chances);
                children.iter().position(|child| child.mv == event).unwrap_or_else(|| {
                    children.push(Node::new(event));
                    children.len() - 1
                })
            }
            Turn::Decide(side) => {
                if children.is_empty() {
                    self.game.moves(&state, &mut self.moves);
                    children.extend(self.moves.iter().copied().map(Node::new));
                }
                select(children, side, stream)
            }
        };
        let child = &mut children[at];
        self.game.apply(&mut state, child.mv);
        let reward = if child.visits == 0 {
            self.play_out(state, stream)
        } else {
            self.descend(&mut child.children, state, stream)
        };
        child.visits += 1;
        child.rewards += reward;
        reward
    }

    fn play_out(&mut self, mut state: G::State, stream: &mut Stream) -> f32 {
        loop {
            let mv = match self.game.turn(&state) {
                Turn::Over(points) => return f32::from(points.signum() + 1) / 2.0,
                Turn::Chance(_) => self.game.draw_chance(&state, stream, &mut self.chances),
                Turn::Decide(_) => {
                    self.game.moves(&state, &mut self.moves);
                    self.moves[stream.below(self.moves.len())]
                }
            };
            self.game.apply(&mut state, mv);
        }
    }
}

/// Any child that is still untried, or else the one with the highest `mean + √(ln N / visits)`.
fn select<M>(children: &[Node<M>], side: Side, stream: &mut Stream) -> usize {
    let untried = || (0..children.len()).filter(|&at| children[at].visits == 0);
    if let count @ 1.. = untried().count() {
        return untried().nth(stream.below(count)).expect("it was counted");
    }
    let ln_total = (children.iter().map(|child| child.visits).sum::<u32>() as f32).ln();
    first_best(children.iter().map(|child| child.mean(side) + (ln_total / child.visits as f32).sqrt()))
}

impl<G: Game> Player<G> for Uct<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        self.search(state, moves, &mut Stream::new(0, Purpose::Choices, 0))
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], stream: &mut Stream) -> Result<usize> {
        Ok(super::player::any_best(&self.search(state, moves, stream)?, stream))
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
