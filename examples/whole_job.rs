//! A verified run with a checkpoint and a picture, which reports as it goes.

use std::time::Duration;

use lifewarp::{Limit, Run, RunOptions, Size, Start};

fn main() -> lifewarp::Result<()> {
    let mut options = RunOptions::default();
    options.limit = Some(Limit::After(500));
    options.verify = true;
    options.checkpoint = Some("job.lwc".into());
    options.outputs = vec!["job.png".into()];
    let mut run = Run::new(&Start::soup(0.5, 0).size(Size::new(256, 256)?), &options)?;
    while run.advance(Duration::from_millis(100)) {
        println!("generation {}", run.progress().generation);
    }
    println!("{:?}", run.finish()?.verified);
    Ok(())
}
