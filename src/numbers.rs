//! Formatting numbers for people, and parsing the counts that they type.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The largest count that is accepted is 2 to this power.
pub(crate) const MAX_COUNT_BITS: u32 = 2048;

/// Formats a number with thousands separators: `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    in_groups(&number)
}

/// Formats an amount with three significant digits and a metric prefix: `46.2 G`.
pub(crate) fn metric(amount: f64) -> String {
    let mut scaled = amount;
    for prefix in ["", " k", " M", " G", " T", " P"] {
        if scaled < 999.5 {
            return format!("{}{prefix}", three_digits(scaled));
        }
        scaled /= 1000.0;
    }
    format!("{amount:.2e}")
}

/// Formats an amount with three significant digits: `0.0434`, `4.34` or `434`.
pub(crate) fn three_digits(amount: f64) -> String {
    let decimals = if amount > 0.0 { (2.0 - amount.log10().floor()).clamp(0.0, 12.0) } else { 0.0 };
    format!("{amount:.*}", decimals as usize)
}

/// Formats a byte count in decimal units: `1.5 GB`.
pub(crate) fn bytes(count: impl Into<u128>) -> String {
    let mut amount = count.into() as f64;
    for unit in ["bytes", "kB", "MB", "GB", "TB", "PB"] {
        if amount < 999.5 {
            let decimals = usize::from(amount < 99.95 && unit != "bytes");
            return format!("{amount:.decimals$} {unit}");
        }
        amount /= 1000.0;
    }
    format!("{amount:.1} EB")
}

/// Formats a number in full if it has at most 21 digits, and otherwise as `1.268e30`.
pub(crate) fn brief(number: &BigUint) -> String {
    let digits = number.to_string();
    match digits.len() {
        ..=21 => in_groups(&digits),
        length => {
            let rounded = (number + BigUint::from(10u8).pow(length as u32 - 5) * 5u8).to_string();
            format!("{}.{}e{}", &rounded[..1], &rounded[1..4], rounded.len() - 1)
        }
    }
}

/// Like [`grouped`], for an unsigned integer of any type.
pub(crate) fn in_groups(digits: &impl ToString) -> String {
    let digits = digits.to_string().into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// Converts a big integer to a float, which is infinite if the integer is too large.
pub(crate) fn approximately(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::INFINITY)
}

/// Parses a count such as `1000000`, `1_000_000`, `1,000,000`, `1e6`, `2.5e6` or `2^20`.
pub(crate) fn parse_big_count(text: &str) -> Result<BigUint, &'static str> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace([',', '_'], "");
    let whole = |digits: &str| {
        digits.parse::<BigUint>().ok().filter(|_| digits.len() < MAX_COUNT_BITS as usize)
    };
    let small =
        |digits: &str| digits.parse::<u32>().ok().filter(|&number| number <= MAX_COUNT_BITS);
    let count = || match digits.split_once('^') {
        Some((base, exponent)) => {
            Some(BigUint::from(base.parse::<u32>().ok()?).pow(small(exponent)?))
        }
        None => {
            let (number, exponent) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
            let (units, decimals) = number.split_once('.').unwrap_or((number, ""));
            let zeros = small(exponent)?.checked_sub(decimals.len() as u32)?;
            Some(whole(&[units, decimals].concat())? * BigUint::from(10u8).pow(zeros))
        }
    };
    count()
        .filter(|count| is_grouped && *count <= BigUint::from(1u8) << MAX_COUNT_BITS)
        .ok_or("give a whole number from 0 to 2^2048, such as 1000, 1e6 or 2^100")
}

/// Like [`parse_big_count`], for a count that must fit in 64 bits.
pub(crate) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let count = parse_big_count(text).ok().and_then(|count| count.try_into().ok());
    count.ok_or("give a whole number from 0 to 2^64 - 1, such as 1000, 1e6 or 2^20")
}

/// The number as a `u64`, or `u64::MAX` if it is larger.
pub(crate) fn saturated(number: &BigUint) -> u64 {
    number.try_into().unwrap_or(u64::MAX)
}

/// Formats a count with its noun, in the plural if need be: `1 soup` or `1,000 soups`.
pub(crate) fn count_with_noun(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
