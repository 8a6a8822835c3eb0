//! A program that uses the whole public API of the first release, and must compile and pass against every later one.
//! Add to it when more is released. Never change it to fit a change in the library.

use std::sync::Arc;

use tdlab::game::backgammon::{self, BAR, Backgammon, Cube, Dice, Encoding, OFF, Play, Step};
use tdlab::game::chess::{self, Chess};
use tdlab::game::pentagame::{self, COLOURS, Pentagame, Phase};
use tdlab::game::pong::{self, FIELD, PLANES, Pong, RADIUS, Rally};
use tdlab::game::ultimate::{self, Ultimate};
use tdlab::game::{
    Baseline, Candidate, Candidates, Chance, Details, Encoder, Game, Input, Launch, Launcher, Oracle, Pick,
    Playable, Program, ReferenceDecision, Side, Transcript, Turn,
};
use tdlab::learn::{LearnerConfig, Loss, Method, Optimiser, Targets, Trainer};
use tdlab::net::{Activation, Checkpoint, Device, Head, NetworkConfig};
use tdlab::play::{Match, MatchResult, NetPlayer, Player, Score, load_player, looking_ahead};
use tdlab::{Error, Interval, Result, Sample, Stream};

/// A coin says who starts, and then the players count to seven by ones or twos. Whoever says seven wins.
#[derive(Clone)]
struct Counting;

/// The count, and who is to speak.
type Count = (u8, Option<Side>);

impl Game for Counting {
    type State = Count;
    type Move = u8;
    const MAX_POINTS: u8 = 1;
    const CHANCE: Chance = Chance::AtTheStart;
    const HAS_FORCING_MOVES: bool = false;
    const RANDOM_OPENING: u32 = 0;

    fn start(&self) -> Count {
        (0, None)
    }
    fn turn(&self, state: &Count) -> Turn {
        match *state {
            (_, None) => Turn::Chance(Side::First),
            (7, Some(side)) => Turn::Over(side.opponent().sign()),
            (_, Some(side)) => Turn::Decide(side),
        }
    }
    fn moves(&self, state: &Count, out: &mut Vec<u8>) {
        *out = (1..=2).filter(|step| state.0 + step <= 7).rev().collect();
    }
    fn chances(&self, _: &Count, out: &mut Vec<(u8, u32)>) {
        *out = vec![(0, 1), (1, 1)];
    }
    fn draw_chance(&self, _: &Count, stream: &mut Stream, _: &mut Vec<(u8, u32)>) -> u8 {
        stream.below(2) as u8
    }
    fn forcing_moves(&self, _: &Count, out: &mut Vec<u8>) {
        out.clear();
    }
    fn apply(&self, state: &mut Count, mv: u8) {
        *state = self.after(state, mv);
    }
    fn after(&self, state: &Count, mv: u8) -> Count {
        state.1.map_or_else(
            || (0, Some(Side::BOTH[usize::from(mv)])),
            |side| (state.0 + mv, Some(side.opponent())),
        )
    }
    fn known_chance(&self, _: &Count) -> Option<f32> {
        None
    }
    fn double(&self, _: &Count) -> Option<u8> {
        None
    }
    fn is_doubled(&self, _: &Count) -> bool {
        false
    }
    fn stake(&self, _: &Count) -> i32 {
        1
    }
}

struct OneHot;

impl Encoder<Counting> for OneHot {
    fn inputs(&self) -> usize {
        8
    }
    fn viewpoint(&self, game: &Counting, state: &Count) -> Side {
        game.turn(state).side().unwrap_or(Side::First)
    }
    fn encode(&self, _: &Counting, state: &Count, out: &mut Vec<Input>) {
        out.push(Input::on(state.0.into()));
    }
    fn encode_moves(&self, game: &Counting, state: &Count, moves: &[u8], out: &mut Candidates) {
        out.begin_decision(|shared| shared.push(Input::new(0, 1.0)));
        for next in moves.iter().map(|&mv| game.after(state, mv)) {
            let kind = game
                .turn(&next)
                .result()
                .map_or(Candidate::Open(self.viewpoint(game, &next)), Candidate::Over);
            out.push(kind, |changes| {
                changes.extend([Input { index: 0, value: -1.0 }, Input::on(next.0.into())])
            });
        }
    }
}

struct Eager;

impl Program<Counting> for Eager {
    fn choose(&mut self, _: &Count, moves: &[u8]) -> Result<u8> {
        Ok(moves[0])
    }
    fn doubles(&mut self, _: &Count) -> Result<bool> {
        Ok(false)
    }
    fn remembers(&self) -> bool {
        false
    }
    fn review(&mut self, _: &[u8]) {}
}

