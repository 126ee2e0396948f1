//! Recognising a text format from the start of the text.
//!
//! Formats that name themselves, such as macrocell with `[M2]`, are tried first. The others are
//! recognised from their first lines that are not comments, with the surest signs tested first.

use super::apgcode::is_apgcode;
use super::scanner::starts_with_any_case;
use super::{dblife, freeform};

pub(super) enum FileKind {
    /// RLE, after `after_lines` lines of prose, as in a forum post.
    Rle {
        after_lines: usize,
    },
    /// Plaintext, a matrix, a nested list or coordinates: anything that `freeform` reads.
    Freeform,
    Life105,
    Life106,
    Macrocell,
    MCell,
    Dblife,
    Apgcode,
}

const RULE_FILE: &str =
    "is a Golly rule table, not a pattern: give its name as the rule of a pattern or a soup";

/// The first bytes of files that people mistake for patterns, each with the message for it.
const NOT_PATTERNS: &[(&[u8], &str)] = &[
    (b"\x89PNG", "is a packed PNG picture: unpack it"),
    (b"\x93NUMPY", "is a packed NumPy array: unpack it, or save it with numpy.save"),
    (b"GIF8", "is a GIF picture, not a pattern"),
    (b"\xff\xd8\xff", "is a JPEG picture, not a pattern"),
    (b"%PDF", "is a PDF document, not a pattern"),
    (b"PK\x03\x04", "is a zip archive inside another packing: unpack the outer one"),
    (b"<", "is an HTML or XML page, not a pattern: download the raw .rle file instead"),
    (b"-- ", "is a Lua script, not a pattern: run it in Golly and save what it makes as RLE"),
    (b"@RULE", RULE_FILE),
    (
        b"\x89LWC",
        "is a checkpoint, which can be opened only as a file of its own, not packed or piped",
    ),
];

/// Recognises the format from `head`, the start of the text. An error says what the text is
/// instead, and is worded to follow the file's name.
pub(super) fn kind(head: &[u8]) -> Result<FileKind, String> {
    const FORMATS: &str = "lifewarp reads RLE, plaintext, 0/1 matrices, x,y rows, Life 1.05, Life 1.06, macrocell, MCell, dblife, apgcodes, .npy, .pbm and .png";
    let start = head.trim_ascii_start();
    if let Some((_, what)) = NOT_PATTERNS.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err((*what).into());
    }
    let text = String::from_utf8_lossy(head);
    let lines: Vec<&str> = text.lines().collect();
    let is_comment = |line: &str| line.trim_start().starts_with(['#', '!']);
    let content: Vec<&str> =
        lines.iter().copied().filter(|line| !line.trim().is_empty() && !is_comment(line)).collect();
    let opens_with = |prefix: &str| starts_with_any_case(&text, prefix);

    // The line that names a format may have comments above it.
    let is_named = |name: &str| {
        let mut comments =
            lines.iter().take_while(|line| line.trim().is_empty() || is_comment(line));
        comments.any(|line| starts_with_any_case(line, name))
    };
    // `[M2]` may also have prose above it, but not an RLE pattern.
    let mut before_any_rle = lines
        .iter()
        .take_while(|line| is_comment(line) || !is_rle_header(line) && !line.contains('$'));
    if before_any_rle.any(|line| starts_with_any_case(line, "[M2]")) {
        return Ok(FileKind::Macrocell);
    } else if is_named("#MCell") || is_named("#MCLife") {
        return Ok(FileKind::MCell);
    } else if is_named("#Life 1.06") {
        return Ok(FileKind::Life106);
    } else if start.starts_with(b"!") && dblife::looks_like(&content) {
        return Ok(FileKind::Dblife);
    } else if content.first().is_some_and(|line| is_start_of_rule_table(line)) {
        return Err(RULE_FILE.into());
    }
    let is_life_105 = opens_with("#Life") || is_named("#Life 1.05");
    let is_freeform = || {
        let rows = lines
            .iter()
            .filter(|line| !line.trim().is_empty() && !freeform::is_comment(line, false));
        rows.take(8).any(|line| freeform::opens_a_picture(line))
    };
    let Some(first) = content.first().map(|line| line.trim()) else {
        return match start.first() {
            _ if is_life_105 => Ok(FileKind::Life105),
            _ if is_freeform() => Ok(FileKind::Freeform),
            // `head` is all blanks or comments and more text may follow, so let a parser find out.
            Some(b'!') if head.len() >= 1 << 17 => Ok(FileKind::Freeform),
            _ if head.len() >= 1 << 17 => Ok(FileKind::Rle { after_lines: 0 }),
            Some(_) => Err("holds no pattern, only comments".into()),
            None => Err("is empty, so it holds no pattern".into()),
        };
    };
    let has_blocks = lines.iter().any(|line| is_block_start(line)) && !text.contains('$');

    if freeform::opens_a_list(first) {
        Ok(FileKind::Freeform)
    } else if is_rle_header(first) {
        let after_lines = lines.iter().position(|line| line.trim() == first);
        Ok(FileKind::Rle {
            after_lines: after_lines.filter(|_| start.starts_with(b"!")).unwrap_or(0),
        })
    } else if is_life_105 || has_blocks && freeform::could_be_cells(first) {
        Ok(FileKind::Life105)
    } else if is_apgcode(first) {
        Ok(FileKind::Apgcode)
    } else if is_life_106(&content)
        && !lines.iter().any(|line| freeform::is_commented_heading(line))
    {
        Ok(FileKind::Life106)
    } else if is_sure_rle_body(first) {
        // Any header further down belongs to a second pattern.
        Ok(FileKind::Rle { after_lines: 0 })
    } else if let Some(after_lines) = lines.iter().position(|line| is_rle_header(line)) {
        Ok(FileKind::Rle { after_lines })
    } else if is_headerless_rle(first, &content) {
        Ok(FileKind::Rle { after_lines: 0 })
    } else if head.contains(&0) {
        Err(format!("is a binary file, not a pattern: {FORMATS}"))
    } else if start.starts_with(b"!") || is_freeform() || is_mostly_cells(first) {
        Ok(FileKind::Freeform)
    } else if first.contains(',')
        && first.split(',').all(|field| field.trim().parse::<u8>().is_ok())
    {
        Err("holds numbers above 1: if they are states, give the rule that it was made for".into())
    } else {
        let line = 1 + lines.iter().position(|line| line.trim() == first).unwrap_or(0);
        Err(format!("is no pattern: line {line} is {}, and {FORMATS}", crate::error::quoted(first)))
    }
}

