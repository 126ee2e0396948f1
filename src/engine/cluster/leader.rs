//! The engine that rank 0 runs the job on: every call becomes orders to the shards that it touches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::orders::{Addressed, Order, Readiness, Reply};
use super::placement::Placement;
use super::rank::obey;
use super::shard::{Shard, Split};
use super::world::World;
use crate::engine::build::{self, Built, Seat};
use crate::engine::{Advance, Density, Engine, EngineKind, Options, Region, Workload};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::{Cells, Census, DensityMap, Point, Rect, Soup, Tally};
use crate::remedy::Remedy;

struct Leader {
    world: Arc<World>,
    number: u32,
    split: Split,
    whole: Rect,
    own: Option<Shard>,
    /// How many trades the last order to advance had, and how long each took.
    trades: u64,
    seconds_per_trade: f64,
    notices: Vec<String>,
}

pub(super) fn build(world: Arc<World>, work: Workload, options: &Options) -> Result<Built> {
    let split = Split::new(&work, world.size)?;
    if split.shards == 1 {
        let built = build::build(work, options, Seat::ALONE)?;
        world.placement.get_or_init(|| vec![world.placement_of(&built)]);
        return Ok(built);
    }
    let mut leader = Leader {
        number: world.new_engine_number(),
        split,
        world,
        whole: work.universe.rect(),
        own: None,
        trades: 1,
        seconds_per_trade: f64::INFINITY,
        notices: Vec::new(),
    };
    let notice = leader.agree_on_an_engine(work, options)?;
    let main =
        &leader.own.as_ref().ok_or_else(|| Error::Failed("rank 0 has no shard".into()))?.main;
    Ok(Built {
        kind: main.kind,
        adapter: main.adapter.clone(),
        budget: main.budget,
        notice,
        engine: Box::new(leader),
    })
}

impl Leader {
    /// All ranks wait for the slowest, so if one must take the CPU they all do. It gives the reason.
    fn agree_on_an_engine(&mut self, work: Workload, options: &Options) -> Result<Option<String>> {
        let mut ranks = self.build_shards(work, options)?;
        let with_reasons =
            ranks.iter().filter_map(|rank| Some((rank.placement.rank, rank.notice.as_ref()?)));
        let notice = match with_reasons.collect::<Vec<_>>()[..] {
            [] => None,
            [(rank, why)] => Some(format!("on rank {rank}, {why} on every rank")),
            [(rank, why), ref others @ ..] => {
                Some(format!("on rank {rank} and {} more, {why} on every rank", others.len()))
            }
        };
        let has_gpu = |rank: &Readiness| rank.placement.adapter.is_some();
        if ranks.iter().any(has_gpu) && !ranks.iter().all(has_gpu) {
            ranks = self.build_shards(
                work,
                &Options { engine: EngineKind::Cpu, adapter: None, ..options.clone() },
            )?;
        } else if let Some(slow) = ranks.iter().find(|rank| rank.is_software)
            && !ranks.iter().all(|rank| rank.is_software)
        {
            let Placement { rank, host, .. } = &slow.placement;
            return Err(Error::NoAdapter(format!(
                "rank {rank}, on {host}, has only a software adapter, and would hold back the others' GPUs: give it a GPU, or {}",
                Remedy::UseCpu
            )));
        }
        self.world.placement.get_or_init(|| ranks.into_iter().map(|rank| rank.placement).collect());
        Ok(notice)
    }

    fn build_shards(&mut self, work: Workload, options: &Options) -> Result<Vec<Readiness>> {
        let replies = self.command(self.whole, |_| Order::Build(work, options.clone()))?;
        let readiness =
            |reply| if let Reply::Built(readiness) = reply { Some(readiness) } else { None };
        Ok(replies.into_iter().filter_map(readiness).collect())
    }

    /// The ranks that hold some of `rect`, each with its part.
    fn parts(&self, rect: Rect) -> Vec<(usize, Rect)> {
        let part = |rank| Some((rank, self.split.rect(rank).intersection(rect)?));
        (0..self.split.shards).filter_map(part).collect()
    }

    fn command(&mut self, rect: Rect, order: impl Fn(Rect) -> Order) -> Result<Vec<Reply>> {
        self.exchange(rect, &mut Cells::default(), order)
    }