impl Playable for Counting {
    const NAME: &'static str = "counting";
    const SIDES: [&'static str; 2] = ["Odd", "Even"];
    const HAS_DRAWS: bool = false;
    const DEFAULTS: &'static str = "";
    const MATCH_GAMES: u64 = 4;
    const FILE_EXTENSION: Option<&'static str> = None;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("One_Hot", Arc::new(OneHot))]
    }
    fn write_move(&self, _: &Count, mv: u8) -> String {
        mv.to_string()
    }
    fn diagram(&self, state: &Count) -> String {
        state.0.to_string()
    }
    fn read_move(&self, _: &Count, text: &str) -> Result<u8> {
        text.parse().map_err(|_| Error::Input("not a number".into()))
    }
    fn baselines(&self) -> Vec<Baseline<Self>> {
        let perfect = |_: &Self, state: &Count, mv: u8| if (state.0 + mv) % 3 == 1 { 0.9 } else { -0.9 };
        vec![
            Baseline::new("perfect", perfect).picking(Pick::FirstBest).searching(1),
            Baseline::new("any", |_, _, _| 1.0).picking(Pick::AnyBest),
            Baseline::new("polite", |_, _, _| 1.0)
                .picking(Pick::InProportion)
                .handicapped(|side| side.opponent().index() as u8),
        ]
    }
    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        let launch = |Launch { argument, plies, .. }: &Launch| match (argument.as_deref(), plies) {
            (Some("now"), Some(1)) => Ok(Box::new(Eager) as Box<dyn Program<Self>>),
            _ => Err(Error::Failed("not now".into())),
        };
        vec![("eager", launch)]
    }
    fn champion(&self) -> Option<&'static [u8]> {
        None
    }
    fn reference_decisions(&self) -> &[ReferenceDecision<Self>] {
        &[]
    }
    fn branching(&self, _: &Count, moves: &[u8]) -> Option<u64> {
        Some(moves.len() as u64)
    }
    fn cube_equities(&self, _: &mut dyn Oracle<Self>, _: &Count, _: u32) -> Option<[f32; 3]> {
        None
    }
    fn import(&self, _: &str) -> Vec<Transcript<Self>> {
        Vec::new()
    }
    fn export(&self, _: &[Transcript<Self>]) -> Option<String> {
        None
    }
}

struct Hesitant;

impl Player<Counting> for Hesitant {
    fn scores(&mut self, _: &Count, moves: &[u8]) -> Result<Vec<f32>> {
        Ok(vec![0.0; moves.len()])
    }
    fn choose(&mut self, _: &Count, moves: &[u8], stream: &mut Stream) -> Result<usize> {
        Ok((stream.fraction() * moves.len() as f64) as usize)
    }
    fn doubles(&mut self, _: &Count) -> Result<bool> {
        Ok(false)
    }
    fn handicap(&self, _: Side) -> Option<u8> {
        None
    }
    fn remembers(&self) -> bool {
        false
    }
    fn review(&mut self, _: &[u8]) {}
    fn fork(&self) -> Box<dyn Player<Counting>> {
        Box::new(Self)
    }
}

struct Indifferent;

impl Oracle<Backgammon> for Indifferent {
    fn outputs(&mut self, _: &backgammon::Position) -> [f32; 5] {
        [0.5, 0.0, 0.0, 0.0, 0.0]
    }
    fn best(
        &mut self,
        state: &backgammon::Position,
        moves: &[backgammon::Move],
    ) -> (backgammon::Move, [f32; 5]) {
        (moves[0], self.outputs(state))
    }
}

fn is_send<T: Send>(_: &T) {}
fn is_shareable<T: Send + Sync + Clone>(_: &T) {}
fn is_plain_data<T: Copy + Eq + std::fmt::Debug>(_: &[T]) {}

