//! Choosing one of the machine's GPUs. A process uses only one.

use std::env;
use std::sync::{LazyLock, OnceLock};

use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use wgpu::DeviceType;

use crate::Hardware;

static IS_ON_A_CLUSTER: LazyLock<bool> = LazyLock::new(|| {
    let variables = ["SLURM_JOB_ID", "SLURM_ARRAY_TASK_ID"];
    variables.iter().any(|it| env::var_os(it).is_some())
});

pub(super) static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: AutoGraphicsApi::backend().into(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
});

/// The fastest kind comes first. Cards of one kind are in the order of the PCI bus, in which Slurm
/// numbers them too.
static ADAPTERS: LazyLock<Vec<wgpu::Adapter>> = LazyLock::new(|| {
    let mut adapters =
        pollster::block_on(INSTANCE.enumerate_adapters(AutoGraphicsApi::backend().into()));
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::VirtualGpu | DeviceType::Other => 1,
            DeviceType::IntegratedGpu => 2,
            DeviceType::Cpu => 3,
        };
        (rank, info.device_pci_bus_id)
    });
    adapters
});

static CHOSEN: OnceLock<Choice> = OnceLock::new();

#[derive(Default)]
struct Choice {
    number: usize,
    is_by_name: bool,
}

pub fn adapters() -> Vec<Hardware> {
    (0..ADAPTERS.len()).map(describe).collect()
}

fn describe(number: usize) -> Hardware {
    let info = ADAPTERS[number].get_info();
    Hardware {
        description: format!("{} ({:?})", info.name, info.backend),
        is_emulated: info.device_type == DeviceType::Cpu,
        adapter: Some(number),
    }
}

/// Takes an adapter's number or some of its name. It must come before any other use of the GPU.
pub fn choose(wanted: &str) -> Result<()> {
    check_presence()?;
    let wanted = wanted.trim();
    let lowercase = wanted.to_lowercase();
    // A longer number, such as 4090, belongs to a name.
    let by_number = wanted.parse().ok().filter(|&number: &usize| number < 100);
    let (mut found, mut list) = (Vec::new(), String::new());
    for (number, Hardware { description, .. }) in adapters().iter().enumerate() {
        let fits = match by_number {
            Some(wanted) => number == wanted,
            None => !wanted.is_empty() && description.to_lowercase().contains(&lowercase),
        };
        if fits {
            found.push(number);
        }
        list += &format!("\n  {number}: {description}");
    }
    if adapters().iter().all(|adapter| adapter.is_emulated) {
        list += "\nThat is only software. To use a card, install its own Vulkan driver.";
    }
    let number = match found[..] {
        [number] => number,
        [] => refuse!("--adapter `{wanted}` fits none of this machine's adapters:{list}"),
        _ => refuse!("--adapter `{wanted}` fits more than one of this machine's adapters:{list}"),
    };
    let is_by_name = by_number.is_none();
    CHOSEN.get_or_init(|| Choice { number, is_by_name });
    Ok(())
}

fn check_presence() -> Result<()> {
    if ADAPTERS.is_empty() {
        return Err(Error::Failed(
            "no GPU adapter was found: install your GPU's Vulkan driver and the Vulkan loader \
             (on Debian, libvulkan1, and mesa-vulkan-drivers or NVIDIA's own), \
             or use `--device cpu`"
                .into(),
        ));
    }
    Ok(())
}

fn chosen() -> Result<usize> {
    check_presence()?;
    let choice = CHOSEN.get_or_init(Choice::default);
    // Nobody reads a warning in a cluster's log until the job has used up its time.
    if *IS_ON_A_CLUSTER && describe(choice.number).is_emulated && !choice.is_by_name {
        let name = ADAPTERS[choice.number].get_info().name;
        let short = name.split(' ').next().unwrap_or(&name);
        return Err(Error::Failed(format!(
            "this Slurm job would train on {name}, a software adapter: install the card's own \
             Vulkan driver on this node, or use `--device cpu`. `--adapter {short}` uses it all \
             the same"
        )));
    }
    Ok(choice.number)
}

/// All that is known of the chosen adapter and its driver, under headings.
pub fn details() -> Result<Vec<(&'static str, String)>> {
    let adapter = chosen_adapter()?;
    let (info, limits) = (adapter.get_info(), adapter.limits());
    let (name, kind) = (&info.name, info.device_type);
    let ids = format!("{:04x}:{:04x}", info.vendor, info.device);
    let driver = format!("{:?} {} {}", info.backend, info.driver, info.driver_info);
    let limits = format!(
        "subgroups of {} to {}, workgroup memory {} KiB, buffers {} MiB",
        info.subgroup_min_size,
        info.subgroup_max_size,
        limits.max_compute_workgroup_storage_size >> 10,
        limits.max_storage_buffer_binding_size >> 20,
    );
    Ok(vec![
        ("Adapter", format!("{name}, {kind:?}, {ids}")),
        ("Driver", driver.trim().into()),
        ("Limits", limits),
    ])
}

pub fn probe() -> Result<Hardware> {
    chosen().map(describe)
}

pub(super) fn chosen_adapter() -> Result<&'static wgpu::Adapter> {
    Ok(&ADAPTERS[chosen()?])
}
