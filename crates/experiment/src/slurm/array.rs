//! Which runs each task of a job array trains, and the script that it runs.

/// Vulkan ignores the variables in which Slurm names a task's GPUs, so the script passes the first
/// of them on. Some clusters put other names than numbers in the first two.
const FIND_GPU: &str = r#"for gpus in "$CUDA_VISIBLE_DEVICES" "$ROCR_VISIBLE_DEVICES" "$SLURM_JOB_GPUS" 0; do
    gpu=${gpus%%,*}
    [[ $gpu =~ ^[0-9]+$ ]] && break
done
"#;

/// The tasks of one array.
pub struct Tasks {
    pub numbers: Vec<usize>,
    /// The script's file name, and the pattern of the logs' names.
    pub script: String,
    pub log: String,
    /// The shell's expression for a task's runs, and any lines that it needs first.
    only: String,
    preamble: String,
}

impl Tasks {
    /// `MaxArraySize` bounds a task's number, and not how many there are, so the numbers count from
    /// an offset.
    pub fn of_single_runs(indices: &[usize], array_size: usize) -> Self {
        let offset = indices[0] / array_size * array_size;
        let (script, log) = match offset {
            0 => ("run.sh".into(), "run-%a".into()),
            _ => (format!("run-{offset}.sh"), format!("run-{offset}+%a")),
        };
        Self {
            numbers: indices.iter().map(|index| index - offset).collect(),
            script,
            log,
            only: format!("$((SLURM_ARRAY_TASK_ID + {offset}))"),
            preamble: String::new(),
        }
    }

    /// `array` counts the submission's arrays.
    pub fn of_fleets(fleets: &[&[usize]], array: usize) -> Self {
        let lists: Vec<String> = fleets.iter().map(|runs| ranges(runs)).collect();
        Self {
            numbers: (0..fleets.len()).collect(),
            script: format!("fleet-{array}.sh"),
            log: format!("fleet-{array}-%a"),
            only: "${fleets[SLURM_ARRAY_TASK_ID]}".into(),
            preamble: format!("fleets=({})\n", lists.join(" ")),
        }
    }
}

/// Slurm queues a pre-empted task again by itself, but not one that runs out of time, so the script
/// asks it to. It names the task in full, because the last task's own job number is that of the
/// whole array.
pub fn task_script(train: &str, tasks: &Tasks, picks_adapter: bool) -> String {
    let Tasks { preamble, only, .. } = tasks;
    let (find_gpu, adapter) = if picks_adapter {
        (FIND_GPU, r#" --adapter "$gpu""#)
    } else {
        ("", "")
    };
    format!(
        r#"#!/bin/bash
{preamble}{find_gpu}{train}{adapter} --only "{only}" &
task=$!
trap 'out_of_time=yes; kill -TERM $task' USR1
trap 'kill -TERM $task' TERM
# A signal ends the wait early, while the task is still saving.
until wait $task; status=$?; ! kill -0 $task 2>/dev/null; do :; done
if [ -n "$out_of_time" ] && [ $status != 0 ]; then
    scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_${{SLURM_ARRAY_TASK_ID}}"
fi
exit $status
"#
    )
}

/// Rising numbers as Slurm writes them: `0-3,7`.
pub fn ranges(indices: &[usize]) -> String {
    let write = |span: &[usize]| match span {
        [first, .., last] => format!("{first}-{last}"),
        _ => span[0].to_string(),
    };
    let spans = indices.chunk_by(|a, b| a + 1 == *b);
    spans.map(write).collect::<Vec<_>>().join(",")
}
