//! Entering a move by clicks on, or a drag between, numbered spots, which serves every board game
//! but backgammon.

use crate::scene::{Entry, Shot, Viewable};

pub trait Spotted: Viewable {
    /// The ways to click a move. Moves that share one are told apart by buttons, and so is a move
    /// with an empty one.
    fn clicks(&self, state: &Self::State, mv: Self::Move) -> Vec<Vec<u8>>;
    /// What to do once `clicked` spots have been.
    fn prompt(&self, state: &Self::State, clicked: usize) -> &'static str;
    /// What a move's button says.
    fn button(&self, state: &Self::State, mv: Self::Move) -> String {
        self.write_move(state, mv)
    }
}

#[derive(Clone)]
pub struct SpotEntry<G: Spotted> {
    game: G,
    state: G::State,
    ways: Vec<(Vec<u8>, G::Move)>,
    pub clicked: Vec<u8>,
}

impl<G: Spotted> PartialEq for SpotEntry<G> {
    fn eq(&self, other: &Self) -> bool {
        (&self.state, &self.clicked) == (&other.state, &other.clicked)
    }
}

impl<G: Spotted> SpotEntry<G> {
    /// The spots that lead on to a legal move.
    pub fn next_spots(&self) -> Vec<u8> {
        let next = |way: &[u8]| way.strip_prefix(&self.clicked[..])?.first().copied();
        let mut spots: Vec<u8> = self.ways.iter().filter_map(|(way, _)| next(way)).collect();
        spots.sort_unstable();
        spots.dedup();
        spots
    }

    fn whole_moves(&self) -> Vec<G::Move> {
        let whole = self.ways.iter().filter(|(way, _)| *way == self.clicked);
        whole.map(|&(_, mv)| mv).collect()
    }
}

/// Of the spots under the pointer, the first that leads on to a legal move, or else the first.
pub fn likeliest<G>(shot: &Shot<G>, spots: &[Option<u8>]) -> Option<u8>
where
    G: Spotted<Entry = SpotEntry<G>>,
{
    let wanted = shot.entry.as_ref().map_or(vec![], SpotEntry::next_spots);
    let spots = spots.iter().flatten().copied();
    spots.min_by_key(|spot| !wanted.contains(spot))
}

impl<G: Spotted> Entry<G> for SpotEntry<G> {
    type Place = u8;

    fn begin(game: &G, state: &G::State) -> Option<Self> {
        let (mut moves, mut ways) = (Vec::new(), Vec::new());
        game.moves(state, &mut moves);
        for mv in moves {
            ways.extend(game.clicks(state, mv).into_iter().map(|way| (way, mv)));
        }
        Some(Self {
            game: game.clone(),
            state: state.clone(),
            ways,
            clicked: Vec::new(),
        })
    }

    /// A click that leads nowhere starts again: from that spot if it can, unless it began there.
    fn click(&mut self, spot: Option<u8>) {
        let leads_on = |entry: &Self| spot.filter(|spot| entry.next_spots().contains(spot));
        if leads_on(self).is_none() {
            let is_let_go = self.clicked.first() == spot.as_ref();
            self.clicked.clear();
            if is_let_go {
                return;
            }
        }
        self.clicked.extend(leads_on(self));
    }

    fn lift(&mut self, spot: u8) -> bool {
        let starts_here = |way: &[u8]| way.len() > 1 && way[0] == spot;
        let can_move = self.ways.iter().any(|(way, _)| starts_here(way));
        if can_move {
            self.clicked = vec![spot];
        }
        can_move
    }

    fn put_down(&mut self, spot: Option<u8>) {
        match spot {
            Some(spot) if self.next_spots().contains(&spot) => self.clicked.push(spot),
            Some(spot) if self.clicked == [spot] => {}
            _ => self.clicked.clear(),
        }
    }

    fn can_undo(&self) -> bool {
        !self.clicked.is_empty()
    }