    /// Gives each shard that `rect` touches the order for its part, with its share of `cells`.
    /// Those are replaced by the cells that come back.
    fn exchange(
        &mut self,
        rect: Rect,
        cells: &mut Cells,
        order: impl Fn(Rect) -> Order,
    ) -> Result<Vec<Reply>> {
        let (parts, given) = (self.parts(rect), std::mem::take(cells));
        for &(rank, part) in parts.iter().filter(|(rank, _)| *rank > 0) {
            let addressed = Addressed { engine: self.number, order: order(part) };
            self.world.send(rank, &addressed, &given.cropped(part));
        }
        let mut replies = Vec::new();
        for &(rank, part) in &parts {
            let (reply, found) = if rank == 0 {
                let mut own_cells = given.cropped(part);
                (obey(&self.world, &mut self.own, &order(part), &mut own_cells)?, own_cells)
            } else {
                self.world.receive(rank)?
            };
            cells.append(&found);
            replies.push(reply);
        }
        // Failures are looked at only now, so that no reply is left in the post.
        let checked = |((rank, _), reply)| match reply {
            Reply::Refused(why) => Err(Error::TooLarge(format!("on rank {rank}, {why}"))),
            Reply::Failed(why) => Err(Error::Failed(format!("on rank {rank}, {why}"))),
            reply => Ok(reply),
        };
        parts.into_iter().zip(replies).map(checked).collect()
    }
}

impl Engine for Leader {
    /// The generations between trades: whole strides of the shards' engine, where one fits.
    fn stride(&self) -> u64 {
        let (most, own) = (self.split.most_between_trades(), self.own.as_ref());
        let stride = own.map_or(1, |shard| shard.main.engine.stride());
        if stride <= most { most - most % stride } else { most }
    }

    fn bytes(&self) -> u64 {
        self.own.as_ref().map_or(0, |shard| shard.main.engine.bytes())
    }

    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        let between_trades = self.stride();
        // Each order makes all the ranks wait for the slowest, so it takes several times the effort. An
        // order that only filled the devices' queues was too quick to go by.
        let fitting = 5.0 * effort.as_secs_f64() / self.seconds_per_trade;
        self.trades = (fitting as u64).clamp(1, 1024.min(2 * self.trades));
        let generations = limit.min(self.trades * between_trades);
        let started = Instant::now();
        let mut updates = 0;
        let replies =
            self.command(self.whole, |_| Order::Advance { generations, between_trades })?;
        for (rank, reply) in replies.into_iter().enumerate() {
            if let Reply::Advanced { updates: made, notices } = reply {
                updates += made;
                self.notices
                    .extend(notices.iter().map(|notice| format!("on rank {rank}, {notice}")));
            }
        }
        self.seconds_per_trade =
            started.elapsed().as_secs_f64() / generations.div_ceil(between_trades) as f64;
        Ok(Advance::By { generations, updates })
    }

    /// Every rank has submitted the same steps by then, and ends them at about the same time.
    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.own.as_mut().map_or(Ok(Pending::ready(())), |shard| shard.main.engine.steps_done())
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.exchange(rect, &mut cells.clone(), Order::Write)?;
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.command(rect, |part| Order::Fill(part, *soup))?;
        Ok(Pending::ready(()))
    }

    fn clear(&mut self) -> Result<()> {
        self.command(self.whole, |_| Order::Clear).map(drop)
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        let mut cells = Cells::default();
        self.exchange(rect, &mut cells, Order::Read)?;
        Ok(Pending::ready(cells))
    }

    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        let mut census = Census::default();
        for reply in self.command(rect, |part| Order::Census(part, tally, origin))? {
            if let Reply::Census(part) = reply {
                census = census.plus(part);
            }
        }
        Ok(Pending::ready(census))
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let (level, origin) = (density.blocks.level, density.origin);
        for reply in self.command(rect, |rect| Order::Density { rect, level, origin })? {
            if let Reply::Density(blocks, values) = reply {
                density.on_host().add_map(&DensityMap { blocks, values });
            }
        }
        Ok(Pending::ready(()))
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        self.parts(rect).into_iter().map(|(bank, rect)| Region { rect, bank }).collect()
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        if self.world.is_in_step() {
            // A rank that cannot give its memory back has nothing more to be asked either.
            let _ = self.command(self.whole, |_| Order::Dismantle);
        }
    }
}
