// For each slot: logs the soup that has ended, and makes the next from its id.

var<workgroup> soup_rows: array<u32, 32u * WORKGROUP>;

fn items() -> u32 {
    return SLOTS;
}

// An index in decimal, as a batch has it.
fn plus(limbs: vec3u, offset: u32) -> vec3u {
    const BASE = 100000000u;
    let low = limbs.x + offset;
    let middle = limbs.y + low / BASE;
    return vec3u(low % BASE, middle % BASE, limbs.z + middle / BASE);
}

// From the lowest, which is 0.
fn digit(limbs: vec3u, position: u32) -> u32 {
    let limb = select(select(limbs.z, limbs.y, position < 16u), limbs.x, position < 8u);
    let fours = select(limb, limb / 10000u, (position & 4u) != 0u);
    let twos = select(fours, fours / 100u, (position & 2u) != 0u);
    return select(twos, twos / 10u, (position & 1u) != 0u) % 10u;
}

fn rotated(word: u32, bits: u32) -> u32 {
    return (word >> bits) | (word << (32u - bits));
}

// The SHA-256 of the root and an index.
fn digest_of(index: vec3u) -> array<u32, 8> {
    var digits = 20u;
    while digits > 1u && digit(index, digits - 1u) == 0u {
        digits--;
    }
    let length = supply.root_length + digits;
    let blocks = (length + 72u) / 64u;
    var digest: array<u32, 8>;
    for (var r = 0; r < 8; r++) { // unrolled
        digest[r] = supply.sha_constants[64 + r];
    }
    for (var block = 0u; block < blocks; block++) {
        var state = digest;
        // The last sixteen words, the oldest first.
        var words: array<u32, 16>;
        for (var round = 0u; round < 64u; round++) {
            var word = words[0] + words[9]
                + (rotated(words[1], 7u) ^ rotated(words[1], 18u) ^ (words[1] >> 3u))
                + (rotated(words[14], 17u) ^ rotated(words[14], 19u) ^ (words[14] >> 10u));
            if round < 16u {
                for (var at = 64u * block + 4u * round; at < 64u * block + 4u * round + 4u; at++) {
                    var byte = select(0u, 0x80u, at == length);
                    if at < supply.root_length {
                        byte = supply.root[at];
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
            let first = state[7] + (rotated(e, 6u) ^ rotated(e, 11u) ^ rotated(e, 25u))
                + ((e & state[5]) ^ (~e & state[6])) + supply.sha_constants[round] + word;
            let second = (rotated(a, 2u) ^ rotated(a, 13u) ^ rotated(a, 22u)) + ((a & state[1]) | (state[2] & (a | state[1])));
            state = array(first + second, a, state[1], state[2], state[3] + first, e, state[5], state[6]);
        }
        for (var r = 0; r < 8; r++) { // unrolled
            digest[r] += state[r];
        }
    }
    return digest;
}

fn draw_word(word: u32, first_bit: u32, own: u32) {
    for (var left = word; left != 0u; left &= left - 1u) {
        let images = 8u * (first_bit + 31u - firstTrailingBit(left));
        for (var image = images; image < images + 8u && supply.images[image] != 0u; image++) {
            let cell = supply.images[image] - 1u;
            soup_rows[own + cell / 32u * WORKGROUP] |= 1u << (cell % 32u);
        }
    }
}

// The soup's 32×32 cells begin at cell (12, 12) of four places, which leaves that of C1 within one.
fn plant(slot: u32, own: u32) {
    for (var corner = 0u; corner < 4u; corner++) {
        let place = slot * PLACES + (SIDE / 2u - 1u + corner / 2u) * SIDE + SIDE / 2u - 1u + corner % 2u;
        var tile = 0u;
        for (var y = select(12u, 24u, corner >= 2u); y < select(24u, 44u, corner >= 2u); y += 4u) {
            let at = own + (y - 12u) * WORKGROUP;
            let whole = vec4u(soup_rows[at], soup_rows[at + WORKGROUP], soup_rows[at + 2u * WORKGROUP], soup_rows[at + 3u * WORKGROUP]);
            let quad = select(whole << vec4u(12u), whole >> vec4u(12u), corner % 2u == 1u) & vec4u(ROW_MASK);
            if tile == 0u && any(quad != vec4u(0u)) {
                tile = take_tile(place);
            }
            if tile != 0u {
                cells[start_of(tile, EVEN) + y % 24u / 4u] = quad;
            }
        }
        if tile != 0u {
            note_edit(place);
            // It must be replaced even if the odd side stays empty.
            if rouse(place, EVEN) {
                list_as_awake(place, EVEN, atomicAdd(&book.awake_lengths[1], 1u));
            }
        }
    }
}

fn log_the_end(slot: u32) -> bool {
    let start = room_in_log(2u + COMMON / 2u);
    if start == NO_ROOM {
        return false;
    }
    let is_given_up = atomicLoad(&book.slots[slot].is_given_up) != 0u;
    log.records[start] = select(SETTLED, GIVEN_UP, is_given_up) | book.slots[slot].generation;
    log.records[start + 1u] = book.slots[slot].serial;
    for (var pair = 0u; pair < COMMON / 2u; pair++) {
        log.records[start + 2u + pair] = atomicExchange(&book.slots[slot].counts[pair], 0u);
    }
    return true;
}

fn is_supplied(serial: u32) -> bool {
    return i32(supply.end_of_serials - serial) > 0;
}

fn run(slot: u32) {
    let state = book.slots[slot].state;
    if state == RUNNING {
        return;
    }
    if state != IDLE && !log_the_end(slot) {
        book.slots[slot].state = ENDED;
        return;
    }
    book.slots[slot].state = IDLE;
    if !is_supplied(atomicLoad(&book.next_serial)) {
        return;
    }
    let serial = atomicAdd(&book.next_serial, 1u);
    if !is_supplied(serial) {
        atomicSub(&book.next_serial, 1u);
        return;
    }
    let batch = supply.batches[serial / BATCH % BATCHES];
    if serial % BATCH >= batch.length {
        return;
    }
    book.slots[slot].state = RUNNING;
    book.slots[slot].serial = serial;
    book.slots[slot].generation = 0u;
    book.slots[slot].last_hash = 0u;
    atomicStore(&book.slots[slot].is_given_up, 0u);

    let own = slot % WORKGROUP;
    for (var y = 0u; y < 32u; y++) {
        soup_rows[own + y * WORKGROUP] = 0u;
    }
    var digest = digest_of(plus(vec3u(batch.first[0], batch.first[1], batch.first[2]), serial % BATCH));
    for (var word = 0u; word < 8u; word++) {
        draw_word(digest[0], 32u * word, own);
        digest = array(digest[1], digest[2], digest[3], digest[4], digest[5], digest[6], digest[7], 0u);
    }
    plant(slot, own);
}
