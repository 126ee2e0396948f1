//! How a rank carries out the leader's orders.

use std::collections::HashMap;

use super::orders::{Addressed, Order, Readiness, Reply};
use super::shard::Shard;
use super::world::World;
use crate::error::{Error, Result};
use crate::life::{Cells, DensityMap};

/// Carries out one order. `cells` come with it, and are replaced by those that go with the reply.
///
/// It fails only if the ranks can no longer reply in turn.
pub(super) fn obey(
    world: &World,
    shard: &mut Option<Shard>,
    order: &Order,
    cells: &mut Cells,
) -> Result<Reply> {
    let given = std::mem::take(cells);
    let done = |()| Reply::Done;
    let reply = match (order, shard.as_mut()) {
        (Order::Build(work, options), _) => match Shard::new(world, *work, options) {
            Ok(built) => {
                let main = &shard.insert(built).main;
                Ok(Reply::Built(Readiness {
                    placement: world.placement_of(main),
                    is_software: main.adapter.as_ref().is_some_and(|adapter| adapter.software),
                    notice: main.notice.clone(),
                }))
            }
            Err(error) => Ok(Reply::Refused(error.to_string())),
        },
        (Order::Dismantle, _) | (_, None) => {
            *shard = None;
            Ok(Reply::Done)
        }
        (&Order::Advance { generations, between_trades }, Some(shard)) => {
            let updates = shard.advance(generations, between_trades).map_err(|error| {
                // The shards are now at different generations, so nothing can be saved from them.
                world.break_step();
                Error::Failed(format!("on rank {}, {error}", world.rank))
            })?;
            Ok(Reply::Advanced { updates, notices: shard.take_notices() })
        }
        (&Order::Write(rect), Some(shard)) => shard.write(rect, &given).map(done),
        (&Order::Read(rect), Some(shard)) => shard.read(rect).map(|found| *cells = found).map(done),
        (Order::Clear, Some(shard)) => shard.main.engine.clear().map(done),
        (Order::Fill(rect, soup), Some(shard)) => shard.fill(*rect, soup).map(done),
        (&Order::Census(rect, tally, origin), Some(shard)) => {
            shard.census(rect, tally, origin).map(Reply::Census)
        }
        (&Order::Density { rect, level, origin }, Some(shard)) => shard
            .density(rect, level, origin)
            .map(|DensityMap { blocks, values }| Reply::Density(blocks, values)),
    };
    Ok(reply.unwrap_or_else(|error| match error {
        Error::OutOfMemory(why) => Reply::Refused(why),
        error => Reply::Failed(error.to_string()),
    }))
}

pub(super) fn follow(world: &World) -> Result<()> {
    let mut shards: HashMap<u32, Shard> = HashMap::new();
    while let (Some(Addressed { engine, order }), mut cells) = world.receive(0)? {
        let mut shard = shards.remove(&engine);
        let reply = obey(world, &mut shard, &order, &mut cells)?;
        shards.extend(shard.map(|shard| (engine, shard)));
        world.send(0, &reply, &cells);
    }
    Ok(())
}
