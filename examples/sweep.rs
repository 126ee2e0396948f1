//! The ash of ten small soups at each of two densities.

use std::time::Duration;

use lifewarp::{Size, Sweep, SweepOptions, Until};

fn main() -> lifewarp::Result<()> {
    let mut options = SweepOptions::default();
    (options.soups, options.seeds) = (vec![0.2, 0.4], vec![0..=9]);
    (options.sizes, options.until) = (vec![Size::new(32, 32)?], Some(Until::Periodic));
    options.keeps_rows = true;
    let mut sweep = Sweep::new(&options)?;
    while sweep.advance(Duration::from_millis(100)) {}
    for row in sweep.finish()?.rows {
        println!("{:?} leaves {} cells", row.soup, row.population);
    }
    Ok(())
}
