//! What to ask of Slurm, and what it allows.

use std::process::Command;

/// Slurm's own default for `MaxArraySize`.
const USUAL_ARRAY_SIZE: usize = 1001;
/// Options of sbatch that pick nodes, and so make no sense in another partition.
const NODE_OPTIONS: [&str; 7] = [
    "--constraint",
    "-C",
    "--nodelist",
    "-w",
    "--reservation",
    "--partition",
    "-p",
];

#[derive(Default)]
pub struct Allocation {
    pub partition: Option<String>,
    /// Each task's time limit, as sbatch writes it.
    pub time: Option<String>,
    /// For each task, such as `1` or `a100:1`.
    pub gpus: Option<String>,
    /// The most tasks that may run at once.
    pub throttle: Option<u32>,
    /// Further options for sbatch.
    pub sbatch: Vec<String>,
    /// For the job that reports, in place of `partition`.
    pub report_partition: Option<String>,
    /// For that job alone. They come last, so they prevail.
    pub report_sbatch: Vec<String>,
}

impl Allocation {
    pub fn options_for_training(&self) -> Vec<String> {
        let mut options = Vec::from_iter(self.gpus.iter().map(|gpus| format!("--gpus={gpus}")));
        options.extend(self.partition_and_time(self.partition.as_ref()));
        options.extend(self.sbatch.clone());
        options
    }

    /// The report needs no GPU, so it books none.
    pub fn options_for_the_report(&self) -> Vec<String> {
        let own_partition = self.report_partition.as_ref();
        let mut options = self.partition_and_time(own_partition.or(self.partition.as_ref()));
        for option in self.further_options() {
            let picks_nodes = NODE_OPTIONS.contains(&name_of(option));
            if !(is_about_gpus(option) || (picks_nodes && own_partition.is_some())) {
                options.extend_from_slice(option);
            }
        }
        options.extend(self.report_sbatch.clone());
        options
    }

    pub fn books_a_gpu_through_sbatch(&self) -> bool {
        self.further_options().any(is_about_gpus)
    }

    fn partition_and_time(&self, partition: Option<&String>) -> Vec<String> {
        let partition = partition.map(|name| format!("--partition={name}"));
        let time = self.time.as_ref().map(|time| format!("--time={time}"));
        partition.into_iter().chain(time).collect()
    }

    /// Each with its value, if that is a word of its own.
    fn further_options(&self) -> impl Iterator<Item = &[String]> {
        self.sbatch.chunk_by(|_, next| !next.starts_with('-'))
    }
}

/// Such as `--gres` or `-G`.
fn name_of(option: &[String]) -> &str {
    let word = &option[0];
    if word.starts_with("--") {
        word.split('=').next().unwrap_or(word)
    } else {
        word.get(..2).unwrap_or(word)
    }
}

/// By its name, since an account or a partition may well be called `gpu`.
fn is_about_gpus(option: &[String]) -> bool {
    match name_of(option) {
        "-G" => true,
        "--tres-per-task" | "--tres-bind" => option.concat().contains("gpu"),
        name => name.contains("gpu") || name.starts_with("--gres"),
    }
}

/// How many tasks an array may have, numbered from 0. It is the usual limit if the cluster cannot
/// be asked.
pub fn array_size() -> usize {
    let output = Command::new("scontrol").args(["show", "config"]).output();
    let stdout = output.map(|output| output.stdout).unwrap_or_default();
    array_size_in(&String::from_utf8_lossy(&stdout))
}

/// `MaxArraySize` bounds a task's number, and the scheduler's `max_array_tasks` how many there are.
fn array_size_in(config: &str) -> usize {
    let stated = |key: &str| {
        let (_, rest) = config.split_once(key)?;
        let value = rest.trim_start_matches([' ', '=']);
        let digits = value.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|&size: &usize| size > 0)
    };
    let size = stated("MaxArraySize").unwrap_or(USUAL_ARRAY_SIZE);
    size.min(stated("max_array_tasks").unwrap_or(size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_keeps_to_the_lesser_of_the_clusters_limits() {
        let config =
            |parameters| format!("MaxArraySize    = 5000\nSchedulerParameters = {parameters}\n");
        assert_eq!(array_size_in(&config("(null)")), 5000);
        assert_eq!(array_size_in(&config("defer,max_array_tasks=300,x=1")), 300);
        assert_eq!(array_size_in(&config("max_array_tasks=9000")), 5000);
        assert_eq!(array_size_in(""), 1001);
    }

    #[test]
    fn the_report_books_no_gpu_and_can_have_its_own_partition() {
        let words = |line: &str| Vec::from_iter(line.split(' ').map(String::from));
        let mut allocation = Allocation {
            partition: Some("gpu".into()),
            gpus: Some("1".into()),
            sbatch: words("--gres gpu:1 --account=gpulab -G1 --mem-per-gpu=9G -C a100"),
            ..Allocation::default()
        };
        let expected = words("--partition=gpu --account=gpulab -C a100");
        assert_eq!(allocation.options_for_the_report(), expected);
        allocation.report_partition = Some("short".into());
        allocation.report_sbatch = words("--qos=quick");
        let expected = words("--partition=short --account=gpulab --qos=quick");
        assert_eq!(allocation.options_for_the_report(), expected);
        let training = allocation.options_for_training();
        assert_eq!(training[..2], words("--gpus=1 --partition=gpu"));
        assert_eq!(training[2..], allocation.sbatch);
    }
}
