//! The names that users give players.

use std::path::Path;

use tdlab_core::error::refuse;
use tdlab_core::game::{
    Baseline, Chance, Game, Launch, OwnedOracle, Pick, Playable, Player, max_plies,
};
use tdlab_core::{Result, files};
use tdlab_net::{Checkpoint, TensorFile, checkpoint, run_files};

use super::NetPlayer;
use super::alpha_beta::SearchPlayer;
use super::baselines::{BaselinePlayer, RandomPlayer};
use super::expectimax::{Expectimax, Filter};
use super::program::ProgramPlayer;
use super::uct::Uct;

pub const CHAMPION: &str = "champion";
const RANDOM: &str = "random";
const UCT: &str = "uct-";
const MAX_PLAYOUTS: u32 = 1_000_000;

/// The players that need no file.
pub fn built_in_names<G: Playable>(game: &G) -> Vec<&'static str> {
    let mut names = vec![RANDOM];
    names.extend(
        game.baselines()
            .iter()
            .map(|baseline| baseline.name)
            .filter(|&name| name != RANDOM),
    );
    names.extend(game.champion().map(|_| CHAMPION));
    names.extend(game.programs().iter().map(|&(name, _)| name));
    names.push("uct-1000");
    names
}

/// The player called `name`: `random`, `champion`, `uct-N`, one of the game's baselines or
/// programs, or the path of a checkpoint or run folder. A suffix `@N` adds N plies of look-ahead.
pub fn load_player<G: Playable>(game: &G, name: &str) -> Result<Box<dyn Player<G>>> {
    Ok(load(game, name)?.player)
}

pub struct Loaded<G: Game> {
    pub player: Box<dyn Player<G>>,
    /// The network behind the player, if it has one.
    pub net: Option<NetPlayer<G>>,
    /// Whether another program chooses its moves.
    pub is_program: bool,
}

pub fn load<G: Playable>(game: &G, name: &str) -> Result<Loaded<G>> {
    let (bare, plies) = split_look_ahead::<G>(name.trim())?;
    let lower = bare.to_lowercase();
    let (stem, argument) = bare
        .split_once(':')
        .map_or((bare, None), |(stem, rest)| (stem, Some(rest)));
    if let Some((_, launcher)) = game
        .programs()
        .into_iter()
        .find(|(known, _)| stem.eq_ignore_ascii_case(known))
    {
        let launch = Launch {
            argument: argument.map(String::from),
            plies,
        };
        return Ok(Loaded {
            player: Box::new(ProgramPlayer::new(launcher, launch)?),
            net: None,
            is_program: true,
        });
    }
    let plain = |player: Box<dyn Player<G>>| match plies {
        Some(1..) => refuse!("`{bare}` does not value positions, so it cannot look ahead"),
        _ => Ok(player),
    };
    let mut net = None;
    let player = if let Some(baseline) = game
        .baselines()
        .into_iter()
        .find(|baseline| baseline.name.to_lowercase() == lower)
    {
        let Baseline {
            plies: usual, pick, ..
        } = baseline;
        let player = Box::new(BaselinePlayer {
            game: game.clone(),
            baseline,
        });
        match usual {
            Some(usual) => searching(game, player, plies.unwrap_or(usual), Filter::UNSCALED, pick),
            None => plain(player)?,
        }
    } else if lower == RANDOM {
        plain(Box::new(RandomPlayer))?
    } else if lower == CHAMPION || Path::new(bare).exists() {
        looking_ahead(
            game,
            net.insert(load_net(game, name)?).clone(),
            plies.unwrap_or(0),
        )
    } else if let Some(playouts) = lower.strip_prefix(UCT) {
        match playouts.parse() {
            Ok(playouts @ 1..=MAX_PLAYOUTS) => plain(Box::new(Uct::new(game, playouts)))?,
            _ => refuse!("`{name}` needs from 1 to {MAX_PLAYOUTS} playouts, as in uct-1000"),
        }
    } else {
        let names = built_in_names(game).join(", ");
        refuse!(
            "unknown player `{name}` for {}: give {names}, or the path of a checkpoint or run folder",
            G::NAME
        )
    };
    let oracle = net.clone().filter(NetPlayer::is_oracle);
    let oracle = oracle.map(|net| Box::new(net) as Box<dyn OwnedOracle<G>>);
    let player = game.complete_player(player, oracle, plies.unwrap_or(0));
    Ok(Loaded {
        player,
        net,
        is_program: false,
    })
}

