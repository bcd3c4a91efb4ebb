//! What the table's rows become: [`Stage`](super::Stage), its words, and the rows as data.

/// Reads the table, whose head says how a row is written. No other macro knows that syntax.
macro_rules! stages {
    ($(
        $(#[doc = $about:literal])+
        $code:literal => $role:ident $variant:ident $builder:ident($(
            $(#[doc = $field_about:literal])+
            $field:ident: $type:ident in $kind:ident { $($detail:ident: $detail_value:expr),* $(,)? },
        )*) $(.$setter:ident($apart:ident))? {
            run: $run:path,
            acts: $acts:expr,
            reads: $reads:expr,
            $($fact:ident: $fact_value:expr,)*
        }
    )*) => {
        /// One stage of a [`Chain`](crate::Chain), as a value to read. The chain's builder of the
        /// same name makes it.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Stage {$(
            #[doc = definition::see_builder!($builder)]
            #[non_exhaustive]
            $variant {
                $($(#[doc = $field_about])+ $field: $type,)*
                $(#[doc = definition::see_builder!($setter)] $setter: u32,)?
            },
        )*}

        /// Every stage, in the table's order.
        pub const STAGES: &[Declaration] = &[$(Declaration {
            id: Name::$variant,
            code: $code,
            role: Role::$role,
            about: concat!($($about),+).trim_ascii(),
            parameters: &[
                $(Parameter {
                    $($detail: $detail_value,)*
                    ..Parameter::new(stringify!($field), Kind::$kind, concat!($($field_about),+))
                },)*
                $($apart.set_apart())?
            ],
            $($fact: $fact_value,)*
            ..Declaration::BLANK
        }),*];

        const _: () = {$($(
            assert!(Word::<$type>::IS_REAL == Kind::$kind.is_real(), "a type differs from its kind");
        )*)*};

        /// Calls the macro `$then` with each stage's documentation, variant and builder.
        macro_rules! with_builders {
            ($then:ident) => {
                $then! {$(
                    $(#[doc = $about])+
                    $variant $builder($($field: $type),*) $($setter = const { crate::stage::$apart.field.kind.unset() })?;
                )*}
            };
        }
        pub(crate) use with_builders;

        impl Name {
            #[deny(unreachable_patterns, reason = "two rows have one code")]
            pub(crate) const fn of_code(code: u32) -> Option<Self> {
                match code {
                    $($code => if is_built($code) { Some(Self::$variant) } else { None },)*
                    _ => None,
                }
            }

            /// The stage's parameters, in the order of its words.
            pub(crate) const fn fields(self) -> &'static [Field] {
                match self {
                    $(Self::$variant if const { is_built($code) } => const {&[
                        $(Parameter::new(stringify!($field), Kind::$kind, "").field,)*
                        $($apart.set_apart().field)?
                    ]},)*
                    _ => &[],
                }
            }

            /// Calling this on a name that is not a constant links every stage.
            pub(crate) const fn run(self) -> Run {
                match self {
                    $(Self::$variant if const { is_built($code) } => $run,)*
                    _ => |_, _| Ok(()),
                }
            }
        }

        #[allow(unused_variables, reason = "not every arm reads every field")]
        impl Stage {
            /// The name of the builder that makes it, such as `top_k`.
            pub const fn name(&self) -> &'static str {
                self.id().as_str()
            }

            /// Whether it chooses the token, and so ends a chain.
            pub const fn is_selector(&self) -> bool {
                matches!(self.role(), Role::Selector)
            }

            pub(crate) const fn role(&self) -> Role {
                match self {
                    $(Self::$variant { .. } => Role::$role,)*
                }
            }

            /// False if its values turn it off, as `top_k` 0 or `top_p` 1 do.
            pub const fn acts(&self) -> bool {
                match *self {
                    $(Self::$variant { $($field,)* $($setter)? } => is_built($code) && $acts,)*
                }
            }

            pub(crate) const fn forces(&self) -> bool {
                match self {
                    $(Self::$variant { .. } => matches!(Role::$role, Role::Force),)*
                }
            }

            pub(crate) const fn reads(&self) -> Reading {
                use Reading::*;
                match *self {
                    $(Self::$variant { $($field,)* $($setter)? } => $reads,)*
                }
            }

            pub(crate) const fn id(&self) -> Name {
                match self {
                    $(Self::$variant { .. } => Name::$variant,)*
                }
            }

            pub(crate) const fn code(&self) -> u32 {
                match self {
                    $(Self::$variant { .. } => $code,)*
                }
            }

            pub(crate) const fn words(&self) -> Words {
                match *self {
                    $(Self::$variant { $($field,)* $($setter)? } if const { is_built($code) } => {
                        words::padded([$(Word::<$type>::of($field),)* $($setter)?])
                    })*
                    _ => words::padded([]),
                }
            }

            /// `None` if a word is too large for its field. Ranges are not checked.
            pub(crate) const fn from_words(name: Name, words: Words) -> Option<Self> {
                match name {
                    $(Name::$variant if const { is_built($code) } => {
                        let [$($field,)* $($setter,)? ..] = words;
                        $(let Some($field) = Word::<$type>::value($field) else { return None };)*
                        Some(Self::$variant { $($field,)* $($setter)? })
                    })*
                    _ => None,
                }
            }

            /// Its parameter of this kind, which is one of those that are a `u32`.
            pub(crate) const fn count_mut(&mut self, wanted: Kind) -> Option<&mut u32> {
                match self {
                    $(Self::$variant { $($field,)* $($setter)? } => {
                        $(if Kind::$kind as u8 == wanted as u8 {
                            return Word::<$type>::count_mut($field);
                        })*
                        $(if const { $apart.field.kind as u8 } == wanted as u8 {
                            return Some($setter);
                        })?
                        None
                    })*
                }
            }
        }
    };
}

macro_rules! see_builder {
    ($name:ident) => {
        concat!("See [`Chain::", stringify!($name), "`](crate::Chain::", stringify!($name), ").")
    };
}

pub(super) use {see_builder, stages};
