//! `tdlab stats`.

use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_core::stats::Tally;
use tdlab_games::GameKind;
use tdlab_play::census::Census;
use tdlab_report::{Table, thousands};

use crate::terminal::arguments::count;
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
    #[arg(long, value_name = "N", default_value = "10000", value_parser = count)]
    games: u64,
    /// Picks the games
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        with_game(&self.game.given::<&str>([]), |game| {
            let bar = counting_bar(self.games, "games");
            let census = game.census(self.games, self.seed, &|| bar.inc(1))?;
            bar.finish_and_clear();
            output.print(|| self.json(game, &census), || self.text(game, &census))
        })
    }

    fn json(&self, game: &GameKind, census: &Census) -> Value {
        let describe = |tally: &Tally| {
            json!({
                "least": tally.quantile(0.0), "median": tally.quantile(0.5), "mean": tally.mean(),
                "most": tally.quantile(1.0), "histogram": tally.histogram(BINS),
            })
        };
        let [wins, losses, draws] = census.results.map(|games| games as f64 / self.games as f64);
        json!({
            "game": game.facts.name, "games": self.games, "positions": census.branching.count(),
            "results": { "first": wins, "second": losses, "draw": draws },
            "length": describe(&census.turns), "rounds": describe(&census.rounds),
            "branching": describe(&census.branching),
        })
    }

    fn text(&self, game: &GameKind, census: &Census) -> String {
        let row = |title: &str, tally: &Tally| {
            let at = |share| thousands(tally.quantile(share));
            let mean = format!("{:.1}", tally.mean());
            vec![title.into(), at(0.0), at(0.5), mean, at(1.0)]
        };
        let rows = [
            row("Turns a game", &census.turns),
            row("Rounds a game", &census.rounds),
            row("Moves a turn", &census.branching),
        ];
        let (games, turns) = (thousands(self.games), thousands(census.branching.count()));
        let name = game.facts.name;
        let title = format!("{games} random games of {name}, with {turns} turns");
        let percent = |games| format!("{:.1}%", 100.0 * (games as f64 / self.games as f64));
        let [wins, losses, draws] = census.results.map(percent);
        let [first, second] = game.facts.sides;
        let mut summary = Table::new(title, &["", "Least", "Median", "Mean", "Most"], rows);
        summary.notes.push(format!(
            "{first} won {wins} and {second} {losses}; {draws} were drawn. A round is a turn for \
             each side."
        ));
        let lengths = histogram("Turns a game", &census.turns);
        let branching = histogram("Moves a turn", &census.branching);
        format!("{summary}\n\n{lengths}\n\n{branching}")
    }
}

fn histogram(title: &str, tally: &Tally) -> String {
    let bins = tally.histogram(BINS);
    let tallest = bins.iter().map(|bin| bin.count).fold(1, u64::max);
    let mut text = title.to_owned();
    for bin in bins {
        let mut span = thousands(bin.from);
        if bin.to != bin.from {
            span += &format!(" to {}", thousands(bin.to));
        }
        let percent = 100.0 * bin.count as f64 / tally.count() as f64;
        let bar = "█".repeat(((bin.count * LONGEST_BAR + tallest / 2) / tallest) as usize);
        text += format!("\n{span:>18} {percent:5.1}% {bar}").trim_end();
    }
    text
}
