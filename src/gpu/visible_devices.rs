//! Honours `CUDA_VISIBLE_DEVICES` and the other vendors' equivalents.
//!
//! A batch scheduler such as Slurm sets these variables to give each job its own GPUs. Vulkan
//! ignores them, so without this filter every job on a host would take the same card.

// PCI vendor ids.
pub(super) const NVIDIA: u32 = 0x10de;
pub(super) const INTEL: u32 = 0x8086;
const AMD: u32 = 0x1002;

/// Each vendor's variables. If several are set, the first in this list applies.
const VARIABLES: [(u32, &[&str]); 3] = [
    (NVIDIA, &["CUDA_VISIBLE_DEVICES"]),
    (AMD, &["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"]),
    (INTEL, &["ZE_AFFINITY_MASK"]),
];

pub(super) struct Card {
    pub vendor: u32,
    /// Its PCI bus id. Schedulers number a vendor's cards in the order of these. A card appears
    /// once for each backend that can drive it, always with the same id.
    pub bus: String,
    /// Its UUID in hex digits, if known.
    pub uuid: Option<String>,
}

/// The name of the variable that hides `card` from this process, if any. `all` lists every card,
/// and `value_of` reads the environment.
pub(super) fn hidden_by(
    card: &Card,
    all: &[Card],
    value_of: impl Fn(&str) -> Option<String>,
) -> Option<&'static str> {
    let (_, names) = VARIABLES.iter().find(|(vendor, _)| *vendor == card.vendor)?;
    let (name, list) = names.iter().find_map(|&name| Some((name, value_of(name)?)))?;
    let mut buses: Vec<&str> =
        all.iter().filter(|other| other.vendor == card.vendor).map(|other| &*other.bus).collect();
    buses.sort_unstable();
    buses.dedup();

    // Intel writes `1.0` for a part of card 1.
    let number = |entry: &str| entry.split('.').next()?.trim().parse::<usize>().ok();
    let mut numbers: Vec<usize> = list.split(',').filter_map(number).collect();
    numbers.sort_unstable();
    numbers.dedup();
    // A job in a container or cgroup sees only its own cards, yet the variable may still use the
    // host's numbers. So a list that is as long as the visible cards allows them all.
    let has_all = numbers.len() >= buses.len();
    let is_numbered = numbers.iter().any(|&number| buses.get(number) == Some(&&*card.bus));
    let is_named =
        list.split(',').filter_map(|entry| entry.trim().strip_prefix("GPU-")).any(|start| {
            card.uuid
                .as_ref()
                .is_some_and(|uuid| uuid.starts_with(&start.replace('-', "").to_lowercase()))
        });
    (!(has_all || is_numbered || is_named)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The indices of the `cards` that stay visible when `variable` is set to `value`.
    fn left(cards: &[(u32, &str)], variable: &str, value: &str) -> Vec<usize> {
        let card = |&(vendor, bus): &(u32, &str)| Card {
            vendor,
            bus: bus.into(),
            uuid: Some(format!("ab12cd34{bus}")),
        };
        let all: Vec<Card> = cards.iter().map(card).collect();
        let value_of = |name: &str| (name == variable).then(|| value.to_owned());
        (0..all.len()).filter(|&index| hidden_by(&all[index], &all, value_of).is_none()).collect()
    }

    #[test]
    fn a_job_takes_only_the_cards_that_it_was_given() {
        let host = [(NVIDIA, "c1"), (NVIDIA, "07"), (AMD, "10"), (NVIDIA, "4e"), (AMD, "20")];
        for (variable, value, expected) in [
            ("OTHER", "0", &[0, 1, 2, 3, 4][..]),
            ("CUDA_VISIBLE_DEVICES", "0", &[1, 2, 4]),
            ("CUDA_VISIBLE_DEVICES", "2, 1", &[0, 2, 3, 4]),
            ("CUDA_VISIBLE_DEVICES", "GPU-AB12CD34-4e", &[2, 3, 4]),
            ("CUDA_VISIBLE_DEVICES", "", &[2, 4]),
            ("CUDA_VISIBLE_DEVICES", "-1", &[2, 4]),
            ("CUDA_VISIBLE_DEVICES", "NoDevFiles", &[2, 4]),
            ("ROCR_VISIBLE_DEVICES", "1", &[0, 1, 3, 4]),
        ] {
            assert_eq!(left(&host, variable, value), expected, "{variable}={value}");
        }
    }

    #[test]
    fn cards_that_are_fenced_in_or_listed_twice_are_kept() {
        assert_eq!(left(&[(NVIDIA, "c1")], "CUDA_VISIBLE_DEVICES", "3"), [0]);
        let twice = [(NVIDIA, "07"), (NVIDIA, "4e"), (NVIDIA, "07"), (NVIDIA, "4e")];
        assert_eq!(left(&twice, "CUDA_VISIBLE_DEVICES", "1"), [1, 3]);
    }
}
