//! NumPy's `.npy` format. The array must have two dimensions, and may be of integers, booleans or
//! floats, provided that every value is a state.

use std::io::{self, BufRead, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::sink::RowSink;
use crate::life::Rect;

/// A real header is about a hundred bytes. The limit protects its parser, which is recursive.
const MAX_HEADER_BYTES: usize = 512;
/// A row of floats may take 128 MiB, so it is read in parts.
const ELEMENTS_AT_ONCE: usize = 1 << 16;

pub(super) fn read(input: &mut dyn BufRead, sink: &mut RowSink) -> io::Result<()> {
    let header = read_header(input)?;
    let &[height, width] = header.shape() else {
        let count = header.shape().len();
        return Err(io::Error::other(format!("it has {count} dimensions, and a grid has 2")));
    };
    let element = NpyElement::of(&header.dtype()).ok_or_else(|| {
        let name = header.dtype().descr();
        io::Error::other(format!("its type is {name}, and a state is an integer or a boolean"))
    })?;
    let is_by_columns = header.order() == Order::Fortran;
    sink.begin(width, height)?;
    // A column-major array must be held whole, at a byte a cell, before its rows can be taken.
    let cells_held = if is_by_columns { width * height } else { width };
    sink.reserve(cells_held)?;

    let [lines, length] =
        if is_by_columns { [width, height] } else { [height, width] }.map(|side| side as usize);
    let (mut bytes, mut states) = (Vec::new(), Vec::with_capacity(cells_held as usize));
    for line in 0..lines {
        for start in (0..length).step_by(ELEMENTS_AT_ONCE) {
            bytes.resize((length - start).min(ELEMENTS_AT_ONCE) * element.bytes, 0);
            input.read_exact(&mut bytes)?;
            for (index, bytes) in (start..).zip(bytes.chunks(element.bytes)) {
                let value = element.value(bytes);
                if f64::from(value as u8) != value {
                    let [row, column] = if is_by_columns { [index, line] } else { [line, index] };
                    return Err(io::Error::other(format!(
                        "[{row}, {column}] is {value}, and a state is a whole number from 0 to 255"
                    )));
                }
                states.push(value as u8);
            }
        }
        if !is_by_columns {
            sink.push(&states)?;
            states.clear();
        }
    }
    if is_by_columns {
        for row in 0..length {
            sink.push(&states.iter().copied().skip(row).step_by(length).collect::<Vec<_>>())?;
        }
    }
    Ok(())
}

/// Checks the header's length, nesting and digits before `npyz` parses it. That crate would
/// allocate any length that the file claims, and overflow on a huge shape.
fn read_header(input: &mut dyn BufRead) -> io::Result<NpyHeader> {
    let mut text = Vec::new();
    input.take(12).read_to_end(&mut text)?;
    let (start, length) = match text[..] {
        [_, _, _, _, _, _, 1, _, low, high, _, _] => (10, u16::from_le_bytes([low, high]).into()),
        [_, _, _, _, _, _, _, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(io::ErrorKind::UnexpectedEof.into()),
    };
    text.resize((start + length.min(MAX_HEADER_BYTES)).max(12), 0);
    input.read_exact(&mut text[12..])?;
    let count = |wanted: fn(&u8) -> bool| text[start..].iter().filter(|byte| wanted(byte)).count();
    if length > MAX_HEADER_BYTES
        || count(|byte| b"([{".contains(byte)) > 4
        || count(u8::is_ascii_digit) > 19
    {
        return Err(io::Error::other("its header is not that of a grid of numbers"));
    }
    NpyHeader::from_reader(&text[..])
}

/// The type of an array's elements.
#[derive(Clone, Copy)]
struct NpyElement {
    kind: TypeChar,
    bytes: usize,
    is_big_endian: bool,
}

impl NpyElement {
    fn of(dtype: &DType) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        let (kind, bytes) = (plain.type_char(), plain.num_bytes()?);
        let is_known = matches!(
            (kind, bytes),
            (TypeChar::Bool | TypeChar::Int | TypeChar::Uint, 1..=8) | (TypeChar::Float, 4 | 8)
        );
        let is_big_endian = plain.endianness() == Endianness::Big;
        is_known.then_some(Self { kind, bytes, is_big_endian })
    }

    fn value(self, bytes: &[u8]) -> f64 {
        let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.is_big_endian {
            bytes.iter().fold(0, join)
        } else {
            bytes.iter().rfold(0, join)
        };
        let spare = 64 - 8 * self.bytes;
        match (self.kind, self.bytes) {
            (TypeChar::Float, 4) => f32::from_bits(bits as u32).into(),
            (TypeChar::Float, _) => f64::from_bits(bits),
            (TypeChar::Int, _) => ((bits << spare) as i64 >> spare) as f64,
            _ => bits as f64,
        }
    }
}

pub(super) fn write_header(out: &mut dyn Write, rect: Rect) -> io::Result<()> {
    let bytes = DType::Plain("|u1".parse().map_err(io::Error::other)?);
    let options = WriteOptions::new_header_only().dtype(bytes).shape(&[rect.height, rect.width]);
    options.writer(out).write_header_only().map(drop)
}
