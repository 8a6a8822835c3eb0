//! The metrics that this program has.

use std::any::Any;
use std::sync::Arc;

use tdlab_any_game::metric::{Metric, Subject};
use tdlab_core::fault::Part;
use tdlab_core::game::Playable;
use tdlab_core::registry::{Named, Registry};
use tdlab_core::stats::Bounds;
use tdlab_core::{Error, Result, fault};

use super::column::Description;

type Measure<G> = Box<dyn Fn(&Subject<G>) -> Result<f64> + Send + Sync>;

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

pub static METRICS: Registry<MetricKind> = Registry::new(Vec::new);

impl MetricKind {
    pub fn of<G: Playable, M: Metric<G>>(metric: M) -> Self {
        let measure: Measure<G> = Box::new(move |subject| metric.measure(subject));
        Self {
            game: G::NAME,
            description: Self::describe::<G, M>(),
            is_default: false,
            is_built_in: false,
            measure: Arc::new(measure),
        }
    }

    pub(super) fn describe<G: Playable, M: Metric<G>>() -> Description {
        Description {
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
        }
    }

    /// Whether two measurements of one checkpoint differ by no more than another processor could explain. The
    /// built-in metric counts choices, of which rounding tips a few.
    pub(super) fn agrees(&self, stored: f64, now: f64) -> bool {
        let tolerance = if self.is_built_in { 1e-2 } else { 1e-4 };
        (stored - now).abs() <= 1e-7 + tolerance * stored.abs()
    }

    /// Anything but a finite value in the metric's range is an error that names it.
    pub(super) fn measure<G: Playable>(&self, subject: &Subject<G>) -> Result<f64> {
        let part = Part {
            kind: "metric",
            name: self.name(),
        };
        let failed = |problem: String| Error::Failed(format!("{part} {problem}"));
        let measure = self.measure.downcast_ref::<Measure<G>>();
        let measure =
            measure.ok_or_else(|| failed(format!("is for another game called `{}`", self.game)))?;
        let value = fault::catch(|| part.call(|| measure(subject)))?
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

impl Named for MetricKind {
    fn name(&self) -> &str {
        &self.description.name
    }
}
