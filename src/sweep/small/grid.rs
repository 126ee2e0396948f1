//! A small grid's cells, and the CPU kernel that advances them.
//!
//! The cells are stored in *strands*, which are 64 columns wide, with one `u64` for each row. A
//! vector then holds consecutive rows. Elsewhere they are passed as *bricks*: 32 cells of a row in
//! a `u32`.

#[cfg(target_arch = "x86_64")]
use crate::engine::parts::Extension;
use crate::engine::parts::{AnyCounts, Circuit, Column, Counting, Tuning, Vector};
use crate::engine::{InstructionSet, Options};
use crate::error::Result;
use crate::life::rule::Family;
use crate::life::{Cells, Edges, Rule, Size, Universe};

/// Two copies of a grid of this size fit in the workgroup memory of any GPU.
const MAX_BRICKS: u64 = 2000;
/// The kernel may compute this many rows at once, in four of the longest vectors.
const ROWS_AT_ONCE: usize = 32;

/// The strands, one after another. Each has a ghost row above and below its cells, for what lies
/// past the edge, and then padding for the kernel to overrun.
#[derive(Clone)]
pub(in crate::sweep) struct SmallGrid(Vec<u64>);

/// Advances small grids of one size and topology under one rule.
#[derive(Clone, Copy)]
pub(in crate::sweep) struct GridStepper {
    pub(super) rule: Rule,
    pub(super) size: Size,
    /// True for a torus, and false for a grid with dead edges.
    pub(super) wraps: bool,
    /// The rule's circuit, or `None` for B3/S23, which has a faster one.
    counting: Option<Counting>,
    instructions: InstructionSet,
}

impl GridStepper {
    /// Returns `None` unless the universe is a small torus or bounded grid, and the rule has two
    /// states, depends only on the number of neighbours, and has no B0.
    pub fn new(rule: Rule, universe: Universe, options: &Options) -> Result<Option<Self>> {
        let instructions =
            options.tuning.parse::<Tuning>()?.instructions.unwrap_or_else(InstructionSet::best);
        let Some(grid) = universe.finite else { return Ok(None) };
        let bricks = u64::from(grid.size.width.div_ceil(32)) * u64::from(grid.size.height);
        let is_two_state = matches!(rule.family(), Family::TwoState(_)) && !rule.has_b0();
        if !is_two_state
            || rule.is_random()
            || bricks > MAX_BRICKS
            || !matches!(grid.edges, Edges::Torus | Edges::Dead)
        {
            return Ok(None);
        }
        let counting = match Circuit::new(rule.into()) {
            Circuit::Conway => None,
            Circuit::Counting(counting) => Some(counting),
            Circuit::General => return Ok(None),
        };
        Ok(Some(Self {
            rule,
            size: grid.size,
            wraps: grid.edges == Edges::Torus,
            counting,
            instructions,
        }))
    }

    /// The cell updates in this many generations of one grid.
    pub fn updates(&self, generations: u64) -> u64 {
        self.size.area() * generations
    }

    fn height(&self) -> usize {
        self.size.height as usize
    }

    /// The words in a strand.
    fn pitch(&self) -> usize {
        self.height().next_multiple_of(ROWS_AT_ONCE) + 2
    }

    fn strands(&self) -> usize {
        self.size.width.div_ceil(64) as usize
    }

    pub(super) fn bricks_per_row(&self) -> usize {
        self.size.width.div_ceil(32) as usize
    }

    pub fn grid_of(&self, cells: &Cells) -> SmallGrid {
        self.of_bricks(&cells.to_rows(self.size.rect(), 1))
    }

    pub fn cells_of(&self, grid: &SmallGrid) -> Cells {
        let mut cells = Cells::default();
        cells.push_rows(self.size.rect(), &self.bricks(grid).collect::<Vec<_>>(), 1);
        cells
    }

    /// Makes a grid from its bricks, in reading order.
    pub(super) fn of_bricks(&self, bricks: &[u32]) -> SmallGrid {
        let mut grid = SmallGrid(vec![0; self.strands() * self.pitch()]);
        for (y, row) in bricks.chunks(self.bricks_per_row()).enumerate() {
            for (column, &brick) in row.iter().enumerate() {
                grid.0[column / 2 * self.pitch() + 1 + y] |= u64::from(brick) << (column % 2 * 32);
            }
        }
        self.fill_ghost_rows(&mut grid);
        grid
    }

    pub(super) fn bricks(&self, grid: &SmallGrid) -> impl Iterator<Item = u32> {
        let brick = |y: usize, column: usize| {
            (grid.0[column / 2 * self.pitch() + 1 + y] >> (column % 2 * 32)) as u32
        };
        (0..self.height())
            .flat_map(move |y| (0..self.bricks_per_row()).map(move |column| brick(y, column)))
    }

    pub(super) fn are_equal(&self, a: &SmallGrid, b: &SmallGrid) -> bool {
        let mut strands = a.0.chunks(self.pitch()).zip(b.0.chunks(self.pitch()));
        strands.all(|(a, b)| a[1..=self.height()] == b[1..=self.height()])
    }

