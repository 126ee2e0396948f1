//! Cells in from, and out to, a plain row-major `u8` slice.

use lifewarp::{Pattern, Simulation, Size, Start, Topology};

fn main() -> lifewarp::Result<()> {
    let (blinker, size) = ([0, 0, 0, 1, 1, 1, 0, 0, 0], Size::new(3, 3)?);
    let start = Start::pattern(Pattern::from_slice(&blinker, 3)?).size(size);
    let mut life = Simulation::new(&start.topology(Topology::Bounded))?;
    life.step(1)?;
    assert_eq!(life.to_vec(size.rect())?, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    Ok(())
}
