//! Numbers in a log that a spreadsheet has saved again.
//!
//! A spreadsheet keeps 15 digits, often shows fewer (`1.23457E+11`), and follows the local custom for
//! decimal marks and groups of digits. So a field cannot always be read back. It can always be
//! compared with the value that it ought to have.

/// A spreadsheet replaces any digits past these with zeros.
const SPREADSHEET_DIGITS: usize = 15;

/// What may stand between groups of three digits.
const GROUP_SEPARATORS: [char; 7] = [',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// Reads a whole number. Returns `None` if `text` is none, may have been rounded, or is ambiguous:
/// `168.000` is 168 in one country and 168,000 in another.
pub(crate) fn exact_count(text: &str) -> Option<u128> {
    let is_ambiguous = could_be_whole_with_three_decimals(text);
    let digits = digits_of_count(text).filter(|_| !is_ambiguous)?;
    let may_be_rounded = digits.len() > SPREADSHEET_DIGITS && digits.ends_with('0');
    digits.parse().ok().filter(|_| !may_be_rounded)
}

fn could_be_whole_with_three_decimals(text: &str) -> bool {
    text.split_once(['.', ',']).is_some_and(|(_, decimals)| decimals == "000")
}

/// Just the digits of `1234`, `1234.0` or `1 234`.
fn digits_of_count(text: &str) -> Option<String> {
    let mut whole = text.strip_prefix('+').unwrap_or(text);
    if let Some((units, decimals)) = whole.rsplit_once(['.', ','])
        && decimals.len() != 3
        && decimals.bytes().all(|digit| digit == b'0')
    {
        whole = units;
    }
    let groups: Vec<&str> = whole.split(GROUP_SEPARATORS).collect();
    let is_well_grouped = match groups[..] {
        [first, ref others @ ..] if !others.is_empty() => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && others.iter().all(|group| group.len() == 3)
        }
        _ => !whole.is_empty(),
    };
    let digits = groups.concat();
    (is_well_grouped && digits.bytes().all(|digit| digit.is_ascii_digit())).then_some(digits)
}

/// Reads a number such as `0.25`, `0,25`, `25%` or `2.5E-01`.
pub(crate) fn real(text: &str) -> Option<f64> {
    real_with_precision(text).map(|(value, _)| value)
}

/// Returns the number, and the place value of its last digit.
fn real_with_precision(text: &str) -> Option<(f64, f64)> {
    let text = text.replace(',', ".");
    let (text, shift) = match text.strip_suffix('%') {
        Some(percentage) => (percentage.trim_end(), -2),
        None => (&*text, 0),
    };
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = i32::from(exponent.parse::<i16>().ok()?) + shift;
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let value: f64 = format!("{mantissa}e{exponent}").parse().ok()?;
    value.is_finite().then(|| (value, 10f64.powf(f64::from(exponent) - decimals as f64)))
}

/// Whether `text` is `value`, rounded to as many digits as it shows.
pub(crate) fn could_be_real(text: &str, value: f64) -> bool {
    real_with_precision(text).is_some_and(|(shown, last_place)| {
        (shown - value).abs() <= last_place / 2.0 + value.abs() * 1e-14
    })
}

/// Whether `text` is `count`, or what a spreadsheet may make of it.
pub(crate) fn could_be_count(text: &str, count: u128) -> bool {
    if let Some(exact) = exact_count(text) {
        return exact == count;
    }
    let ungrouped = digits_of_count(text).unwrap_or_default();
    could_be_real(text, count as f64) || could_be_real(&ungrouped, count as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_only_if_no_digit_is_in_doubt() {
        for text in ["1234", "1,234", "1.234", "1 234", "1'234", "1234.0", "1.234,00", "+1234"] {
            assert_eq!(exact_count(text), Some(1234), "{text}");
        }
        for text in ["", "12.5", "0.125", "168.000", "1.23457E+11", "12345678901234500", "x"] {
            assert_eq!(exact_count(text), None, "{text}");
        }
    }

    #[test]
    fn a_rounded_number_matches_only_what_rounds_to_it() {
        for (text, right, wrong) in [
            ("1,23457E+11", 123_456_789_012, 123_455_789_012),
            ("12345678901234500", 12_345_678_901_234_567, 12_345_678_901_239_567),
            ("168.000", 168, 169),
            ("168.000", 168_000, 168_001),
        ] {
            assert!(could_be_count(text, right) && !could_be_count(text, wrong), "{text}");
        }
        for text in ["0.186666666666667", "0,187", "18.67%", "1.9E-01"] {
            assert!(could_be_real(text, 168.0 / 900.0) && !could_be_real(text, 0.2), "{text}");
        }
    }
}
