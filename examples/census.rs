//! What the acorn leaves, and what a thousand soups do.

use std::time::Duration;

use lifewarp::{Pattern, SearchOptions, SoupSearch, Start, identify};

fn main() -> lifewarp::Result<()> {
    println!("{}", identify(&Start::pattern(Pattern::named("acorn")?), &Default::default())?);

    let mut options = SearchOptions::default();
    (options.root, options.soups) = (Some("demo_".into()), Some(1000));
    let mut search = SoupSearch::new(&options)?;
    while search.advance(Duration::from_millis(100)) {}
    println!("{} blocks", search.finish()?.objects["xs4_33"]);
    Ok(())
}
