//! Splits a cluster into parts that would each do the same alone, as two blocks side by side do.
//! LifeWiki calls such a cluster a pseudo-object.
//!
//! Cells that touch, in one generation or from one to the next, form an *island*, which is never
//! split. But an island may depend on another that it does not touch, for example to suppress a
//! birth. So this searches for a colouring of the islands in which each colour evolves correctly
//! without the others. It tries two colours, then three and so on.
//!
//! Only a cell that has several islands in its 3×3 block can be affected by the split, so a
//! colouring is checked against just those cells, the [`Contact`]s.

use rustc_hash::FxHashSet;

use super::cell_list::CellList;
use super::clusters::UnionFind;
use super::orbit::Orbit;
use crate::life::Point;
use crate::life::rule::{Block, BlockTable};

// Beyond these, Catagolue too counts a cluster as one object.
const MAX_ISLANDS: usize = 16;
const MAX_COLOURINGS: u64 = 1 << 20;

/// A cell whose 3×3 block has cells of several islands, in some generation.
#[derive(PartialEq, Eq, Hash)]
struct Contact {
    /// Sorted by island.
    views: Vec<IslandView>,
    /// The island that the cell belongs to in the next generation, if it is live then.
    next: Option<usize>,
}

/// The cells of a contact's block that belong to one island.
#[derive(PartialEq, Eq, Hash)]
struct IslandView {
    island: usize,
    block: Block,
}

impl Contact {
    /// Whether each colour, run alone, gives this cell the right next state: live for the colour
    /// that it belongs to, and dead for the others.
    fn allows(&self, colours: &[usize], table: &BlockTable) -> bool {
        self.views.iter().map(|view| colours[view.island]).all(|colour| {
            let seen = self.views.iter().filter(|view| colours[view.island] == colour);
            let should_live = self.next.is_some_and(|island| colours[island] == colour);
            table.lives(seen.map(|view| view.block).sum()) == should_live
        })
    }
}

/// The first phase of each part, or `None` if the cluster is a single object.
pub(super) fn split(orbit: &Orbit, table: &BlockTable) -> Option<Vec<CellList>> {
    let islands = Islands::of(orbit);
    if islands.count < 2 {
        return None;
    }
    let contacts = islands.contacts();
    // Any number of ships may be in one cluster only because their paths overlap. Those that have
    // no contact are split without a search, so that the limit on islands does not apply.
    let apart = orbit.moves().then(|| colour_by_contact(islands.count, &contacts)).flatten();
    let colours = apart.or_else(|| colouring(islands.count, &contacts, table))?;
    let part = |colour: usize| {
        let labelled = orbit.phases[0].iter().zip(&islands.labels);
        labelled.filter(|&(_, &island)| colours[island] == colour).map(|(&cell, _)| cell).collect()
    };
    Some((0..=*colours.iter().max()?).map(part).collect())
}

/// The live cells of all phases are numbered consecutively, and each is labelled with its island.
struct Islands<'a> {
    orbit: &'a Orbit,
    /// The number of each phase's first cell.
    starts: Vec<usize>,
    labels: Vec<usize>,
    count: usize,
}

/// The cells of the 3×3 block around `middle`, in the order of a [`Block`]'s bits from the lowest.
fn around(middle: Point) -> impl Iterator<Item = Point> {
    (0..9).map(move |bit| middle.plus(Point::new(1 - bit % 3, 1 - bit / 3)))
}

impl<'a> Islands<'a> {
    fn of(orbit: &'a Orbit) -> Self {
        let mut islands = Self { orbit, starts: Vec::new(), labels: Vec::new(), count: 0 };
        let mut cells = 0;
        for phase in &orbit.phases {
            islands.starts.push(cells);
            cells += phase.len();
        }
        let mut unions = UnionFind::new(cells);
        for (generation, phase) in orbit.phases.iter().enumerate() {
            for (number, &cell) in (islands.starts[generation]..).zip(phase.iter()) {
                for when in [generation, generation + 1] {
                    let touching = around(cell).filter_map(|near| islands.number_of(when, near));
                    touching.for_each(|other| unions.unite(number, other));
                }
            }
        }
        islands.labels = unions.labels();
        islands.count = islands.labels.iter().max().map_or(0, |last| last + 1);
        islands
    }

