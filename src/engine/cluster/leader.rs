//! The engine that rank 0 runs the job on. Each call becomes a command to the ranks whose rows it
//! concerns, and their replies are combined into its result.

use std::sync::Arc;
use std::time::Duration;

use super::messages::{Command, Reply, Request, ShardInfo};
use super::placement::Placement;
use super::rank::execute;
use super::shard::{Shard, Split, on_the_cpu};
use super::world::World;
use crate::engine::build::{self, LocalRank};
use crate::engine::handle::EngineHandle;
use crate::engine::{Advance, Density, Engine, Options, Region, Workload};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::hint::{Hint, Message};
use crate::life::{Cells, Census, CensusKind, DensityMap, Point, Rect, Soup};
use crate::platform::clock::Instant;

struct Leader {
    world: Arc<World>,
    /// Tells this engine's shards from those of the cluster's other engines.
    number: u32,
    split: Split,
    whole: Rect,
    /// Rank 0's own shard.
    own: Option<Shard>,
    /// The current generation, modulo 2⁶⁴.
    generation: u64,
    /// How many exchanges of rows the last `Advance` command allowed, and how long each took.
    exchanges: u64,
    seconds_per_exchange: f64,
    notices: Vec<String>,
}

/// Builds a shard on each rank, and the engine that commands them. A grid that is too low to split
/// gets an ordinary engine on rank 0.
pub(super) fn build(world: Arc<World>, work: Workload, options: &Options) -> Result<EngineHandle> {
    let split = Split::new(&work, world.size)?;
    if split.shards == 1 {
        let built = build::build(work, options, LocalRank::ALONE)?;
        world.placement.get_or_init(|| vec![world.placement_of(&built)]);
        return Ok(built);
    }
    let mut leader = Leader {
        number: world.new_engine_number(),
        split,
        world,
        whole: work.universe.rect(),
        own: None,
        generation: 0,
        exchanges: 1,
        seconds_per_exchange: f64::INFINITY,
        notices: Vec::new(),
    };
    let notice = leader.agree_on_an_engine(work, options)?;
    let main = &leader.own.as_ref().ok_or_else(|| Error::failed("rank 0 has no shard"))?.main;
    let (kind, adapter, budget) = (main.kind, main.adapter.clone(), main.budget);
    Ok(EngineHandle { kind, adapter, budget, notice, engine: Box::new(leader) })
}

impl Leader {
    /// Builds the shards. Every rank waits for the slowest, so if one has to use the CPU they all
    /// do. Returns a notice for the user that says why.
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
        let has_gpu = |rank: &ShardInfo| rank.placement.adapter.is_some();
        if ranks.iter().any(has_gpu) && !ranks.iter().all(has_gpu) {
            ranks = self.build_shards(work, &on_the_cpu(options))?;
        } else if let Some(slow) = ranks.iter().find(|rank| rank.is_software)
            && !ranks.iter().all(|rank| rank.is_software)
        {
            let Placement { rank, host, .. } = &slow.placement;
            let cause = format!(
                "rank {rank}, on {host}, has only a software adapter, and would hold back the others' GPUs: give it a GPU, or "
            );
            return Err(Error::no_adapter(Message::with_hint(cause, Hint::UseCpu)));
        }
        self.world.placement.get_or_init(|| ranks.into_iter().map(|rank| rank.placement).collect());
        Ok(notice)
    }

    fn build_shards(&mut self, work: Workload, options: &Options) -> Result<Vec<ShardInfo>> {
        let replies = self.send(self.whole, |_| Command::Build(work, options.clone()))?;
        let info = |reply| if let Reply::Built(info) = reply { Some(info) } else { None };
        Ok(replies.into_iter().filter_map(info).collect())
    }

    /// The ranks that hold some of `rect`, each with its part.
    fn parts(&self, rect: Rect) -> Vec<(usize, Rect)> {
        let part = |rank| Some((rank, self.split.rect(rank).intersection(rect)?));
        (0..self.split.shards).filter_map(part).collect()
    }

    /// [`Self::send_with_cells`], for a command that carries no cells.
    fn send(&mut self, rect: Rect, command: impl Fn(Rect) -> Command) -> Result<Vec<Reply>> {
        self.send_with_cells(rect, &mut Cells::default(), command)
    }

    /// Sends a command to each rank that holds a part of `rect`, with the `cells` in that part, and
    /// waits for the replies. `cells` is replaced by the cells that come back.
    fn send_with_cells(
        &mut self,
        rect: Rect,
        cells: &mut Cells,
        command: impl Fn(Rect) -> Command,
    ) -> Result<Vec<Reply>> {
        let (parts, given) = (self.parts(rect), std::mem::take(cells));
        for &(rank, part) in parts.iter().filter(|(rank, _)| *rank > 0) {
            let request = Request { engine: self.number, command: command(part) };
            self.world.send(rank, &request, &given.cropped(part));
        }
        let mut replies = Vec::new();
        for &(rank, part) in &parts {
            let (reply, found) = if rank == 0 {
                let mut own_cells = given.cropped(part);
                (execute(&self.world, &mut self.own, &command(part), &mut own_cells)?, own_cells)
            } else {
                self.world.receive(rank)?
            };
            cells.append(&found);
            replies.push(reply);
        }
        let on_rank = |rank: usize, why: Message| why.preceded_by(format!("on rank {rank}, "));
        // Look for failures only now, so that no reply is left unreceived.
        let checked = |((rank, _), reply)| match reply {
            Reply::Refused(why) => Err(Error::TooLarge(on_rank(rank, why))),
            Reply::Failed(why) => Err(Error::Failed(on_rank(rank, why))),
            reply => Ok(reply),
        };
        parts.into_iter().zip(replies).map(checked).collect()
    }
}

