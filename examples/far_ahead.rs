//! Gosper's gun after more generations than a `u64` can count.

use lifewarp::{Pattern, Simulation, Start};

fn main() -> lifewarp::Result<()> {
    let mut life = Simulation::new(&Start::pattern(Pattern::named("gosper-gun")?))?;
    life.leap(&"2^100".parse()?)?;
    println!("{} cells in generation {}", life.exact_population()?, life.exact_generation());
    Ok(())
}
