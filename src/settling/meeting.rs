//! When two clusters, or a ship and a wall, first come near enough to affect each other.
//!
//! Clusters are sorted by velocity. For each two velocities, the clusters of one are taken to stand
//! still while those of the other fly past in one direction. As in a glider collision, only those in
//! the same *lane* can meet, and sorting by lane finds them without trying every pair. For such a
//! pair, the time is that at which their boxes come within reach.
//!
//! With joined edges, a cluster has images all over the plane, on a lattice. [`Lattice`] describes
//! that lattice by lanes, so that the first image in a ship's way is found without following the ship.
//!
//! Positions go up to 2⁶¹ and are multiplied by periods, so the arithmetic is exact in `i128`.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::cluster::{Cluster, Velocity, projection};
use super::space::{Axis, Space};
use crate::life::{Point, Rect};

type Vector = [i128; 2];

fn vector(point: Point) -> Vector {
    [point.x.into(), point.y.into()]
}

fn add_multiple(to: Vector, times: i128, by: Vector) -> Vector {
    [to[0] + times * by[0], to[1] + times * by[1]]
}

/// The generations from now until the first meeting, if there is one. No two clusters meet in
/// the first `known_apart` generations, since those have been run, but a ship may hit a wall in them.
pub(super) fn first_meeting(clusters: &[Cluster], space: &Space, known_apart: u64) -> Option<u64> {
    let mut by_velocity: BTreeMap<Velocity, Vec<&Cluster>> = BTreeMap::new();
    for cluster in clusters {
        by_velocity.entry(cluster.shape.velocity).or_default().push(cluster);
    }
    let groups: Vec<_> = by_velocity.into_iter().collect();
    let mut times = Vec::new();
    for (index, (velocity, group)) in groups.iter().enumerate() {
        if space.has_walls() {
            times.extend(group.iter().filter_map(|ship| time_to_a_wall(ship, space)).min());
        }
        for (other_velocity, others) in &groups[..index] {
            let motion = RelativeMotion::new(*velocity, *other_velocity, space, known_apart);
            times.extend(
                motion.first_meeting(group, others).map(|time| time.max(known_apart.into())),
            );
        }
    }
    let time = times.into_iter().min()?.max(0);
    Some(time.try_into().unwrap_or(u64::MAX))
}

/// The last generation in which the ship is sure to lie wholly between the walls.
fn time_to_a_wall(ship: &Cluster, space: &Space) -> Option<i128> {
    let along = |axis: Axis| {
        let (speed, generations) =
            (ship.shape.velocity.along(axis), ship.shape.velocity.generations);
        if speed == 0 || space.is_endless(axis) {
            return None;
        }
        let end = usize::from(speed > 0);
        let room = axis.ends(space.rect)[end] - axis.ends(ship.hull())[end];
        Some(Integer::div_floor(&(i128::from(room) * i128::from(generations)), &speed.into()))
    };
    [Axis::X, Axis::Y].into_iter().filter_map(along).min()
}

/// Ships of one velocity, as seen from targets of another.
struct RelativeMotion {
    /// The ships move by this every `generations`.
    displacement: Vector,
    generations: i128,
    /// A point's lane is its dot product with this, which moving with the ships does not change.
    lane_axis: Vector,
    lattice: Lattice,
    /// Cells that are farther apart than this have no neighbour in common.
    reach: i128,
    /// The generations from now in which the clusters have been seen not to meet.
    known_apart: i128,
}

/// The translations that lead round the joined edges and back to the same cell. Each is a sum of
/// multiples of `along` and `across`, either of which may be zero.
struct Lattice {
    /// The shortest that keeps the lane. It points the way that the ships fly.
    along: Vector,
    /// One that changes the lane by the smallest possible amount other than 0.
    across: Vector,
    /// How much `across` changes the lane. It is never negative.
    lanes: i128,
}

impl RelativeMotion {
    fn new(ships: Velocity, targets: Velocity, space: &Space, known_apart: u64) -> Self {
        let generations = i128::from(ships.generations).lcm(&targets.generations.into());
        let moved = |velocity: Velocity| {
            let by = vector(Point::new(velocity.x, velocity.y));
            add_multiple([0, 0], generations / i128::from(velocity.generations), by)
        };
        let displacement = add_multiple(moved(ships), -1, moved(targets));
        let common = displacement[0].gcd(&displacement[1]);
        let lane_axis = [-displacement[1] / common, displacement[0] / common];

        // Start from the two translations round the grid. Euclid's algorithm, on how much each
        // changes the lane, ends with one that does not change it.
        let [mut across, mut along] =
            [0, 1].map(|index| space.wraps.get(index).map_or([0, 0], |wrap| vector(wrap.by)));
        while dot(along, lane_axis) != 0 {
            let quotient = dot(across, lane_axis) / dot(along, lane_axis);
            (across, along) = (along, add_multiple(across, -quotient, along));
        }
        if dot(across, lane_axis) == 0 {
            // On a tube that the ships fly straight round, the only way round keeps the lane.
            (across, along) = ([0, 0], across);
        }
        let along = add_multiple([0, 0], dot(along, displacement).signum(), along);
        let across = add_multiple([0, 0], dot(across, lane_axis).signum(), across);
        Self {
            displacement,
            generations,
            lane_axis,
            lattice: Lattice { along, across, lanes: dot(across, lane_axis) },
            reach: space.reach().into(),
            known_apart: known_apart.into(),
        }
    }

