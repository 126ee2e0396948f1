//! Finds the commands for LifeViewer in a pattern's comments, and splits them into words.
//!
//! Commands stand between the words `[[` and `]]`, and may go on over several comments. Most say
//! how to show the pattern, and the editor obeys those. A few change the cells, which lifewarp does
//! not do, so every reader warns of them.

/// The commands that add or remove cells.
const CELL_COMMANDS: [&str; 5] = ["PASTE", "RLE", "RECIPE", "RANDOMIZE", "KILLGLIDERS"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Word<'a> {
    /// A command, a number or a name.
    Plain(&'a str),
    /// The text between two quotation marks, in which `\n` and `\"` have been replaced.
    Quoted(String),
}

/// The words of all the scripts in `comments`, in order.
pub(crate) fn words(comments: &[String]) -> Vec<Word<'_>> {
    let (mut words, mut is_in_script) = (Vec::new(), false);
    for comment in comments.iter().skip_while(|comment| !comment.contains("[[")) {
        let mut rest = comment.trim_start();
        while !rest.is_empty() {
            if is_in_script && let Some(opened) = rest.strip_prefix('"') {
                let (text, after) = quotation(opened);
                words.push(Word::Quoted(text));
                rest = after.trim_start();
                continue;
            }
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            match word {
                "[[" => is_in_script = true,
                "]]" => is_in_script = false,
                _ if is_in_script => words.push(Word::Plain(word)),
                _ => {}
            }
            rest = after.trim_start();
        }
    }
    words
}

/// Splits `opened` at the mark that closes a quotation, or else at the end of the line.
fn quotation(opened: &str) -> (String, &str) {
    let (mut text, mut symbols) = (String::new(), opened.chars());
    while let Some(symbol) = symbols.next() {
        match symbol {
            '"' => break,
            '\\' => match symbols.next() {
                Some('n') => text.push('\n'),
                Some(escaped @ ('"' | '\\')) => text.push(escaped),
                other => text.extend(['\\'].into_iter().chain(other)),
            },
            _ => text.push(symbol),
        }
    }
    (text, symbols.as_str())
}

/// The commands in `comments` that would change the cells, if any, such as `PASTE and RLE`.
pub(super) fn commands_that_change_cells(comments: &[String]) -> Option<String> {
    let words = words(comments);
    let is_used = |command: &&str| words.contains(&Word::Plain(command));
    let used: Vec<&str> = CELL_COMMANDS.into_iter().filter(is_used).collect();
    (!used.is_empty()).then(|| used.join(" and "))
}

/// The warning for a script that would change the cells, if `comments` hold one.
pub(crate) fn warning_about_cells(comments: &[String]) -> Option<String> {
    let commands = commands_that_change_cells(comments)?;
    Some(format!(
        "the pattern's LifeViewer script changes cells with {commands}, which lifewarp does not do, so the pattern will not run as its author meant"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<String> {
        text.lines().map(String::from).collect()
    }

    #[test]
    fn a_script_goes_on_over_lines_and_keeps_its_quotations_whole() {
        let comments = lines("X 1 [[ ZOOM\n 8 \"a ]] \\\"b\\\"\\nc\" ]] Y 2 \" [[ GRID \"open");
        let [text, open] = ["a ]] \"b\"\nc", "open"].map(|text| Word::Quoted(text.into()));
        let [zoom, eight, grid] = ["ZOOM", "8", "GRID"].map(Word::Plain);
        assert_eq!(words(&comments), [zoom, eight, text, grid, open]);
    }

    #[test]
    fn only_a_command_that_changes_cells_gets_a_warning() {
        let warning = warning_about_cells(&lines("[[ RLE g 3o! ]]\n[[ PASTE g 9 9 ]]")).unwrap();
        assert!(warning.contains("PASTE and RLE"), "{warning}");
        for harmless in ["See [[RLE]] and PASTE it", "[[ LABEL 0 0 4 \"PASTE\" ]] RLE"] {
            assert_eq!(warning_about_cells(&lines(harmless)), None);
        }
    }
}
