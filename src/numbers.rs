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
