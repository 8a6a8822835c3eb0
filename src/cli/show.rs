//! `tdlab show`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_core::game::{Details, Playable, Transcript, Turn};
use tdlab_play::record;

use super::games::{Games, Job};
use super::output::Output;
use super::paths::game_files;
use super::which_game::WhichGame;

/// Print recorded games as text, with the board after every move
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab show checkpoints/chess/default/seed-1 | less")]
pub struct Args {
    /// A game that tdlab has saved, a backgammon match file, a PGN file, or a run for its latest games
    #[arg(value_name = "GAME-FILE")]
    file: PathBuf,
    /// Draw only the last board
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(self, games: &Games, output: Output) -> Result<()> {
        games.execute(&self.game.given(self.files()?), Job::Show(&self), output)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        game_files(std::slice::from_ref(&self.file))
    }

    pub fn execute_for<G: Playable>(&self, game: &G, output: Output) -> Result<()> {
        let mut games = Vec::new();
        for file in self.files()? {
            for mut transcript in record::load(game, &file)? {
                if file != self.file {
                    transcript
                        .tags
                        .push(("File".into(), file.display().to_string()));
                }
                games.push(transcript);
            }
        }
        print(game, &games, self.brief, output)
    }
}

pub fn print<G: Playable>(
    game: &G,
    games: &[Transcript<G>],
    is_brief: bool,
    output: Output,
) -> Result<()> {
    if output.json {
        let games: Value = games.iter().map(|one| describe(game, one)).collect();
        return output.print(
            || Value::from_iter([("game", G::NAME.into()), ("games", games)]),
            String::new,
        );
    }
    // One at a time, since a large file's boards would fill the memory.
    for (at, one) in games.iter().enumerate() {
        let gap = if at > 0 { "\n" } else { "" };
        output.print(Value::default, || {
            format!("{gap}{}", text(game, one, is_brief))
        })?;
    }
    Ok(())
}

fn describe<G: Playable>(game: &G, transcript: &Transcript<G>) -> Value {
    let Details {
        players,
        event,
        place,
        date,
    } = &transcript.details;
    json!({
        "players": players, "event": event, "place": place, "date": date, "moves": transcript.written_moves(game),
        "result": transcript.result(game), "problem": transcript.problem, "board": game.diagram(&transcript.end(game)),
        "points": transcript.points(game), "outcome": transcript.outcome(game),
        "start": game.write_start(&transcript.start(game)), "tags": transcript.tags,
    })
}

fn text<G: Playable>(game: &G, transcript: &Transcript<G>, is_brief: bool) -> String {
    let Details {
        players,
        event,
        place,
        date,
    } = &transcript.details;
    let seats = G::SIDES
        .iter()
        .zip(players)
        .map(|(side, name)| format!("{side}: {name}"));
    let details = [("Event", event), ("Place", place), ("Date", date)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty());
    let mut lines: Vec<String> = seats
        .chain(details.map(|(name, text)| format!("{name}: {text}")))
        .collect();
    lines.extend(
        transcript
            .tags
            .iter()
            .map(|(name, value)| format!("{name}: {value}")),
    );
    lines.extend(
        game.write_start(&transcript.start(game))
            .map(|start| format!("Start: {start}")),
    );
    // No name may pass for another line.
    lines
        .iter_mut()
        .for_each(|line| *line = line.replace('\n', " "));
    lines.push(String::new());
    let (mut turn, mut events) = (0, String::new());
    for (state, mv) in transcript.steps(game) {
        let Turn::Decide(side) = game.turn(&state) else {
            events += &format!("({}) ", game.write_move(&state, mv));
            continue;
        };
        turn += 1;
        lines.push(format!(
            "{turn}. {}: {}{}",
            G::SIDES[side.index()],
            std::mem::take(&mut events),
            game.write_move(&state, mv)
        ));
        lines.extend((!is_brief).then(|| game.diagram(&game.after(&state, mv)) + "\n"));
    }
    lines.extend(is_brief.then(|| format!("\n{}\n", game.diagram(&transcript.end(game)))));
    lines.extend(
        transcript
            .problem
            .iter()
            .map(|problem| format!("Problem: {problem}")),
    );
    lines.push(format!("Result: {}", transcript.verdict(game)));
    lines.join("\n")
}
