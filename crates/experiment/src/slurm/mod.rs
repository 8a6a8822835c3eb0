//! An experiment on a cluster: submitting it, and what each of its tasks then does.

mod allocation;
mod array;
mod cluster_task;
mod submission;

pub use allocation::{Allocation, array_size};
pub use cluster_task::ClusterTask;
pub use submission::{SlurmJob, Submission};
