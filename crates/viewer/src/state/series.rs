//! The series, such as matches, that the library's games belong to.

use tdlab_core::game::Outcome;

use crate::library::Saved;
use crate::scene::Viewable;

/// Every [`Viewable`] is one.
pub trait Series {
    /// As it stood when the game began.
    fn score_of(&self, saved: &Saved) -> Option<String>;
    /// Whether a game is unfinished, or is so far the last of a series that is. `library` lists all
    /// the games.
    fn can_resume(&self, saved: &Saved, library: &[Saved]) -> bool;
}

/// The state that a saved game starts from, if that is not the usual one.
fn start_of<G: Viewable>(game: &G, saved: &Saved) -> Option<G::State> {
    game.read_start(saved.card.notes.start.as_deref()?).ok()
}

impl<G: Viewable> Series for G {
    fn score_of(&self, saved: &Saved) -> Option<String> {
        self.score(&start_of(self, saved)?)
    }

    fn can_resume(&self, saved: &Saved, library: &[Saved]) -> bool {
        let Some(points) = saved.card.result else {
            return true;
        };
        let Some(next) = start_of(self, saved).and_then(|at| self.next_game(&at, points)) else {
            return false;
        };
        let next = self.write_start(&next);
        let is_next = |Saved { id, card, .. }: &Saved| {
            *id > saved.id && card.details == saved.card.details && card.notes.start == next
        };
        saved.card.notes.outcome != Some(Outcome::Forfeited) && !library.iter().any(is_next)
    }
}

#[cfg(test)]
mod tests {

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
        library().import_text(&Backgammon, &text);
        let all = library().list(None).unwrap();
        let is_open = |saved: &&Saved| Backgammon.can_resume(saved, &all);
        assert!(all.iter().filter(is_open).map(|saved| saved.id).eq([2]));
    }
}
