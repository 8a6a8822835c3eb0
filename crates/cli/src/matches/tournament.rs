//! `tdlab tournament`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tdlab_any_game::MatchRules;
use tdlab_core::Result;
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stats::{Interval, signed};
use tdlab_games::GameKind;
use tdlab_play::MatchResult;
use tdlab_play::tournament::Tournament;
use tdlab_report::{CrossCell, CrossTable, Table, short, thousands, wrapped};

use super::entrants::{Entrants, History};
use super::intervals::Ranges;
use super::result::{self, counted};
use super::series::{Series, play_with_bar};
use super::standings::{Meeting, Standings};
use super::warnings::Warnings;
use crate::terminal::arguments::number_in;
use crate::terminal::output::{Output, say};
use crate::terminal::paths::has_extension;
use crate::terminal::progress::counting_bar;

const MOST_PLAYERS: usize = 100;

/// Play every player against every other, or a run's checkpoints against each other, and rate them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tdlab tournament pubeval random checkpoints/first-try/*/seed-1
  tdlab tournament checkpoints/first-try/hidden=80 --games 2000")]
pub struct Args {
    /// Two or more players, as for `match`, of whom the first is rated 0; or one folder of a run or
    /// a configuration
    #[arg(required = true, num_args = 1..=MOST_PLAYERS, value_name = "PLAYER")]
    players: Vec<String>,
    /// How many of a folder's checkpoints play, spread from its first to its last [default: 10]
    #[arg(long, value_name = "N", value_parser = checkpoints)]
    checkpoints: Option<usize>,
    /// Draw the cross-table in this .png, .svg or .pdf file [default for a folder:
    /// cross-table.png, under plots/]
    #[arg(long, value_name = "FILE", value_parser = figure)]
    figure: Option<PathBuf>,
    #[command(flatten)]
    series: Series,
}

fn checkpoints(text: &str) -> Result<usize, String> {
    number_in(2..=MOST_PLAYERS, text).ok_or_else(|| format!("expected from 2 to {MOST_PLAYERS}"))
}

fn figure(text: &str) -> Result<PathBuf, String> {
    let is_drawable = |path: &PathBuf| has_extension(path, &["png", "svg", "pdf"]);
    let path = Some(text.into()).filter(is_drawable);
    path.ok_or_else(|| "expected a file that ends in .png, .svg or .pdf".into())
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let hold = |game: &GameKind| self.hold(game, output);
        self.series.hold(&self.players, &hold)
    }

    fn hold(&self, game: &GameKind, output: Output) -> Result<()> {
        let mut warnings = Warnings::default();
        let entrants = Entrants::new(&self.players, self.checkpoints, &mut warnings)?;
        let outcome = Outcome {
            standings: self.play(game, &entrants)?,
            entrants,
            ranges: Ranges::new(game, 1.0),
        };
        warnings.add_for_games(game, &outcome.results());
        warnings.print(output, outcome.json(), outcome.text())?;

        let history = outcome.entrants.history.as_ref();
        if let Some(path) = self.figure.as_ref().or(history.map(|it| &it.figure)) {
            let subject = history.map_or(game.facts.name, |_| &self.players[0]);
            outcome.draw(path, subject)?;
            say(format!("The cross-table is drawn in {}", path.display()));
        }
        Ok(())
    }

    fn play(&self, game: &GameKind, entrants: &Entrants) -> Result<Standings> {
        let games = self.series.games.unwrap_or(game.facts.match_games);
        let (fields, count) = (&entrants.fields, entrants.fields[0].len());
        let matches = fields.len() * count * (count - 1) / 2;
        let bar = counting_bar(games * matches as u64, "games");
        let (mut tournaments, mut is_by_points) = (Vec::new(), !game.facts.has_draws);
        for (at, names) in fields.iter().enumerate() {
            let players = names.iter().map(|name| game.player(name));
            let players = players.collect::<Result<Vec<_>>>()?;
            is_by_points &= players.iter().all(|player| player.has_five_outputs);
            // Each seed has dice of its own, which makes it an independent observation.
            let seed = match &entrants.history {
                Some(it) => {
                    Stream::derive_seed(self.series.seed, Purpose::HeadToHead, it.seeds[at])
                }
                None => self.series.seed,
            };
            tournaments.push(Tournament::play(count, seed, |[a, b], dice| {
                let mut rules = MatchRules::new(games, dice);
                rules.random_opening = self.series.opening;
                let pair = [&players[a], &players[b]];
                play_with_bar(&bar, |go_on| game.play(pair, rules, go_on))
            })?);
        }
        bar.finish_and_clear();
        let ranges = Ranges::new(game, 1.0);
        Ok(Standings::new(&tournaments, ranges, is_by_points))
    }
}

struct Outcome {
    entrants: Entrants,
    standings: Standings,
    ranges: Ranges,
}

impl Outcome {
    fn results(&self) -> Vec<MatchResult> {
        let meetings = self.standings.meetings.iter();
        meetings.flat_map(|it| it.results.clone()).collect()
    }

    fn name(&self, player: usize) -> String {
        match &self.entrants.history {
            Some(history) => format!("after {} games", thousands(history.games[player])),
            None => self.entrants.fields[0][player].clone(),
        }
    }

    /// Checkpoints stay in the order of their training, and other players go by their ratings.
    fn order(&self) -> Vec<usize> {
        let ratings = &self.standings.ratings;
        let mut order: Vec<usize> = (0..ratings.len()).collect();
        if self.entrants.history.is_none() {
            order.sort_by(|&a, &b| ratings[b].0.total_cmp(&ratings[a].0));
        }
        order
    }

