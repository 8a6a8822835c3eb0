//! `tdlab stats`.

use serde_json::json;
use tdlab_core::Result;
use tdlab_core::stats::Tally;
use tdlab_games::GameKind;
use tdlab_play::census::Census;
use tdlab_report::{Table, thousands};

use crate::terminal::output::Output;
use crate::terminal::progress::counting_bar;
use crate::terminal::which_game::{WhichGame, with_game};

const BINS: u64 = 16;
const LONGEST_BAR: u64 = 40;

/// Play random games, and report how long they are and how many moves their turns offer
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab stats --game pentagame --games 100000")]
pub struct Args {
    #[command(flatten)]
    game: WhichGame,
    /// How many games to play
    #[arg(long, value_name = "N", default_value = "10000", value_parser = crate::terminal::arguments::count)]
    games: u64,
    /// Picks the games
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        with_game(&self.game.given::<&str>([]), |game| {
            self.execute_for(game, output)
        })
    }

    fn execute_for(&self, game: &GameKind, output: Output) -> Result<()> {
        let bar = counting_bar(self.games, "games");
        let census = game.census(self.games, self.seed, &|| bar.inc(1))?;
        bar.finish_and_clear();
        self.print(
            [game.facts.name, game.facts.sides[0], game.facts.sides[1]],
            &census,
            output,
        )
    }

    fn print(
        &self,
        [game, first, second]: [&str; 3],
        census: &Census,
        output: Output,
    ) -> Result<()> {
        let measures = [
            ("length", "Turns a game", &census.turns),
            ("rounds", "Rounds a game", &census.rounds),
            ("branching", "Moves a turn", &census.branching),
        ];
        let [wins, losses, draws] = census.results.map(|games| games as f64 / self.games as f64);
        let json = || {
            let describe = |(key, _, tally): (&str, _, &Tally)| {
                let [least, median, most] = [0.0, 0.5, 1.0].map(|share| tally.quantile(share));
                let histogram = tally.histogram(BINS);
                (
                    key.into(),
                    json!({ "least": least, "median": median, "mean": tally.mean(), "most": most, "histogram": histogram }),
                )
            };
            let mut json = json!({
                "game": game, "games": self.games, "positions": census.branching.count(),
                "results": { "first": wins, "second": losses, "draw": draws },
            });
            if let Some(json) = json.as_object_mut() {
                json.extend(measures.map(describe));
            }
            json
        };
        let text = || {
            let row = |(_, title, tally): (_, &str, &Tally)| {
                let [least, median, most] =
                    [0.0, 0.5, 1.0].map(|share| thousands(tally.quantile(share)));
                vec![
                    title.into(),
                    least,
                    median,
                    format!("{:.1}", tally.mean()),
                    most,
                ]
            };
            let title = format!(
                "{} random games of {game}, with {} turns",
                thousands(self.games),
                thousands(census.branching.count())
            );
            let [wins, losses, draws] =
                [wins, losses, draws].map(|share| format!("{:.1}%", 100.0 * share));
            let summary = Table::new(title, &["", "Least", "Median", "Mean", "Most"], measures.map(row))
                .note(format!("{first} won {wins} and {second} {losses}; {draws} were drawn. A round is a turn for each side."));
            let [turns, _, branching] = measures.map(|(_, title, tally)| histogram(title, tally));
            format!("{summary}\n\n{turns}\n\n{branching}")
        };
        output.print(json, text)
    }
}

fn histogram(title: &str, tally: &Tally) -> String {
    let bins = tally.histogram(BINS);
    let tallest = bins.iter().map(|bin| bin.count).fold(1, u64::max);
    let lines = bins.iter().map(|bin| {
        let span = if bin.from == bin.to {
            thousands(bin.to)
        } else {
            format!("{} to {}", thousands(bin.from), thousands(bin.to))
        };
        let bar = "█".repeat(((bin.count * LONGEST_BAR + tallest / 2) / tallest) as usize);
        format!(
            "\n{span:>18} {:5.1}% {bar}",
            100.0 * bin.count as f64 / tally.count() as f64
        )
        .trim_end()
        .to_owned()
    });
    title.to_owned() + &lines.collect::<String>()
}
