//! Choosing one of the machine's GPUs. A process uses only one.

use std::sync::{LazyLock, OnceLock};

use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use wgpu::DeviceType;

use crate::Hardware;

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

static CHOSEN: OnceLock<usize> = OnceLock::new();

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
    let (mut found, mut list) = (Vec::new(), String::new());
    for (number, Hardware { description, .. }) in adapters().iter().enumerate() {
        let fits = match wanted.parse::<usize>() {
            // A longer number, such as 4090, belongs to a name.
            Ok(wanted) if wanted < 100 => number == wanted,
            _ => !wanted.is_empty() && description.to_lowercase().contains(&lowercase),
        };
        if fits {
            found.push(number);
        }
        list += &format!("\n  {number}: {description}");
    }
    let number = match found[..] {
        [number] => number,
        [] => refuse!("--adapter `{wanted}` fits none of this machine's adapters:{list}"),
        _ => refuse!("--adapter `{wanted}` fits more than one of this machine's adapters:{list}"),
    };
    CHOSEN.get_or_init(|| number);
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
    Ok(*CHOSEN.get_or_init(|| 0))
}

pub fn probe() -> Result<Hardware> {
    chosen().map(describe)
}

pub(super) fn chosen_adapter() -> Result<&'static wgpu::Adapter> {
    Ok(&ADAPTERS[chosen()?])
}
