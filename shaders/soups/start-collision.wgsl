// Makes a collision from its number, for refill.wgsl. The first bodies come from a table, and any
// extra gliders from a hash of the number. This must give the same cells as
// src/search/source/collisions/, which explains the method.

struct Glider {
    // The north-west cell of its *frame* of 4×4 cells.
    corner: vec2i,
    // Its phase, plus 4 if it flies west, plus 8 if it flies north.
    shape: u32,
}

// Gliders whose frames are further apart than this, along either axis, share no neighbour.
const NEAR = 5;

// Each invocation's gliders so far, packed and interleaved: number n is at `own + n * WORKGROUP`.
var<workgroup> gliders: array<u32, MAX_GLIDERS * WORKGROUP>;
var<private> random_state: u32;

fn packed_glider(glider: Glider) -> u32 {
    return (u32(glider.corner.x) << 18u) | ((u32(glider.corner.y) & 0x3fffu) << 4u) | glider.shape;
}

fn unpacked_glider(word: u32) -> Glider {
    return Glider(vec2i(i32(word), i32(word << 14u)) >> vec2u(18u), word % 16u);
}

// How far a glider moves in four generations.
fn heading_of(glider: Glider) -> vec2i {
    return select(vec2i(1), vec2i(-1), (vec2u(glider.shape) & vec2u(4u, 8u)) != vec2u(0u));
}

fn rewound(glider: Glider, generations: u32) -> Glider {
    let age = i32(glider.shape % 4u) - i32(generations);
    return Glider(glider.corner + (age >> 2u) * heading_of(glider), (glider.shape & 12u) | u32(age & 3));
}

// Whether two gliders share a neighbour now, or did in any earlier generation.
fn have_been_near(first: Glider, second: Glider) -> bool {
    let drift = heading_of(second) - heading_of(first);
    // Gliders with the same heading have only four arrangements.
    let generations = select(0xffffu, 4u, all(drift == vec2i(0)));
    var is_near = false;
    for (var age = 0u; age < generations && !is_near; age++) {
        let one = rewound(first, age);
        let other = rewound(second, age);
        let gap = other.corner - one.corner;
        // If the gap is wide and was no narrower before, they have always been far apart.
        if any((abs(gap) > vec2i(NEAR + 1)) & (gap * drift <= vec2i(0))) {
            break;
        }
        if all(abs(gap) <= vec2i(NEAR)) {
            let index = (one.shape * 11u + u32(gap.y + NEAR)) * 11u + u32(gap.x + NEAR);
            is_near = ((input.collisions.near[index] >> other.shape) & 1u) != 0u;
        }
    }
    return is_near;
}

// Whether a glider has yet to come near the target's columns or its rows, or there is no target.
fn has_not_reached_target(glider: Glider) -> bool {
    let box = input.collisions.target_box;
    let first = vec2i(box[0], box[1]);
    let is_before = glider.corner + NEAR < first;
    let is_after = glider.corner >= first + vec2i(box[2], box[3]) + 2;
    return box[2] == 0 || any(select(is_after, is_before, heading_of(glider) > vec2i(0)));
}

fn hash(word: u32) -> u32 {
    let once = (word ^ (word >> 16u)) * 0x9e3779b1u;
    let twice = (once ^ (once >> 15u)) * 0x85ebca6bu;
    return twice ^ (twice >> 16u);
}

fn random_below(end: u32) -> u32 {
    random_state += 0x9e3779b9u;
    return hash(random_state) % end;
}

// Draws gliders until one has never been near the target or the first `count` of `gliders`.
fn extra_glider(own: u32, count: u32) -> Glider {
    let aim = input.collisions.aim;
    var glider: Glider;
    var is_clear = false;
    for (var delays = input.collisions.extra_delays; !is_clear; delays++) {
        let shape = 4u * random_below(4u);
        let x = aim[0] + i32(random_below(u32(aim[2])));
        let y = aim[1] + i32(random_below(u32(aim[3])));
        glider = rewound(Glider(vec2i(x, y), shape), random_below(delays));
        is_clear = has_not_reached_target(glider);
        for (var other = 0u; other < count && is_clear; other++) {
            is_clear = !have_been_near(glider, unpacked_glider(gliders[own + other * WORKGROUP]));
        }
    }
    return glider;
}

fn load_start(slot: u32, serial: u32, batch: Batch) {
    let own = slot % WORKGROUP;
    let position = batch.first[0] + serial % BATCH;
    let row = position % input.collisions.rows;
    random_state = hash(row ^ hash(batch.first[1] + position / input.collisions.rows));
    for (var count = 0u; count < input.collisions.gliders; count++) {
        var glider: Glider;
        if count < input.collisions.gliders_in_table {
            glider = unpacked_glider(input.data[3u * row + count]);
        } else {
            glider = extra_glider(own, count);
        }
        gliders[own + count * WORKGROUP] = packed_glider(glider);
        let start = rewound(glider, LEAD);
        for (var y = 0u; y < 4u; y++) {
            let bits = (input.collisions.shapes[start.shape] >> (4u * y)) & 15u;
            draw_segment(slot, start.corner + vec2i(0, i32(y)), bits);
        }
    }
    if input.collisions.target_box[2] != 0 {
        let phase = input.data[3u * row + 2u];
        draw_segments(slot, input.collisions.target_phases[phase], input.collisions.target_phases[phase + 1u]);
    }
}
