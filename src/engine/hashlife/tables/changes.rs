//! Advancing a pattern by following the few cells that change, as under an ant or a worm.
//!
//! A cell can change only if one of its neighbours has just changed. So a generation looks up only
//! the neighbours of the last generation's changes, and takes some tens of nanoseconds for one ant,
//! however large a trail it has left. HashLife would need several new nodes for each such generation,
//! unless the ant repeats itself.
//!
//! The cells are worked on in *tiles*. A tile is one of the main tree's leaves at one byte a cell,
//! with a copy of the cells around it. Tiles are read from the tree as changes reach them, and are
//! all written back at the end.

use rustc_hash::FxHashMap;

use super::copying::{States, leaf_of, states_of};
use crate::error::Result;
use crate::life::Point;
use crate::life::rule::DecisionTree;
use crate::life::tree::{Leaf, NodeId, NodeStore, Root};

const SIDE: i64 = Leaf::SIDE as i64;
/// The width of the copy around a tile. It holds the neighbours of its own cells' neighbours.
const HALO: i64 = 2;
/// The side of a tile with its halo.
const PITCH: usize = (SIDE + 2 * HALO) as usize;
/// A spare row lets a window run past the last cell.
const TILE_BYTES: usize = PITCH * (PITCH + 1);
/// A *window* is the 5×5 cells around a change, as the part of a tile that runs from the first of them
/// to a little past the last.
type Window = [u8; WINDOW_LEN];
const WINDOW_LEN: usize = 4 * PITCH + 8;
/// The index of the change within its window.
const WINDOW_REACH: usize = 2 * PITCH + 2;
const RECENT_LEN: usize = 1 << 15;
/// The highest level of a root whose changes can be followed. It keeps positions within 64 bits.
pub(super) const MAX_LEVEL: u32 = Root::MAX_ADDRESSABLE_LEVEL - 4;

/// The cells that have a changed cell as a neighbour, each as where its own 3×3 cells start within the
/// window. The first 3, 5, 7 or 9 are those of the one-dimensional, von Neumann, hexagonal or Moore
/// neighbourhood.
const CORNERS: [usize; 9] =
    [PITCH + 1, PITCH, PITCH + 2, 1, 2 * PITCH + 1, 0, 2 * PITCH + 2, 2, 2 * PITCH];

/// What happens next to each of the [`CORNERS`]' cells.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// A bit for each cell that may change, and the new states of those cells.
    changing: u16,
    states: [u8; 9],
}

/// A rule, prepared for looking up the cells around a change.
pub(super) struct ChangeRule {
    /// The decision tree in one array. A node has an entry for each state, which is the index at which
    /// the next node starts or, after the last neighbour, the result.
    entries: Vec<u32>,
    /// For each neighbour in the order in which they are read, its place among the 3×3 cells.
    offsets: Vec<usize>,
    /// Some recent windows, as five rows, with their outcomes. It is indexed by a window's hash.
    recent: Vec<([u64; 5], Outcome)>,
}

impl ChangeRule {
    pub fn new(tree: &DecisionTree) -> Self {
        let mut entries = Vec::new();
        for (depth, level) in tree.levels.iter().enumerate() {
            if depth + 1 == tree.levels.len() {
                entries.extend(level);
            } else {
                let next_level = (entries.len() + level.len()) as u32;
                entries.extend(level.iter().map(|node| next_level + node * u32::from(tree.states)));
            }
        }
        let offset = |&Point { x, y }: &Point| (y + 1) as usize * PITCH + (x + 1) as usize;
        Self { entries, offsets: tree.order.iter().map(offset).collect(), recent: Vec::new() }
    }

