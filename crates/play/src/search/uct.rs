//! UCT, after Kocsis and Szepesvári: a tree grown by uniformly random playouts. It needs nothing
//! but the rules.

use tdlab_core::game::{Game, Pick, Player, Side, Turn, first_best};
use tdlab_core::random::Purpose;
use tdlab_core::{Result, Stream, stop};

use crate::players::choosing::pick;

/// The nodes lie in one list, so that a line of any length can be followed and freed without
/// recursion.
struct Node<M> {
    /// `None` at the root.
    mv: Option<M>,
    visits: u32,
    /// The sum of `First`'s rewards: 1 for a win and a half for a draw.
    rewards: f32,
    /// Their places in the list. Empty until the node is visited a second time.
    children: Vec<usize>,
}

impl<M> Node<M> {
    fn new(mv: Option<M>) -> Self {
        Self {
            mv,
            visits: 0,
            rewards: 0.0,
            children: Vec::new(),
        }
    }
}

const ROOT: usize = 0;

/// Gives the new node's place.
fn add_child<M>(tree: &mut Vec<Node<M>>, parent: usize, mv: M) -> usize {
    let child = tree.len();
    tree.push(Node::new(Some(mv)));
    tree[parent].children.push(child);
    child
}

#[derive(Clone)]
pub struct Uct<G: Game> {
    game: G,
    playouts: u32,
    moves: Vec<G::Move>,
    chances: Vec<(G::Move, u32)>,
}

impl<G: Game> Uct<G> {
    pub fn new(game: &G, playouts: u32) -> Self {
        Self {
            game: game.clone(),
            playouts,
            moves: Vec::new(),
            chances: Vec::new(),
        }
    }

    /// Each move's share of the playouts.
    fn search(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        stream: &mut Stream,
    ) -> Result<Vec<f32>> {
        let mut tree = vec![Node::new(None)];
        for &mv in moves {
            add_child(&mut tree, ROOT, mv);
        }
        let mut line = Vec::new();
        for _ in 0..self.playouts {
            stop::check()?;
            let leaf = self.descend(&mut tree, state.clone(), &mut line, stream);
            let reward = self.play_out(leaf, stream);
            for node in line.drain(..) {
                tree[node].visits += 1;
                tree[node].rewards += reward;
            }
        }
        let share = |&child: &usize| tree[child].visits as f32 / self.playouts as f32;
        Ok(tree[ROOT].children.iter().map(share).collect())
    }

    /// Goes down to an untried node or the end of the game, and gives the state there. `line` gets
    /// the nodes on the way.
    fn descend(
        &mut self,
        tree: &mut Vec<Node<G::Move>>,
        mut state: G::State,
        line: &mut Vec<usize>,
        stream: &mut Stream,
    ) -> G::State {
        let mut node = ROOT;
        while node == ROOT || tree[node].visits > 0 {
            node = match self.game.turn(&state) {
                Turn::Over(_) => break,
                Turn::Chance(_) => {
                    let event = self.game.draw_chance(&state, stream, &mut self.chances);
                    let mut children = tree[node].children.iter().copied();
                    let known = children.find(|&child| tree[child].mv == Some(event));
                    known.unwrap_or_else(|| add_child(tree, node, event))
                }
                Turn::Decide(side) => {
                    if tree[node].children.is_empty() {
                        self.game.moves(&state, &mut self.moves);
                        for &mv in &self.moves {
                            add_child(tree, node, mv);
                        }
                    }
                    select(tree, &tree[node].children, side, stream)
                }
            };
            let mv = tree[node].mv.expect("only the root has no move");
            self.game.apply(&mut state, mv);
            line.push(node);
        }
        state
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
fn select<M>(tree: &[Node<M>], children: &[usize], side: Side, stream: &mut Stream) -> usize {
    let untried = || children.iter().filter(|&&child| tree[child].visits == 0);
    let count = untried().count();
    if count > 0 {
        return *untried().nth(stream.below(count)).expect("it was counted");
    }
    let nodes = || children.iter().map(|&child| &tree[child]);
    let ln_total = (nodes().map(|child| child.visits).sum::<u32>() as f32).ln();
    let bound = |child: &Node<M>| {
        let mean = child.rewards / child.visits as f32;
        let own = match side {
            Side::First => mean,
            Side::Second => 1.0 - mean,
        };
        own + (ln_total / child.visits as f32).sqrt()
    };
    children[first_best(nodes().map(bound))]
}

impl<G: Game> Player<G> for Uct<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        self.search(state, moves, &mut Stream::new(0, Purpose::Choices, 0))
    }

    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        stream: &mut Stream,
    ) -> Result<usize> {
        let shares = self.search(state, moves, stream)?;
        Ok(pick(Pick::AnyBest, &shares, stream))
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