    fn undo(&mut self) {
        self.clicked.pop();
    }

    fn finished(&self) -> Option<G::Move> {
        match self.whole_moves()[..] {
            [only] if !self.clicked.is_empty() => Some(only),
            _ => None,
        }
    }

    fn buttons(&self) -> Vec<(String, G::Move)> {
        let button = |mv| (self.game.button(&self.state, mv), mv);
        self.whole_moves().into_iter().map(button).collect()
    }

    fn prompt(&self) -> String {
        if self.next_spots().is_empty() {
            return "Choose one.".into();
        }
        self.game.prompt(&self.state, self.clicked.len()).into()
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::{Game, Playable, Transcript};
    use tdlab_games::chess::Chess;
    use tdlab_games::pentagame::Pentagame;
    use tdlab_games::ultimate::Ultimate;
    use tdlab_play::{Table, load_player};

    use super::*;

    fn reachable<G: Spotted>(entry: &SpotEntry<G>, found: &mut Vec<G::Move>) {
        if let Some(mv) = entry.finished() {
            return found.push(mv);
        }
        assert!(!entry.buttons().is_empty() || !entry.next_spots().is_empty());
        found.extend(entry.buttons().into_iter().map(|(_, mv)| mv));
        for spot in entry.next_spots() {
            let mut next = entry.clone();
            next.click(Some(spot));
            reachable(&next, found);
        }
    }

    fn clicks_reach_exactly_the_legal_moves<G: Spotted>(game: &G) {
        let (random, mut legal) = (load_player(game, "random").unwrap(), Vec::new());
        let moves = Table::new(game, [&*random; 2]).record(1, 0).unwrap();
        for (state, _) in Transcript::new(Default::default(), moves).steps(game) {
            let mut found = Vec::new();
            reachable(&SpotEntry::begin(game, &state).unwrap(), &mut found);
            game.moves(&state, &mut legal);
            assert!(found.iter().all(|mv| legal.contains(mv)));
            assert!(legal.iter().all(|mv| found.contains(mv)));
        }
    }

    #[test]
    fn clicks_reach_exactly_the_legal_moves_of_each_game() {
        clicks_reach_exactly_the_legal_moves(&Ultimate);
        clicks_reach_exactly_the_legal_moves(&Pentagame);
        clicks_reach_exactly_the_legal_moves(&Chess);
    }

    #[test]
    fn a_dragged_piece_moves_or_returns() {
        let [e2, e4, e5, e7] = [12, 28, 36, 52];
        let mut entry = SpotEntry::begin(&Chess, &Chess.start()).unwrap();
        assert!(!entry.lift(e7) && entry.lift(e2));
        entry.put_down(Some(e5));
        assert!(entry.clicked.is_empty() && entry.lift(e2));
        entry.put_down(Some(e4));
        assert_eq!(entry.finished(), Chess.read_move(&Chess.start(), "e4").ok());
        let mut marking = SpotEntry::begin(&Ultimate, &Ultimate.start()).unwrap();
        assert!(!marking.lift(40));
    }

    #[test]
    fn a_promotion_waits_for_its_piece_and_castling_has_two_ways() {
        let position = "6k1/P7/8/8/8/8/8/4K2R w K - 0 1".parse().unwrap();
        let after = |spots: &[u8]| {
            let mut entry = SpotEntry::begin(&Chess, &position).unwrap();
            for &spot in spots.iter() {
                entry.click(Some(spot));
            }
            entry
        };
        let promoting = after(&[48, 56]);
        assert_eq!((promoting.finished(), promoting.buttons().len()), (None, 4));
        let castling = Chess.read_move(&position, "O-O").ok();
        assert_eq!(after(&[48, 4, 6]).finished(), castling);
        assert_eq!(after(&[48, 4, 7]).finished(), castling);
        assert!(after(&[4, 20]).clicked.is_empty() && after(&[4, 4]).clicked.is_empty());
    }
}