    /// Takes the `N` cells that have the window's centre as a neighbour down the tree, all in step.
    #[inline(always)]
    fn look_up<const N: usize>(&self, window: &Window) -> Outcome {
        let mut entries = [0; N];
        for &offset in &self.offsets[..N] {
            let states = &window[offset..][..=WINDOW_REACH];
            for (entry, corner) in entries.iter_mut().zip(CORNERS) {
                *entry = self.entries[*entry as usize + usize::from(states[corner])];
            }
        }
        let mut outcome = Outcome::default();
        for (cell, entry) in entries.into_iter().enumerate() {
            outcome.changing |= u16::from(entry != DecisionTree::SAME) << cell;
            outcome.states[cell] = entry as u8;
        }
        outcome
    }

    /// Like [`Self::look_up`], but a large neighbourhood is quicker to remember than to look up again.
    #[inline(always)]
    fn outcome<const N: usize>(&mut self, window: &Window) -> Outcome {
        if N <= 5 {
            return self.look_up::<N>(window);
        }
        let (mut rows, mut hash) = ([0; 5], 0u64);
        for (y, row) in rows.iter_mut().enumerate() {
            let eight: u64 = bytemuck::pod_read_unaligned(&window[y * PITCH..][..8]);
            *row = u64::from_le(eight) & 0xff_ffff_ffff;
            hash = hash.wrapping_add(
                row.wrapping_mul(0x9e37_79b9_7f4a_7c15u64.wrapping_pow(y as u32 + 1)),
            );
        }
        let place = (hash >> (64 - RECENT_LEN.ilog2())) as usize;
        if self.recent.is_empty() {
            // On the plane, nothing happens in an empty window.
            self.recent.resize(RECENT_LEN, Default::default());
        }
        let known = &self.recent[place].0;
        if (0..5).fold(0, |differs, y| differs | known[y] ^ rows[y]) != 0 {
            self.recent[place] = (rows, self.look_up::<N>(window));
        }
        self.recent[place].1
    }
}

/// Appends to `changed` the cells that differ between two nodes of the same `level`, whose north-west
/// corner is at `corner`. Returns `None` if that would make more than `max_len`.
pub(super) fn list_differences(
    store: &NodeStore,
    nodes: [NodeId; 2],
    (level, corner): (u32, Point),
    changed: &mut Vec<Point>,
    max_len: usize,
) -> Option<()> {
    if nodes[0] == nodes[1] {
        return Some(());
    } else if level == Leaf::LEVEL {
        let [old, new] = nodes.map(|leaf| states_of(store, leaf));
        for (index, (old, new)) in (0..).zip(old.as_flattened().iter().zip(new.as_flattened())) {
            if old != new {
                changed.push(corner.plus(Point::new(index % SIDE, index / SIDE)));
            }
        }
        return (changed.len() <= max_len).then_some(());
    }
    let ([old, new], half) = (nodes.map(|node| store.children(node)), 1 << (level - 1));
    for (index, pair) in (0..).zip(old.into_iter().zip(new)) {
        let corner = corner.plus(Point::new(index % 2 * half, index / 2 * half));
        list_differences(store, pair.into(), (level - 1, corner), changed, max_len)?;
    }
    Some(())
}

/// Whether a root covers the leaf that is this many leaves from the origin.
fn covers(root: Root, leaf: Point) -> bool {
    let half = 1 << (root.level - 1 - Leaf::LEVEL);
    [leaf.x, leaf.y].iter().all(|at| (-half..half).contains(at))
}

/// The quadrant that leads to a leaf at each level of a root that covers it, from the top down.
fn path_to(leaf: Point, root: Root) -> impl Iterator<Item = usize> {
    let half = 1 << (root.level - 1 - Leaf::LEVEL);
    let (x, y) = (leaf.x + half, leaf.y + half);
    (0..root.level - Leaf::LEVEL)
        .rev()
        .map(move |bit| (2 * (y >> bit & 1) + (x >> bit & 1)) as usize)
}

