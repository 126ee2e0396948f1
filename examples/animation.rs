//! 200 generations of a glider on a periodic grid of 13 rows and 11 columns, as a GIF.

use lifewarp::{Animation, Pattern, PictureOptions, Simulation, Size, Start};

fn main() -> lifewarp::Result<()> {
    let start = Start::pattern(Pattern::named("glider")?).size(Size::new(11, 13)?);
    let mut life = Simulation::new(&start)?;
    let mut gif = Animation::new("glider.gif", &PictureOptions::default())?;
    gif.add_frame(&mut life)?;
    for _ in 0..200 {
        life.step(1)?;
        gif.add_frame(&mut life)?;
    }
    gif.finish()?;
    Ok(())
}
