//! The built-in learning rules. Sections are those of Sutton and Barto's *Reinforcement Learning*,
//! second edition.

mod lambda_return;
mod tdc;
mod traces;
mod true_online;

pub(super) use lambda_return::LambdaReturn;
pub(super) use tdc::Tdc;
pub(super) use traces::Traces;
pub(super) use true_online::TrueOnline;
