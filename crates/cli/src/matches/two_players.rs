//! `tdlab match`.

use tdlab_any_game::{AnyPlayer, MatchRules};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::Chance;
use tdlab_games::GameKind;
use tdlab_play::CHAMPION;

use super::intervals::Ranges;
use super::result::{self, counted};
use super::saving::SavingArgs;
use super::seeds::{self, Fixture};
use super::series::{Series, play_with_bar};
use super::warnings::Warnings;
use crate::backgammon::stakes::StakesArgs;
use crate::terminal::output::Output;
use crate::terminal::progress::counting_bar;

/// Play two players against each other, each game twice with the sides swapped
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab match champion pubeval --games 20000")]
pub struct Args {
    /// random, champion, uct-N, one of the game's own players, or the path of a checkpoint, a run's
    /// folder or a configuration's, whose seeds each play; add @N to look ahead
    a: String,
    /// Its opponent, in the same form
    b: String,
    #[command(flatten)]
    series: Series,
    /// Also give the result less the luck of the dice, as this network judges it [default:
    /// champion]
    #[arg(long, value_name = "JUDGE", num_args = 0..=1, require_equals = true)]
    luck: Option<Option<String>>,
    #[command(flatten)]
    stakes: StakesArgs,
    #[command(flatten)]
    saving: SavingArgs,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let names = [self.a.clone(), self.b.clone()];
        let play = |game: &GameKind| self.play(game, &names, output);
        self.series.hold(&names, &play)
    }

    fn luck_judge(&self, game: &GameKind) -> Result<Option<AnyPlayer>> {
        let Some(judge) = &self.luck else {
            return Ok(None);
        };
        if game.facts.chance != Chance::Throughout {
            let name = game.facts.name;
            refuse!("--luck is for backgammon and other games with dice, not for {name}");
        }
        let judge = game.judge(judge.as_deref().unwrap_or(CHAMPION))?;
        self.stakes.check_judge(&judge)?;
        Ok(Some(judge))
    }

    fn play(&self, game: &GameKind, names: &[String; 2], output: Output) -> Result<()> {
        let stakes = &self.stakes;
        stakes.check_game(game.facts.name)?;
        self.saving.is_for_one_file(game)?;
        let judge = self.luck_judge(game)?;
        let games = self.series.games.unwrap_or(stakes.usual_count(game));
        let opening = self.series.opening.unwrap_or(game.facts.random_opening);
        let mut warnings = Warnings::default();
        warnings.add_for_players(names);
        let fixtures = Fixture::all(names, self.series.seed, &mut warnings)?;
        for (name, player) in names.iter().zip(&fixtures[0].players) {
            if let Some(warning) = stakes.warning(game, name, player)? {
                warnings.add(warning);
            }
        }

        let bar = counting_bar(games * fixtures.len() as u64, stakes.plural());
        let (mut results, mut to_save) = (Vec::new(), Vec::new());
        for fixture in &fixtures {
            let [a, b] = &fixture.players;
            let players = [&game.player(a)?, &game.player(b)?];
            let keeper = self.saving.keeper();
            let mut rules = MatchRules::new(games, fixture.dice);
            rules.kept = keeper.as_ref();
            rules.random_opening = Some(opening);
            rules.luck_judge = judge.as_ref();
            let result = play_with_bar(&bar, |go_on| stakes.play(game, players, rules, go_on));
            results.push(result?);
            to_save.extend(
                keeper
                    .into_iter()
                    .flat_map(|kept| kept.between(&fixture.players)),
            );
        }
        bar.finish_and_clear();
        warnings.add_for_games(game, &results);
        // The result is shown even if the games cannot be saved.
        let saved = self.saving.save(game, to_save);

        let ranges = Ranges::new(game, stakes.highest());
        let [a, b] = names;
        let title = format!("{a} against {b}: {} {}", counted(&results), stakes.unit());
        let conditions = match game.facts.chance {
            Chance::Throughout => " on paired dice".into(),
            _ if opening > 0 => format!(", each opening of {opening} random moves from both sides"),
            _ => ", in pairs with the sides swapped".into(),
        };
        if fixtures[0].is_of_seeds() {
            let title = format!("{title} for each seed{conditions}");
            let table = seeds::table(title, &fixtures, &results, ranges);
            let json = stakes.adapt_json(seeds::json([a, b], &fixtures, &results, ranges));
            warnings.print(output, json, stakes.adapt_table(table).narrow())?;
            return saved;
        }
        let result = &results[0];
        let mut table = result::table(title + &conditions, result, ranges, a == b);
        if let Some(saving) = result::saving(result) {
            table.notes.push(format!(
                "Without the adjustment, the same precision would take {saving:.1} times the {}.",
                stakes.plural()
            ));
        }
        let json = stakes.adapt_json(result::json([a, b], result, ranges));
        warnings.print(output, json, stakes.adapt_table(table).to_string())?;
        saved
    }
}
