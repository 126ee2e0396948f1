//! Numbers as people read them.

/// `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Three digits and a metric prefix: `46.2 G`.
pub(crate) fn metric(mut amount: f64) -> String {
    for prefix in ["", " k", " M", " G", " T"] {
        if amount < 999.5 {
            return format!("{}{prefix}", three_digits(amount));
        }
        amount /= 1000.0;
    }
    format!("{} P", three_digits(amount))
}

/// `0.0434`, `4.34` or `434`.
pub(crate) fn three_digits(amount: f64) -> String {
    let decimals = if amount > 0.0 { (2.0 - amount.log10().floor()).clamp(0.0, 12.0) } else { 0.0 };
    format!("{amount:.*}", decimals as usize)
}

/// A byte count for people: `1.5 GB`.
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

/// A number of generations: `1000000`, `1_000_000`, `1,000,000` or `1e6`.
pub(crate) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace([',', '_'], "");
    let (number, exponent) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
    let count =
        || number.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(exponent.parse().ok()?)?);
    count()
        .filter(|_| is_grouped)
        .ok_or("give a whole number from 0 to 2^64 - 1, such as 1000 or 1e6")
}
