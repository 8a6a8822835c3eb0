//! The one error type, split by whose fault it is.

use std::path::{Path, PathBuf};

/// What can go wrong. The command line exits with status 2 for [`Error::Input`] and 1 for the rest.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that the user typed or supplied is wrong.
    #[error("{0}")]
    Input(String),
    /// A file or folder could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// What was being written.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// A network's weights stopped being finite.
    #[error("the weights stopped being finite by game {games}; lower `learner.alpha`")]
    Diverged {
        /// How many games had been played when it was noticed.
        games: u64,
    },
    /// The input was sound, but the work could not be done.
    #[error("{0}")]
    Failed(String),
}

/// A result with tdlab's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Bad input, blamed on a file.
    #[doc(hidden)]
    pub fn in_file(path: &Path, problem: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }

    /// Work that a signal has cut short.
    #[doc(hidden)]
    pub fn stopped() -> Self {
        Self::Failed("stopped and saved; the same command carries on".into())
    }

    /// For `map_err` on anything that writes to `path`.
    #[doc(hidden)]
    pub fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }
}

/// Returns early with an [`Error::Input`], formatted like `format!`.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub use refuse;

/// A setting that cannot be used. It keeps its key, so that a file's reader can add the line.
#[derive(Debug)]
pub struct Invalid {
    pub key: String,
    /// The rest of a sentence that starts with the key.
    pub problem: String,
}

impl Invalid {
    pub fn new(key: &str, problem: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            problem: problem.into(),
        }
    }

    /// For `map_err` on anything that opens what `key` names.
    pub fn unusable<E: std::fmt::Display>(key: &str) -> impl Fn(E) -> Self {
        move |cause| Self::new(key, format!("cannot be used: {cause}"))
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Input(format!("`{}` {}", invalid.key, invalid.problem))
    }
}

/// Checks a setting's range. NaN is in no range.
pub fn within<T>(key: &str, value: T, range: std::ops::RangeInclusive<T>) -> Result<(), Invalid>
where
    T: PartialOrd + std::fmt::Debug,
{
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    let problem = format!("must be from {least:?} to {most:?}, not {value:?}");
    Err(Invalid::new(key, problem))
}
