//! The adapter of a web page.
//!
//! A page may use a GPU only if it can wait for one, and wgpu reports neither the name nor the maker
//! of a browser's adapter. So the page's script looks for itself, and makes an [`Offer`]. Until then,
//! and after it has been withdrawn, there are no adapters.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

use super::visible_devices::NVIDIA;

/// What the browser's `GPUAdapterInfo` says.
#[derive(Clone, Deserialize)]
pub(crate) struct Offer {
    vendor: String,
    architecture: String,
}

fn current() -> MutexGuard<'static, Option<Offer>> {
    static OFFER: Mutex<Option<Offer>> = Mutex::new(None);
    OFFER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Offers the page's adapter, or with `None` withdraws it.
#[cfg(target_family = "wasm")]
pub(crate) fn offer(adapter: Option<Offer>) {
    *current() = adapter;
}

pub(super) fn has_offer() -> bool {
    cfg!(feature = "web-extras") && current().is_some()
}

/// Adds what the offer says to what wgpu reports.
pub(super) fn completed(mut info: wgpu::AdapterInfo) -> wgpu::AdapterInfo {
    let Some(Offer { vendor, architecture }) = current().clone() else { return info };
    if info.name.is_empty() {
        info.name = format!("WebGPU ({})", [vendor.as_str(), &architecture].join(" ").trim());
    }
    if architecture == "swiftshader" {
        info.device_type = wgpu::DeviceType::Cpu;
    } else if vendor == "nvidia" {
        (info.vendor, info.device_type) = (NVIDIA, wgpu::DeviceType::DiscreteGpu);
    } else if info.device_type == wgpu::DeviceType::Other {
        // Any other maker's GPU may share the host's memory, so assume that it does.
        info.device_type = wgpu::DeviceType::IntegratedGpu;
    }
    info
}
