// Many small grids, one for each workgroup, advanced in workgroup memory until each repeats after a stride.

const BRICKS = ROW * HEIGHT;

struct Member {
    // It comes with the most strides to make, and goes with those that changed the cells.
    strides: u32,
    // The cells after an even and an odd number of those.
    cells: array<u32, 2u * BRICKS>,
}

@group(0) @binding(0) var<storage, read_write> herd: array<Member>;

var<workgroup> grids: array<u32, 2u * BRICKS>;
var<workgroup> most_strides: u32;
var<workgroup> has_changed: u32;

fn four(side: u32, at: vec4u) -> vec4u {
    let index = side * BRICKS + at;
    return vec4u(grids[index.x], grids[index.y], grids[index.z], grids[index.w]);
}

// Four bricks with their neighbours along the row. `y` is one more than their rows, which may lie past an edge.
fn trio_at(side: u32, x: vec4u, y: vec4u) -> Trio {
    let row = (y + HEIGHT - 1u) % HEIGHT * ROW;
    let is_first = x == vec4u(0u);
    let is_last = x == vec4u(ROW - 1u);
    let seen = select(vec4u(0u), vec4u(~0u), (y - 1u < vec4u(HEIGHT)) | vec4(WRAPS));
    let own = four(side, row + x);
    let west = four(side, row + (x + ROW - 1u) % ROW) >> select(vec4u(31u), vec4u(LAST_COLUMN), is_first);
    let east = four(side, row + (x + 1u) % ROW) & vec4u(1u);
    let before = (own << vec4u(1u)) | select(west, west * u32(WRAPS), is_first);
    let after = (own >> vec4u(1u)) | select(east << vec4u(31u), (east * u32(WRAPS)) << vec4u(LAST_COLUMN), is_last);
    return Trio(before & seen, own & seen, after & seen);
}

// The circuits name it, but only in what a walk calls.
fn flanked(row: vec4u, r: i32) -> Trio {
    return Trio(row << vec4u(1u), row, row >> vec4u(1u));
}

fn generation(side: u32, lane: u32) {
    for (var first = lane; first < QUARTER; first += WORKGROUP) {
        let at = min(first + vec4u(0u, 1u, 2u, 3u) * QUARTER, vec4u(BRICKS - 1u));
        let x = at % ROW;
        let y = at / ROW;
        let within = select(vec4u(~0u), vec4u(~0u >> (31u - LAST_COLUMN)), x == vec4u(ROW - 1u));
        let next = advance(trio_at(side, x, y), trio_at(side, x, y + 1u), trio_at(side, x, y + 2u), true) & within;
        let index = (1u - side) * BRICKS + at;
        grids[index.x] = next.x;
        grids[index.y] = next.y;
        grids[index.z] = next.z;
        grids[index.w] = next.w;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var at = lane; at < BRICKS; at += WORKGROUP) {
        grids[at] = herd[group.x].cells[at];
    }
    if lane == 0u {
        most_strides = herd[group.x].strides;
        has_changed = 0u;
    }
    let most = workgroupUniformLoad(&most_strides);
    var strides = 0u;
    while strides < most {
        for (var count = 0u; count < STRIDE; count++) {
            generation(count % 2u, lane);
            workgroupBarrier();
        }
        for (var at = lane; at < BRICKS; at += WORKGROUP) {
            if grids[at] != herd[group.x].cells[strides % 2u * BRICKS + at] {
                has_changed = strides + 1u;
            }
        }
        if workgroupUniformLoad(&has_changed) == strides {
            break;
        }
        strides++;
        for (var at = lane; at < BRICKS; at += WORKGROUP) {
            herd[group.x].cells[strides % 2u * BRICKS + at] = grids[at];
        }
    }
    if lane == 0u {
        herd[group.x].strides = strides;
    }
}