impl Engine for Leader {
    /// The generations between two exchanges of rows: a multiple of the shards' stride, if one
    /// fits.
    fn stride(&self) -> u64 {
        let (most, own) = (self.split.max_interval(), self.own.as_ref());
        let stride = own.map_or(1, |shard| shard.main.engine.stride());
        if stride <= most { most - most % stride } else { most }
    }

    fn bytes(&self) -> u64 {
        self.own.as_ref().map_or(0, |shard| shard.main.engine.bytes())
    }

    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        let interval = self.stride();
        // Each command makes every rank wait for the slowest, so give it several times the effort.
        // At most double it, because a command that only filled the GPUs' queues seems too fast.
        let fitting = 5.0 * effort.as_secs_f64() / self.seconds_per_exchange;
        self.exchanges = (fitting as u64).clamp(1, 1024.min(2 * self.exchanges));
        let generations = limit.min(self.exchanges * interval);
        let started = Instant::now();
        let mut updates = 0;
        let first = self.generation;
        let replies =
            self.send(self.whole, |_| Command::Advance { generations, interval, first })?;
        self.generation = first.wrapping_add(generations);
        for (rank, reply) in replies.into_iter().enumerate() {
            if let Reply::Advanced { updates: made, notices } = reply {
                updates += made;
                self.notices
                    .extend(notices.iter().map(|notice| format!("on rank {rank}, {notice}")));
            }
        }
        self.seconds_per_exchange =
            started.elapsed().as_secs_f64() / generations.div_ceil(interval) as f64;
        Ok(Advance::By { generations, updates })
    }

    fn set_generation(&mut self, generation: u64) {
        self.generation = generation;
    }

    /// Rank 0 stands for all: every rank has submitted the same steps, and ends them at about the
    /// same time.
    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.own.as_mut().map_or(Ok(Pending::ready(())), |shard| shard.main.engine.steps_done())
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.send_with_cells(rect, &mut cells.clone(), Command::Write)?;
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.send(rect, |part| Command::Fill(part, *soup))?;
        Ok(Pending::ready(()))
    }

    fn clear(&mut self) -> Result<()> {
        self.send(self.whole, |_| Command::Clear).map(drop)
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        let mut cells = Cells::default();
        self.send_with_cells(rect, &mut cells, Command::Read)?;
        Ok(Pending::ready(cells))
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        let mut census = Census::default();
        for reply in self.send(rect, |part| Command::Census(part, tally, origin))? {
            if let Reply::Census(part) = reply {
                census = census.plus(part);
            }
        }
        Ok(Pending::ready(census))
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let (level, origin) = (density.blocks.level, density.origin);
        let colours = &density.colours;
        let command = |rect| Command::Density { rect, level, origin, colours: colours.clone() };
        for reply in self.send(rect, command)? {
            if let Reply::Density(blocks, values, colours) = reply {
                density.on_host().add_map(&DensityMap { blocks, values, colours });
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
        if self.world.is_in_sync() {
            // Nothing more will be asked of these shards, so a failure to free one can be ignored.
            let _ = self.send(self.whole, |_| Command::Destroy);
        }
    }
}
