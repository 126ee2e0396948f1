//! Names the objects in a cluster of cells that repeats.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::apgcode::{Encoding, apgcode, encode_phase};
use super::cell_list::CellList;
use super::clusters::clusters_over;
use super::orbit::Orbit;
use super::orientation::Orientation;
use super::separation::split;
use crate::life::rule::BlockTable;

/// How many there are of each apgcode.
pub(crate) type ObjectCounts = BTreeMap<String, u64>;

/// Catagolue's word for cells that are no object by themselves, such as those that lean on a wall.
pub(crate) const PATHOLOGICAL: &str = "PATHOLOGICAL";

/// A cluster that repeats, with its first phase at the origin.
pub(crate) struct PeriodicCluster {
    pub orbit: Orbit,
    /// The apgcodes of its objects, in order.
    pub objects: Vec<String>,
    /// The longest period that any one of those objects has.
    pub longest_period: u64,
}

impl PeriodicCluster {
    pub fn add_to(&self, counts: &mut ObjectCounts) {
        for code in &self.objects {
            *counts.entry(code.clone()).or_default() += 1;
        }
    }
}

/// Names clusters under one rule, and caches the last few thousand results.
pub(crate) struct Classifier {
    table: &'static BlockTable,
    orientations: Vec<Orientation>,
    known: FxHashMap<CellList, Arc<PeriodicCluster>>,
}

impl Classifier {
    const CACHE_SIZE: usize = 4096;

    pub fn new(table: &'static BlockTable) -> Self {
        Self { table, orientations: Orientation::symmetries_of(table), known: FxHashMap::default() }
    }

    pub fn table(&self) -> &'static BlockTable {
        self.table
    }

    /// The objects in `cluster`, or `None` unless it repeats alone within `longest` generations.
    pub fn classify(&mut self, cluster: &CellList, longest: u64) -> Option<Arc<PeriodicCluster>> {
        let shape = cluster.at_origin();
        if let Some(known) = self.known.get(&shape) {
            return (known.orbit.period() <= longest).then(|| known.clone());
        }
        let orbit = Orbit::under(self.table, &shape, longest)?;
        let (period, moves) = (orbit.period(), orbit.moves());
        let spellings =
            orbit.phases.iter().filter_map(|phase| encode_phase(phase, &self.orientations));
        let best = spellings.reduce(Encoding::better);
        // A cluster may split in several ways, and the first is taken. So that the choice does not
        // depend on the cluster's phase or orientation, it is split in those of its apgcode.
        let standard = best.as_ref().and_then(|best| Orbit::under(self.table, &best.cells, period));
        let (mut objects, mut longest_period) = (Vec::new(), period);
        match split(standard.as_ref().unwrap_or(&orbit), self.table) {
            None => objects.push(apgcode(best.as_ref(), period, moves, shape.len())),
            Some(parts) => {
                longest_period = 1;
                for part in parts {
                    let part = self.classify(&part, period)?;
                    objects.extend_from_slice(&part.objects);
                    longest_period = longest_period.max(part.longest_period);
                }
                objects.sort_unstable();
            }
        }
        if self.known.len() >= Self::CACHE_SIZE {
            self.known.clear();
        }
        let found = Arc::new(PeriodicCluster { orbit, objects, longest_period });
        self.known.insert(shape, found.clone());
        Some(found)
    }

    /// The cells of each object with this apgcode in `cells`, which repeat as a whole every `period`
    /// generations.
    pub fn parts_with_code(&mut self, cells: &CellList, period: u64, code: &str) -> Vec<CellList> {
        let mut unsplit = self.clusters_in(cells, period);
        let mut parts = Vec::new();
        while let Some(cells) = unsplit.pop() {
            let Some(found) = self.classify(&cells, period) else { continue };
            if found.objects == [code] {
                parts.push(cells);
            } else if let Some(smaller) = split(&found.orbit, self.table) {
                // The orbit's first phase has been moved to the origin.
                unsplit.extend(smaller.iter().map(|part| part.moved(cells.corner())));
            }
        }
        parts
    }

    /// The apgcodes of the objects in `cells`, which repeat as a whole every `period` generations.
    pub fn objects_in(&mut self, cells: &CellList, period: u64) -> Vec<String> {
        let mut codes = Vec::new();
        for cluster in self.clusters_in(cells, period) {
            match self.classify(&cluster, period) {
                Some(found) => codes.extend_from_slice(&found.objects),
                None => codes.push(PATHOLOGICAL.into()),
            }
        }
        codes
    }

    /// The objects that [`Self::objects_in`] finds, counted by apgcode.
    pub fn count_objects(&mut self, cells: &CellList, period: u64) -> ObjectCounts {
        let mut counts = ObjectCounts::new();
        for code in self.objects_in(cells, period) {
            *counts.entry(code).or_default() += 1;
        }
        counts
    }

    /// Cuts up `cells`, which repeat as a whole every `period` generations, unless that would break an
    /// object. A Cordership, for one, has sparks that die without coming near the rest again.
    fn clusters_in(&mut self, cells: &CellList, period: u64) -> Vec<CellList> {
        let clusters = clusters_over(cells, self.table, period, None);
        let clusters: Vec<CellList> = clusters.into_iter().map(|cluster| cluster.cells).collect();
        let is_broken = clusters.iter().any(|cluster| self.classify(cluster, period).is_none());
        if is_broken && self.classify(cells, period).is_some() {
            vec![cells.clone()]
        } else {
            clusters
        }
    }
}