    /// The number of a cell, if it is live. The generation after the last phase is the first again.
    fn number_of(&self, generation: usize, cell: Point) -> Option<usize> {
        match self.orbit.phases.get(generation) {
            Some(phase) => Some(self.starts[generation] + phase.index_of(cell)?),
            None => self.orbit.phases[0].index_of(cell.minus(self.orbit.displacement)),
        }
    }

    fn contacts(&self) -> FxHashSet<Contact> {
        let mut contacts = FxHashSet::default();
        for (generation, phase) in self.orbit.phases.iter().enumerate() {
            phase.for_each_block(|middle, block| {
                if block.count_ones() < 2 {
                    return;
                }
                let island_at = |when, cell| Some(self.labels[self.number_of(when, cell)?]);
                let mut views: Vec<IslandView> = Vec::new();
                for (bit, cell) in
                    around(middle).enumerate().filter(|(bit, _)| block >> bit & 1 == 1)
                {
                    let Some(island) = island_at(generation, cell) else { continue };
                    match views.binary_search_by_key(&island, |view| view.island) {
                        Ok(index) => views[index].block |= 1 << bit,
                        Err(index) => views.insert(index, IslandView { island, block: 1 << bit }),
                    }
                }
                if views.len() > 1 {
                    contacts.insert(Contact { views, next: island_at(generation + 1, middle) });
                }
            });
        }
        contacts
    }
}

/// Gives one colour to each set of islands that are connected by contacts, if there are several
/// sets.
fn colour_by_contact(islands: usize, contacts: &FxHashSet<Contact>) -> Option<Vec<usize>> {
    let mut unions = UnionFind::new(islands);
    for pair in contacts.iter().flat_map(|contact| contact.views.windows(2)) {
        unions.unite(pair[0].island, pair[1].island);
    }
    Some(unions.labels()).filter(|colours| colours.contains(&1))
}

/// Finds a valid colouring with as few colours as possible, but at least two.
fn colouring(
    islands: usize,
    contacts: &FxHashSet<Contact>,
    table: &BlockTable,
) -> Option<Vec<usize>> {
    if islands > MAX_ISLANDS {
        return None;
    }
    // A contact can be checked as soon as the last of its islands has a colour.
    let mut by_last_island = vec![Vec::new(); islands];
    for contact in contacts {
        by_last_island[contact.views[contact.views.len() - 1].island].push(contact);
    }
    let is_affordable =
        |&palette: &usize| (palette as u64).saturating_pow(islands as u32 - 1) <= MAX_COLOURINGS;
    (2..=islands).take_while(is_affordable).find_map(|palette| {
        let mut colours = vec![0];
        colour_the_rest(&mut colours, palette, &by_last_island, table).then_some(colours)
    })
}

/// Extends `colours` to all the islands by backtracking, using exactly `palette` colours. Returns
/// whether that is possible.
fn colour_the_rest(
    colours: &mut Vec<usize>,
    palette: usize,
    by_last_island: &[Vec<&Contact>],
    table: &BlockTable,
) -> bool {
    let used = colours.iter().max().map_or(0, |last| last + 1);
    let Some(contacts) = by_last_island.get(colours.len()) else { return used == palette };
    for colour in 0..palette.min(used + 1) {
        colours.push(colour);
        if contacts.iter().all(|contact| contact.allows(colours, table))
            && colour_the_rest(colours, palette, by_last_island, table)
        {
            return true;
        }
        colours.pop();
    }
    false
}
