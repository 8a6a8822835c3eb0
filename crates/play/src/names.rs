//! The names that users give players.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use tdlab_core::error::refuse;
use tdlab_core::game::{
    Chance, Game, Launch, OwnedOracle, Pick, Playable, Player, habits_of, max_plies,
};
use tdlab_core::{Result, files};
use tdlab_net::{Checkpoint, TensorFile, checkpoint, run_files};

use crate::players::baselines::{BaselinePlayer, RandomPlayer};
use crate::players::program::ProgramPlayer;
use crate::search::alpha_beta::SearchPlayer;
use crate::search::expectimax::Expectimax;
use crate::search::move_filter::Filter;
use crate::search::uct::Uct;
use crate::{AddedPlayer, NetPlayer};

pub const CHAMPION: &str = "champion";
const RANDOM: &str = "random";
const UCT: &str = "uct-";
const MAX_PLAYOUTS: u32 = 1_000_000;

/// The players that need no file: the game's own, and then the lab's.
pub fn known_names<G: Playable>(game: &G) -> Vec<&'static str> {
    let mut names = built_in_names(game);
    names.extend(AddedPlayer::names_for(G::NAME));
    names
}

pub fn built_in_names<G: Playable>(game: &G) -> Vec<&'static str> {
    let mut names: Vec<_> = game.baselines().iter().map(|each| each.name).collect();
    names.retain(|&name| name != RANDOM);
    names.insert(0, RANDOM);
    names.extend(game.champion().map(|_| CHAMPION));
    names.extend(game.programs().iter().map(|&(name, _)| name));
    names.push("uct-1000");
    names
}

/// The player called `name`: `random`, `champion`, `uct-N`, one of the game's baselines or
/// programs, one that a lab has added, or the path of a checkpoint or run folder. A suffix `@N` adds
/// N plies of look-ahead.
pub fn load_player<G: Playable>(game: &G, name: &str) -> Result<Box<dyn Player<G>>> {
    Ok(load(game, name)?.player)
}

pub struct Loaded<G: Game> {
    pub player: Box<dyn Player<G>>,
    /// The network behind the player, if it has one.
    pub net: Option<NetPlayer<G>>,
    /// Whether another program chooses its moves.
    pub is_program: bool,
    /// The look-ahead that its name asks for.
    pub plies: u32,
}

impl<G: Game> Loaded<G> {
    /// A player that is no other program.
    pub fn new(player: Box<dyn Player<G>>, net: Option<NetPlayer<G>>) -> Self {
        Self {
            player,
            net,
            is_program: false,
            plies: 0,
        }
    }

    pub fn fork(&self) -> Self {
        Self {
            player: self.player.fork(),
            net: self.net.clone(),
            ..*self
        }
    }
}

/// [`load_player`], with what stands behind the player.
pub fn load<G: Playable>(game: &G, name: &str) -> Result<Loaded<G>> {
    let (bare, plies) = split_look_ahead(name, G::CHANCE)?;
    for (program, launcher) in game.programs() {
        if let Some(launch) = launch_of(program, bare, plies) {
            let mut loaded = Loaded::new(Box::new(ProgramPlayer::new(launcher, launch)?), None);
            loaded.is_program = true;
            loaded.plies = plies.unwrap_or(0);
            return Ok(loaded);
        }
    }
    let without_search = |player: Box<dyn Player<G>>| match plies {
        None | Some(0) => Ok(player),
        _ => refuse!("`{bare}` does not value positions, so it cannot look ahead"),
    };
    let lower = bare.to_lowercase();
    let mut baselines = game.baselines().into_iter();
    let baseline = baselines.find(|baseline| baseline.name.to_lowercase() == lower);
    let mut net = None;
    let player = if let Some(baseline) = baseline {
        let (usual_plies, pick) = (baseline.plies, baseline.pick);
        let player = Box::new(BaselinePlayer {
            game: game.clone(),
            baseline,
        });
        match usual_plies {
            Some(usual) => searching(game, player, plies.unwrap_or(usual), Filter::UNSCALED, pick),
            None => without_search(player)?,
        }
    } else if let Some(added) = AddedPlayer::named(bare) {
        without_search(added)?
    } else if lower == RANDOM {
        without_search(Box::new(RandomPlayer))?
    } else if lower == CHAMPION || Path::new(bare).exists() {
        let net = net.insert(load_net(game, name)?);
        looking_ahead(game, net.clone(), plies.unwrap_or(0))
    } else if let Some(playouts) = lower.strip_prefix(UCT) {
        let Ok(playouts @ 1..=MAX_PLAYOUTS) = playouts.parse() else {
            refuse!("`{name}` needs from 1 to {MAX_PLAYOUTS} playouts, as in uct-1000");
        };
        without_search(Box::new(Uct::new(game, playouts)))?
    } else {
        let names = known_names(game).join(", ");
        let advice = format!("give {names}, or the path of a checkpoint or run folder");
        refuse!("unknown player `{name}` for {}: {advice}", G::NAME)
    };
    let oracle = net.clone().filter(NetPlayer::has_five_outputs);
    let oracle = oracle.map(|net| Box::new(net) as Box<dyn OwnedOracle<G>>);
    let plies = plies.unwrap_or(0);
    let loaded = Loaded::new(game.complete_player(player, oracle, plies), net);
    Ok(Loaded { plies, ..loaded })
}

/// How to start `program`, if `bare` is its name, with or without an argument.
fn launch_of(program: &str, bare: &str, plies: Option<u32>) -> Option<Launch> {
    let mut pieces = bare.splitn(2, ':');
    let is_meant = pieces.next()?.eq_ignore_ascii_case(program);
    let argument = pieces.next().map(String::from);
    is_meant.then_some(Launch { argument, plies })
}

