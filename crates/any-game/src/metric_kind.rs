//! A metric with its game's type erased.

use std::any::Any;
use std::sync::Arc;

use tdlab_core::fault::{self, Part};
use tdlab_core::game::Playable;
use tdlab_core::registry::Kind;
use tdlab_core::stats::Bounds;
use tdlab_core::{Error, Result};
use tdlab_play::grading::{reference_error, value_error};

use crate::metric::{Better, Metric, Scoring, Subject};

type Measure<G> = Box<dyn Fn(&Subject<G>) -> Result<f64> + Send + Sync>;

/// A measurement that involves no opponent.
#[derive(Clone, PartialEq, Debug)]
pub struct Description {
    pub name: String,
    pub title: String,
    /// Empty if it has none.
    pub unit: &'static str,
    pub better: Better,
    pub scoring: Scoring,
    pub bounds: Bounds,
    pub decimals: usize,
    /// Whether people read it as a percentage.
    pub is_share: bool,
}

impl Description {
    /// Of the metric of every game that has [`Playable::reference_decisions`].
    pub fn of_reference_error() -> Self {
        Self {
            name: "reference_error".into(),
            title: "Error on the reference decisions".into(),
            unit: "thousandths of a point on each reference decision",
            better: Better::Lower,
            scoring: Scoring::Last,
            bounds: Bounds::new(0.0, f64::INFINITY),
            decimals: 2,
            is_share: false,
        }
    }

    /// Of that of every game that has [`Playable::reference_values`].
    fn of_value_error() -> Self {
        Self {
            name: "value_error".into(),
            title: "Error of the values".into(),
            unit: "thousandths of a point in each reference position",
            decimals: 1,
            ..Self::of_reference_error()
        }
    }
}

/// A [`Metric`] of one game.
#[derive(Clone)]
pub struct MetricKind {
    pub game: &'static str,
    pub description: Description,
    /// Whether it decides, unless a user names another.
    pub is_default: bool,
    pub is_built_in: bool,
    /// A `Measure<G>` for that game.
    measure: Arc<dyn Any + Send + Sync>,
}

impl MetricKind {
    pub fn of<G: Playable, M: Metric<G>>(metric: M) -> Self {
        let description = Description {
            name: M::NAME.into(),
            title: M::TITLE.into(),
            unit: M::UNIT,
            better: M::BETTER,
            scoring: M::SCORING,
            bounds: Bounds::new(*M::RANGE.start(), *M::RANGE.end()),
            decimals: M::DECIMALS,
            is_share: false,
        };
        let measure: Measure<G> = Box::new(move |subject| metric.measure(subject));
        Self::new(description, measure, false)
    }

    fn new<G: Playable>(description: Description, measure: Measure<G>, is_built_in: bool) -> Self {
        Self {
            game: G::NAME,
            description,
            is_default: false,
            is_built_in,
            measure: Arc::new(measure),
        }
    }

    /// A game's own metrics, and then those that the lab has added for it.
    pub(crate) fn all_for<G: Playable>(game: &G) -> Vec<Self> {
        let mut all = Vec::new();
        if !game.reference_decisions().is_empty() {
            let measure: Measure<G> = Box::new(|it| reference_error(it.game, &mut *it.player()));
            all.push(Self::new(Description::of_reference_error(), measure, true));
        }
        if !game.reference_values().is_empty() {
            let measure: Measure<G> = Box::new(|it| value_error(it.game, &mut it.network()));
            all.push(Self::new(Description::of_value_error(), measure, true));
        }
        all.extend(Self::added().into_iter().filter(|it| it.game == G::NAME));
        all
    }

    /// Whether two measurements of one checkpoint differ by no more than another processor could
    /// explain. The reference error counts choices, of which rounding tips a few.
    pub fn agrees(&self, stored: f64, now: f64) -> bool {
        let tolerance = if self.is_built_in { 1e-2 } else { 1e-4 };
        (stored - now).abs() <= 1e-7 + tolerance * stored.abs()
    }

    pub(crate) fn measure<G: Playable>(&self, subject: &Subject<G>) -> Result<f64> {
        match self.measure.downcast_ref::<Measure<G>>() {
            Some(measure) => self.checked(&|| measure(subject)),
            None => Err(self.failure(&format!("is for another game called `{}`", self.game))),
        }
    }

    /// Anything but a finite value in the metric's range is an error that names it.
    fn checked(&self, measure: &dyn Fn() -> Result<f64>) -> Result<f64> {
        let measured = fault::catch(|| Ok(Part::new("metric", self.name()).call(measure)))?;
        let Bounds { least, most } = self.description.bounds;
        let problem = match measured {
            Err(cause) => format!("failed: {cause}"),
            Ok(value) if !value.is_finite() => format!("gave {value}"),
            Ok(value) if (least..=most).contains(&value) => return Ok(value),
            Ok(value) => format!("gave {value}, which is outside its range of {least} to {most}"),
        };
        Err(self.failure(&problem))
    }

    fn failure(&self, problem: &str) -> Error {
        Error::Failed(format!("{} {problem}", Part::new("metric", self.name())))
    }
}

impl Kind for MetricKind {
    const NOUN: &'static str = "metric";

    fn name(&self) -> &str {
        &self.description.name
    }
}
