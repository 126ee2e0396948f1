//! `Grid`, the double buffer for a step written by hand.

use lifewarp::{Error, Grid};

fn contents(grid: &Grid) -> Vec<u8> {
    (0..grid.rows())
        .flat_map(|row| (0..grid.cols()).map(move |col| grid.get_current(row, col)))
        .collect()
}

#[test]
fn both_buffers_start_zeroed() {
    let mut grid = Grid::new(3, 5).unwrap();
    assert_eq!(contents(&grid), [0; 15]);
    grid.flip();
    assert_eq!(contents(&grid), [0; 15]);
}

#[test]
fn set_next_shows_only_after_a_flip_and_a_second_flip_hides_it() {
    let mut grid = Grid::new(1, 2).unwrap();
    grid.set_next(0, 1, 7);
    for expected in [[0, 0], [0, 7], [0, 0], [0, 7]] {
        assert_eq!(contents(&grid), expected);
        grid.flip();
    }
}

#[test]
fn every_value_keeps_its_own_cell_in_any_shape() {
    for (rows, cols) in [(16, 16), (2, 128), (128, 2), (1, 256), (256, 1)] {
        let mut grid = Grid::new(rows, cols).unwrap();
        (0..=255).for_each(|value| {
            grid.set_next(usize::from(value) / cols, usize::from(value) % cols, value)
        });
        grid.flip();
        assert_eq!(contents(&grid), (0..=255).collect::<Vec<u8>>());
    }
}

#[test]
#[should_panic(expected = "row 0, column 4 is outside a grid of 3 rows and 4 columns")]
fn a_column_out_of_range_does_not_wrap_into_the_next_row() {
    Grid::new(3, 4).unwrap().get_current(0, 4);
}

#[test]
#[should_panic(expected = "row 3, column 0 is outside")]
fn a_row_out_of_range_cannot_be_set() {
    Grid::new(3, 4).unwrap().set_next(3, 0, 1);
}

#[test]
fn impossible_sizes_are_errors() {
    assert!(matches!(Grid::new(0, 4), Err(Error::Input(_))));
    assert!(matches!(Grid::new(4, 0), Err(Error::Input(_))));
    assert!(matches!(Grid::new(usize::MAX, usize::MAX), Err(Error::TooLarge(_))));
    assert!(matches!(Grid::new(1 << 24, 1 << 24), Err(Error::TooLarge(_))));
}
