//! Parsers for durations, amounts of memory and intervals of generations.

use std::num::NonZeroU64;
use std::time::Duration;

use bytesize::ByteSize;
use fundu::TimeUnit::{Hour, MilliSecond, Minute, Second};
use fundu::{CustomDurationParser, CustomTimeUnit};

const TIME_UNITS: [CustomTimeUnit<'static>; 4] = [
    CustomTimeUnit::with_default(MilliSecond, &["ms"]),
    CustomTimeUnit::with_default(Second, &["s"]),
    CustomTimeUnit::with_default(Minute, &["m", "min"]),
    CustomTimeUnit::with_default(Hour, &["h"]),
];

/// Parses a time such as `500ms` or `2h`. A number with no unit is in seconds.
pub(in crate::cli) fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let parser = CustomDurationParser::builder()
        .time_units(&TIME_UNITS)
        .allow_time_unit_delimiter()
        .disable_infinity()
        .build();
    let duration = parser.parse(text.trim()).ok().and_then(|duration| duration.try_into().ok());
    duration.ok_or("give a time such as 500ms, 60s, 10m or 2h")
}

/// Parses a positive amount such as `500M` or `8GiB`. The final `B` is optional.
pub(super) fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let amount = text.trim().trim_start_matches('+').trim_end_matches(['B', 'b']);
    match format!("{amount}B").parse() {
        Ok(ByteSize(bytes @ 1..)) => Ok(bytes),
        _ => Err("give an amount such as 500M or 8G"),
    }
}

pub(in crate::cli) fn parse_every(text: &str) -> Result<NonZeroU64, &'static str> {
    NonZeroU64::new(crate::numbers::parse_count(text)?).ok_or("give a number of generations from 1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_in_every_spelling() {
        #[rustfmt::skip]
        let spellings = [
            ("500ms", 500), ("60s", 60_000), ("60", 60_000), ("10m", 600_000), ("10min", 600_000),
            ("2h", 7_200_000), ("1.5h", 5_400_000), (".5s", 500), ("5.s", 5000), ("+5s", 5000),
            ("1 s", 1000), (" 2  min", 120_000), ("3 ", 3000), ("007", 7000), ("0", 0), ("-0", 0),
        ];
        for (text, milliseconds) in spellings {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
        for text in ["", "s", "-1s", "soon", "inf", "5M", "5 weeks", "1,5s"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn amounts_in_every_spelling() {
        #[rustfmt::skip]
        let spellings = [
            ("500M", 500_000_000), ("500mb", 500_000_000), ("8GiB", 8 << 30), ("8gi", 8 << 30),
            ("1.5g", 1_500_000_000), (".5K", 500), ("5.K", 5000), ("+2k", 2000), (" 2 KiB ", 2048),
            ("1T", 1_000_000_000_000), ("4096", 4096), ("4096B", 4096), ("1.5", 1), ("+7", 7),
        ];
        for (text, bytes) in spellings {
            assert_eq!(parse_bytes(text), Ok(bytes), "{text}");
        }
        for text in ["", "G", "0", "0.1", "-1G", "lots", "8X", "1,5G"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }
}
