//! Two-state rules on the 3×3 block, as lookup tables. Life-like, Hensel and MAP rules all take
//! this form.

/// A 3×3 block of live and dead cells in reading order, with the north-west cell as bit 8.
/// In octal, each digit is a row.
pub(crate) type Block = u16;

/// The block's middle cell.
pub(crate) const CENTRE: Block = 0o020;

/// Which of the eight surrounding cells count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Neighbourhood {
    Moore,
    /// Golly's hexagons: all but north-east and south-west.
    Hexagonal,
    VonNeumann,
    /// The three cells in the row above, for Wolfram's one-dimensional rules.
    Above,
}

impl Neighbourhood {
    /// The bits of a [`Block`] that are neighbours.
    pub const fn mask(self) -> Block {
        match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
            Self::Above => 0o700,
        }
    }

    /// The suffix that names this neighbourhood in a rule string.
    pub const fn letter(self) -> &'static str {
        match self {
            Self::Moore | Self::Above => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    /// Every block of this neighbourhood and its centre, in the order in which a MAP string lists
    /// them.
    pub fn map_order(self) -> impl Iterator<Item = Block> {
        (0..512).filter(move |block| block & !(self.mask() | CENTRE) == 0)
    }
}

/// The block with its rows and columns swapped.
pub(super) fn transposed(block: Block) -> Block {
    (0..9).map(|bit| (block >> bit & 1) << (bit % 3 * 3 + bit / 3)).sum()
}

/// The block with its left and right columns swapped.
pub(super) fn mirrored(block: Block) -> Block {
    block & 0o222 | (block & 0o444) >> 2 | (block & 0o111) << 2
}

/// The birth and survival counts of a Life-like rule. Bit n is set if a cell with n live neighbours
/// is born, or survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    pub birth: u16,
    pub survival: u16,
}

impl Counts {
    pub const CONWAY: Self = Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 };

    pub fn lives(self, alive: bool, neighbours: u32) -> bool {
        (if alive { self.survival } else { self.birth }) >> neighbours & 1 == 1
    }
}

/// A rule as one bit for each of the 512 blocks: whether the centre is live in the next generation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockTable {
    bits: [u32; 16],
    pub(super) neighbourhood: Neighbourhood,
}

impl BlockTable {
    /// Tabulates `lives`. Cells outside the neighbourhood are cleared before it sees a block.
    pub(super) fn new(neighbourhood: Neighbourhood, lives: impl Fn(Block) -> bool) -> Self {
        let mut bits = [0; 16];
        for block in 0..512 {
            bits[usize::from(block / 32)] |=
                u32::from(lives(block & (neighbourhood.mask() | CENTRE))) << (block % 32);
        }
        Self { bits, neighbourhood }
    }

    /// Tabulates `lives` on the Moore neighbourhood.
    pub fn of(lives: impl Fn(Block) -> bool) -> Self {
        Self::new(Neighbourhood::Moore, lives)
    }

    /// The bits of a [`Block`] that count as neighbours under this rule.
    pub fn neighbours(&self) -> Block {
        self.neighbourhood.mask()
    }

    /// Whether rotating or reflecting a block never changes its outcome. Two reflections generate
    /// all eight symmetries, so only those are tested.
    pub(super) fn is_isotropic(&self) -> bool {
        (0..512).all(|block| {
            self.lives(transposed(block)) == self.lives(block)
                && self.lives(mirrored(block)) == self.lives(block)
        })
    }

    /// The table of a Life-like rule.
    pub(super) fn counting(counts: Counts) -> Self {
        Self::of(|block| counts.lives(block & CENTRE != 0, (block & !CENTRE).count_ones()))
    }

    /// Whether the middle cell of `block` is born or survives.
    #[inline]
    pub fn lives(&self, block: Block) -> bool {
        self.bits[usize::from(block / 32 % 16)] >> (block % 32) & 1 == 1
    }

    /// The packed table, for a shader. Block `b` is bit `b % 32` of word `b / 32`.
    pub fn bits(&self) -> [u32; 16] {
        self.bits
    }

    /// The birth and survival counts, if the rule is Life-like: only the number of live neighbours
    /// among all eight matters.
    pub fn counts(&self) -> Option<Counts> {
        let with_neighbours = |count: u32| {
            let low = (1 << count) - 1;
            low & 0o017 | (low & !0o017) << 1
        };
        let collect = |centre: Block| {
            let lives = |count| self.lives(with_neighbours(count) | centre);
            (0..=8).map(|count| u16::from(lives(count)) << count).sum()
        };
        let counts = Counts { birth: collect(0), survival: collect(CENTRE) };
        (Self::counting(counts).bits == self.bits).then_some(counts)
    }
}
