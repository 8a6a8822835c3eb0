//! A second opinion on decisions, for replays, pages and hints.

use tdlab_core::game::{Game, GradedOffer, Oracle, Playable, Transcript, Turn};
use tdlab_core::{Result, Stream};

use crate::judged_moves;
use crate::names::Loaded;

/// How many of a turn's best moves an [`Opinion`] keeps.
const ALTERNATIVES: usize = 4;

/// One legal move, as an advisor sees it.
#[derive(Clone, PartialEq, Debug)]
pub struct Choice<M> {
    pub mv: M,
    pub text: String,
    /// For the side that moves.
    pub score: f32,
    /// Whether the search left it out, so that its score cannot be set beside the best one's.
    pub is_shallow: bool,
    /// The probability that `First` wins after it, with a draw as a half; only a network knows.
    pub win: Option<f32>,
    /// For each side, the probability that it wins 2 points or more, if the network knows that too.
    pub gammons: Option<[f32; 2]>,
}

impl<M> Choice<M> {
    /// The same opinion, with the move in another form.
    pub fn with_move<N>(self, mv: N) -> Choice<N> {
        Choice {
            mv,
            text: self.text,
            score: self.score,
            is_shallow: self.is_shallow,
            win: self.win,
            gammons: self.gammons,
        }
    }
}

/// An advisor's view of one turn: a decision, and the chance before it.
pub struct Opinion<M> {
    /// The best few moves and the one played, each with its rank from 1.
    pub choices: Vec<(usize, Choice<M>)>,
    /// The place in `choices` of the one played. An unlisted move, such as a beaver, has none.
    pub played: Option<usize>,
    /// Of an offer that was made or passed over since the turn before.
    pub offer: Option<GradedOffer>,
}

impl<M> Opinion<M> {
    /// The probability that `First` wins after the move played.
    pub fn win(&self) -> Option<f32> {
        self.choices[self.played?].1.win
    }

    /// Whether the move gives away `least` points. Only a network, which also knows the chance to
    /// win, scores in points.
    pub fn move_loses(&self, least: f32) -> bool {
        let loss = |played: usize| self.choices[0].1.score - self.choices[played].1.score;
        self.win().is_some() && self.played.is_some_and(|played| loss(played) >= least)
    }

    /// The same of its offer.
    pub fn offer_loses(&self, least: f32) -> bool {
        self.offer.as_ref().is_some_and(|offer| offer.loss >= least)
    }
}

/// A player that says what it thinks.
pub trait Advisor<G: Game>: Send {
    /// The place among the legal moves of the one that it would make in a game.
    fn choose(&mut self, game: &G, state: &G::State) -> Result<usize>;

    /// Every legal move, best first. `played` is searched as deeply as any.
    fn rank(
        &mut self,
        game: &G,
        state: &G::State,
        played: Option<G::Move>,
    ) -> Result<Vec<Choice<G::Move>>>;

    /// [`Playable::grade_offers`], if it has a network that can.
    fn grade_offers(&mut self, _game: &G, _transcript: &Transcript<G>) -> Vec<GradedOffer> {
        Vec::new()
    }

    /// One for each of a game's first `most` decisions.
    fn opinions(
        &mut self,
        game: &G,
        transcript: &Transcript<G>,
        most: usize,
    ) -> Result<Vec<Opinion<G::Move>>> {
        let mut offers = self.grade_offers(game, transcript).into_iter().peekable();
        let is_decision = |state: &G::State| matches!(game.turn(state), Turn::Decide(_));
        let steps = transcript.steps(game).enumerate();
        let mut opinions = Vec::new();
        for (at, (state, mv)) in steps.filter(|(_, step)| is_decision(&step.0)).take(most) {
            let mut choices = Vec::from_iter((1..).zip(self.rank(game, &state, Some(mv))?));
            choices.retain(|(rank, choice)| *rank <= ALTERNATIVES || choice.mv == mv);
            let played = choices.iter().position(|(_, choice)| choice.mv == mv);
            opinions.push(Opinion {
                played,
                choices,
                offer: offers.next_if(|offer| offer.at < at),
            });
        }
        Ok(opinions)
    }
}

impl<G: Playable> Advisor<G> for Loaded<G> {
    fn choose(&mut self, game: &G, state: &G::State) -> Result<usize> {
        let mut moves = Vec::new();
        game.moves(state, &mut moves);
        self.player.choose(state, &moves, &mut Stream::from_seed(0))
    }

    fn rank(
        &mut self,
        game: &G,
        state: &G::State,
        played: Option<G::Move>,
    ) -> Result<Vec<Choice<G::Move>>> {
        let judged = judged_moves(game, &mut *self.player, state, played)?;
        let (mut moves, mut choices) = (Vec::new(), Vec::new());
        for (mv, judgement) in &judged {
            moves.push(*mv);
            choices.push(Choice {
                mv: *mv,
                text: game.write_move(state, *mv),
                score: judgement.score,
                is_shallow: judgement.plies < judged[0].1.plies,
                win: None,
                gammons: None,
            });
        }
        let Some(net) = &mut self.net else {
            return Ok(choices);
        };
        if const { G::MAX_POINTS == 1 } {
            // With one point at stake a score says as much, and includes the search.
            let mover = game.turn(state).side();
            let sign = mover.map_or(0.0, |mover| f32::from(mover.sign()));
            for choice in &mut choices {
                choice.win = Some((0.5 + sign * choice.score / 2.0).clamp(0.0, 1.0));
            }
            return Ok(choices);
        }
        for (choice, outputs) in choices.iter_mut().zip(net.outputs_after(state, &moves)) {
            let win = net.head().estimate(&outputs).win.clamp(0.0, 1.0);
            let [_, gammon, _, lost_gammon, _] = outputs;
            let gammons = [gammon.clamp(0.0, win), lost_gammon.clamp(0.0, 1.0 - win)];
            choice.win = Some(win);
            choice.gammons = net.has_five_outputs().then_some(gammons);
        }
        Ok(choices)
    }

    fn grade_offers(&mut self, game: &G, transcript: &Transcript<G>) -> Vec<GradedOffer> {
        match &mut self.net {
            Some(net) if net.has_five_outputs() => game.grade_offers(transcript, net, self.plies),
            _ => Vec::new(),
        }
    }
}
