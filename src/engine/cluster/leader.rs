//! The engine that rank 0 runs the job on: every call becomes orders to the shards that it touches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::orders::{Order, Plan, Reply, obey};
use super::shard::{Shard, Split};
use super::world::World;
use crate::engine::{Built, Engine, Options, Work, Workload};
use crate::error::{Error, Result};
use crate::life::{Cells, Census, Point, Rect, Soup, Tally};
use crate::remedy::Remedy;

struct Leader {
    world: Arc<World>,
    split: Split,
    whole: Rect,
    own: Option<Shard>,
    seconds_per_generation: f64,
}

pub(super) fn build(world: Arc<World>, work: Workload, options: &Options) -> Result<Built> {
    let grid = work.universe.finite.filter(|_| !work.universe.is_twisted()).ok_or_else(|| {
        Error::refusal(format!("a cluster splits a plain torus or a bounded grid, and only one process can run the {}",
            work.universe.describe()), Remedy::GiveSize)
    })?;
    let split = Split::new(grid, world.size);
    if split.shards == 1 {
        return crate::engine::build(work, options);
    }
    let mut leader = Leader {
        split,
        world,
        whole: grid.size.rect(),
        own: None,
        seconds_per_generation: f64::INFINITY,
    };
    let plan = Plan::new(work, options);
    leader.command(leader.whole, &Cells::default(), |_| Order::Build(plan.clone()))?;
    let main =
        &leader.own.as_ref().ok_or_else(|| Error::Failed("rank 0 has no shard".into()))?.main;
    Ok(Built {
        kind: main.kind,
        adapter: main.adapter.clone(),
        notice: main.notice.clone(),
        engine: Box::new(leader),
    })
}

impl Leader {
    /// Gives each shard that `rect` touches the order for its part, with its share of `cells`.
    fn command(
        &mut self,
        rect: Rect,
        cells: &Cells,
        order: impl Fn(Rect) -> Order,
    ) -> Result<Vec<(Reply, Cells)>> {
        let touched = |rank| Some((rank, self.split.rect(rank).intersection(rect)?));
        let parts: Vec<(usize, Rect)> = (0..self.split.shards).filter_map(touched).collect();
        for &(rank, part) in parts.iter().filter(|(rank, _)| *rank > 0) {
            self.world.send(rank, &order(part), &cells.cropped(part));
        }
        let mut replies = Vec::new();
        for &(rank, part) in &parts {
            replies.push(match rank {
                0 => obey(&self.world, &mut self.own, &order(part), &cells.cropped(part))?,
                _ => self.world.receive(rank)?,
            });
        }
        // Failures are looked at only now, so that no reply is left in the post.
        parts
            .into_iter()
            .zip(replies)
            .map(|((rank, _), (reply, cells))| Ok((reply.checked(rank)?, cells)))
            .collect()
    }
}

impl Engine for Leader {
    fn advance(&mut self, limit: u64, slice: Duration) -> Result<Work> {
        let depth = self.split.depth();
        let trades = (slice.as_secs_f64() / self.seconds_per_generation / depth as f64) as u64;
        let generations = limit.min(trades.clamp(1, 1024) * depth);
        let started = Instant::now();
        let replies =
            self.command(self.whole, &Cells::default(), |_| Order::Advance(generations))?;
        let busy = started.elapsed();
        self.seconds_per_generation = busy.as_secs_f64() / generations as f64;
        Ok(Work {
            generations,
            updates: replies.iter().map(|(reply, _)| reply.updates).sum(),
            busy,
        })
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        self.command(rect, cells, Order::Write).map(drop)
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut all = Cells::default();
        self.command(rect, &Cells::default(), Order::Read)?
            .iter()
            .for_each(|(_, cells)| all.append(cells));
        Ok(all)
    }

    fn occupied(&self) -> Vec<Rect> {
        vec![self.whole]
    }

    fn clear(&mut self) -> Result<()> {
        self.command(self.whole, &Cells::default(), |_| Order::Clear).map(drop)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup, _top: i64) -> Result<()> {
        self.command(rect, &Cells::default(), |part| Order::Fill(part, *soup)).map(drop)
    }

    fn census(&mut self, rect: Rect, tally: Tally, _top: i64) -> Result<Census> {
        let replies = self.command(rect, &Cells::default(), |part| Order::Census(part, tally))?;
        Ok(replies.iter().map(|(reply, _)| reply.census()).fold(Census::default(), Census::plus))
    }

    fn seams(&self) -> Vec<Point> {
        (1..self.split.shards)
            .map(|rank| Point::new(self.whole.middle().x, self.split.rect(rank).y))
            .collect()
    }
}
