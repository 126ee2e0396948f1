//! The parts of the engines from which the soup search and the sweep build kernels of their own.
//!
//! Those kernels run thousands of small patterns to their ends, which is no job for an `Engine`.
//! They share the engines' vector types and rule circuits, so that each rule is implemented once.

pub(crate) use super::circuit::{Circuit, Counting, netlists};
pub(crate) use super::cpu::jit::{CellLayout, CompiledRule, SpillArea};
pub(crate) use super::cpu::logic::AnyCounts;
pub(crate) use super::cpu::sums::{Column, ColumnPair};
#[cfg(target_arch = "x86_64")]
pub(crate) use super::cpu::vector::Extension;
pub(crate) use super::cpu::vector::{Vector, vector_operations};
pub(crate) use super::gpu::source::{two_state_circuit, unrolled};
pub(crate) use super::tuning::{Gates, Tuning};
