//! David Bell's format, from his program dblife: rows such as `3.2O.O`, and comments after `!`.

use super::reader::Reader;
use crate::error::Result;
use crate::life::{Point, Rect};

/// Whether a text that starts with `!` is in this format. `content` is its lines other than
/// comments. A text with no repeat counts and no cursor command is also valid plaintext, and is
/// left to that reader.
pub(super) fn looks_like(content: &[&str]) -> bool {
    let is_row = |line: &&str| line.bytes().all(|byte| b"0123456789.O* \t".contains(&byte));
    let has_count = |line: &&str| {
        let mut pieces = line.split_inclusive(['.', 'O', '*']);
        pieces
            .any(|piece| piece.trim_end_matches(['.', 'O', '*']).parse().is_ok_and(|n: u64| n > 1))
    };
    content.iter().any(|line| is_cursor_command(line))
        || content.iter().all(is_row)
            && content.iter().any(has_count)
            && content.iter().any(|line| line.contains(['O', '*']))
}

/// Whether the line is a dblife editor command, such as `5k10h@!`, which moves the cursor five up
/// and ten left and marks that position.
fn is_cursor_command(line: &str) -> bool {
    let line = line.trim();
    let is_move = |symbol: char| symbol.is_ascii_digit() || "hjklyubn".contains(symbol);
    match line.strip_suffix("@!") {
        Some(moves) => moves.chars().all(is_move),
        None => line.strip_suffix('@').is_some_and(|moves| {
            moves.chars().all(is_move) && moves.contains(['h', 'j', 'k', 'l'])
        }),
    }
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let mut y = 0;
    while let Some(symbol) = reader.text.skip_blanks() {
        let line = reader.text.head_line();
        let start = &line[..line.len().min(100)];
        if symbol == b'!' {
            let line = reader.text.line();
            reader.labelled_comment(&line[1..]);
        } else if symbol == b'\n' || is_cursor_command(&String::from_utf8_lossy(start)) {
            // Once the rows have begun, Golly reads a blank line or a command as an empty row.
            reader.text.line();
            y += i64::from(y > 0);
        } else {
            row(reader, y)?;
            y += 1;
        }
    }
    Ok(())
}

fn row(reader: &mut Reader<'_>, y: i64) -> Result<()> {
    let mut at = Point::new(0, y);
    // Some editors end a file with Ctrl-Z.
    while let Some(symbol) = reader.text.skip_while(|byte| b" \t\x1a".contains(&byte))
        && symbol != b'\n'
    {
        let count = if symbol.is_ascii_digit() { reader.integer("a count")? } else { 1 };
        let state = match reader.text.peek() {
            Some(b'.') => 0,
            Some(b'O' | b'o' | b'*') => 1,
            _ => return Err(reader.expected("'.' or 'O', perhaps after a count")),
        };
        let end = Point::new(at.x + count, y);
        if !Rect::EVERYWHERE.contains(end) {
            return Err(reader.expected("a pattern that fits in the universe"));
        }
        reader.push(at, count as u64, state)?;
        reader.text.skip(1);
        at = end;
    }
    reader.end_line()
}
