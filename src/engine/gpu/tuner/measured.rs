//! What real GPUs have shown: the fastest form of the step kernel in each race that has been run.
//!
//! The results are the rows of `measured.tsv`, and they set the form with which a run starts.
//! `lifewarp bench tune` prints a row for each race, so adding a measurement takes no code.

use std::cmp::Ordering;

use crate::engine::gpu::KernelConfig;
use crate::life::Size;

/// With this many cells for each multiprocessor, every form has work for all of them, and a still
/// larger grid changes little.
const FULL_LOAD: f64 = 1e6;

/// The winner of one race, which was on a square torus.
#[derive(Clone, Copy)]
pub(super) struct Winner<'a> {
    /// The PCI number of the GPU's maker.
    pub vendor: u32,
    pub adapter: &'a str,
    /// The GPU's multiprocessors.
    pub units: u32,
    /// The class of the rule, as the autotuner names it.
    pub rules: &'a str,
    pub side: u32,
    /// The launch configuration, as `--tuning` text.
    pub form: &'a str,
    /// In 10¹² cell updates a second.
    pub rate: f64,
}

impl<'a> Winner<'a> {
    fn parse(row: &'a str) -> Option<Self> {
        let mut fields = row.split('\t');
        Some(Self {
            vendor: u32::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok()?,
            adapter: fields.next()?,
            units: fields.next()?.parse().ok()?,
            rules: fields.next()?,
            side: fields.next()?.parse().ok()?,
            form: fields.next()?,
            rate: fields.next()?.parse().ok()?,
        })
    }

    /// Its row in the table.
    pub fn row(self) -> String {
        let Self { vendor, adapter, units, rules, side, form, rate } = self;
        format!("{vendor:#06x}\t{adapter}\t{units}\t{rules}\t{side}\t{form}\t{rate:.3}")
    }

    fn load(self) -> f64 {
        load(u64::from(self.side).pow(2), self.units)
    }
}

/// The cells for each multiprocessor.
fn load(cells: u64, units: u32) -> f64 {
    cells as f64 / f64::from(units)
}

/// Whether a grid of this size keeps all of the device busy.
pub(super) fn fills_device(kernel: &KernelConfig, size: Size) -> bool {
    load(size.area(), kernel.units) >= FULL_LOAD
}

/// The rows that are built in, below a line of headings.
pub(super) const TABLE: &str = include_str!("measured.tsv");

/// The winners in `table` that are a guide to a job, with the best guide first. They are those of
/// this maker's GPUs, under these `rules`, whose grid filled the device about as much as the job's.
pub(super) fn winners<'a>(
    table: &'a str,
    kernel: &KernelConfig,
    rules: &str,
    size: Size,
) -> Vec<Winner<'a>> {
    let factor = |one: f64, other: f64| (one / other).max(other / one);
    let own_load = load(size.area(), kernel.units);
    let mut winners: Vec<Winner> = table.lines().filter_map(Winner::parse).collect();
    winners.retain(|winner| {
        (winner.vendor, winner.rules) == (kernel.vendor, rules)
            && factor(winner.load().min(FULL_LOAD), own_load.min(FULL_LOAD)) < 1.5
    });
    // A GPU of the same size is probably the same model.
    let distance = |winner: &Winner| {
        (winner.units != kernel.units, factor(winner.load(), own_load), -winner.rate)
    };
    winners.sort_by(|a, b| distance(a).partial_cmp(&distance(b)).unwrap_or(Ordering::Equal));
    winners
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::launch::LaunchConfig;

    #[test]
    fn every_row_of_the_table_can_be_read() {
        for row in TABLE.lines().skip(1) {
            let winner = Winner::parse(row).expect(row);
            assert!(LaunchConfig::parse(winner.form, &KernelConfig::HARDWARE).is_some(), "{row}");
            assert_eq!(Winner::parse(&winner.row()).unwrap().row(), winner.row());
        }
    }

    #[test]
    fn the_nearest_race_of_the_same_maker_and_rules_comes_first() {
        let table = "0x10de\tlarge\t132\tLife\t65536\ta\t30\n\
            0x10de\tlarge\t132\tLife\t65536\tb\t35\n\
            0x10de\tlarge\t132\tLife\t16384\tc\t25\n\
            0x10de\tlarge\t132\tLife\t4096\td\t11\n\
            0x10de\tsmall\t24\tLife\t65536\te\t5\n\
            0x10de\tlarge\t132\tLife-like\t65536\tf\t20\n\
            0x1002\tother\t132\tLife\t65536\tg\t20";
        let forms = |units, side| -> String {
            let kernel = KernelConfig { vendor: 0x10de, units, ..KernelConfig::HARDWARE };
            let size = Size { width: side, height: side };
            winners(table, &kernel, "Life", size).iter().map(|winner| winner.form).collect()
        };
        assert_eq!(forms(132, 262_144), "bace");
        assert_eq!(forms(132, 20_000), "cbae");
        assert_eq!(forms(24, 8192), "ecba");
        assert_eq!(forms(132, 4500), "d");
        assert_eq!(forms(132, 1024), "");
    }
}