#[test]
fn a_game_of_ones_own_trains_is_saved_and_plays() -> Result<()> {
    let (mut network, mut learner) = (NetworkConfig::default(), LearnerConfig::default());
    (network.hidden, network.activation) = (vec![8], Activation::Relu);
    (network.inputs, network.outputs) = ("One_Hot".into(), Head::Equity);
    (learner.method, learner.optimiser, learner.loss) =
        (Method::LambdaReturn, Optimiser::Adam, Loss::Squared);
    (learner.lambda, learner.alpha, learner.final_alpha, learner.warmup) = (0.5, 0.02, Some(0.0), 10);
    (learner.batch, learner.weight_decay, learner.targets, learner.look_ahead) = (4, 0.01, Targets::Leaf, 1);
    (learner.discount, learner.exploration, learner.random_opening) = (0.99, 0.3, 1);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.safetensors");
    for device in [Device::default(), Device::Ndarray] {
        let mut trainer: Trainer<Counting> = Trainer::new(&Counting, &network, &learner, 1000, 1, device)?;
        is_send(&trainer);
        while !trainer.is_finished() {
            trainer.play_wave();
        }
        assert!(trainer.games() == 1000 && trainer.plies() >= 4000);
        trainer.checkpoint()?.save(&path)?;
        let checkpoint = Checkpoint::load(&Counting, &path)?;
        assert_eq!((checkpoint.config(), checkpoint.games()), (&network, 1000));
        let net = NetPlayer::new(&Counting, &checkpoint);
        is_shareable(&checkpoint);
        is_shareable(&net);
        let perfect = load_player(&Counting, "perfect")?;
        let result =
            Match::new(&Counting, [&*looking_ahead(&Counting, net, 0), &*perfect]).games(4).play()?;
        assert_eq!(result.raw.wins.mean(), 0.5);
    }

    let mut trainer =
        Trainer::with_encoder(&Counting, Arc::new(OneHot), (&network, &learner), 4, 1, Device::Cpu)?;
    trainer.play_wave();
    trainer.checkpoint()?.save(&path)?;
    assert_eq!(Checkpoint::<Counting>::load_with_encoder(Arc::new(OneHot), &path)?.games(), 4);
    for name in ["any", "polite", "eager:now@1", "random", "uct-3"] {
        let opponent = load_player(&Counting, name)?;
        assert_eq!(
            Match::new(&Counting, [&Hesitant, &*opponent]).games(2).random_opening(1).play()?.games,
            2
        );
    }
    Ok(())
}

#[test]
fn matches_and_their_statistics() -> Result<()> {
    let mut champion = NetPlayer::new(&Backgammon, &Checkpoint::champion(&Backgammon)?);
    let random = load_player(&Backgammon, "random")?;
    let contest = Match::new(&Backgammon, [&champion, &*random]).games(8).seed(2).cube(true);
    let result = contest.luck_judge(Some(&champion)).in_parallel().play_while(|played: u64| played < 100)?;
    let MatchResult { games, draws, raw: Score { wins, score, points, .. }, luck_adjusted, .. } = result;
    assert!((games, draws, result.draw_rate()) == (8, 0, 0.0) && wins == score && luck_adjusted.is_some());
    let Interval(low, high) = points.interval().unwrap();
    assert!(low <= points.mean() && points.mean() <= high);
    let sample: Sample = [1.0, 3.0].into_iter().collect();
    assert_eq!((sample.count(), sample.mean(), sample.variance()), (2, 2.0, Some(2.0)));
    assert_eq!(MatchResult::default().raw.wins, Sample::default());

    let ReferenceDecision { state, losses } = &Backgammon.reference_decisions()[0];
    let mut moves = Vec::new();
    Backgammon.moves(state, &mut moves);
    let (best, outputs) = champion.best(state, &moves);
    assert!(
        losses.len() == moves.len()
            && (champion.outputs(&Backgammon.after(state, best))[0] - outputs[0]).abs() < 1e-5
    );
    Ok(())
}

#[test]
fn backgammon() -> Result<()> {
    let position = backgammon::Position::from_id("4HPwATDgc/ABMA")?;
    let (side, dice) = (position.on_roll(), "31".parse::<Dice>()?);
    assert_eq!(
        (position.id().as_str(), position.pips(side), position.is_race()),
        ("4HPwATDgc/ABMA", 167, false)
    );
    assert_eq!([BAR, OFF, 6].map(|point| position.checkers(side, point)), [0, 0, 5]);
    let cube: Cube = position.cube();
    assert_eq!((cube.owner, cube.value(), position.dice()), (None, 1, None));
    assert_eq!(
        (dice.high(), dice.low(), dice.is_double(), dice.ways(), Dice::ALL.len()),
        (3, 1, false, 2, 21)
    );
    assert!(Backgammon.cube_equities(&mut Indifferent, &position, 1).unwrap()[0].abs() < 0.1);
    assert_eq!([Encoding::Tesauro, Encoding::Mover].map(|encoding| encoding.inputs()), [198, 196]);

    let roll = backgammon::Move::Roll(side, dice);
    let mv = Backgammon.read_move(&Backgammon.after(&position, roll), "8/5 6/5")?;
    let play: Play = match mv {
        backgammon::Move::Play(play) => play,
        backgammon::Move::Roll(..)
        | backgammon::Move::Double
        | backgammon::Move::Take
        | backgammon::Move::Drop => Play::PASS,
    };
    assert!(play.steps().all(|Step { from, to, die, hits }| from - to == die && !hits));
    assert!(format!("{play} {dice} {position}").starts_with("8/5 6/5 31"));

    let mut transcript = Transcript::<Backgammon>::new(["A".into(), "B".into()], vec![roll, mv]);
    transcript.details =
        Details { players: ["C".into(), "D".into()], event: "E".into(), place: "F".into(), date: "G".into() };
    assert!(transcript.problem.is_none() && transcript.steps(&Backgammon).count() == transcript.moves.len());
    let read = Backgammon.import(&Backgammon.export(std::slice::from_ref(&transcript)).unwrap());
    assert_eq!(read[0].end(&Backgammon), transcript.end(&Backgammon));
    transcript.agreed_result = Some(1);
    assert_eq!(transcript.result(&Backgammon), Some(1));
    Ok(())
}

