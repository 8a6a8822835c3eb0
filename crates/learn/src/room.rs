//! How much memory this process can have. The system's refusal of any would abort it, with all its
//! runs.

use std::sync::LazyLock;

use indicatif::HumanBytes;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tdlab_core::{Error, Result};

pub const MIB: f64 = (1 << 20) as f64;
/// Less than this is not worth a look at the machine.
pub const SMALL: f64 = 32.0 * MIB;
/// The address space of a thread: its stack, and the heap that glibc sets aside for it.
pub const THREAD: f64 = 66.0 * MIB;

/// In bytes.
pub struct Room {
    /// The machine's memory, or a container's share of it.
    pub installed: f64,
    /// As much of that as is not in use.
    pub free: f64,
    /// What `ulimit` leaves.
    pub address_space: f64,
}

/// From before any large run. Later the heap still holds what such runs have freed, which would
/// pass for memory in use.
pub static AT_FIRST: LazyLock<Room> = LazyLock::new(Room::now);

impl Room {
    fn now() -> Self {
        let mut system = System::new();
        system.refresh_memory();
        let (mut installed, mut free) = (system.total_memory(), system.available_memory());
        if installed == 0 {
            // The system does not say.
            (installed, free) = (u64::MAX, u64::MAX);
        } else if let Some(container) = system.cgroup_limits() {
            installed = container.total_memory;
            free = free.min(installed.saturating_sub(container.rss));
        }
        let taken = sysinfo::get_current_pid().ok().and_then(|pid| {
            let memory = ProcessRefreshKind::nothing().with_memory();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
            Some(system.process(pid)?.virtual_memory())
        });
        let address_space = address_space_limit().saturating_sub(taken.unwrap_or(0));
        Self {
            installed: installed as f64,
            free: free as f64,
            address_space: address_space as f64,
        }
    }
}

#[cfg(unix)]
fn address_space_limit() -> u64 {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|resource| resource.get_soft());
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn address_space_limit() -> u64 {
    u64::MAX
}

/// Refuses a run that could not have this many bytes even alone. The `spare` ones among them are
/// never written to, and so take only address space.
pub fn require(bytes: f64, spare: f64) -> Result<()> {
    if bytes < SMALL {
        return Ok(());
    }
    // One thread trains, and another saves.
    let with_threads = bytes + 2.0 * THREAD;
    let (needed, available) = if with_threads > AT_FIRST.address_space {
        (with_threads, AT_FIRST.address_space)
    } else {
        (bytes - spare, AT_FIRST.installed)
    };
    if needed <= available {
        return Ok(());
    }
    Err(Error::Failed(format!(
        "it needs about {} of memory, and this process can have {}; a smaller `learner.batch`, \
         `network.hidden` or `learner.replay_window` needs less",
        HumanBytes(needed as u64),
        HumanBytes(available as u64)
    )))
}

/// Whether the process could take this many bytes more at this moment, and still have some for
/// everything else.
pub(crate) fn can_grow_by(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes + SMALL as usize).is_ok();
    // Otherwise the compiler may leave out an allocation that nothing uses.
    drop(std::hint::black_box(trial));
    is_granted && ((bytes as f64) < SMALL || bytes as f64 <= Room::now().free)
}
