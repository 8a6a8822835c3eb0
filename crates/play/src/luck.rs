//! How much a roll helped, so that matches and learners can subtract it.

use tdlab_core::game::{Encoder, Game, Turn, total_weight};
use tdlab_net::{Head, MoveValues, Outputs};

use crate::further_rolls;

/// How much chance has added to one side's prospects.
#[derive(Clone, Copy, Default, Debug)]
pub struct Luck {
    pub wins: f64,
    pub points: f64,
}

/// Where chance has led.
#[derive(Clone, Copy)]
enum Outcome {
    /// With its number among the valued decisions.
    Decision(usize),
    Over(i8),
}

#[derive(Clone)]
pub struct LuckMeter<G: Game> {
    move_values: MoveValues,
    chances: Vec<(G::Move, u32)>,
    moves: Vec<G::Move>,
    /// Each outcome of the roll at hand, with what the event has added to its probability.
    surprises: Vec<(Outcome, f32)>,
}

impl<G: Game> LuckMeter<G> {
    pub fn new(head: Head) -> Self {
        Self {
            move_values: MoveValues::new(head),
            chances: Vec::new(),
            moves: Vec::new(),
            surprises: Vec::new(),
        }
    }

    /// `First`'s luck in an event: the outputs after the play that `choose` finds best, less their
    /// weighted mean over all events. Its mean is zero however poor the network is, since the play
    /// really made does not enter into it.
    pub fn luck(
        &mut self,
        game: &G,
        encoder: &dyn Encoder<G>,
        choose: impl FnOnce(&mut MoveValues),
        state: &G::State,
        happened: G::Move,
    ) -> Outputs {
        game.chances(state, &mut self.chances);
        if self.chances.iter().all(|&(event, _)| event != happened) {
            return Outputs::default();
        }
        let move_values = &mut self.move_values;
        move_values.clear();
        self.surprises.clear();
        let mut add = |next: &G::State, surprise: f32| {
            let outcome = if let Turn::Over(points) = game.turn(next) {
                Outcome::Over(points)
            } else {
                game.moves(next, &mut self.moves);
                Outcome::Decision(move_values.add(game, encoder, next, &self.moves, None))
            };
            self.surprises.push((outcome, surprise));
        };
        let total = total_weight(&self.chances) as f32;
        for (number, &(event, weight)) in self.chances.iter().enumerate() {
            let probability = weight as f32 / total;
            let surprise = f32::from(event == happened) - probability;
            let next = game.after(state, event);
            if let Turn::Chance(_) = game.turn(&next) {
                for (outcome, share) in further_rolls::outcomes(game, next, number, probability) {
                    add(&outcome, surprise * share);
                }
            } else {
                add(&next, surprise);
            }
        }
        choose(move_values);

        let mut luck = Outputs::default();
        for &(outcome, surprise) in &self.surprises {
            let value = match outcome {
                Outcome::Decision(number) => move_values.value(number, move_values.best(number)),
                Outcome::Over(points) => move_values.head.targets(points),
            };
            luck = std::array::from_fn(|k| luck[k] + surprise * value[k]);
        }
        luck
    }
}
