//! What two gliders can make.

use std::time::Duration;

use lifewarp::{Kind, SearchOptions, SoupSearch, StartSource};

fn main() -> lifewarp::Result<()> {
    let mut options = SearchOptions::default();
    options.source = StartSource::Gliders { count: 2, target: None };
    (options.find, options.keeps_rows) = (vec!["pond".into()], true);
    let mut search = SoupSearch::new(&options)?;
    while search.advance(Duration::from_millis(100)) {}
    let report = search.finish()?;
    let vanish = report.rows.iter().filter(|row| row.kind == Kind::Extinct).count();
    println!("{vanish} collisions leave nothing, and {} a pond", report.matches[0].rle);
    Ok(())
}
