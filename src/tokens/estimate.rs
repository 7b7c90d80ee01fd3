//! Estimates a text's tokens without a tokenizer's vocabulary.
//!
//! The text is split into words and the gaps between them, and their costs are added up. A common piece has its cost
//! in a table. Any other is priced from its spelling. `tools/tokens/fit.py` fits both, and `tools/tokens/model.py`
//! mirrors this code, so a change here needs the same change there and a new fit.

mod pieces;
mod spelling;
mod table;

use pieces::{Piece, Pieces};
use table::{Table, UNITS_PER_TOKEN};

#[derive(Clone, Copy, Debug)]
pub(super) enum Family {
    Claude,
    Claude3,
    O200k,
}

pub(super) fn count(family: Family, text: &str) -> usize {
    if text.is_empty() {
        return 0;
    }
    let table = family.table();
    let units: i64 = Pieces::new(text).map(|piece| i64::from(cost(table, piece))).sum();
    let tokens = (units + UNITS_PER_TOKEN / 2) / UNITS_PER_TOKEN;
    usize::try_from(tokens.max(1)).unwrap_or(usize::MAX)
}

fn cost(table: Table, piece: Piece) -> i32 {
    table.known_cost(piece).unwrap_or_else(|| spelling::cost(table, piece))
}

impl Family {
    fn table(self) -> Table {
        Table(match self {
            Self::Claude => include_bytes!("estimate/claude.bin"),
            Self::Claude3 => include_bytes!("estimate/claude-3.bin"),
            Self::O200k => include_bytes!("estimate/o200k.bin"),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;

    use super::*;

    const FAMILIES: [(&str, Family); 3] =
        [("claude", Family::Claude), ("claude-3", Family::Claude3), ("o200k", Family::O200k)];

    /// A text that the fit has not seen. The fitting script fills in the counts.
    #[derive(Deserialize)]
    struct Sample {
        name: String,
        text: String,
        reference: BTreeMap<String, usize>,
        estimate: BTreeMap<String, usize>,
    }

    fn samples() -> Vec<Sample> {
        serde_json::from_str(include_str!("estimate/samples.json")).unwrap()
    }

    #[test]
    fn each_sample_is_near_its_reference() {
        // The fit has seen little text like these.
        let rare = ["Vietnamese", "edges of the character ranges"];
        for sample in samples() {
            let percent = if rare.contains(&sample.name.as_str()) { 20 } else { 5 };
            for (name, family) in FAMILIES {
                let (got, wanted) = (count(family, &sample.text), sample.reference[name]);
                let allowed = 2 + wanted * percent / 100;
                assert!(got.abs_diff(wanted) <= allowed, "{}, {name}: {got} for {wanted}", sample.name);
            }
        }
    }

    #[test]
    fn the_samples_together_are_within_two_percent() {
        for (name, family) in FAMILIES {
            let got: usize = samples().iter().map(|sample| count(family, &sample.text)).sum();
            let wanted: usize = samples().iter().map(|sample| sample.reference[name]).sum();
            assert!(got.abs_diff(wanted) <= wanted / 50, "{name}: {got} for {wanted}");
        }
    }

    #[test]
    fn agrees_with_the_fitting_script() {
        for sample in samples() {
            for (name, family) in FAMILIES {
                assert_eq!(count(family, &sample.text), sample.estimate[name], "{}, {name}", sample.name);
            }
        }
    }

    #[test]
    fn only_empty_text_is_free() {
        for (_, family) in FAMILIES {
            assert_eq!(count(family, ""), 0);
            for character in ('\0'..='\u{ff}').chain(('\u{100}'..=char::MAX).step_by(97)) {
                let tokens = count(family, &character.to_string());
                assert!((1..=10).contains(&tokens), "{family:?}: {tokens} for {character:?}");
            }
        }
    }

    #[test]
    fn a_long_run_grows_with_its_length() {
        for (_, family) in FAMILIES {
            for unit in ["a", "7", " ", "\n", "\r\n", "=", "─", "語", "🙂", "\u{10ffff}"] {
                let (short, long) = (count(family, &unit.repeat(2_000)), count(family, &unit.repeat(20_000)));
                assert!(long > short * 8 && long < short * 12, "{family:?}: {short} and {long} for {unit:?}");
            }
        }
    }
}
