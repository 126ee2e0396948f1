// The `advance_row` of sheet.wgsl, for a rule whose circuit is written by hand. Such a rule has one
// bit plane, and does not alternate with another.

fn advance_row(above: PlanesWithNeighbours, row: PlanesWithNeighbours, below: PlanesWithNeighbours, is_upper: bool, is_second_rule: bool) -> Planes {
    return Planes(advance(above[0], row[0], below[0], is_upper));
}
