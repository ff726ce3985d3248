//! Union as a lattice, and an example for each row of the verdict table.

use proptest::collection::vec;
use proptest::prelude::*;

use super::config;
use crate::flow::value::{Atom, Input, Value};
use crate::flow::verdict::{Facts, Verdict, verdict};
use crate::model::{Literal, Reason};

/// Three of these together often pass the limit on literals.
fn values() -> impl Strategy<Value = Value> {
    let atom = prop_oneof![
        8 => (0..45i128).prop_map(|number| Atom::Literal(Literal::Number(number).into(), None)),
        1 => (0..3usize).prop_map(|at| Atom::Input(Input::Argument(at))),
        1 => prop::sample::select(vec![Atom::Outside, Atom::Foreign]),
    ];
    vec(atom, 0..40).prop_map(Value::from_iter)
}

fn join(a: &Value, b: &Value) -> Value {
    Value::union([a.clone(), b.clone()])
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn union_is_a_lattice_whose_top_is_the_limit(a in values(), b in values(), c in values()) {
        let top = Value::from(Atom::Limit);
        prop_assert_eq!(join(&a, &b), join(&b, &a));
        prop_assert_eq!(join(&join(&a, &b), &c), join(&a, &join(&b, &c)));
        prop_assert_eq!(join(&a, &a), join(&a, &Value::NOTHING));
        prop_assert_eq!(join(&a, &top), top.clone());
        let both = join(&a, &b);
        prop_assert!(both == top || a.atoms().iter().all(|atom| both.atoms().contains(atom)));
    }
}

#[test]
fn each_row_has_its_example() {
    let list = Facts {
        lists: 1,
        is_enum: true,
        has_positive_member: true,
        ..Facts::default()
    };
    let (cast, written) = (
        Facts {
            is_cast: true,
            ..list
        },
        Facts {
            has_pure_write: true,
            ..list
        },
    );
    let among_others = Facts {
        has_other_write: true,
        ..written
    };
    let examples = [
        (
            Facts { lists: 2, ..cast },
            Verdict::Conflict,
            Reason::TwoLists,
        ),
        (
            Facts {
                lists: 0,
                has_mixed_write: true,
                ..list
            },
            Verdict::None,
            Reason::OnlyAmongOthers,
        ),
        (
            Facts {
                is_numbered: true,
                has_positive_member: false,
                ..cast
            },
            Verdict::None,
            Reason::OnlyMarkers,
        ),
        (
            Facts {
                expects_others: true,
                ..cast
            },
            Verdict::None,
            Reason::OwnNumbering,
        ),
        (
            Facts {
                has_stray_write: true,
                ..cast
            },
            Verdict::Partial,
            Reason::CastWithOthers,
        ),
        (
            Facts {
                has_other_write: true,
                ..cast
            },
            Verdict::Complete,
            Reason::Cast,
        ),
        (
            Facts {
                is_numbered: true,
                ..cast
            },
            Verdict::Partial,
            Reason::Cast,
        ),
        (
            Facts {
                has_foreign_write: true,
                ..written
            },
            Verdict::None,
            Reason::ForeignWrite,
        ),
        (
            Facts {
                is_record_key: true,
                named: 2,
                ..written
            },
            Verdict::Partial,
            Reason::NamedRecords,
        ),
        (
            Facts {
                is_record_key: true,
                named: 1,
                ..written
            },
            Verdict::None,
            Reason::RecordKey,
        ),
        (written, Verdict::Complete, Reason::PureWrites),
        (
            Facts {
                has_positive_member: false,
                is_number: true,
                ..among_others
            },
            Verdict::None,
            Reason::OnlyMarkers,
        ),
        (
            Facts {
                is_doubted: true,
                is_tested: true,
                has_other_write: true,
                ..list
            },
            Verdict::None,
            Reason::NoList,
        ),
        (
            Facts {
                has_foreign_write: true,
                is_tested: true,
                named: 2,
                ..list
            },
            Verdict::Partial,
            Reason::TestedWithOthers,
        ),
        (
            Facts {
                is_record_key: true,
                is_identity: true,
                named: 2,
                ..written
            },
            Verdict::None,
            Reason::RecordKey,
        ),
        (
            Facts {
                expects_others: true,
                ..written
            },
            Verdict::Partial,
            Reason::PureWrites,
        ),
        (
            Facts {
                has_partial_copy: true,
                ..list
            },
            Verdict::Partial,
            Reason::Copied,
        ),
        (
            Facts {
                is_number: true,
                ..among_others
            },
            Verdict::Partial,
            Reason::NumberMeetsEnum,
        ),
        (
            Facts {
                named: 2,
                members_seen: 2,
                ..among_others
            },
            Verdict::Partial,
            Reason::NamedMembers,
        ),
        (
            Facts {
                is_tested: true,
                ..list
            },
            Verdict::Partial,
            Reason::OnlyTested,
        ),
        (
            Facts {
                named: 1,
                ..among_others
            },
            Verdict::None,
            Reason::TooLittle,
        ),
    ];
    for (facts, expected, reason) in examples {
        assert_eq!(verdict(&facts), (expected, reason), "{facts:?}");
    }
}
