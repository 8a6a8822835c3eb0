//! Games that were played beforehand, shown to a learner in place of self-play.

use tdlab_core::game::{Candidate, Candidates, Input, Side};
use tdlab_net::{Evaluator, Head, MoveValues, Outputs};

use super::{Games, Ply, Transition, Values};

#[derive(Clone)]
pub struct Episode {
    pub positions: Vec<(Vec<Input>, Side)>,
    /// As targets for `First`.
    pub result: Outputs,
    /// How the game got to each position, and then to its end.
    pub transitions: Vec<Transition>,
}

pub struct Playback<'a> {
    episodes: &'a [Episode],
    head: Head,
    values: Values,
    time: usize,
    /// The moves have been made, so there are none to choose from.
    no_moves: MoveValues,
}

impl<'a> Playback<'a> {
    pub fn new(episodes: &'a [Episode], head: Head, values: Values) -> Self {
        Self {
            episodes,
            head,
            values,
            time: 0,
            no_moves: MoveValues::new(head),
        }
    }
}

impl Games for Playback<'_> {
    fn count(&self) -> usize {
        self.episodes.len()
    }

    fn are_over(&self) -> bool {
        let has_ended = |episode: &Episode| self.time > episode.positions.len();
        self.episodes.iter().all(has_ended)
    }

    fn roll_and_list_moves(&mut self, _: &mut Evaluator, _: &mut Ply) -> &mut MoveValues {
        &mut self.no_moves
    }

    fn make_moves(&mut self, net: &mut Evaluator, ply: &mut Ply) {
        let mut candidates = Candidates::default();
        for (game, episode) in self.episodes.iter().enumerate() {
            if let Some((inputs, viewpoint)) = episode.positions.get(self.time) {
                ply.games.push(game);
                ply.transitions.push(episode.transitions[self.time]);
                ply.positions.push(|out| out.extend(inputs));
                ply.viewpoints.push(*viewpoint);
                candidates.begin_decision(|out| out.extend(inputs));
                candidates.push(Candidate::Open(*viewpoint), |_| ());
            } else if self.time == episode.positions.len() {
                ply.add_ending(game, episode.transitions[self.time], episode.result);
            }
        }
        if self.values == Values::AfterEveryMove && !ply.games.is_empty() {
            net.pass.evaluate(net.weights, &candidates, &mut ply.values);
            for (value, &viewpoint) in ply.values.iter_mut().zip(&ply.viewpoints) {
                *value = self.head.reorient(*value, viewpoint);
            }
        }
        self.time += 1;
    }
}