/// A network that looks `plies` ahead, and in any case follows forcing moves.
pub fn looking_ahead<G: Game>(game: &G, net: NetPlayer<G>, plies: u32) -> Box<dyn Player<G>> {
    let judge = Box::new(with_tables_for(net, plies));
    searching(game, judge, plies, Filter::POINTS, Pick::FirstBest)
}

/// A network that looks ahead also uses the game's tables.
fn with_tables_for<G: Game>(net: NetPlayer<G>, plies: u32) -> NetPlayer<G> {
    if plies > 0 { net.with_tables() } else { net }
}

fn searching<G: Game>(
    game: &G,
    judge: Box<dyn Player<G>>,
    plies: u32,
    filter: Filter,
    pick: Pick,
) -> Box<dyn Player<G>> {
    if plies == 0 && !G::HAS_FORCING_MOVES {
        return judge;
    }
    // As a constant, this spares each game the compiling of the search that it never uses.
    if const { matches!(G::CHANCE, Chance::Throughout) } {
        Box::new(Expectimax::new(game, judge, plies, filter))
    } else {
        Box::new(SearchPlayer::new(game, judge, plies, pick))
    }
}

/// The network behind a player's name, without its look-ahead. The champion always uses the game's
/// tables.
pub fn load_net<G: Playable>(game: &G, name: &str) -> Result<NetPlayer<G>> {
    let (bare, plies) = split_look_ahead(name, G::CHANCE)?;
    if bare.eq_ignore_ascii_case(CHAMPION) {
        return Ok(NetPlayer::new(game, &Checkpoint::champion(game)?).with_tables());
    }
    if !Path::new(bare).exists() {
        let advice = format!("give {CHAMPION}, or the path of a checkpoint or run folder");
        refuse!("`{name}` is not a network: {advice}");
    }
    let net = NetPlayer::new(game, &Checkpoint::load(game, bare)?);
    Ok(with_tables_for(net, plies.unwrap_or(0)))
}

/// The fingerprint of the champion's weights.
pub fn champion_fingerprint<G: Playable>(game: &G) -> Result<String> {
    // It is asked for whenever a run that met the champion is read.
    static BY_GAME: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());
    let mut known = BY_GAME.lock().expect("no holder panics");
    if !known.contains_key(G::NAME) {
        let file = TensorFile::in_memory(CHAMPION, game.champion().unwrap_or_default());
        known.insert(G::NAME, checkpoint::fingerprint_of(&file)?);
    }
    Ok(known[G::NAME].clone())
}

/// Names the weights or the program's file behind a player, which can change while its name does
/// not. The look-ahead goes into it too. `None` for a player that has neither.
pub fn fingerprint<G: Playable>(game: &G, name: &str) -> Result<Option<String>> {
    let (bare, plies) = split_look_ahead(name, G::CHANCE)?;
    let content = if bare.eq_ignore_ascii_case(CHAMPION) && game.champion().is_some() {
        // The champion also has the game's tables, so it is not the same player as a copy of its
        // weights.
        Some(format!("{CHAMPION} {}", champion_fingerprint(game)?))
    } else {
        fingerprint_of_file(bare, &known_names(game))?
    };
    Ok(content.map(|content| format!("{content}@{}", plies.unwrap_or(0))))
}

fn fingerprint_of_file(bare: &str, built_in: &[&str]) -> Result<Option<String>> {
    const MAX_PROGRAM_MIB: u64 = 2048;
    if !built_in.contains(&bare.to_lowercase().as_str()) && Path::new(bare).exists() {
        return checkpoint::fingerprint(Path::new(bare)).map(Some);
    }
    match bare.split_once(':') {
        Some((_, path)) if Path::new(path).is_file() => {
            let program = files::read(Path::new(path), MAX_PROGRAM_MIB)?;
            Ok(Some(files::fingerprint([program])))
        }
        _ => Ok(None),
    }
}

/// Numbers that change if a hand-written player does. Any other player has none.
pub fn habits<G: Playable>(game: &G, name: &str) -> Vec<f32> {
    let bare = split_suffix(name.trim()).0;
    let mut baselines = game.baselines().into_iter();
    if let Some(baseline) = baselines.find(|known| known.name.eq_ignore_ascii_case(bare)) {
        return baseline.habits(game);
    }
    AddedPlayer::named(bare).map_or(Vec::new(), |mut player| habits_of(game, &mut *player))
}

/// What a user must be told if a player's name is the folder of a run that has yet to finish.
pub fn note_if_unfinished(name: &str) -> Option<String> {
    let bare = split_suffix(name.trim()).0;
    let newest = run_files::newest_if_unfinished(Path::new(bare))?;
    let newest = newest.display();
    let note = format!("The run {bare} is unfinished, so its newest checkpoint plays: {newest}.");
    Some(note)
}

/// A name without its suffix `@N`, and the N as written. A file whose own name ends that way has no
/// suffix.
pub fn split_suffix(name: &str) -> (&str, Option<&str>) {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match name.rsplit_once('@') {
        Some((bare, plies)) if is_number(plies) && !Path::new(name).exists() => (bare, Some(plies)),
        _ => (name, None),
    }
}

fn split_look_ahead(name: &str, chance: Chance) -> Result<(&str, Option<u32>)> {
    let (name, limit) = (name.trim(), max_plies(chance));
    let (bare, plies) = split_suffix(name);
    match plies.map(str::parse).transpose() {
        Ok(plies) if plies <= Some(limit) => Ok((bare, plies)),
        _ => refuse!("`{name}` looks too far ahead: the limit is @{limit}"),
    }
}
