//! One task, as a machine that takes a step at a time: a ply, or learning from one position.
//!
//! Every lane holds the same game in its registers, so that all take the same branches and meet at
//! the barriers.

use cubecl::prelude::*;

use super::afterstates::{Afterstates, SHARE_NUMBERS, turns_for};
use super::board::Board;
use super::dice::{Draw, row};
use super::encoding::View;
use super::history::History;
use super::learner::{Learner, Rates, update_mean};
use super::legal_plays::list_plays;
use super::network::{Four, Network, target};
use super::ranking::{Decision, Leaders, NO_PLAY, value_of_play};
use crate::layout::*;

// Bounds on how often some loops turn, for [`Task::work`].
/// All those of a step that depend on neither the width nor the plays.
const SMALL_LOOPS: u32 = 64;
/// For one column: a position's inputs, and the outputs.
const MOST_INPUTS: u32 = 37;
const PUBEVAL_TERMS: u32 = 34;

#[derive(CubeType)]
pub struct Record {
    pub words: SliceMut<u32>,
}

#[cube]
impl Record {
    /// Of this workgroup's task.
    pub fn own(records: &mut Array<u32>) -> Record {
        let start = CUBE_POS_X as usize * RECORD_WORDS;
        Record {
            words: records.slice_mut(start, start + RECORD_WORDS),
        }
    }

    /// The last thing that a launch does for a task.
    pub fn count_launch(&mut self) {
        if UNIT_POS == 0 {
            let launches = self.get(Field::Launches);
            self.set(Field::Launches, launches + 1);
        }
    }

    pub fn get(&self, #[comptime] field: Field) -> u32 {
        self.words[comptime![field as usize]]
    }

    pub fn set(&mut self, #[comptime] field: Field, value: u32) {
        self.words[comptime![field as usize]] = value;
    }
}

#[derive(CubeType)]
pub struct Task {
    pub record: Record,
    settings: Slice<u32>,
    points: SliceMut<u32>,
    tables: Slice<u32>,
    plays: SliceMut<u32>,
    play_count: SharedMemory<u32>,
    leaders: Leaders,
    net: Network,
    learner: Learner,
    history: History,
    kind: u32,
    // These mirror the record.
    phase: u32,
    played: u32,
    plies: u32,
    steps: u32,
    ply: u32,
    draws: u32,
    time: u32,
    mover: u32,
    board: Board,
    /// About how many turns the loops of this launch have taken, rounded up.
    pub work: u32,
}

#[cube]
fn rest_of<T: CubePrimitive>(buffer: &mut Array<T>, start: u32) -> SliceMut<T> {
    let end = buffer.len();
    buffer.slice_mut(start as usize, end)
}

#[cube]
impl Task {
    pub fn load(
        record: Record,
        weights: &mut Array<Four>,
        traces: &mut Array<Four>,
        scratch: &mut Array<u32>,
        points: &mut Array<u32>,
        settings: &Array<u32>,
        tables: &Array<u32>,
    ) -> Task {
        let kind = record.get(Field::Kind);
        let scratch_at = record.get(Field::ScratchAt);
        let settings_at = record.get(Field::SettingsAt) as usize;
        // Ranking and learning take turns in this. The less workgroup memory, the more tasks at
        // once.
        let mut spare = SharedMemory::<f32>::new(comptime![SHARE_NUMBERS as usize]);
        Task {
            settings: settings.slice(settings_at, settings.len()),
            points: rest_of::<u32>(points, record.get(Field::PointsAt)),
            tables: tables.to_slice(),
            plays: rest_of::<u32>(scratch, scratch_at),
            play_count: SharedMemory::<u32>::new(1usize),
            leaders: Leaders::new(Afterstates::new(spare.to_slice_mut())),
            net: Network::new(
                rest_of::<Four>(weights, record.get(Field::WeightsAt)),
                record.get(Field::Inputs),
                record.get(Field::Width),
                record.get(Field::Outputs),
                record.get(Field::Activation),
            ),
            learner: Learner::new(
                kind == TRACES,
                record.get(Field::IsLossSquared) != 0,
                rest_of::<Four>(traces, record.get(Field::TracesAt)),
                rest_of::<u32>(scratch, scratch_at + FRESHNESS_AT),
                &mut spare,
            ),
            history: History {
                words: rest_of::<u32>(scratch, scratch_at + HISTORY_AT),
                length: record.get(Field::HistoryLength),
            },
            kind,
            phase: record.get(Field::Phase),
            played: record.get(Field::Played),
            plies: record.get(Field::Plies),
            steps: record.get(Field::Steps),
            ply: record.get(Field::Ply),
            draws: record.get(Field::Draws),
            time: record.get(Field::Time),
            mover: record.get(Field::Mover),
            board: Board::load(&record.words, comptime![Field::Board as u32]),
            work: 0,
            record,
        }
    }