    /// Fills the ghost rows: with the opposite edge on a torus, and otherwise with dead cells.
    #[inline(always)]
    fn fill_ghost_rows(&self, grid: &mut SmallGrid) {
        let (last, kept) = (self.height(), if self.wraps { u64::MAX } else { 0 });
        for strand in grid.0.chunks_exact_mut(self.pitch()) {
            (strand[0], strand[last + 1]) = (strand[last] & kept, strand[1] & kept);
        }
    }

    /// `spare` is any other grid of the same size, and is overwritten.
    pub(super) fn advance(&self, grid: &mut SmallGrid, spare: &mut SmallGrid, generations: u64) {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512bw")]
        fn avx512(
            stepper: &GridStepper,
            grid: &mut SmallGrid,
            spare: &mut SmallGrid,
            generations: u64,
        ) {
            stepper.advance_in::<std::arch::x86_64::__m512i>(grid, spare, generations);
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2")]
        fn avx2(
            stepper: &GridStepper,
            grid: &mut SmallGrid,
            spare: &mut SmallGrid,
            generations: u64,
        ) {
            stepper.advance_in::<std::arch::x86_64::__m256i>(grid, spare, generations);
        }
        // SAFETY: an `InstructionSet` exists only for instructions that the processor has.
        match self.instructions.0 {
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => unsafe { avx512(self, grid, spare, generations) },
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => unsafe { avx2(self, grid, spare, generations) },
            _ => self.advance_in::<wide::u64x2>(grid, spare, generations),
        }
    }

    #[inline(always)]
    fn advance_in<V: Vector>(&self, grid: &mut SmallGrid, spare: &mut SmallGrid, generations: u64) {
        for _ in 0..generations {
            for (strand, next) in spare.0.chunks_exact_mut(self.pitch()).enumerate() {
                let around = StrandView::<V>::of(self, grid, strand);
                let Some(counting) = self.counting else {
                    for y in (0..self.height()).step_by(V::ROWS) {
                        let [west, own, east] = around.columns(y);
                        own.conway(west, east).and(around.within).store(next, y + 1);
                    }
                    continue;
                };
                for y in (0..self.height()).step_by(4 * V::ROWS) {
                    let sums = seq_macro::seq!(N in 0..4 { [#({
                        let part: usize = N;
                        let [west, own, east] = around.columns(y + part * V::ROWS);
                        own.sum(west, east)
                    },)*] });
                    for (part, cells) in
                        AnyCounts::<true>(counting).next(sums).into_iter().enumerate()
                    {
                        cells.and(around.within).store(next, y + part * V::ROWS + 1);
                    }
                }
            }
            self.fill_ghost_rows(spare);
            std::mem::swap(grid, spare);
        }
    }
}

/// One strand and its neighbours, as the kernel reads them.
struct StrandView<'a, V> {
    own: &'a [u64],
    /// The strands to the west and the east, or `None` if the grid has only this one.
    sides: Option<[&'a [u64]; 2]>,
    /// The last bit in use in the western strand, and in this one.
    last_columns: [u32; 2],
    /// For the west and the east: 1 if cells lie there, and 0 at a wall.
    edge_masks: [V; 2],
    /// The mask of this strand's columns that are in the grid.
    within: V,
}

impl<'a, V: Vector> StrandView<'a, V> {
    #[inline(always)]
    fn of(stepper: &GridStepper, grid: &'a SmallGrid, strand: usize) -> Self {
        let last = stepper.strands() - 1;
        let west = if strand == 0 { last } else { strand - 1 };
        let east = if strand == last { 0 } else { strand + 1 };
        let words = |strand: usize| &grid.0[strand * stepper.pitch()..][..stepper.pitch()];
        let last_column =
            |strand: usize| if strand == last { (stepper.size.width - 1) % 64 } else { 63 };
        Self {
            own: words(strand),
            sides: (last > 0).then(|| [words(west), words(east)]),
            last_columns: [last_column(west), last_column(strand)],
            edge_masks: [
                V::splat((stepper.wraps || strand > 0).into()),
                V::splat((stepper.wraps || strand < last).into()),
            ],
            within: V::splat(u64::MAX >> (63 - last_column(strand))),
        }
    }

    /// The sums of the three columns in each cell's 3×3 block, from the west, for rows from `y` on.
    #[inline(always)]
    fn columns(&self, y: usize) -> [Column<V>; 3] {
        let own = Column::<V>::load(self.own, y);
        let [west, east] = match self.sides {
            Some([west, east]) => [Column::load(west, y), Column::load(east, y)],
            None => [own, own],
        };
        [
            Column {
                ones: self.to_the_west(own.ones, west.ones),
                twos: self.to_the_west(own.twos, west.twos),
                ..own
            },
            own,
            Column {
                ones: self.to_the_east(own.ones, east.ones),
                twos: self.to_the_east(own.twos, east.twos),
                ..own
            },
        ]
    }

    #[inline(always)]
    fn to_the_west(&self, own: V, west: V) -> V {
        own.shift_up(1).or(west.shift_down(self.last_columns[0]).and(self.edge_masks[0]))
    }

    #[inline(always)]
    fn to_the_east(&self, own: V, east: V) -> V {
        own.shift_down(1).or(east.and(self.edge_masks[1]).shift_up(self.last_columns[1]))
    }
}
