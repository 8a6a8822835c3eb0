//! The matches that the library's games belong to.

use tdlab_core::game::Outcome;

use crate::library::Saved;
use crate::scene::Viewable;

/// The state that a saved game starts from, if that is not the usual one.
pub fn start_of<G: Viewable>(game: &G, saved: &Saved) -> Option<G::State> {
    game.read_start(saved.card.notes.start.as_deref()?).ok()
}

/// Whether a game is unfinished, or is so far the last of a match that is. `library` lists all the
/// games.
pub fn can_resume<G: Viewable>(game: &G, saved: &Saved, library: &[Saved]) -> bool {
    let Some(points) = saved.card.result else {
        return true;
    };
    let Some(next) = start_of(game, saved).and_then(|start| game.next_game(&start, points)) else {
        return false;
    };
    let next = game.write_start(&next);
    let is_next = |other: &Saved| {
        other.id > saved.id
            && other.card.details == saved.card.details
            && other.card.notes.start == next
    };
    saved.card.notes.outcome != Some(Outcome::Forfeited) && !library.iter().any(is_next)
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Playable;
    use tdlab_games::backgammon::Backgammon;

    use super::*;
    use crate::library::Library;

    #[test]
    fn only_the_last_game_of_a_match_that_goes_on_can_be_resumed() {
        let game = |score, ending| {
            format!(
                "Game 1\n a : {score}  b : 0\n 1) 31: 8/5 6/5  42: 8/4 6/4\n Wins 1 point{ending}\n"
            )
        };
        let text = format!(
            "5 point match\n{}{}7 point match\n{}1 point match\n{}",
            game(0, ""),
            game(1, ""),
            game(0, " and the match"),
            game(0, "")
        );
        let folder = tempfile::tempdir().unwrap();
        let library = || Library::open(folder.path()).unwrap();
        library()
            .import(&Backgammon, &Backgammon.import(&text))
            .unwrap();
        let all = library().list(None).unwrap();
        let open: Vec<i64> = all
            .iter()
            .filter(|saved| can_resume(&Backgammon, saved, &all))
            .map(|saved| saved.id)
            .collect();
        assert_eq!(open, [2]);
    }
}
