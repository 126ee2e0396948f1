//! What can be done about an error.
//!
//! The library names a cause, and then a remedy in words that suit any caller. A front end that
//! has controls of its own, such as flags, rewords the remedy. The variants of `Error` hold only
//! text and may not change, so a remedy travels as its words and is found again by them.

use std::fmt;

macro_rules! remedies {
    ($($name:ident: $words:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Remedy {
            $($name,)+
        }

        impl Remedy {
            pub const ALL: &[Self] = &[$(Self::$name,)+];

            fn words(self) -> &'static str {
                match self {
                    $(Self::$name => $words,)+
                }
            }
        }
    };
}

remedies! {
    GiveSize: "give the grid a size",
    GiveFiniteGrid: "run it on a finite grid",
    GiveLargerSize: "make the grid larger, or use the infinite plane",
    NameRuleFolder: "name its folder in LIFEWARP_RULES",
    DropMarks: "the plain rule keeps only the live cells",
    RunB0Relative: "save a checkpoint (.lwc) or an array (.npy), or run it with relative B0",
    LeaveSizeOut: "a sparse pattern needs no size on the infinite plane",
    DropSizeOrGrid: "leave out the size or the grid",
    DropTopologyOrGrid: "leave out the topology or the grid",
    PlaceElsewhere: "choose another place for it",
    DropPosition: "leave the position out",
    UseCpu: "use the cpu engine",
    DropAdapterOrUseGpu: "name no adapter, or use the gpu engine",
    NameAnotherAdapter: "name another adapter",
    GiveSizeOrUseGpu: "use a finite grid or the gpu engine",
    ShrinkPicture: "make the scale or the region smaller, or leave the scale out",
    RecordWhileRunning: "record it while it runs, or save one generation as .png",
    GiveLaterLimit: "give a later generation, or a number of generations",
    WaitUntilSettled: "the condition \"settled\" stops on such a pattern",
    SayWhichAreLive: "a .pbm or .npy leaves no doubt",
    KeepInterval: "keep the interval that it was made with, or name another file",
}

impl Remedy {
    /// `message` with its remedy, if it has one, in the words that `reword` gives.
    pub fn reworded(message: &str, reword: impl Fn(Self) -> &'static str) -> String {
        // A remedy comes after the cause, which may quote anything.
        let found =
            Self::ALL.iter().filter_map(|&remedy| Some((message.rfind(remedy.words())?, remedy)));
        match found.max_by_key(|&(start, _)| start) {
            Some((start, remedy)) => {
                [&message[..start], reword(remedy), &message[start + remedy.words().len()..]]
                    .concat()
            }
            None => message.to_owned(),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words())
    }
}