    fn json(&self) -> Value {
        let (mut players, mut matches) = (Vec::new(), Vec::new());
        for (player, (rating, interval)) in self.standings.ratings.iter().enumerate() {
            let name = self.name(player);
            players.push(json!({ "name": name, "rating": rating, "rating_ci95": interval }));
            if let Some(history) = &self.entrants.history {
                players[player]["training_games"] = history.games[player].into();
            }
        }
        for meeting in &self.standings.meetings {
            let [a, b] = meeting.pair.map(|player| self.name(player));
            let mut json = match &meeting.results[..] {
                [only] => result::json([&a, &b], only, self.ranges),
                all => result::json_over_runs([&a, &b], all, self.ranges),
            };
            json["is_sure"] = meeting.is_sure.into();
            matches.push(json);
        }
        let mut json = json!({ "players": players, "matches": matches });
        if let Some(history) = &self.entrants.history {
            json["seeds"] = json!(history.seeds);
            json["answer"] = self.answer(history).into();
        }
        json
    }

    /// Such as "over 2,000 games for each of 5 seeds".
    fn extent(&self) -> String {
        let games = counted(&self.results());
        match self.entrants.fields.len() {
            1 => format!("over {games} games"),
            seeds => format!("over {games} games for each of {seeds} seeds"),
        }
    }

    fn text(&self) -> String {
        let mut ranking = Table::new("Ratings", &["", "Player", "Elo", "95% interval"], []).note(
            "A Bradley–Terry fit to all the results at once; intervals are relative to the anchor.",
        );
        if self.entrants.fields.len() > 1 {
            ranking = ranking.note("Each seed is fitted alone, and the intervals are over them.");
        }
        let has_draws = self.ranges.has_draws;
        let figures = if has_draws {
            "score"
        } else {
            "wins and points a game"
        };
        let cell = |(meeting, sign): (&Meeting, f64)| match meeting.score_in_words(sign) {
            score if has_draws => score,
            wins => format!("{wins} {}", meeting.points_in_words(sign)),
        };
        let (order, extent) = (self.order(), self.extent());
        let title = format!("Each row's {figures} against each column, {extent}");
        let mut cross = Table::new(title, &[""], []);
        for (place, &player) in (1u32..).zip(&order) {
            let (rating, Interval(low, high)) = self.standings.ratings[player];
            let interval = match player {
                0 => "the anchor".into(),
                _ => format!("{} to {}", signed(low, 0), signed(high, 0)),
            };
            let name = self.name(player);
            let row = vec![place.to_string(), name, signed(rating, 0), interval];
            ranking.rows.push(row);

            let mut row = vec![place.to_string()];
            for &other in &order {
                let meeting = self.standings.meeting(player, other);
                row.push(meeting.map(cell).unwrap_or_default());
            }
            cross.rows.push(row);
            cross.header.push(place.to_string());
        }
        match &self.entrants.history {
            Some(history) => format!("{ranking}\n\n{cross}\n\n{}", wrapped(&self.answer(history))),
            None => format!("{ranking}\n\n{cross}"),
        }
    }

    /// Does later always beat earlier?
    fn answer(&self, history: &History) -> String {
        let all = &self.standings.meetings;
        let sure = || all.iter().filter(|it| it.is_sure);
        let upsets = Vec::from_iter(sure().filter(|it| it.lead > 0.0));
        let later = sure().count() - upsets.len();
        let pairs = if all.len() == 1 { "pair" } else { "pairs" };
        let mut answer = format!(
            "By {}, the later checkpoint is surely stronger in {later} of {} {pairs}, and the \
             earlier in {}.",
            self.measure(),
            all.len(),
            upsets.len()
        );
        if let Some(largest) = upsets.iter().max_by(|a, b| a.lead.total_cmp(&b.lead)) {
            let [earlier, later] = largest.pair.map(|it| thousands(history.games[it]));
            answer += &format!(" The earlier leads by most after {earlier} games against {later}.");
        }
        if let [seed] = history.seeds[..] {
            answer += &format!(" That is of seed {seed} alone.");
        } else if sure().count() < all.len() {
            let seeds = history.seeds.len();
            answer += &format!(
                " Each of the {seeds} seeds is one observation, so with few of them even a large \
                 lead may not be sure. One run's folder judges that run alone."
            );
        }
        answer
    }

    fn measure(&self) -> &'static str {
        match (self.standings.is_by_points, self.ranges.has_draws) {
            (true, _) => "points a game",
            (false, true) => "score",
            (false, false) => "wins",
        }
    }

    fn draw(&self, path: &Path, subject: &str) -> Result<()> {
        let (order, mut cells) = (self.order(), Vec::new());
        for (row, &own) in order.iter().enumerate() {
            for (column, &other) in order.iter().enumerate() {
                let Some((meeting, sign)) = self.standings.meeting(own, other) else {
                    continue;
                };
                cells.push(CrossCell {
                    row,
                    column,
                    text: if self.standings.is_by_points {
                        meeting.points_in_words(sign)
                    } else {
                        meeting.score_in_words(sign)
                    },
                    sure_lead: meeting.is_sure.then_some(sign * meeting.lead),
                });
            }
        }
        let (players, kind) = match &self.entrants.history {
            Some(history) => {
                let games = history.games.iter().map(|&games| short(games as f64));
                (games.collect(), "'s training games")
            }
            None => (order.iter().map(|&player| self.name(player)).collect(), ""),
        };
        let caption = format!(
            "Each row's {} against each column, {}. Blue is surely ahead and red surely behind, \
             with Holm's correction for all the pairs; grey is not sure.",
            self.measure(),
            self.extent()
        );
        let table = CrossTable {
            players,
            kind: kind.into(),
            cells,
        };
        table.save(path, subject, caption)
    }
}
