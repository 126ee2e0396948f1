//! The library's errors, with the flags that put them right.

use crate::remedy::Remedy;

pub(super) fn with_flags(message: &impl std::fmt::Display) -> String {
    Remedy::reworded(&message.to_string(), flags)
}

fn flags(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::GiveSize => "give --size",
        Remedy::GiveFiniteGrid => "give a finite grid with --size",
        Remedy::GiveLargerSize => "give a larger --size, or --topology infinite and no size",
        Remedy::NameRuleFolder => "name its folder with --rules",
        Remedy::DropMarks => "give the plain rule with --rule to keep only the live cells",
        Remedy::RunB0Relative => {
            "save a checkpoint (.lwc) or an array (.npy), or give --b0 relative"
        }
        Remedy::LeaveSizeOut => "a sparse pattern needs no --size on the infinite plane",
        Remedy::DropSizeOrGrid => {
            "drop --size, or the --topology or the suffix of --rule that gives this grid"
        }
        Remedy::DropTopologyOrGrid => "drop --topology, or the suffix of --rule",
        Remedy::PlaceElsewhere => "choose another place with --at",
        Remedy::DropPosition => "drop --at",
        Remedy::UseCpu => "use --engine cpu",
        Remedy::DropAdapterOrUseGpu => "drop --adapter, or use --engine gpu",
        Remedy::NameAnotherAdapter => "--adapter chooses another",
        Remedy::GiveSizeOrUseGpu => "give --size, or use --engine gpu",
        Remedy::ShrinkPicture => "give a smaller --scale or --region, or leave the scale out",
        Remedy::RecordWhileRunning => {
            "`lifewarp run` records one; here, save one generation as .png"
        }
        Remedy::GiveLaterLimit => "give a later --to, or use -n",
        Remedy::WaitUntilSettled => "--until settled stops on such a pattern",
        Remedy::SayWhichAreLive => "--ink dark or --ink bright says which are",
        Remedy::KeepInterval => "give the --every that it was made with, or name another file",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn every_remedy_is_found_again_and_only_here_names_a_flag() {
        for &remedy in Remedy::ALL {
            let error = Error::refusal(format!("'{}' is no file", Remedy::UseCpu), remedy);
            assert!(!error.to_string().contains("--"), "{error}");
            assert_eq!(
                with_flags(&error),
                format!("'use the cpu engine' is no file: {}", flags(remedy))
            );
        }
    }
}
