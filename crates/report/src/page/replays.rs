//! Games for a page to step through: each turn's picture, and a network's opinion of it.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tdlab_any_game::{AnyPlayer, AnyTranscript, PicturedTurn};
use tdlab_core::Result;
use tdlab_core::game::{Picture, Side, hexadecimal};
use tdlab_core::registry::Registry;
use tdlab_experiment::{GameKind, RunFolder};
use tdlab_play::CHAMPION;
use tdlab_play::advice::{Choice, Opinion};

use super::document::document;

/// A longer game is cut short.
const MOST_TURNS: usize = 3000;
/// Picks the dice of the game that a checkpoint plays if it has recorded none.
const FRESH_DICE: u64 = 1;

const BODY: &str = "<section id=\"game\"></section>\n<noscript><p>Stepping through a game needs \
                    scripts. Without --out, <code>show</code> prints it as text.</p></noscript>\n";

/// Where a page's games come from.
pub struct Source<'a> {
    /// A file of games, or a checkpoint that is to play itself.
    pub path: &'a Path,
    pub title: String,
    /// By default a checkpoint judges its own games, and the champion any others.
    pub judge: Option<&'a str>,
}

/// Those in a file, or else the one that a checkpoint plays against itself.
pub fn games_of(game: &GameKind, path: &Path) -> Result<Vec<Box<dyn AnyTranscript>>> {
    if !RunFolder::is_checkpoint(path) {
        return game.load_games(path);
    }
    let player = game.network_player(&game.load_network(path)?, 0)?;
    Ok(vec![game.record(
        [&player; 2],
        &path.to_string_lossy(),
        FRESH_DICE,
        0,
    )?])
}

/// They are packed as they are added: a line of JSON for each game, and a last one with the pieces
/// of SVG that their pictures share.
pub struct Replays {
    game: GameKind,
    packed: GzEncoder<Vec<u8>>,
    titles: Vec<String>,
    /// Each with its number.
    pieces: HashMap<String, usize>,
    bytes_of_pieces: usize,
}

