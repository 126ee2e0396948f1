//! Reading what follows the `!` that ends an RLE: comments, LifeViewer commands, and perhaps a rule
//! file.

use super::detect::{is_rle_header, is_sure_rle_body};
use super::freeform::could_be_cells;
use super::reader::{Reader, randomness_in};
use crate::error::Result;

/// Only the first of several patterns in a file is opened. Up to this many bytes of the others are
/// kept as comments.
const MAX_EXTRA_PATTERN_BYTES: usize = 1 << 20;

/// Reads the rest of the file. The text is kept as comments, so that saving the pattern does not
/// lose it.
pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    // Blank lines are kept only between comments. Old files may be padded with Ctrl-Z or zeros.
    let is_padding = |symbol: char| symbol.is_whitespace() || matches!(symbol, '\u{1a}' | '\0');
    let (mut has_begun, mut blank_lines) = (false, 0);
    let mut extra_pattern_bytes = None;
    while reader.text.peek().is_some() {
        let (place, line) = (reader.text.place(), reader.text.line());
        let text = line.trim_end_matches(is_padding);
        if text.is_empty() {
            blank_lines += usize::from(has_begun);
            continue;
        } else if text.trim_start().starts_with("@RULE") {
            return reader.trailing_rule(line, place);
        }
        if extra_pattern_bytes.is_none() && holds_cells(text.trim_start()) {
            extra_pattern_bytes = Some(0);
            let warning =
                "more cells follow the '!' that ends the first pattern, and were read as comments";
            reader.warn_at(place, warning);
        }
        if let Some(bytes) = &mut extra_pattern_bytes {
            *bytes += text.len();
            if *bytes > MAX_EXTRA_PATTERN_BYTES {
                reader.warn_at(place, "the patterns from here on were not read");
                break;
            }
        }
        for _ in 0..std::mem::take(&mut blank_lines) {
            reader.comment("");
        }
        has_begun = true;
        // No tag here changes the rule or the position, since Golly stops reading at the '!'.
        let trimmed = text.trim_start();
        match trimmed.split_once([' ', '\t']).unwrap_or((trimmed, "")) {
            // Another pattern's noise keeps its tag, so that it is not taken for this one's.
            ("#C" | "#c" | "#D" | "#", comment)
                if randomness_in(comment).is_some()
                    && (extra_pattern_bytes.is_some() || is_pattern_next(reader)) =>
            {
                reader.comment(text)
            }
            ("#C" | "#c" | "#D" | "#", _) => reader.comment(trimmed.get(2..).unwrap_or_default()),
            ("#N", name) if reader.pattern.name.is_none() && !is_pattern_next(reader) => {
                reader.set_name(name)
            }
            ("#O", author) if reader.pattern.author.is_none() && !is_pattern_next(reader) => {
                reader.set_author(author)
            }
            _ => reader.comment(text),
        }
    }
    Ok(())
}

/// Whether the comment lines that come next are followed by another pattern, and so describe that
/// one.
fn is_pattern_next(reader: &Reader<'_>) -> bool {
    let mut lines = reader.text.head().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let next = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    next.is_some_and(|line| holds_cells(&String::from_utf8_lossy(line)))
}

fn holds_cells(line: &str) -> bool {
    let is_picture =
        line.len() > 2 && could_be_cells(line) && line.contains(['O', '*']) && line.contains('.');
    is_rle_header(line) || is_sure_rle_body(line) || is_picture
}
