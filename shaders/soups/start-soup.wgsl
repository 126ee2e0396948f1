// Makes a soup from its id, for refill.wgsl.

// The 32 rows of each invocation's new soup, interleaved: row y is at `own + y * WORKGROUP`.
var<workgroup> soup_rows: array<u32, 32u * WORKGROUP>;

// Adds to a number that is held as three *limbs* of eight decimal digits, the lowest first.
fn add_to_limbs(limbs: vec3u, offset: u32) -> vec3u {
    const BASE = 100000000u;
    let low = limbs.x + offset;
    let middle = limbs.y + low / BASE;
    return vec3u(low % BASE, middle % BASE, limbs.z + middle / BASE);
}

// One decimal digit of such a number. Position 0 is the lowest.
fn digit(limbs: vec3u, position: u32) -> u32 {
    let limb = select(select(limbs.z, limbs.y, position < 16u), limbs.x, position < 8u);
    let fours = select(limb, limb / 10000u, (position & 4u) != 0u);
    let twos = select(fours, fours / 100u, (position & 2u) != 0u);
    return select(twos, twos / 10u, (position & 1u) != 0u) % 10u;
}

fn rotate_right(word: u32, bits: u32) -> u32 {
    return (word >> bits) | (word << (32u - bits));
}

// The SHA-256 of a soup's id, which is the root followed by `index` in decimal.
fn digest_of(index: vec3u) -> array<u32, 8> {
    var digits = 20u;
    while digits > 1u && digit(index, digits - 1u) == 0u {
        digits--;
    }
    let length = input.root_length + digits;
    let blocks = (length + 72u) / 64u;
    var digest: array<u32, 8>;
    for (var r = 0; r < 8; r++) { // unrolled
        digest[r] = input.sha_constants[64 + r];
    }
    for (var block = 0u; block < blocks; block++) {
        var state = digest;
        // The last sixteen words, the oldest first.
        var words: array<u32, 16>;
        for (var round = 0u; round < 64u; round++) {
            var word = words[0] + words[9]
                + (rotate_right(words[1], 7u) ^ rotate_right(words[1], 18u) ^ (words[1] >> 3u))
                + (rotate_right(words[14], 17u) ^ rotate_right(words[14], 19u) ^ (words[14] >> 10u));
            // The first sixteen words are the message itself: the id, the padding and the length.
            if round < 16u {
                for (var at = 64u * block + 4u * round; at < 64u * block + 4u * round + 4u; at++) {
                    var byte = select(0u, 0x80u, at == length);
                    if at < input.root_length {
                        byte = input.root[at];
                    } else if at < length {
                        byte = 0x30u + digit(index, length - 1u - at);
                    }
                    word = (word << 8u) | byte;
                }
                word |= select(0u, 8u * length, block + 1u == blocks && round == 15u);
            }
            for (var r = 0; r < 15; r++) { // unrolled
                words[r] = words[r + 1];
            }
            words[15] = word;

            let a = state[0];
            let e = state[4];
            let first = state[7] + (rotate_right(e, 6u) ^ rotate_right(e, 11u) ^ rotate_right(e, 25u))
                + ((e & state[5]) ^ (~e & state[6])) + input.sha_constants[round] + word;
            let second = (rotate_right(a, 2u) ^ rotate_right(a, 13u) ^ rotate_right(a, 22u)) + ((a & state[1]) | (state[2] & (a | state[1])));
            state = array(first + second, a, state[1], state[2], state[3] + first, e, state[5], state[6]);
        }
        for (var r = 0; r < 8; r++) { // unrolled
            digest[r] += state[r];
        }
    }
    return digest;
}

// Sets the cells in `soup_rows` that one word of the digest stands for.
fn draw_word(word: u32, first_bit: u32, own: u32) {
    for (var left = word; left != 0u; left &= left - 1u) {
        let images = 8u * (first_bit + 31u - firstTrailingBit(left));
        for (var image = images; image < images + 8u && input.images[image] != 0u; image++) {
            let cell = input.images[image] - 1u;
            soup_rows[own + cell / 32u * WORKGROUP] |= 1u << (cell % 32u);
        }
    }
}

// Row `y` of the 2×2 places that a soup starts in, for the western or the eastern two. The soup's
// 32×32 cells begin at cell (12, 12), which puts an asymmetric soup within one place.
fn starting_row(own: u32, y: u32, is_east: bool) -> u32 {
    let row = select(0u, soup_rows[own + (y - 12u) % 32u * WORKGROUP], y - 12u < 32u);
    return select(row << 12u, row >> 12u, is_east) & ROW_MASK;
}

// Copies `soup_rows` to the middle of the slot's board.
fn load_soup(slot: u32, own: u32) {
    for (var corner = 0u; corner < 4u; corner++) {
        let place = slot * PLACES + (BOARD_SIDE / 2u - 1u + corner / 2u) * BOARD_SIDE + BOARD_SIDE / 2u - 1u + corner % 2u;
        let is_east = corner % 2u == 1u;
        var rows: array<vec3u, 8>;
        for (var r = 0; r < 8; r++) { // unrolled
            let y = corner / 2u * 24u + u32(r);
            rows[r] = vec3u(starting_row(own, y, is_east), starting_row(own, y + 8u, is_east), starting_row(own, y + 16u, is_east)) << vec3u(4u);
        }
        let parts = to_parts(rows, EVEN);
        var tile = 0u;
        if any_of(parts[0] | parts[1] | parts[2] | parts[3] | parts[4]) != 0u {
            tile = take_starting_tile(place);
        }
        if tile != 0u {
            for (var part = 0; part < 5; part++) { // unrolled
                cells[part_at(tile, EVEN, u32(part))] = parts[part];
            }
        }
    }
}

fn load_start(slot: u32, serial: u32, batch: Batch) {
    let own = slot % WORKGROUP;
    for (var y = 0u; y < 32u; y++) {
        soup_rows[own + y * WORKGROUP] = 0u;
    }
    var digest = digest_of(add_to_limbs(vec3u(batch.first[0], batch.first[1], batch.first[2]), serial % BATCH));
    for (var word = 0u; word < 8u; word++) {
        draw_word(digest[0], 32u * word, own);
        digest = array(digest[1], digest[2], digest[3], digest[4], digest[5], digest[6], digest[7], 0u);
    }
    load_soup(slot, own);
}
