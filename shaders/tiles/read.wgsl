// Copies the rows of pieces to a buffer, in natural order. If it KEEPS, it adds just the cells beside
// the pieces to what the buffer holds, so that write.wgsl puts them back.

@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var current: texture_2d<u32>;

@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
    layer_in_hand = group.y;
    for (var index = piece.top * LANES + visitor; index < piece.bottom * LANES; index += VISITORS) {
        let y = index / LANES;
        let lane = index % LANES;
        let texel = textureLoad(current, texel_of(piece, y, lane), 0);
        let bricks = bricks_of(texel, textureLoad(current, texel_of(piece, y, min(lane + 1u, LANES - 1u)), 0));
        let beside = bricks & ~within(piece, lane);
        for (var brick = 0u; brick < 4u; brick++) {
            if lane * 4u + brick < piece.bricks {
                let word = word_of(piece, y, lane * 4u + brick);
                if KEEPS {
                    words[word] |= beside[brick];
                } else {
                    words[word] = bricks[brick];
                }
            }
        }
    }
}
