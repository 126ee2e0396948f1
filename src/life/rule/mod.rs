//! Rules. Every family comes down to one table of the 512 arrangements of a 3×3 block, and a
//! number of states; `parse` and `print` go between that and the notations people write.

mod hensel;
mod parse;
mod print;

pub(crate) use parse::{RuleSpec, split_suffix};

/// A 3×3 block of live and dead cells in reading order, with the north-west cell as bit 8.
/// In octal, each digit is a row.
pub(crate) type Block = u16;

/// The block's middle cell.
pub(crate) const CENTRE: Block = 0o020;

/// Which of the eight surrounding cells count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Neighbourhood {
    Moore,
    /// Golly's hexagons: all but north-east and south-west.
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    const fn mask(self) -> Block {
        match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
        }
    }

    const fn letter(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    /// The blocks that a MAP string lists, in its order.
    fn map_order(self) -> impl Iterator<Item = Block> {
        (0..512).filter(move |block| block & !(self.mask() | CENTRE) == 0)
    }
}

/// A rule: Life-like, Hensel, MAP or Generations. The default is Conway's `B3/S23`.
///
/// It parses from any common spelling or name, and prints in canonical form.
///
/// ```
/// let rule: lifewarp::Rule = "23/36".parse()?;
/// assert_eq!(rule, "HighLife".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), lifewarp::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    table: [u32; 16],
    neighbourhood: Neighbourhood,
    states: u16,
}

/// A Life-like rule on eight neighbours. Bit n is set where n live neighbours give a live cell.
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

impl Rule {
    fn tabulate(neighbourhood: Neighbourhood, states: u16, lives: impl Fn(Block) -> bool) -> Self {
        let mut table = [0; 16];
        for block in 0..512 {
            table[usize::from(block / 32)] |=
                u32::from(lives(block & (neighbourhood.mask() | CENTRE))) << (block % 32);
        }
        Self { table, neighbourhood, states }
    }

    fn counting(counts: Counts) -> Self {
        Self::tabulate(Neighbourhood::Moore, 2, |block| {
            counts.lives(block & CENTRE != 0, (block & !CENTRE).count_ones())
        })
    }

    /// The number of states, dead included: 2, or up to 256 for a Generations rule.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// Whether the middle cell of `block` is born or survives.
    #[inline]
    pub(crate) fn lives(&self, block: Block) -> bool {
        self.table[usize::from(block / 32 % 16)] >> (block % 32) & 1 == 1
    }

    /// [`Self::lives`] as bits, for a shader.
    pub(crate) fn table(&self) -> [u32; 16] {
        self.table
    }

    /// Whether cells are born in empty space (B0).
    pub(crate) fn fills_the_void(&self) -> bool {
        self.lives(0)
    }

    /// The rule's counts, if nothing else about the eight neighbours matters.
    pub(crate) fn counts(&self) -> Option<Counts> {
        let sample = |count: u32| {
            let low = (1 << count) - 1;
            low & 0o017 | (low & !0o017) << 1
        };
        let collect = |centre: Block| {
            (0..=8).map(|count| u16::from(self.lives(sample(count) | centre)) << count).sum()
        };
        let counts = Counts { birth: collect(0), survival: collect(CENTRE) };
        (Self::counting(counts).table == self.table).then_some(counts)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::counting(Counts::CONWAY)
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Rule({self})")
    }
}
