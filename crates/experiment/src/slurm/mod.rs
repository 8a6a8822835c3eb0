//! An experiment on a cluster: submitting it, and what each of its tasks then does.

mod array;
mod cluster_task;
mod submission;

pub use cluster_task::ClusterTask;
pub use submission::{Job, Resources, Submission, array_size};