impl Replays {
    pub fn new(game: GameKind) -> Self {
        Self {
            game,
            packed: GzEncoder::new(Vec::new(), Compression::new(4)),
            titles: Vec::new(),
            pieces: HashMap::new(),
            bytes_of_pieces: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.titles.len()
    }

    /// About how much of a page they take.
    pub fn bytes(&self) -> usize {
        (self.packed.get_ref().len() + self.bytes_of_pieces / 8) * 4 / 3
    }

    /// Adds a source's games until they all take `most_bytes`. Returns how many there was no room
    /// for.
    pub fn add(&mut self, source: &Source, most_bytes: usize) -> Result<usize> {
        if self.bytes() >= most_bytes && RunFolder::is_checkpoint(source.path) {
            return Ok(1);
        }
        let (path, game) = (source.path.to_string_lossy(), self.game.clone());
        let own = RunFolder::checkpoint_behind(source.path);
        let own = own.as_ref().map(|path| path.to_string_lossy());
        let champion = game
            .player_names()
            .into_iter()
            .find(|&name| name == CHAMPION);
        let judge = source.judge.or(own.as_deref()).or(champion);
        let judges_name = match source.judge {
            None if own.is_some() => "the checkpoint itself, without look-ahead",
            _ => judge.unwrap_or_default(),
        };
        let judge = judge.map(|name| game.player(name)).transpose()?;

        let mut view = vec!["view".to_owned(), path.to_string()];
        view.extend(source.judge.map(|name| format!("--player={name}")));
        if RunFolder::is_checkpoint(source.path) {
            view.extend(["--seed".into(), FRESH_DICE.to_string()]);
        } else if source.path.extension().is_none_or(|own| own != "json") {
            // Other programs' files do not say which game they are of.
            view.extend(["--game".into(), game.facts.name.into()]);
        }
        let random_turns = own
            .as_ref()
            .map_or(0, |_| game.facts.random_opening as usize);
        let games = games_of(&game, source.path)?;
        for (at, transcript) in games.iter().enumerate() {
            if self.bytes() >= most_bytes {
                return Ok(games.len() - at);
            }
            let (mut title, mut view) = (source.title.clone(), view.clone());
            if games.len() > 1 {
                title += &format!(", game {}", at + 1);
                view.extend(["--number".into(), (at + 1).to_string()]);
            }
            title += &format!(": {}", transcript.verdict());
            let mut replay = self.replay(&**transcript, judge.as_ref(), random_turns);
            replay["judge"] = judges_name.into();
            replay["command"] = command(&view).into();
            if own.is_none() {
                replay["players"] = json!(transcript.written().details.players);
            }
            self.pack(&replay);
            self.titles.push(title);
        }
        Ok(0)
    }

    fn pack(&mut self, line: &Value) {
        let line = line.to_string() + "\n";
        let written = self.packed.write_all(line.as_bytes());
        written.expect("memory takes any write");
    }

    fn replay(
        &mut self,
        transcript: &dyn AnyTranscript,
        judge: Option<&AnyPlayer>,
        random_turns: usize,
    ) -> Value {
        let turns = transcript.pictured_turns(MOST_TURNS);
        let mut notes = Vec::from_iter(transcript.problem().map(|it| format!("Problem: {it}.")));
        if turns.len() > MOST_TURNS {
            notes.push(format!("Only its first {MOST_TURNS} turns are here."));
        }
        let opinions = match judge.map(|judge| transcript.opinions(judge, MOST_TURNS)) {
            Some(Ok(opinions)) => opinions,
            unjudged => {
                let reason = unjudged.and_then(Result::err).map(|it| it.to_string());
                let reason = reason.unwrap_or("`--player` can name a network to judge them".into());
                notes.push(format!("No move is judged: {reason}."));
                Vec::new()
            }
        };
        let mut written = Vec::new();
        for (
            at,
            PicturedTurn {
                picture,
                events,
                decision,
            },
        ) in turns.iter().enumerate()
        {
            let before = turns[..at].last().map(|turn| &turn.picture);
            let mut turn = json!({ "board": self.changes(before, picture), "events": events });
            if let Some((side, text)) = decision {
                turn["side"] = side.index().into();
                turn["move"] = text.as_str().into();
                if let Some(opinion) = opinions.get(at) {
                    self.add_opinion(&mut turn, opinion, *side);
                    if opinion
                        .offer
                        .as_ref()
                        .is_some_and(|it| events.contains(&it.played))
                    {
                        turn["isAnswer"] = true.into();
                    }
                }
                if at < random_turns {
                    turn["isRandom"] = true.into();
                    turn["isBlunder"] = false.into();
                }
            }
            written.push(turn);
        }
        json!({ "turns": written, "result": transcript.verdict(), "notes": notes })
    }

    fn add_opinion(&self, turn: &mut Value, opinion: &Opinion<()>, mover: Side) {
        let number = |number: f32| rounded(number.into(), 3);
        let row = |(rank, choice): &(usize, Choice<()>)| {
            let win = choice
                .win
                .map(|win| if mover == Side::First { win } else { 1.0 - win });
            let gammons =
                [mover, mover.opponent()].map(|it| Some(number(choice.gammons?[it.index()])));
            // In the order of the page's columns.
            json!([
                rank,
                choice.text,
                number(choice.score),
                win.map(number),
                gammons[0],
                gammons[1],
                choice.is_shallow
            ])
        };
        turn["choices"] = opinion.choices.iter().map(row).collect();
        turn["played"] = opinion.played.into();
        if let Some(offer) = &opinion.offer {
            turn["offer"] = offer.in_words().into();
        }
        let least = self.game.facts.blunder;
        if opinion.move_loses(least) {
            turn["isBlunder"] = true.into();
        }
        if opinion.offer_loses(least) {
            turn["isOfferBlunder"] = true.into();
        }
    }

    /// The number of a picture's opening; how many of the first and of the last shapes stay from
    /// the picture before; and the numbers of those between.
    fn changes(&mut self, before: Option<&Picture>, picture: &Picture) -> Vec<usize> {
        let before = before.filter(|before| before.size == picture.size);
        let (old, new) = (before.map_or(&[][..], |it| &it.shapes), &picture.shapes);
        let first = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let from_the_end = old[first..].iter().rev().zip(new[first..].iter().rev());
        let last = from_the_end.take_while(|(a, b)| a == b).count();
        let mut changes = vec![self.number_of(picture.svg_opening()), first, last];
        for shape in &new[first..new.len() - last] {
            changes.push(self.number_of(picture.svg_of(shape)));
        }
        changes
    }

    fn number_of(&mut self, piece: String) -> usize {
        let (next, bytes) = (self.pieces.len(), piece.len());
        *self.pieces.entry(piece).or_insert_with(|| {
            self.bytes_of_pieces += bytes;
            next
        })
    }

    /// What the script must know of their game, and the games in base64.
    pub(super) fn finish(mut self) -> (Value, String) {
        let mut pieces = vec![String::new(); self.pieces.len()];
        for (piece, number) in self.pieces.drain() {
            pieces[number] = piece;
        }
        self.pack(&pieces.into());
        let facts = self.game.facts;
        let game = json!({
            "sides": facts.sides, "colours": facts.side_colours.map(hexadecimal),
            "hasDraws": facts.has_draws,
        });
        let packed = self.packed.finish().expect("memory takes any write");
        (game, BASE64_STANDARD.encode(packed))
    }

    /// A page with nothing but these games.
    pub fn page(mut self, title: &str) -> String {
        let titles = std::mem::take(&mut self.titles);
        let (game, replays) = self.finish();
        document(
            title,
            "",
            BODY,
            &json!({ "game": game, "titles": titles }),
            &replays,
        )
    }

    pub fn is_their_page(html: &str) -> bool {
        html.contains(BODY)
    }
}

pub(super) fn rounded(number: f64, decimals: i32) -> f64 {
    (number * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// A command of this program, as a shell takes it.
pub(super) fn command(words: &[String]) -> String {
    let lab = Registry::installed().build.lab.and(std::env::args().next());
    let words = [&[lab.unwrap_or("tdlab".into())], words].concat();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