/// A copy of `node` in which `path` leads to `leaf`.
fn with_leaf(
    store: &mut NodeStore,
    node: NodeId,
    mut path: impl Iterator<Item = usize>,
    leaf: NodeId,
) -> Result<NodeId> {
    let Some(quadrant) = path.next() else { return Ok(leaf) };
    let mut children = store.children(node);
    children[quadrant] = with_leaf(store, children[quadrant], path, leaf)?;
    store.join(children)
}

/// A generation that is held as a root, and tiles that replace some of its leaves.
pub(super) struct Tiles {
    root: Root,
    /// The tiles one after another, each in reading order with its halo.
    cells: Vec<u8>,
    /// The position of each tile, in units of its side.
    positions: Vec<Point>,
    /// The index in `cells` at which the tile at each position starts.
    starts: FxHashMap<Point, usize>,
    /// The indices of the cells that the last generation changed. None is in a halo.
    changed: Vec<usize>,
    /// The changes that the next generation makes, perhaps more than once: an index and a state.
    updates: Vec<(usize, u8)>,
    /// How many changes have been followed.
    pub followed: u64,
}

impl Tiles {
    /// `changed` are the cells in which `root` differs from the generation before it, or else from
    /// the one after it.
    pub fn new(store: &NodeStore, root: Root, changed: &[Point]) -> Self {
        let (cells, positions, starts, updates) = Default::default();
        let mut tiles =
            Self { root, cells, positions, starts, changed: Vec::new(), updates, followed: 0 };
        tiles.changed = changed.iter().map(|&cell| tiles.load_cell(store, cell)).collect();
        tiles
    }

    pub fn bytes(&self) -> u64 {
        self.cells.len() as u64
    }

    /// Whether nothing will ever change again.
    pub fn is_still(&self) -> bool {
        self.changed.is_empty()
    }

    /// The cells that the last generation changed.
    pub fn changed(&self) -> Vec<Point> {
        self.changed.iter().map(|&index| self.position_of(index)).collect()
    }

    /// Advances by `generations`, or by fewer if more than `max_changes` cells change at once. Returns
    /// how many it has done.
    pub fn advance(
        &mut self,
        store: &NodeStore,
        rule: &mut ChangeRule,
        generations: u64,
        max_changes: usize,
    ) -> u64 {
        match rule.offsets.len() {
            3 => self.advance_with::<3>(store, rule, generations, max_changes),
            5 => self.advance_with::<5>(store, rule, generations, max_changes),
            7 => self.advance_with::<7>(store, rule, generations, max_changes),
            _ => self.advance_with::<9>(store, rule, generations, max_changes),
        }
    }

    /// `N` is the number of cells in a neighbourhood.
    fn advance_with<const N: usize>(
        &mut self,
        store: &NodeStore,
        rule: &mut ChangeRule,
        generations: u64,
        max_changes: usize,
    ) -> u64 {
        for done in 0..generations {
            if self.changed.len() > max_changes {
                return done;
            }
            self.followed += self.changed.len() as u64;
            self.updates.clear();
            for &index in &self.changed {
                let first = index - WINDOW_REACH;
                let window = self.cells[first..].first_chunk().expect("a tile holds its windows");
                let Outcome { mut changing, states } = rule.outcome::<N>(window);
                while changing != 0 {
                    let cell = changing.trailing_zeros() as usize;
                    self.updates.push((first + CORNERS[cell] + PITCH + 1, states[cell]));
                    changing &= changing - 1;
                }
            }
            // Changes are made only now, so that every lookup above saw the old generation.
            self.changed.clear();
            for update in 0..self.updates.len() {
                let (index, state) = self.updates[update];
                if self.cells[index] != state {
                    self.change(store, index, state);
                }
            }
        }
        generations
    }

    /// Sets a cell and all its copies, and records the change. `index` may be in a halo.
    #[inline(always)]
    fn change(&mut self, store: &NodeStore, index: usize, state: u8) {
        let has_no_copy = |at: usize| (2 * HALO..SIDE).contains(&(at as i64));
        let within_tile = index % TILE_BYTES;
        if has_no_copy(within_tile % PITCH) && has_no_copy(within_tile / PITCH) {
            self.cells[index] = state;
            self.changed.push(index);
        } else {
            self.change_near_edge(store, self.position_of(index), state);
        }
    }

