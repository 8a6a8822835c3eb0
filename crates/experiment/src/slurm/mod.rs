//! An experiment on a cluster: submitting it, and what each of its tasks then does.

mod array;
mod cluster_task;
mod submission;

pub use cluster_task::ClusterTask;
pub use submission::{Allocation, SlurmJob, Submission, array_size};
