//! A line of JSON for each request, and a line for each answer.

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use serde::Deserialize;
use serde_json::{Value, json};
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Playable, Turn};
use tdlab_core::{Error, Result, fault};
use tdlab_games::GameKind;

use super::networks::{NetworkName, Networks};
use super::positions::Positions;
use crate::terminal::driven::MARK;
use crate::terminal::which_game::{game_named, game_of};

#[derive(Deserialize)]
struct Request {
    /// Where relative paths start, if the question may have any.
    folder: Option<PathBuf>,
    /// `None` is that of the network's file, or else the usual game.
    game: Option<String>,
    question: Question,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum Question {
    Game,
    Position {
        path: String,
    },
    Apply {
        path: String,
        step: String,
    },
    Moves {
        path: String,
    },
    Chances {
        path: String,
    },
    Diagram {
        path: String,
    },
    Picture {
        path: String,
    },
    Play {
        players: [String; 2],
        seed: u64,
    },
    Network {
        name: String,
    },
    Values {
        network: NetworkName,
        paths: Vec<String>,
    },
    Rank {
        network: NetworkName,
        path: String,
    },
    Tensors {
        network: NetworkName,
    },
}

pub fn answer_all(requests: Option<Receiver<Vec<u8>>>) -> Result<()> {
    let Some(requests) = requests else {
        refuse!("`serve` is for the Python package, which starts it itself");
    };
    let mut sessions = HashMap::new();
    for line in requests {
        let request = serde_json::from_slice::<Request>(&line);
        let request = request.map_err(|cause| Error::Input(cause.to_string()));
        let answer = match request.and_then(|request| request.answer(&mut sessions)) {
            Ok(answer) => json!({ "answer": answer }),
            Err(error) => {
                let is_bad_input = matches!(error, Error::Input(_));
                json!({ "error": error.to_string(), "is_bad_input": is_bad_input })
            }
        };
        let line = format!("{MARK}{answer}\n");
        let written = stdout().write_all(line.as_bytes());
        written.map_err(Error::writing(Path::new("standard output")))?;
    }
    Ok(())
}

impl Request {
    fn answer(self, sessions: &mut HashMap<&'static str, Session>) -> Result<Value> {
        if let Some(folder) = &self.folder {
            std::env::set_current_dir(folder).map_err(|cause| Error::in_file(folder, cause))?;
        }
        let name = match (self.game, &self.question) {
            (None, Question::Network { name }) => game_of(Path::new(name)),
            (given, _) => given,
        };
        let game = name.map_or(Ok(GameKind::usual()), |name| game_named(&name))?;
        fault::catch_in_game(game.facts.name, || {
            let session = sessions.entry(game.facts.name).or_insert_with(|| Session {
                positions: Positions::new(game.erased()),
                networks: Networks::default(),
            });
            let answer = fault::catch(|| session.answer(&game, self.question));
            if let Err(Error::Failed(_)) = answer {
                // A part that has failed may have left its network half way through a pass.
                session.networks = Networks::default();
            }
            answer
        })
    }
}

/// What is remembered of one game.
struct Session {
    positions: Positions,
    networks: Networks,
}

impl Session {
    fn answer(&mut self, game: &GameKind, question: Question) -> Result<Value> {
        let positions = &mut self.positions;
        match question {
            Question::Game => Ok(json!({ "name": game.facts.name, "sides": game.facts.sides })),
            Question::Position { path } => positions.read(&path),
            Question::Apply { path, step } => positions.apply(&path, &step),
            Question::Moves { path } => positions.moves(&path),
            Question::Chances { path } => positions.chances(&path),
            Question::Diagram { path } => {
                let state = positions.state(&path)?;
                Ok(positions.game.diagram(&state).into())
            }
            Question::Picture { path } => {
                let state = positions.state(&path)?;
                Ok(positions.game.picture(&state).svg().into())
            }
            Question::Play { players, seed } => self.play(game, &players, seed),
            Question::Network { name } => {
                let name = NetworkName::of(game, &name)?;
                let saved = &self.networks.get(game, &name)?.saved;
                Ok(json!({
                    "name": name, "game": game.facts.name,
                    "games": saved.games, "settings": saved.config,
                }))
            }
            Question::Values { network, paths } => self.values(game, &network, &paths),
            Question::Rank { network, path } => self.rank(game, &network, &path),
            Question::Tensors { network } => Ok(self.networks.get(game, &network)?.tensors()),
        }
    }

    /// Every position of one game, from its start to its end.
    fn play(&mut self, game: &GameKind, players: &[String; 2], seed: u64) -> Result<Value> {
        let [first, second] = [game.player(&players[0])?, game.player(&players[1])?];
        let mut path = String::new();
        let mut positions = vec![self.positions.describe(&path)?];
        for step in game.record([&first, &second], "", seed, 0)?.steps(false) {
            path = format!("{path}\n{}", step.text);
            positions.push(self.positions.describe(&path)?);
        }
        Ok(positions.into())
    }

    fn values(&mut self, game: &GameKind, name: &NetworkName, paths: &[String]) -> Result<Value> {
        let player = &mut self.networks.get(game, name)?.player;
        let (mut points, mut wins) = (Vec::new(), Vec::new());
        for (index, path) in paths.iter().enumerate() {
            let state = self.positions.state(path);
            let state = state.or_else(|cause| refuse!("at index {index}: {cause}"))?;
            let estimate = player.estimate(&self.positions.game, &state)?;
            points.push(estimate.points);
            wins.push(estimate.win);
        }
        Ok(json!({ "points": points, "wins": wins }))
    }

    fn rank(&mut self, game: &GameKind, name: &NetworkName, path: &str) -> Result<Value> {
        let state = self.positions.state(path)?;
        match self.positions.game.turn(&state) {
            Turn::Decide(_) => {}
            Turn::Chance(_) => refuse!("there are no moves to rank until chance has acted"),
            Turn::Over(_) => refuse!("there are no moves to rank, since the game is over"),
        }
        let player = &mut self.networks.get(game, name)?.player;
        let choices = player.rank(&self.positions.game, &state, None)?.into_iter();
        Ok(choices
            .map(|it| json!([it.text, it.score, it.is_shallow]))
            .collect())
    }
}