#[test]
fn the_other_games() -> Result<()> {
    let kings: chess::Position = "8/8/8/8/8/k7/8/K7 w - - 0 1".parse()?;
    let _: chess::Move = Chess.read_move(&Chess.start(), "e4")?;
    assert!(kings.draw().is_some() && kings != Chess.start());

    let board: ultimate::Position = Ultimate.after(&Ultimate.start(), 40);
    assert_eq!((board.mark(40), board.owner(4), board.is_playable(4)), (Some(Side::First), None, true));

    let start: pentagame::Position = Pentagame.start();
    assert!(start.piece(Side::First, COLOURS.len() - 1).is_some() && start.blocks()[0].len() == 5);
    assert!(
        start.exits(Side::Second) == 0
            && !matches!(start.phase(), Phase::Black | Phase::Lift | Phase::Grey(_))
    );
    is_plain_data(&[Phase::Piece]);
    is_plain_data(&[
        pentagame::Move::Go { colour: 0, to: 1 },
        pentagame::Move::Swap { colour: 0, side: Side::First, other: 1 },
        pentagame::Move::Exit { colour: 0 },
        pentagame::Move::Place(1),
        pentagame::Move::Lift(1),
        pentagame::Move::Leave,
    ]);

    let pong = Pong { repeat: 2 };
    let moves = [
        pong::Move::Slow(Side::First, 1),
        pong::Move::Serve([3, 1]),
        pong::Move::Steer(1),
        pong::Move::Steer(0),
    ];
    let Rally { ball, velocity, paddles, returns, .. } =
        Transcript::new(Default::default(), moves.into()).end(&pong);
    assert_eq!((ball[0], velocity, paddles, returns), (FIELD[0] / 2 + 6, [3, 1], [152, 150], 0));
    assert_eq!((RADIUS, PLANES), (8, [38, 362]));
    Ok(())
}

#[test]
fn settings_and_errors() {
    let network = r#"{"hidden":80,"activation":"sigmoid","inputs":"tesauro","outputs":"win"}"#;
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<NetworkConfig>(network).unwrap()).unwrap(),
        network
    );
    let learner = r#"{"method":"traces","lambda":0.7,"alpha":0.1,"final_alpha":null,"warmup":0,"loss":"squared","batch":1,
        "optimiser":"sgd","weight_decay":0,"targets":"sampled","look_ahead":0,"discount":1,"exploration":0,"random_opening":0}"#;
    assert_eq!(serde_json::from_str::<LearnerConfig>(learner).unwrap(), LearnerConfig::default());
    is_plain_data(&[Method::Traces, Method::LambdaReturn]);
    assert_eq!(Method::LambdaReturn as usize, 1);
    is_plain_data(&[Loss::Squared, Loss::CrossEntropy]);
    is_plain_data(&[Optimiser::Sgd, Optimiser::Adam]);
    is_plain_data(&[Targets::Sampled, Targets::Averaged, Targets::Leaf]);
    is_plain_data(&[Activation::Sigmoid, Activation::Relu]);
    is_plain_data(&[Head::Win, Head::Points, Head::Equity]);
    is_plain_data(&[Chance::Never, Chance::AtTheStart, Chance::Throughout]);
    assert_eq!(<Device as clap::ValueEnum>::from_str(&Device::Wgpu.to_string(), false), Ok(Device::Wgpu));

    let mut wild = LearnerConfig::default();
    wild.method = Method::LambdaReturn;
    wild.alpha = 3e38;
    wild.loss = Loss::CrossEntropy;
    let mut trainer = Trainer::new(&Backgammon, &NetworkConfig::default(), &wild, 1, 1, Device::Cpu).unwrap();
    trainer.play_wave();
    assert!(matches!(trainer.checkpoint(), Err(Error::Diverged { games: 1 })));
    let unwritable = Checkpoint::champion(&Ultimate).unwrap().save("Cargo.toml/net");
    assert!(matches!(unwritable, Err(Error::Write { path, cause: _ }) if path.ends_with("net")));
    let _: fn() -> std::process::ExitCode = tdlab::cli::main;
}
