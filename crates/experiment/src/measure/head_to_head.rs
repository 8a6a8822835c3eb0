//! Configurations play each other, seed against seed. Each run plays in one match, so the matches
//! are independent.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use tdlab_any_game::MatchRules;
use tdlab_core::game::Chance;
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Result, files, stop};
use tdlab_games::GameKind;
use tdlab_net::checkpoint;

use crate::store::stored_run::StoredRun;

/// In a run's folder: the matches that reports have had it play, so that the next report need not.
const RESULTS: &str = "head-to-head.json";
const MAX_MIB: u64 = 16;

/// By how much the first run did better than the second, in a game.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lead {
    pub points: f64,
    /// Its share of the wins, less the other's.
    pub wins: f64,
}

/// Equal seeds meet, and then the others in their order. Runs that are left over do not play.
pub fn pair_up<'a>(first: &[&'a StoredRun], second: &[&'a StoredRun]) -> Vec<[&'a StoredRun; 2]> {
    let mut unpaired: HashMap<u64, &StoredRun> =
        second.iter().map(|&run| (run.seed, run)).collect();
    let (mut pairs, mut others) = (Vec::new(), Vec::new());
    for &run in first {
        match unpaired.remove(&run.seed) {
            Some(partner) => pairs.push([run, partner]),
            None => others.push(run),
        }
    }
    let partners = second.iter().filter(|run| unpaired.contains_key(&run.seed));
    for (run, &partner) in others.into_iter().zip(partners) {
        pairs.push([run, partner]);
    }
    pairs
}

/// Dice of their own for the match between two seeds, whichever is named first.
pub fn dice(seeds: [u64; 2], family: u64) -> u64 {
    let of_low = Stream::derive_seed(family, Purpose::HeadToHead, seeds[0].min(seeds[1]));
    Stream::derive_seed(of_low, Purpose::HeadToHead, seeds[0].max(seeds[1]))
}

/// Plays two runs' last checkpoints, each with the look-ahead of its evaluation, or finds the
/// result of having done so. `None` if `go_on` said no.
pub fn lead(
    game: &GameKind,
    runs: [&StoredRun; 2],
    games: u64,
    go_on: &dyn Fn() -> bool,
) -> Result<Option<Lead>> {
    let name = |run: &StoredRun| -> Result<String> {
        let weights = checkpoint::fingerprint(&run.folder.path)?;
        Ok(format!("{weights}@{}", run.status.measures.look_ahead))
    };
    let (mut runs, mut names, mut sign) = (runs, [name(runs[0])?, name(runs[1])?], 1.0);
    // The match is always played the same way round, so that it is found again whoever leads.
    if names[0] > names[1] {
        runs.reverse();
        names.reverse();
        sign = -1.0;
    }
    let seed = dice(runs.map(|run| run.seed), 1);
    let mut key = format!("{}, {games} games, dice {seed}", names.join(" against "));
    // Without dice, the opening decides how many games differ, and only those count.
    if game.facts.chance != Chance::Throughout {
        key += &format!(", opening {}", game.facts.random_opening);
    }
    let path = runs[0].folder.path.join(RESULTS);
    let json = files::read_text(&path, MAX_MIB).unwrap_or_default();
    let mut results: BTreeMap<String, Lead> = serde_json::from_str(&json).unwrap_or_default();

    if !results.contains_key(&key) {
        let player = |run: &StoredRun| {
            let network = game.load_network(&run.folder.path)?;
            game.network_player(&network, run.status.measures.look_ahead)
        };
        let players = [&player(runs[0])?, &player(runs[1])?];
        let result = game.play(players, MatchRules::new(games, seed), &mut |_| go_on());
        let Some(result) = stop::unless_stopped(result)?.filter(|it| it.played() >= games) else {
            return Ok(None);
        };
        let points = result.raw.points.mean();
        let wins = 2.0 * result.raw.score.mean() - 1.0;
        results.insert(key.clone(), Lead { points, wins });
        // A folder that cannot be written to can still be reported on.
        files::save_json(&path, &results).ok();
    }
    Ok(Some(Lead {
        points: sign * results[&key].points,
        wins: sign * results[&key].wins,
    }))
}
