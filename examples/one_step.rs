//! One step of a 10×10 glider, with periodic or dead edges, with a picture before and after.

use lifewarp::{Pattern, Point, Simulation, Size, Start, Topology};

fn main() -> lifewarp::Result<()> {
    let glider = Start::pattern(Pattern::named("glider")?).size(Size::new(10, 10)?);
    for edges in [Topology::Torus, Topology::Bounded] {
        let mut life = Simulation::new(&glider.clone().topology(edges).at(Point::new(7, 7)))?;
        life.save(format!("{edges}-before.png"))?;
        life.step(1)?;
        life.save(format!("{edges}-after.png"))?;
    }
    Ok(())
}
