//! Executes the leader's commands on one rank's shard of the grid.

use std::collections::HashMap;

use super::messages::{Command, Reply, Request, ShardInfo};
use super::shard::Shard;
use super::world::World;
use crate::error::{Error, Result};
use crate::life::Cells;

/// Executes one command. On entry `cells` holds those that came with the command, and on return
/// those that go with the reply.
///
/// Most failures become a reply. An error means that the ranks are out of sync, and cannot go on.
pub(super) fn execute(
    world: &World,
    shard: &mut Option<Shard>,
    command: &Command,
    cells: &mut Cells,
) -> Result<Reply> {
    let given = std::mem::take(cells);
    let done = |()| Reply::Done;
    let reply = match (command, shard.as_mut()) {
        (Command::Build(work, options), _) => match Shard::new(world, *work, options) {
            Ok(built) => {
                let main = &shard.insert(built).main;
                Ok(Reply::Built(ShardInfo {
                    placement: world.placement_of(main),
                    is_software: main.adapter.as_ref().is_some_and(|adapter| adapter.software),
                    notice: main.notice.clone(),
                }))
            }
            Err(error) => Ok(Reply::Refused(error.message())),
        },
        (Command::Destroy, _) | (_, None) => {
            *shard = None;
            Ok(Reply::Done)
        }
        (&Command::Advance { generations, interval, first }, Some(shard)) => {
            let updates = shard.advance(generations, interval, first).map_err(|error| {
                // The shards are now at different generations, so nothing can be saved from them.
                world.mark_broken();
                Error::failed(error.message().preceded_by(format!("on rank {}, ", world.rank)))
            })?;
            Ok(Reply::Advanced { updates, notices: shard.take_notices() })
        }
        (&Command::Write(rect), Some(shard)) => shard.write(rect, &given).map(done),
        (&Command::Read(rect), Some(shard)) => {
            shard.read(rect).map(|found| *cells = found).map(done)
        }
        (Command::Clear, Some(shard)) => shard.main.engine.clear().map(done),
        (Command::Fill(rect, soup), Some(shard)) => shard.fill(*rect, soup).map(done),
        (&Command::Census(rect, tally, origin), Some(shard)) => {
            shard.census(rect, tally, origin).map(Reply::Census)
        }
        (&Command::Density { rect, level, origin, ref colours }, Some(shard)) => {
            let map = shard.density(rect, level, origin, colours.clone());
            map.map(|map| Reply::Density(map.blocks, map.values, map.colours))
        }
    };
    Ok(reply.unwrap_or_else(|error| match error {
        Error::OutOfMemory(why) => Reply::Refused(why),
        error => Reply::Failed(error.message()),
    }))
}

/// The main loop of every rank but the leader. It ends when the leader sends `None`.
pub(super) fn follow(world: &World) -> Result<()> {
    let mut shards: HashMap<u32, Shard> = HashMap::new();
    while let (Some(Request { engine, command }), mut cells) = world.receive(0)? {
        let mut shard = shards.remove(&engine);
        let reply = execute(world, &mut shard, &command, &mut cells)?;
        shards.extend(shard.map(|shard| (engine, shard)));
        world.send(0, &reply, &cells);
    }
    Ok(())
}
