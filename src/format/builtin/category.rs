//! [`Category`]: the kinds of pattern that the library is sorted into.

/// A kind of built-in pattern. All but [`Self::OtherRule`] are for Life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Category {
    /// It comes back in another place.
    Spaceship,
    /// It comes back in the same place.
    Oscillator,
    /// It never changes.
    StillLife,
    /// It is small, and takes long to settle.
    Methuselah,
    /// It stays in place and sends out spaceships.
    Gun,
    /// It moves and leaves debris.
    Puffer,
    /// It moves and sends out spaceships.
    Rake,
    /// Its population grows with the square of time.
    Breeder,
    /// It turns a glider.
    Reflector,
    /// Gliders that collide to make an object.
    Synthesis,
    /// It runs under another rule than Life.
    OtherRule,
}

impl Category {
    /// Every category, in the order in which they are listed.
    pub const ALL: [Self; 11] = [
        Self::Spaceship,
        Self::Oscillator,
        Self::StillLife,
        Self::Methuselah,
        Self::Gun,
        Self::Puffer,
        Self::Rake,
        Self::Breeder,
        Self::Reflector,
        Self::Synthesis,
        Self::OtherRule,
    ];

    /// Its name in JSON and on the command line, such as `still-life`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// Its heading, such as "Still lifes".
    pub fn title(self) -> &'static str {
        self.words().1
    }

    /// A sentence that explains it to a newcomer.
    pub fn description(self) -> &'static str {
        self.words().2
    }

    /// The category whose [`Self::name`] this is.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|category| category.name() == name)
    }

    #[rustfmt::skip]
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Spaceship => ("spaceship", "Spaceships", "A spaceship comes back to its own shape in another place."),
            Self::Oscillator => ("oscillator", "Oscillators", "An oscillator repeats in one place."),
            Self::StillLife => ("still-life", "Still lifes", "A still life never changes."),
            Self::Methuselah => ("methuselah", "Methuselahs", "A methuselah is small, and takes a long time to settle."),
            Self::Gun => ("gun", "Guns", "A gun stays in place, and sends out spaceships for ever."),
            Self::Puffer => ("puffer", "Puffers", "A puffer moves, and leaves a trail of debris."),
            Self::Rake => ("rake", "Rakes", "A rake moves, and sends out spaceships as it goes."),
            Self::Breeder => ("breeder", "Breeders", "A breeder builds things that grow, so it grows ever faster."),
            Self::Reflector => ("reflector", "Reflectors", "A reflector turns a glider, and is unharmed by it."),
            Self::Synthesis => ("synthesis", "Syntheses", "A synthesis makes an object by colliding gliders."),
            Self::OtherRule => ("other-rule", "Other rules", "These patterns show what rules other than Life can do."),
        }
    }
}