/// A network that looks `plies` ahead, and in any case follows forcing moves.
pub fn looking_ahead<G: Game>(game: &G, net: NetPlayer<G>, plies: u32) -> Box<dyn Player<G>> {
    searching(
        game,
        Box::new(equipped(net, plies)),
        plies,
        Filter::POINTS,
        Pick::FirstBest,
    )
}

/// A network that looks ahead also uses the game's tables.
fn equipped<G: Game>(net: NetPlayer<G>, plies: u32) -> NetPlayer<G> {
    if plies > 0 { net.with_tables() } else { net }
}

fn searching<G: Game>(
    game: &G,
    judge: Box<dyn Player<G>>,
    plies: u32,
    filter: Filter,
    pick: Pick,
) -> Box<dyn Player<G>> {
    match G::CHANCE {
        _ if plies == 0 && !G::HAS_FORCING_MOVES => judge,
        Chance::Throughout => Box::new(Expectimax::new(game, judge, plies, filter)),
        Chance::Never | Chance::AtTheStart => Box::new(SearchPlayer {
            game: game.clone(),
            judge,
            plies,
            varies: pick != Pick::FirstBest,
        }),
    }
}

/// The network behind a player's name, without its look-ahead. The champion always uses the game's
/// tables.
pub fn load_net<G: Playable>(game: &G, name: &str) -> Result<NetPlayer<G>> {
    match split_look_ahead::<G>(name.trim())? {
        (bare, _) if bare.eq_ignore_ascii_case(CHAMPION) => {
            Ok(NetPlayer::new(game, &Checkpoint::champion(game)?).with_tables())
        }
        (bare, plies) if Path::new(bare).exists() => Ok(equipped(
            NetPlayer::new(game, &Checkpoint::load(game, bare)?),
            plies.unwrap_or(0),
        )),
        _ => refuse!(
            "`{name}` is not a network: give {CHAMPION}, or the path of a checkpoint or run folder"
        ),
    }
}

/// Names the weights or the program's file behind a player, which can change while its name does
/// not. The look-ahead is part of it. `None` for a player that has neither.
pub fn fingerprint<G: Playable>(game: &G, name: &str) -> Result<Option<String>> {
    const MAX_PROGRAM_MIB: u64 = 2048;
    let (bare, plies) = split_look_ahead::<G>(name.trim())?;
    let is_champion = bare.eq_ignore_ascii_case(CHAMPION);
    let is_built_in = built_in_names(game).contains(&bare.to_lowercase().as_str());
    let program = bare
        .split_once(':')
        .map(|(_, path)| Path::new(path))
        .filter(|path| path.is_file());
    let content = match (game.champion(), program) {
        // The champion also has the game's tables, so it is not the same player as a copy of its
        // weights.
        (Some(bytes), _) if is_champion => {
            format!(
                "{CHAMPION} {}",
                checkpoint::fingerprint_of(&TensorFile::in_memory(CHAMPION, bytes))?
            )
        }
        _ if !is_built_in && Path::new(bare).exists() => checkpoint::fingerprint(Path::new(bare))?,
        (_, Some(path)) => files::fingerprint([files::read(path, MAX_PROGRAM_MIB)?]),
        _ => return Ok(None),
    };
    Ok(Some(format!("{content}@{}", plies.unwrap_or(0))))
}

/// What a user must be told if a player's name is the folder of a run that has yet to finish.
pub fn note_if_unfinished(name: &str) -> Option<String> {
    let bare = split_suffix(name.trim()).0;
    let newest = run_files::newest_if_unfinished(Path::new(bare))?;
    Some(format!(
        "The run {bare} is unfinished, so its newest checkpoint plays: {}.",
        newest.display()
    ))
}

/// A name without its suffix `@N`, and the N as written. A file whose own name ends that way has no
/// suffix.
pub fn split_suffix(name: &str) -> (&str, Option<&str>) {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let split = name
        .rsplit_once('@')
        .filter(|(_, plies)| is_number(plies) && !Path::new(name).exists());
    split.map_or((name, None), |(bare, plies)| (bare, Some(plies)))
}

/// The look-ahead that a player's name asks for.
pub fn plies_of<G: Game>(name: &str) -> Result<u32> {
    Ok(split_look_ahead::<G>(name.trim())?.1.unwrap_or(0))
}

pub fn split_look_ahead<G: Game>(name: &str) -> Result<(&str, Option<u32>)> {
    let (bare, plies) = split_suffix(name);
    match plies.map(str::parse).transpose() {
        Ok(plies) if plies <= Some(max_plies(G::CHANCE)) => Ok((bare, plies)),
        _ => refuse!(
            "`{name}` looks too far ahead: the limit is @{}",
            max_plies(G::CHANCE)
        ),
    }
}