    fn first_meeting(&self, ships: &[&Cluster], targets: &[&Cluster]) -> Option<i128> {
        let all_targets = targets.iter().map(|target| target.hull()).reduce(Rect::union)?;
        let has_images = self.lattice.lanes != 0 || self.lattice.along != [0, 0];
        // On the plane, most ships have left everything behind.
        let may_meet = |ship: &&Cluster| {
            has_images || self.time_to_meet(ship.hull(), all_targets, [0, 0]).is_some()
        };
        let ships: Vec<&Cluster> = ships.iter().copied().filter(may_meet).collect();
        if ships.is_empty() {
            return None;
        }

        // A lap is one translation by `across`. Each target is listed as its image whose first lane
        // lies in `0..lattice.lanes`, with the laps that lead to that image.
        let Lattice { across, lanes: lap, .. } = self.lattice;
        let mut listed: Vec<_> = self
            .lanes_of(targets)
            .map(|(target, [first, last])| {
                let laps = if lap == 0 { 0 } else { -first.div_euclid(lap) };
                ([first + laps * lap, last + laps * lap], laps, target.hull())
            })
            .collect();
        listed.sort_unstable_by_key(|&(lanes, ..)| lanes);
        let widest = listed.iter().map(|([first, last], ..)| last - first).max()?;
        let lanes_in_reach = self.reach * (self.lane_axis[0].abs() + self.lane_axis[1].abs());

        let mut earliest = None;
        for (ship, [first, last]) in self.lanes_of(&ships) {
            let (first, last) = (first - lanes_in_reach, last + lanes_in_reach);
            let laps = match lap {
                0 => 0..=0,
                _ => (first - widest).div_euclid(lap)..=last.div_euclid(lap),
            };
            for laps in laps {
                let (first, last) = (first - laps * lap, last - laps * lap);
                let start = listed.partition_point(|(lanes, ..)| lanes[0] < first - widest);
                let nearby = listed[start..].iter().take_while(|(lanes, ..)| lanes[0] <= last);
                for &(_, own_laps, target) in nearby.filter(|(lanes, ..)| lanes[1] >= first) {
                    let image = add_multiple([0, 0], laps + own_laps, across);
                    let time = self.first_in_lane(ship.hull(), target, image);
                    earliest = earliest.into_iter().chain(time).min();
                }
            }
        }
        earliest
    }

    /// Each cluster with its first and its last lane.
    fn lanes_of<'a>(
        &self,
        clusters: &[&'a Cluster],
    ) -> impl Iterator<Item = (&'a Cluster, [i128; 2])> {
        let mut by_shape = FxHashMap::default();
        clusters.iter().map(move |&cluster| {
            let lanes = by_shape
                .entry(Arc::as_ptr(&cluster.shape))
                .or_insert_with(|| projection(&cluster.shape.orbit, self.lane_axis));
            (cluster, lanes.map(|lane| lane + dot(vector(cluster.offset), self.lane_axis)))
        })
    }

    /// When the ship meets the target moved by `image`, or another image of it in the same lane.
    fn first_in_lane(&self, ship: Rect, target: Rect, image: Vector) -> Option<i128> {
        let along = self.lattice.along;
        if along == [0, 0] {
            return self.time_to_meet(ship, target, image);
        }
        // Each further image is met one lap later. This takes the first that is not yet passed.
        let [_, last] = self.overlap(ship, target, image)?;
        let axis = usize::from(along[0] == 0);
        let lap_time = along[axis] * self.time_unit() / self.displacement[axis];
        let laps = Integer::div_ceil(&(self.known_apart_in_units() - last), &lap_time);
        self.time_to_meet(ship, target, add_multiple(image, laps, along))
    }

    /// The generation in which [`Self::overlap`] begins, unless it is over already.
    fn time_to_meet(&self, ship: Rect, target: Rect, image: Vector) -> Option<i128> {
        let [first, last] = self.overlap(ship, target, image)?;
        let generation =
            Integer::div_floor(&first.saturating_mul(self.generations), &self.time_unit());
        (last >= self.known_apart_in_units()).then_some(generation)
    }

    /// From when to when, in the future or the past, the ship's box is within reach of the target's
    /// box moved by `image`. There are [`Self::time_unit`] units of time in `self.generations`.
    fn overlap(&self, ship: Rect, target: Rect, image: Vector) -> Option<[i128; 2]> {
        let (mut first, mut last) = (i128::MIN, i128::MAX);
        for (index, axis) in [Axis::X, Axis::Y].into_iter().enumerate() {
            let [ship, target] = [ship, target].map(|rect| axis.ends(rect).map(i128::from));
            let nearest = target[0] + image[index] - self.reach - ship[1];
            let farthest = target[1] + image[index] + self.reach - ship[0];
            let speed = self.displacement[index];
            if speed != 0 {
                let [one, other] = [nearest, farthest].map(|way| way * (self.time_unit() / speed));
                (first, last) = (first.max(one.min(other)), last.min(one.max(other)));
            } else if nearest > 0 || farthest < 0 {
                return None;
            }
        }
        (first <= last).then_some([first, last])
    }

    /// A multiple of both components of the displacement, so that crossing a cell takes whole units.
    fn time_unit(&self) -> i128 {
        self.displacement[0].abs().max(1) * self.displacement[1].abs().max(1)
    }

    fn known_apart_in_units(&self) -> i128 {
        self.known_apart * self.time_unit() / self.generations
    }
}

fn dot(a: Vector, b: Vector) -> i128 {
    a[0] * b[0] + a[1] * b[1]
}
