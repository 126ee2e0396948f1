//! Netpbm bitmaps, in which black is live: `P1` is text, and `P4` packs one bit a cell.

use std::io::{self, BufRead, Read, Write};

use super::sink::RowSink;

pub(super) fn read(input: &mut dyn BufRead, sink: &mut RowSink) -> io::Result<()> {
    let is_text = [next_byte(input)?, next_byte(input)?] == *b"P1";
    let (width, height) = (number(input)?, number(input)?);
    sink.begin(width, height)?;
    let mut states = vec![0; width as usize];
    let mut packed = vec![0; states.len().div_ceil(8)];
    for _ in 0..height {
        if !is_text {
            input.read_exact(&mut packed)?;
        }
        for (x, state) in states.iter_mut().enumerate() {
            *state = if is_text { digit(input)? } else { packed[x / 8] >> (7 - x % 8) & 1 };
        }
        sink.push(&states)?;
    }
    if is_text && next_symbol(input).is_ok() {
        return Err(io::Error::other(format!(
            "it has more than the {width}x{height} pixels that it says"
        )));
    }
    Ok(())
}

fn next_byte(input: &mut dyn BufRead) -> io::Result<u8> {
    let mut byte = [0];
    Read::read_exact(input, &mut byte).map(|()| byte[0])
}

/// The next byte that is neither white space nor part of a comment.
fn next_symbol(input: &mut dyn BufRead) -> io::Result<u8> {
    loop {
        match next_byte(input)? {
            b'#' => while !b"\r\n".contains(&next_byte(input)?) {},
            byte if byte.is_ascii_whitespace() => {}
            byte => return Ok(byte),
        }
    }
}

fn digit(input: &mut dyn BufRead) -> io::Result<u8> {
    match next_symbol(input)? {
        symbol @ (b'0' | b'1') => Ok(symbol - b'0'),
        other => {
            let found = other.escape_ascii();
            Err(io::Error::other(format!("it has '{found}' for a pixel, which is 0 or 1")))
        }
    }
}

/// Reads a number in the header, and the one byte of white space that ends it.
fn number(input: &mut dyn BufRead) -> io::Result<u64> {
    let (mut symbol, mut number) = (next_symbol(input)?, 0u64);
    while symbol.is_ascii_digit() {
        number = number.saturating_mul(10).saturating_add((symbol - b'0').into());
        symbol = next_byte(input)?;
    }
    if symbol.is_ascii_whitespace() {
        Ok(number)
    } else {
        Err(io::Error::other("its width and height are missing"))
    }
}

pub(super) fn write_row(out: &mut dyn Write, states: &[u8]) -> io::Result<()> {
    let byte =
        |eight: &[u8]| eight.iter().fold(0, |bits, &state| bits << 1 | state) << (8 - eight.len());
    out.write_all(&states.chunks(8).map(byte).collect::<Vec<u8>>())
}