    pub fn save(&mut self) {
        self.record.set(Field::Phase, self.phase);
        self.record.set(Field::Played, self.played);
        self.record.set(Field::Plies, self.plies);
        self.record.set(Field::Steps, self.steps);
        self.record.set(Field::Ply, self.ply);
        self.record.set(Field::Draws, self.draws);
        self.record.set(Field::Time, self.time);
        self.record.set(Field::Mover, self.mover);
        self.board
            .save(&mut self.record.words, comptime![Field::Board as u32]);
    }

    pub fn has_work(&self, may_start_games: bool) -> bool {
        let has_games_left = may_start_games && self.played < self.record.get(Field::Games);
        select(
            self.phase == BETWEEN_GAMES,
            has_games_left,
            self.phase != OUT_OF_HISTORY,
        )
    }

    pub fn step(&mut self, budget: u32) {
        if self.phase == BETWEEN_GAMES {
            self.board = Board::start();
            self.ply = 0;
            self.draws = 0;
            self.phase = PLAYING;
        }
        if self.phase == PLAYING {
            self.play_ply();
        }
        if self.phase == LEARNING {
            // A finished game is learnt from in a loop of its own, which is quicker in software.
            loop {
                self.learn();
                if self.phase != LEARNING || self.work >= budget {
                    break;
                }
                self.steps += 1;
            }
        }
        if self.phase == ENDING {
            self.end_game();
        }
        self.steps += 1;
    }

    /// The next number of the game's stream. In a match, each stream serves a pair of games.
    fn draw(&mut self) -> Draw {
        let low = self.record.get(Field::FirstGameLow) + self.played;
        let high = self.record.get(Field::FirstGameHigh) + u32::cast_from(low < self.played);
        let seed_low = self.record.get(Field::SeedLow);
        let key_start = row(
            seed_low,
            self.record.get(Field::SeedHigh),
            self.record.get(Field::Purpose),
            0,
        );
        let draw = Draw::new(
            key_start,
            row(select(self.kind == MATCH, low / 2, low), high, 0, 0),
            self.draws,
        );
        self.draws += 1;
        draw
    }

    /// The side that the network plays in this game of a match.
    fn seat(&self) -> u32 {
        (self.record.get(Field::FirstGameLow) + self.played) % 2
    }

    fn setting(&self, word: u32) -> u32 {
        self.settings[(self.played * GAME_WORDS + word) as usize]
    }

    /// The points of the side that has just moved, if it has won.
    fn points_won(&self) -> u32 {
        let board = Board {
            own: self.board.opposing,
            opposing: self.board.own,
        };
        board.points_won()
    }

    fn play_ply(&mut self) {
        let decision = self.reach_decision();
        let is_networks_turn = self.kind != MATCH || self.mover == self.seat();
        let mut best = 0u32;
        // Traces need the value of a forced play too.
        if decision.count > 1 || self.kind == TRACES {
            if is_networks_turn {
                let activation = self.record.get(Field::RankingActivation);
                self.leaders
                    .rank_by_network(&mut self.net, activation, &self.board, &decision);
            } else {
                self.leaders
                    .rank_by_pubeval(&self.tables, &self.board, &decision);
            }
            best = self.leaders.winner(decision.count);
        }
        let chosen = select(decision.exploratory == NO_PLAY, best, decision.exploratory);
        let after = self.board.after(decision.plays[chosen as usize]);
        if self.kind != MATCH {
            self.remember(&after, &decision, best, chosen);
        }
        sync_storage();
        sync_cube();

        self.board = Board {
            own: after.opposing,
            opposing: after.own,
        };
        self.mover = 1 - self.mover;
        self.ply += 1;
        let is_over = self.points_won() > 0;
        if self.kind == MATCH {
            self.phase = select(is_over, ENDING, PLAYING);
        } else if is_over || (self.kind == TRACES && self.ply > 1) {
            self.phase = LEARNING;
            self.time = self.ply - 2;
        } else if self.kind == LAMBDA_RETURN && self.ply == self.history.length {
            self.phase = OUT_OF_HISTORY;
        }
        let passes = (decision.count + LANES - 1) / LANES;
        // The plays are listed, the shared inputs summed, and then the network or pubeval scores
        // them.
        self.work += SMALL_LOOPS + 2 * decision.count;
        self.work += MOST_INPUTS * self.net.columns_a_lane();
        self.work += turns_for(decision.count, self.net.columns) + passes * PUBEVAL_TERMS;
    }

