//! How a task lies in the device's memory. The host and the kernel both read this.
//!
//! A task is what one workgroup does: it trains one run, or plays some games of one match.

/// The threads of a workgroup. Sums are taken in an order that depends on this alone, whatever the
/// device.
pub const LANES: u32 = 32;
/// The most hidden units. One ply of a wider network could overrun what the software adapter allows
/// a launch.
pub const MAX_WIDTH: usize = 1024;
/// Four steps from fifteen stacks, from the back forwards, can be taken in no more ways than this.
pub const MAX_PLAYS: u32 = 3060;
/// The first layer's rows: up to 198 inputs, and the biases.
pub const MAX_ROWS: u32 = 199;

/// The words of a task's record. The host writes the settings, and the kernel keeps the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Field {
    /// [`TRACES`], [`LAMBDA_RETURN`] or [`MATCH`].
    Kind,
    Inputs,
    Width,
    Outputs,
    /// The hidden units' activation, and the one with which plays are ranked.
    Activation,
    RankingActivation,
    IsLossSquared,
    Discount,
    RandomOpening,
    /// The key of the dice, with the number of the task's first game.
    SeedLow,
    SeedHigh,
    Purpose,
    FirstGameLow,
    FirstGameHigh,
    /// How many games to play.
    Games,
    /// How many plies its history can hold.
    HistoryLength,
    /// Where its data start in the buffers.
    WeightsAt,
    TracesAt,
    ScratchAt,
    SettingsAt,
    PointsAt,
    /// Whether its weights come from the round before or from the host, where they lie there, and
    /// their length. A match's first task fetches them for all.
    IsCarriedOver,
    WeightsFrom,
    WeightsToFetch,

    /// How many launches have run to their end.
    Launches,
    Phase,
    /// The finished games, and their plies.
    Played,
    Plies,
    /// Plies, and with λ-returns the positions learnt from too.
    Steps,
    /// The plies and the random numbers that the game under way has had.
    Ply,
    Draws,
    /// The ply whose position is to be learnt from next.
    Time,
    /// The side on roll: 0 for `First`, and 1 for `Second`.
    Mover,
    /// Whether the driver has cut a loop short, which makes nonsense of all else.
    WasCutShort,
    /// The first of the board's eight words.
    Board,
}

pub const RECORD_WORDS: usize = Field::Board as usize + 8;

// Kinds of task.
pub const TRACES: u32 = 0;
pub const LAMBDA_RETURN: u32 = 1;
pub const MATCH: u32 = 2;

// Activations.
pub const SIGMOID: u32 = 0;
pub const ROUGH_SIGMOID: u32 = 1;
pub const TANH: u32 = 2;
pub const RELU: u32 = 3;

// Phases.
pub const BETWEEN_GAMES: u32 = 0;
pub const PLAYING: u32 = 1;
pub const LEARNING: u32 = 2;
pub const ENDING: u32 = 3;
/// The game has outgrown its history. Nothing has been learnt from it yet, so it can be played
/// again with more room.
pub const OUT_OF_HISTORY: u32 = 4;

// A training game's words in the buffer of settings.
pub const ALPHA: u32 = 0;
pub const LAMBDA: u32 = 1;
/// The chance of an exploratory move, in parts of 2³¹.
pub const EXPLORATION: u32 = 2;
/// How far the running mean moves towards the weights after this game.
pub const MEAN_SHARE: u32 = 3;
pub const GAME_WORDS: u32 = 4;

// A task's scratch has the legal plays, how much of each row's trace is left, and then the history.
pub const FRESHNESS_AT: u32 = MAX_PLAYS;
pub const HISTORY_AT: u32 = FRESHNESS_AT + MAX_ROWS;
pub const HISTORY_WORDS: u32 = 15;

// The tables that all tasks share. A roll is its larger die, its smaller die and its roller, a byte
// each.
pub const OPENING_ROLLS: u32 = 30;
pub const LATER_ROLLS: u32 = 36;
pub const PUBEVAL_AT: u32 = OPENING_ROLLS + LATER_ROLLS;
/// pubeval has a row of 16 terms for each point, first for contact and then for races.
pub const PUBEVAL_WORDS: u32 = 26 * 16;