    fn change_near_edge(&mut self, store: &NodeStore, cell: Point, state: u8) {
        let index = self.load_cell(store, cell);
        self.changed.push(index);
        let tiles_near = |at: i64| (at - HALO) >> Leaf::LEVEL..=(at + HALO) >> Leaf::LEVEL;
        for y in tiles_near(cell.y) {
            for x in tiles_near(cell.x) {
                if let Some(&start) = self.starts.get(&Point::new(x, y)) {
                    self.cells[start + Self::index_in(Point::new(x, y), cell)] = state;
                }
            }
        }
    }

    /// The index of a cell within the tile at this position, or within its halo.
    fn index_in(tile: Point, cell: Point) -> usize {
        (cell.y - tile.y * SIDE + HALO) as usize * PITCH + (cell.x - tile.x * SIDE + HALO) as usize
    }

    fn position_of(&self, index: usize) -> Point {
        let (tile, within_tile) = (self.positions[index / TILE_BYTES], index % TILE_BYTES);
        let [x, y] = [within_tile % PITCH, within_tile / PITCH].map(|at| at as i64 - HALO);
        Point::new(tile.x * SIDE + x, tile.y * SIDE + y)
    }

    /// The index of a cell in its own tile, which is loaded if it does not exist yet.
    fn load_cell(&mut self, store: &NodeStore, cell: Point) -> usize {
        let tile = Point::new(cell.x >> Leaf::LEVEL, cell.y >> Leaf::LEVEL);
        let start = match self.starts.get(&tile) {
            Some(&start) => start,
            None => self.load_tile(store, tile),
        };
        start + Self::index_in(tile, cell)
    }

    #[cold]
    fn load_tile(&mut self, store: &NodeStore, tile: Point) -> usize {
        let around: [[States; 3]; 3] = [-1, 0, 1]
            .map(|y| [-1, 0, 1].map(|x| self.states_at(store, tile.plus(Point::new(x, y)))));
        let (start, halo) = (self.cells.len(), HALO as usize);
        for y in (Leaf::SIDE - halo..).take(PITCH) {
            let [west, own, east] =
                around[y / Leaf::SIDE].each_ref().map(|rows| &rows[y % Leaf::SIDE]);
            for part in [&west[Leaf::SIDE - halo..], own, &east[..halo]] {
                self.cells.extend_from_slice(part);
            }
        }
        self.cells.resize(start + TILE_BYTES, 0);
        self.positions.push(tile);
        self.starts.insert(tile, start);
        start
    }

    /// The current cells at a tile's position, whether or not it has been loaded.
    fn states_at(&self, store: &NodeStore, tile: Point) -> States {
        let mut states = States::default();
        if let Some(&start) = self.starts.get(&tile) {
            let rows = self.cells[start + WINDOW_REACH..].chunks(PITCH);
            states
                .iter_mut()
                .zip(rows)
                .for_each(|(to, row)| to.copy_from_slice(&row[..Leaf::SIDE]));
        } else if covers(self.root, tile) {
            let child = |node, quadrant| store.children(node)[quadrant];
            states = states_of(store, path_to(tile, self.root).fold(self.root.id, child));
        }
        states
    }

    /// The whole generation as a trimmed root.
    pub fn to_root(&self, store: &mut NodeStore) -> Result<Root> {
        let mut root = self.root;
        for &tile in &self.positions {
            while !covers(root, tile) {
                root = store.padded(root, root.level + 1)?;
            }
            let states = self.states_at(store, tile);
            let leaf = leaf_of(store, &states)?;
            root.id = with_leaf(store, root.id, path_to(tile, root), leaf)?;
        }
        store.trimmed(root)
    }
}
