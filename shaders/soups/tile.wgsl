// How a tile's cells are stored.
//
// Neighbouring invocations work on unrelated tiles, so each of their loads is a trip to the cache of
// its own. A buffer is therefore cut along the lines on which its readers cut it, into five *parts*
// of 16 bytes. This is the even buffer, whose first eight columns and rows the places to its west
// and north read:
//
//        8        16
//    +--------+--------+
//    | CORNER |  EDGE  | 8
//    +--------+--------+
//    |        | UPPER  | 8
//    |  SIDE  +--------+
//    |        | LOWER  | 8
//    +--------+--------+
//
// The places to the east and south read the odd buffer, so it has SIDE on the right, and EDGE and
// CORNER at the bottom. The envelope is laid out as the even buffer is. A word holds four rows of 8
// cells or two rows of 16, with the north-west in bit 0, so CORNER leaves two words unused.
const SIDE = 0u;
const CORNER = 1u;
const EDGE = 2u;
const UPPER = 3u;
const LOWER = 4u;

// The index in `cells` of one part. A GPU fetches 32 bytes at a time, so the two LOWER parts share
// such a sector, and a tile's even and odd buffers take five in all.
fn part_at(tile: u32, buffer: u32, part: u32) -> u32 {
    let in_a_step = 10u * tile + select(6u * buffer + part, LOWER + buffer, part == LOWER);
    return 15u * TILES * group + select(in_a_step, 10u * TILES + 5u * tile + part, buffer == ENVELOPE);
}

fn any_of(words: vec4u) -> u32 {
    return words.x | words.y | words.z | words.w;
}

// The 16 bits from bit `shift` on, of two rows in one word.
fn two_halves(low: vec3u, high: vec3u, shift: u32) -> vec3u {
    return ((low >> vec3u(shift)) & vec3u(0xffffu)) | ((high << vec3u(16u - shift)) & vec3u(0xffff0000u));
}

// Cuts 24×24 cells into the parts of `buffer`. Row y is component y / 8 of `rows[y % 8]`, in bits 4
// to 27. The other bits are ignored.
fn to_parts(rows: array<vec3u, 8>, buffer: u32) -> array<vec4u, 5> {
    let is_odd = buffer == ODD;
    // In these, `x` is for the rows of CORNER and EDGE, and `y` and `z` are for the others.
    var wide: array<vec3u, 4>;
    var narrow: array<vec3u, 2>;
    for (var w = 0; w < 4; w++) { // unrolled
        let word = two_halves(rows[2 * w], rows[2 * w + 1], select(12u, 4u, is_odd));
        wide[w] = select(word, word.zxy, is_odd);
    }
    for (var w = 0; w < 2; w++) { // unrolled
        let first_and_third = two_halves(rows[4 * w], rows[4 * w + 2], 16u * u32(is_odd));
        let second_and_fourth = two_halves(rows[4 * w + 1], rows[4 * w + 3], 16u * u32(is_odd));
        let word = ((first_and_third >> vec3u(4u)) & vec3u(0x00ff00ffu)) | ((second_and_fourth << vec3u(4u)) & vec3u(0xff00ff00u));
        narrow[w] = select(word, word.zxy, is_odd);
    }
    return array(
        vec4u(narrow[0].y, narrow[1].y, narrow[0].z, narrow[1].z),
        vec4u(narrow[0].x, narrow[1].x, 0u, 0u),
        vec4u(wide[0].x, wide[1].x, wide[2].x, wide[3].x),
        vec4u(wide[0].y, wide[1].y, wide[2].y, wide[3].y),
        vec4u(wide[0].z, wide[1].z, wide[2].z, wide[3].z),
    );
}

// Row `y` of a tile's even buffer or of its envelope, with the west in bit 0.
fn row_of(tile: u32, buffer: u32, y: u32) -> u32 {
    let narrow = cells[part_at(tile, buffer, select(SIDE, CORNER, y < 8u))][select(y - 8u, y, y < 8u) / 4u];
    let wide = cells[part_at(tile, buffer, EDGE + y / 8u)][y % 8u / 2u];
    return ((narrow >> (y % 4u * 8u)) & 0xffu) | (((wide >> (y % 2u * 16u)) & 0xffffu) << 8u);
}