/// Whether the line opens a `.table` or a `.tree` file.
fn is_start_of_rule_table(line: &str) -> bool {
    starts_with_any_case(line, "n_states") || starts_with_any_case(line, "num_states")
}

/// Whether the line is Life 1.05's `#P`, with or without a position.
fn is_block_start(line: &str) -> bool {
    line.trim()
        .strip_prefix("#P")
        .is_some_and(|rest| rest.is_empty() || is_pair(&rest.replace(',', " ")))
}

/// Whether the lines are Life 1.06 without its header. They must be pairs of integers, not all 0 or
/// 1, since those would be a matrix. What may be a matrix below its size is left to `freeform`, which warns.
fn is_life_106(content: &[&str]) -> bool {
    let mut numbers = content.iter().flat_map(|line| line.split_whitespace());
    content.iter().take(1000).all(|line| is_pair(line))
        && numbers.clone().all(|number| number == "0" || !number.starts_with('0'))
        && numbers.any(|number| number.parse().is_ok_and(|number: i128| !(0..=1).contains(&number)))
        && !freeform::could_be_a_sized_matrix(content.iter().copied())
}

/// Whether the lines are RLE with no header. Rows of only `o`, `b` and `1` are a picture instead.
fn is_headerless_rle(first: &str, content: &[&str]) -> bool {
    let has_count = first.contains(['b', 'o']) && !freeform::could_be_cells(first);
    is_rle_body(first) && (has_count || content.iter().any(|line| line.contains(['$', '!'])))
}

/// Whether most of the line is cell symbols. Such a line goes to the picture reader, whose error
/// can name the wrong character.
fn is_mostly_cells(line: &str) -> bool {
    2 * line.chars().filter(|symbol| ".*O01".contains(*symbol)).count() > line.chars().count()
}

pub(crate) fn is_rle_header(line: &str) -> bool {
    line.trim_start()
        .strip_prefix(['x', 'X'])
        .is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Whether the line could be RLE cells. The test is strict enough to reject ordinary prose.
fn is_rle_body(line: &str) -> bool {
    let body = line.split('!').next().unwrap_or_default();
    let plain = body.chars().all(|c| c.is_ascii_digit() || "bo$ ".contains(c));
    let has_structure =
        body.contains('$') && body.chars().all(|c| c.is_ascii_alphanumeric() || "$.".contains(c));
    let is_row_of_states = line.contains('!')
        && body.contains(|c: char| c.is_ascii_digit())
        && body.chars().all(|c| matches!(c, '0'..='9' | 'A'..='X' | '.'));
    plain || has_structure || is_row_of_states
}

/// Whether the line is certainly RLE: it has cells, and also a `$` or a `!`.
pub(super) fn is_sure_rle_body(line: &str) -> bool {
    let body = line.split_inclusive('!').next().unwrap_or_default();
    is_rle_body(body) && body.contains(['b', 'o', 'A']) && body.contains(['$', '!'])
}

fn is_pair(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.clone().count() == 2 && words.all(|word| word.parse::<i128>().is_ok())
}
