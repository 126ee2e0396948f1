//! A grid of 9 rows and 7 columns with a classic in its top-left corner.

use lifewarp::{Pattern, Point, Simulation, Size, Start};

fn main() -> lifewarp::Result<()> {
    let size = Size::new(7, 9)?;
    for name in ["glider", "block", "blinker", "toad", "beacon"] {
        let start = Start::pattern(Pattern::named(name)?).size(size).at(Point::new(0, 0));
        let states = Simulation::new(&start)?.to_vec(size.rect())?;
        println!("{name}");
        states.chunks(7).for_each(|row| println!("{row:?}"));
    }
    Ok(())
}
