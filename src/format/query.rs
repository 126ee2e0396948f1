//! [`Query`]: the words that someone types to search the library or a collection of files.

/// Words that must all be found, in any order and in any case.
///
/// A word matches the start of a word in the text, so `osc` finds oscillators, but `3` does not
/// find 30. A plural also finds its singular, and `p30` and `period 30` find each other.
pub(crate) struct Query {
    /// Each word, with the other spellings that count as that word.
    words: Vec<Vec<String>>,
}

impl Query {
    pub fn new(typed: &str) -> Self {
        let typed = plain(typed);
        let mut typed = typed.split_whitespace().peekable();
        let is_number = |word: &&str| word.parse::<u64>().is_ok();
        let mut words = Vec::new();
        while let Some(word) = typed.next() {
            let period = match word {
                "period" => typed.next_if(is_number),
                _ => word.strip_prefix('p').filter(is_number),
            };
            words.push(match (period, word.strip_suffix('s')) {
                (Some(period), _) => vec![format!("p{period}"), format!("period {period}")],
                (None, Some(singular)) if singular.len() > 2 => vec![singular.into()],
                _ => vec![word.into()],
            });
        }
        Self { words }
    }

    /// The items that match, the closest first and otherwise in their own order. `texts` gives an
    /// item's texts, from the one that matters most, such as its title, to the least.
    pub fn best_first<T, const N: usize>(
        &self,
        items: impl Iterator<Item = T>,
        texts: impl Fn(&T) -> [String; N],
    ) -> Vec<T> {
        if self.words.is_empty() {
            return items.collect();
        }
        let with_distance =
            |item| Some((self.distance(&texts(&item).map(|text| plain(&text)))?, item));
        let mut found: Vec<(usize, T)> = items.filter_map(with_distance).collect();
        found.sort_by_key(|&(distance, _)| distance);
        found.into_iter().map(|(_, item)| item).collect()
    }

    /// The sum over the words of the index of the first text that has it. `None` if one is missing.
    fn distance(&self, texts: &[String]) -> Option<usize> {
        let distance_of = |spellings: &Vec<String>| {
            let at_a_start = |text: &String| spellings.iter().any(|word| starts_a_word(word, text));
            // Files have names such as gosperglidergun.rle, so the first text may have it anywhere.
            let within_first = || {
                let word = &spellings[0];
                let is_within = word.chars().all(char::is_alphabetic) && texts[0].contains(word);
                is_within.then_some(texts.len())
            };
            texts.iter().position(at_a_start).or_else(within_first)
        };
        self.words.iter().map(distance_of).sum()
    }
}

/// `text` in lower case, with spaces for hyphens and underscores, and with no apostrophes.
fn plain(text: &str) -> String {
    text.to_lowercase().replace(['-', '_'], " ").replace(['\'', '’'], "")
}

/// Whether a word of `text` starts with `word`. If `word` ends in a digit, no digit may follow.
fn starts_a_word(word: &str, text: &str) -> bool {
    let is_digit = |symbol: char| symbol.is_ascii_digit();
    text.match_indices(word).any(|(at, _)| {
        let cuts_a_number =
            word.ends_with(is_digit) && text[at + word.len()..].starts_with(is_digit);
        !text[..at].ends_with(char::is_alphanumeric) && !cuts_a_number
    })
}