    /// Rolls the dice, lists the plays and the inputs, and decides whether to explore.
    fn reach_decision(&mut self) -> Decision {
        let is_opening = self.ply == 0;
        let ticket = self
            .draw()
            .below(select(is_opening, OPENING_ROLLS, LATER_ROLLS));
        let roll = self.tables[select(is_opening, ticket, OPENING_ROLLS + ticket) as usize];
        if is_opening {
            self.mover = roll >> 16;
        }
        if UNIT_POS == 0 {
            self.play_count[0] = list_plays(&self.board, roll & 255, (roll >> 8) & 255, self.plays);
        }
        let view = View::new(self.net.inputs, self.mover);
        self.net.position.list(&view, &self.board);
        sync_storage();
        sync_cube();

        let count = self.play_count[0];
        let mut exploratory = NO_PLAY.runtime();
        if self.kind != MATCH {
            let mut is_due = self.ply < self.record.get(Field::RandomOpening);
            if !is_due && self.setting(EXPLORATION) > 0 {
                is_due = self.draw().is_within(self.setting(EXPLORATION));
            }
            if is_due {
                exploratory = self.draw().below(count);
            }
        }
        Decision {
            plays: self.plays,
            count,
            is_mover_viewpoint: view.viewpoint == self.mover,
            view,
            exploratory,
        }
    }

    /// The position before is to learn from the best play, even if another was chosen.
    fn remember(&mut self, after: &Board, decision: &Decision, best: u32, chosen: u32) {
        let output = UNIT_POS;
        if output == 0 {
            self.history
                .add(self.ply, after, self.mover, chosen != best);
        }
        if output < self.net.outputs {
            // A λ-return adds the position's own value later, from the weights of that moment.
            let mut value = 0.0f32;
            if after.points_won() > 0 {
                value = target(output, after.points_won(), self.mover == 0);
            } else if self.kind == TRACES {
                value = value_of_play(&self.net, decision, chosen, output);
            }
            if chosen != best {
                value += value_of_play(&self.net, decision, best, output)
                    - value_of_play(&self.net, decision, chosen, output);
            }
            self.history.set_next_value(self.ply, output, value);
        }
    }

    fn learn(&mut self) {
        let rates = Rates {
            alpha: f32::reinterpret(self.setting(ALPHA)),
            lambda: f32::reinterpret(self.setting(LAMBDA)),
            gamma: f32::reinterpret(self.record.get(Field::Discount)),
        };
        self.learner
            .learn(&mut self.net, &mut self.history, self.time, &rates);
        sync_storage();
        sync_cube();

        if self.kind == TRACES {
            self.phase = select(self.points_won() > 0, ENDING, PLAYING);
            self.work += SMALL_LOOPS + (2 * MOST_INPUTS + MAX_ROWS) * self.net.columns_a_lane();
        } else {
            self.phase = select(self.time == 0, ENDING, LEARNING);
            self.time -= 1;
            self.work += SMALL_LOOPS + 2 * MOST_INPUTS * self.net.columns_a_lane();
        }
    }

    fn end_game(&mut self) {
        if self.kind == MATCH {
            let points = self.points_won();
            if UNIT_POS == 0 {
                // The side on roll is the loser.
                self.points[self.played as usize] =
                    select(self.mover == self.seat(), 0 - points, points);
            }
        } else if self.setting(MEAN_SHARE) != 0 {
            let share = f32::reinterpret(self.setting(MEAN_SHARE));
            update_mean(&mut self.net, share);
            sync_storage();
            self.work += self.net.size() as u32 / LANES;
        }
        self.played += 1;
        self.plies += self.ply;
        self.phase = BETWEEN_GAMES;
    }
}
