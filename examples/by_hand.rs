//! A step of Life on a torus, written by hand on `Grid`.

use lifewarp::Grid;

fn main() -> lifewarp::Result<()> {
    let mut grid = Grid::new(5, 5)?;
    (1..4).for_each(|col| grid.set_next(2, col, 1));
    grid.flip();

    for (row, col) in (0..5).flat_map(|row| (0..5).map(move |col| (row, col))) {
        let near = |n: usize| grid.get_current((row + 4 + n / 3) % 5, (col + 4 + n % 3) % 5);
        let block: u8 = (0..9).map(near).sum();
        grid.set_next(row, col, u8::from(block == 3 || block == 4 && near(4) == 1));
    }
    grid.flip();
    assert_eq!([1, 2, 3].map(|row| grid.get_current(row, 2)), [1, 1, 1]);
    Ok(())
}
