//! Turns the table of stages into `Stage`, and into the tables of `Pipeline`.

macro_rules! stages {
    ($($stage:ident [$($read:ident),*] $(, $table:ident: $params:ty)? $(=> $work:expr, $outputs:expr)?;)*) => {
        use ::std::collections::BTreeMap;

        use ::eapr_base::BadParameter;
        use ::strum::VariantArray;
        use $crate::nodes::{Database, Halt, NodeCounts};
        use $crate::stages::inputs::{AnyValue, MakeOutputs, StageInputs};

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::EnumString, strum::IntoStaticStr, VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Stage {
            $($stage),*
        }

        impl Stage {
            pub fn all() -> impl DoubleEndedIterator<Item = Self> {
                Self::VARIANTS.iter().copied()
            }

            /// Those that a run may stop after.
            pub fn stops() -> impl DoubleEndedIterator<Item = Self> {
                let with_work = [$($((Self::$stage, stringify!($work)).0,)?)*];
                Self::all().filter(move |stage| *stage < Self::Aggregation || with_work.contains(stage))
            }

            pub fn name(self) -> &'static str {
                self.into()
            }

            /// The stages whose results this one reads.
            pub fn reads(self) -> &'static [Self] {
                match self {
                    $(Self::$stage => &[$(Self::$read),*]),*
                }
            }

            pub fn counts(db: &Database) -> BTreeMap<Self, NodeCounts> {
                Self::all().map(|stage| (stage, db.log.counts(stage.name()))).collect()
            }

            /// Does this stage's work, if it has any, and adds the result to `inputs`.
            pub(crate) fn run(self, db: &Database, inputs: &mut StageInputs) -> Result<Option<MakeOutputs>, Halt> {
                match self {
                    $($(Self::$stage => inputs.run(&db.within(self.name()), $work, $outputs).map(Some),)?)*
                    _ => Ok(None),
                }
            }
        }

        $crate::pipeline::schema::pipeline!($($($table: $params,)?)*);

        impl Pipeline {
            pub(crate) fn stage_params(&self) -> Vec<AnyValue> {
                vec![$($(Box::new(self.$table.clone()),)?)*]
            }

            /// Each stage's table, with what its `check` finds.
            pub(crate) fn check_stages(&self) -> Vec<(&'static str, Result<(), BadParameter>)> {
                vec![$($((stringify!($table), eapr_base::Parameters::check(&self.$table)),)?)*]
            }
        }
    };
}

pub(super) use stages;
