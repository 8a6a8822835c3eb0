//! A metric with its game's type erased.

use std::any::Any;
use std::sync::Arc;

use tdlab_core::fault::{self, Part};
use tdlab_core::game::Playable;
use tdlab_core::registry::Kind;
use tdlab_core::stats::Bounds;
use tdlab_core::{Error, Result};
use tdlab_play::grading::reference_error;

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
            bounds: Bounds {
                least: 0.0,
                most: f64::INFINITY,
            },
            decimals: 2,
            is_share: false,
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
            bounds: Bounds {
                least: *M::RANGE.start(),
                most: *M::RANGE.end(),
            },
            decimals: M::DECIMALS,
            is_share: false,
        };
        let measure: Measure<G> = Box::new(move |subject| metric.measure(subject));
        Self {
            game: G::NAME,
            description,
            is_default: false,
            is_built_in: false,
            measure: Arc::new(measure),
        }
    }

    pub(crate) fn reference_error<G: Playable>() -> Self {
        let measure: Measure<G> =
            Box::new(|subject| reference_error(subject.game, &mut *subject.player()));
        Self {
            game: G::NAME,
            description: Description::of_reference_error(),
            is_default: false,
            is_built_in: true,
            measure: Arc::new(measure),
        }
    }

    /// Whether two measurements of one checkpoint differ by no more than another processor could
    /// explain. The built-in metric counts choices, of which rounding tips a few.
    pub fn agrees(&self, stored: f64, now: f64) -> bool {
        let tolerance = if self.is_built_in { 1e-2 } else { 1e-4 };
        (stored - now).abs() <= 1e-7 + tolerance * stored.abs()
    }

    /// Anything but a finite value in the metric's range is an error that names it.
    pub(crate) fn measure<G: Playable>(&self, subject: &Subject<G>) -> Result<f64> {
        let part = Part {
            kind: "metric",
            name: self.name(),
        };
        let failed = |problem: String| Error::Failed(format!("{part} {problem}"));
        let measure = self.measure.downcast_ref::<Measure<G>>();
        let measure =
            measure.ok_or_else(|| failed(format!("is for another game called `{}`", self.game)))?;
        let value = fault::catch(|| Ok(part.call(|| measure(subject))))?
            .map_err(|cause| failed(format!("failed: {cause}")))?;
        let Bounds { least, most } = self.description.bounds;
        if !value.is_finite() {
            return Err(failed(format!("gave {value}")));
        }
        if !(least..=most).contains(&value) {
            return Err(failed(format!(
                "gave {value}, which is outside its range of {least} to {most}"
            )));
        }
        Ok(value)
    }
}

impl Kind for MetricKind {
    const NOUN: &'static str = "metric";

    fn name(&self) -> &str {
        &self.description.name
    }
}
