// Loads a start that the host has uploaded, for refill.wgsl.
//
// `input.data` is a ring, indexed by serial number. Each entry has LISTED_WORDS words: the number of
// those that hold segments, and then the segments. A number that is too great marks a start that
// did not fit.

fn load_start(slot: u32, serial: u32, batch: Batch) {
    let entry = serial % (arrayLength(&input.data) / LISTED_WORDS) * LISTED_WORDS;
    let words = input.data[entry];
    if words < LISTED_WORDS {
        draw_segments(slot, entry + 1u, entry + 1u + words);
    } else {
        give_up(slot * PLACES);
    }
}
