//! The names of stages, as small numbers. Firmware that never prints an error links no text.

macro_rules! names {
    ($($(#[$doc:meta])* $variant:ident $builder:ident $fields:tt $($setter:ident = $unset:expr)?;)*) => {
        /// A stage's row in the table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub enum Name {
            $($variant,)*
            /// Not a stage: a request's bans.
            Ban,
        }

        impl Name {
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($builder),)*
                    Self::Ban => "ban",
                }
            }
        }
    };
}

crate::stage::with_builders!(names);
