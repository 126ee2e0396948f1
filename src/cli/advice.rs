//! Words the library's hints with the flags that they stand for.

use crate::error::Error;
use crate::hint::Hint;

pub(super) fn with_flags(error: &Error) -> String {
    error.message().worded_by(flags)
}

/// The same for a note or a warning. Those are plain text, and some of them end in a hint.
pub(super) fn note_with_flags(text: &str) -> String {
    for hint in [Hint::GiveLimit, Hint::WaitUntilSettled, Hint::SayWhichAreLive] {
        if let Some(cause) = text.strip_suffix(hint.in_plain_words()) {
            return format!("{cause}{}", flags(hint));
        }
    }
    text.to_owned()
}

fn flags(hint: Hint) -> &'static str {
    match hint {
        Hint::GiveSize => "give --size",
        Hint::GiveFiniteGrid => "give a finite grid with --size",
        Hint::GiveLargerSize => "give a larger --size, or --topology infinite and no size",
        Hint::NameRuleFolder => "name its folder with --rules",
        Hint::DropMarks => "give the plain rule with --rule to keep only the live cells",
        Hint::RunB0Relative => "save a checkpoint (.lwc) or an array (.npy), or give --b0 relative",
        Hint::LeaveSizeOut => "a sparse pattern needs no --size on the infinite plane",
        Hint::DropSizeOrGrid => {
            "drop --size, or the --topology or the suffix of --rule that gives this grid"
        }
        Hint::DropTopologyOrGrid => "drop --topology, or the suffix of --rule",
        Hint::PlaceElsewhere => "choose another place with --at",
        Hint::DropPosition => "drop --at",
        Hint::UseCpu => "use --engine cpu",
        Hint::DropAdapterOrUseGpu => "drop --adapter, or use --engine gpu",
        Hint::NameAnotherAdapter => "--adapter chooses another",
        Hint::GiveSizeOrUseGpu => "give --size, or use --engine gpu",
        Hint::ShrinkPicture => "give a smaller --scale or --region, or leave the scale out",
        Hint::RecordWhileRunning => "`lifewarp run` records one; here, save one generation as .png",
        Hint::GiveLimit => "give -n or --max-population, or ask `lifewarp identify` what it does",
        Hint::GiveLaterLimit => "give a later --to, or use -n",
        Hint::WaitUntilSettled => "--until settled stops on such a pattern",
        Hint::SayWhichAreLive => "--ink dark or --ink bright says which are",
        Hint::KeepInterval => "give the --every that it was made with, or name another file",
        Hint::LimitPopulation => {
            "to search it anyway, add --max-population 5000, and whatever outgrows that is listed as unresolved"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hint_is_reworded() {
        let cause = format!("'{}' is no file", Hint::UseCpu);
        assert_eq!(with_flags(&Error::input(cause.clone())), cause);
        let error = Error::refusal(&cause, Hint::GiveSize);
        assert_eq!(error.message().to_string(), error.to_string());
        assert_eq!(error.message().hint(), Some("give the grid a size"));
        assert_eq!(with_flags(&error), format!("{cause}: give --size"));
    }
}
