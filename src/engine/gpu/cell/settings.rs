//! The rule and the grid's edges, in the form that the textbook kernel reads.

use crate::life::rule::BlockTable;
use crate::life::{EdgePair, Edges, FiniteGrid, Rule};

// The values of `edges`, as in the shader.
const DEAD: u32 = 0;
const JOINED: u32 = 1;
const SPHERE: u32 = 2;

/// Must match `CellSettings` in `shaders/step/cell.wgsl`, which describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct CellSettings {
    rule: [u32; 16],
    size: [u32; 2],
    states: u32,
    edges: u32,
    shift: [i32; 2],
    mirror: [u32; 2],
}

impl CellSettings {
    pub fn new(grid: FiniteGrid, rule: Rule) -> Self {
        let along =
            |pair, value: i32| if pair == EdgePair::TopAndBottom { [value, 0] } else { [0, value] };
        let (edges, shift, mirror) = match grid.edges {
            Edges::Dead => (DEAD, [0; 2], [0; 2]),
            Edges::Torus => (JOINED, [0; 2], [0; 2]),
            Edges::ShiftedTorus { pair, shift } => (JOINED, along(pair, shift), [0; 2]),
            Edges::Klein { twisted, shifted } => {
                (JOINED, along(twisted, shifted.into()), along(twisted, 1))
            }
            Edges::CrossSurface => (JOINED, [0; 2], [1; 2]),
            Edges::Sphere => (SPHERE, [0; 2], [0; 2]),
        };
        let size = [grid.size.width, grid.size.height];
        Self {
            rule: rule.blocks().map(BlockTable::bits).unwrap_or_default(),
            size,
            states: rule.states().into(),
            edges,
            shift,
            mirror: mirror.map(i32::cast_unsigned),
        }
    }
}
