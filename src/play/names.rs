//! The names that users give players.

use std::path::Path;

use super::baselines::{BaselinePlayer, RandomPlayer};
use super::look_ahead::{Filter, LookAhead};
use super::program::ProgramPlayer;
use super::{NetPlayer, Player};
use crate::Result;
use crate::error::refuse;
use crate::game::Playable;
use crate::net::Checkpoint;

pub(crate) const CHAMPION: &str = "champion";
const MAX_PLIES: u32 = 3;

/// The player called `name`: `random`, `champion`, one of the game's baselines or programs, or the path of a checkpoint
/// or run folder. A suffix `@N` adds N plies of look-ahead.
pub fn load_player<G: Playable>(game: &G, name: &str) -> Result<Box<dyn Player<G>>> {
    let (bare, plies) = split_look_ahead(name)?;
    let is = |known: &str| bare.eq_ignore_ascii_case(known);
    let searching = |player, default_plies, filter| match plies.unwrap_or(default_plies) {
        0 => player,
        plies => Box::new(LookAhead::new(game, player, plies, filter)) as Box<dyn Player<G>>,
    };
    if is("random") {
        Ok(Box::new(RandomPlayer))
    } else if let Some(baseline) = game.baselines().into_iter().find(|baseline| is(baseline.name)) {
        Ok(searching(
            Box::new(BaselinePlayer { game: game.clone(), score: baseline.score }),
            baseline.plies,
            Filter::UNSCALED,
        ))
    } else if let Some((_, launch)) = game.programs().into_iter().find(|(known, _)| is(known)) {
        Ok(Box::new(ProgramPlayer::new(launch, plies.unwrap_or(0))?))
    } else if is(CHAMPION) || Path::new(bare).exists() {
        Ok(searching(Box::new(load_net(game, name)?), 0, Filter::POINTS))
    } else {
        let mut names = vec!["random"];
        names.extend(game.baselines().iter().map(|baseline| baseline.name));
        names.extend(
            game.champion()
                .map(|_| CHAMPION)
                .into_iter()
                .chain(game.programs().iter().map(|(name, _)| *name)),
        );
        refuse!(
            "unknown player `{name}`: give {}, or the path of a checkpoint or run folder",
            names.join(", ")
        )
    }
}

/// The network behind a player's name, without its look-ahead.
pub(crate) fn load_net<G: Playable>(game: &G, name: &str) -> Result<NetPlayer<G>> {
    let checkpoint = match split_look_ahead(name)?.0 {
        bare if bare.eq_ignore_ascii_case(CHAMPION) => Checkpoint::champion(game)?,
        bare if Path::new(bare).exists() => Checkpoint::load(game, bare)?,
        _ => refuse!("`{name}` is not a network: give {CHAMPION}, or the path of a checkpoint or run folder"),
    };
    Ok(NetPlayer::new(game, &checkpoint))
}

/// A name without its suffix `@N`, and N. A file whose own name ends that way has no suffix.
pub(crate) fn split_look_ahead(name: &str) -> Result<(&str, Option<u32>)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let Some((bare, plies)) =
        name.rsplit_once('@').filter(|(_, plies)| is_number(plies) && !Path::new(name).exists())
    else {
        return Ok((name, None));
    };
    match plies.parse() {
        Ok(plies @ ..=MAX_PLIES) => Ok((bare, Some(plies))),
        _ => refuse!("`{name}` looks too far ahead: the limit is @{MAX_PLIES}"),
    }
}
