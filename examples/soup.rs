//! A grid of 27 rows and 28 columns in which each cell lives with probability 0.26.

use lifewarp::{Simulation, Size, Start};

fn main() -> lifewarp::Result<()> {
    let mut life = Simulation::new(&Start::soup(0.26, 0).size(Size::new(28, 27)?))?;
    println!("{} of 756 cells are alive", life.population()?);
    Ok(())
}
