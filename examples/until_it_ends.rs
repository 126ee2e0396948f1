//! The 27×28 soup, run without limit until it is dead, stable or cycling.

use lifewarp::{Simulation, Size, Start, Until};

fn main() -> lifewarp::Result<()> {
    let mut life = Simulation::new(&Start::soup(0.26, 0).size(Size::new(28, 27)?))?;
    if let Some(outcome) = life.run_until(Until::Periodic, None)? {
        println!("{outcome}");
    }
    Ok(())
}
