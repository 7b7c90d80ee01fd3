//! Prices a piece that is not in the table, as the sum of the weights of its features.

use super::pieces::{Kind, Piece, fold};
use super::table::Table;

// No text holds a surrogate, so these cannot be mistaken for characters.
const EDGE: u64 = 0xd800;
const SHAPE_TAG: u64 = 0xdc00 << 48;
const BLOCK_TAG: u64 = 0xdc01 << 48;
const RUN_TAG: u64 = 0xdc02 << 48;

/// From this many repeats of a character, only their number matters.
const LONG_RUN: u64 = 3;
const LAST_POSITION: u64 = 16;
/// This comes to a token for 128 bytes, the length of the longest tokens.
const BYTES_PER_LEAST_UNIT: usize = 2;

pub(super) fn cost(table: Table, piece: Piece) -> i32 {
    let edge = EDGE + piece.context;
    // The latest four characters in 16 bits each, and the latest three shapes in 4 bits each.
    let (mut window, mut shapes) = (edge, 0);
    let (mut repeats, mut total) = (0, 0);
    for (position, character) in (0..).zip(piece.text.chars().map(fold)) {
        let code = u64::from(character);
        repeats = if window & 0xffff == code & 0xffff { repeats + 1 } else { 0 };
        window = (window << 16) | (code & 0xffff);
        shapes = ((shapes << 4) | shape(character)) & 0xfff;
        if repeats >= LONG_RUN && merges_in_runs(character) {
            total += table.weight(RUN_TAG | (code << 8) | repeats);
            continue;
        }
        total += endings(table, window, piece.kind);
        total += table.weight(SHAPE_TAG | (shapes << 8) | LAST_POSITION.min(position));
        if !character.is_ascii() {
            // A rare character is spelt in bytes, and its neighbours in Unicode share all but the last.
            total += table.weight(BLOCK_TAG | (code >> 6));
        }
    }
    (total + endings(table, (window << 16) | edge, piece.kind)).max(least_cost(piece))
}

/// Tokenizers have long tokens for indentation, rules and the borders of boxes.
fn merges_in_runs(character: char) -> bool {
    matches!(character, '\0'..='\x7f' | '\u{2500}'..='\u{259f}')
}

/// Weights can be negative, but no amount of text is free.
fn least_cost(piece: Piece) -> i32 {
    i32::try_from(piece.text.len() / BYTES_PER_LEAST_UNIT).unwrap_or(i32::MAX)
}

/// The weights of the window's last one to four characters. Wide characters are too many to learn more than pairs.
fn endings(table: Table, window: u64, kind: Kind) -> i32 {
    let last = |characters: u32| table.weight(window & (u64::MAX >> (64 - 16 * characters)));
    last(1) + last(2) + if kind == Kind::Wide { 0 } else { last(3) + last(4) }
}

fn shape(character: char) -> u64 {
    match character {
        'a'..='z' => 1,
        'A'..='Z' => 2,
        '0' => 3,
        ' ' => 4,
        '\n' => 5,
        _ => 5 + character.len_utf8() as u64,
    }
}
