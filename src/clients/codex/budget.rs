//! The skill listing's budget: descriptions shorten evenly first, and then whole lines go.

use super::config::Config;
use super::facts::{BUILT_IN_SKILLS, BYTES_PER_TOKEN};
use crate::load::{Fit, ListingSize, Room};

/// One line while the budget is shared out.
struct Line<'a> {
    /// Its place in `costs`; none for the client's own.
    index: Option<usize>,
    bytes: usize,
    /// The bytes of each character of the description that is not in yet.
    rest: Box<dyn Iterator<Item = usize> + 'a>,
    taken: usize,
}

pub(super) fn fit(config: &Config, budget: usize, costs: &[&ListingSize]) -> Fit {
    let own_extra = |length: usize| if config.lists_descriptions() { length + 1 } else { 0 };
    let built_in = if config.lists_own_skills() { &BUILT_IN_SKILLS[..] } else { &[] };
    let own: usize = built_in.iter().map(|(bare, length)| price(bare + own_extra(*length))).sum();
    let wanted = own + costs.iter().map(|cost| price(cost.full)).sum::<usize>();
    let mut fit = Fit {
        rooms: vec![Room::Whole; costs.len()],
        budget: budget.saturating_sub(own).saturating_mul(BYTES_PER_TOKEN),
        over: Some(wanted.saturating_sub(budget) * BYTES_PER_TOKEN),
    };
    if wanted <= budget {
        return fit;
    }
    let words = |index: usize| costs[index].words.as_deref().map_or(("", ""), |(name, text)| (&**name, &**text));
    let mut order: Vec<usize> = (0..costs.len()).collect();
    order.sort_by_key(|index| words(*index).0);
    let own = built_in.iter().map(|(bytes, length)| {
        let rest = std::iter::repeat_n(1, own_extra(*length).saturating_sub(1));
        Line { index: None, bytes: *bytes, rest: Box::new(rest), taken: 0 }
    });
    let ours = order.into_iter().map(|index| Line {
        index: Some(index),
        bytes: costs[index].bare,
        rest: Box::new(words(index).1.chars().map(char::len_utf8)),
        taken: 0,
    });
    let mut lines: Vec<Line<'_>> = own.chain(ours).collect();

    let mut left = budget;
    let mut all_fit = true;
    for line in &mut lines {
        if let Some(rest) = left.checked_sub(price(line.bytes)) {
            left = rest;
        } else {
            all_fit = false;
            if let Some(index) = line.index.take() {
                fit.rooms[index] = Room::Absent;
            }
        }
    }
    if all_fit {
        grow_in_turns(&mut lines, left);
    }
    for (index, line) in lines.iter().filter_map(|line| Some((line.index?, line))) {
        if line.bytes < costs[index].full {
            fit.rooms[index] = Room::Characters(line.taken);
        }
    }
    fit
}

/// Each description gains one character a round, for as long as it can be paid for.
fn grow_in_turns(lines: &mut [Line<'_>], mut left: usize) {
    let mut growing: Vec<&mut Line<'_>> = lines.iter_mut().collect();
    while !growing.is_empty() {
        growing.retain_mut(|line| {
            // The first character brings a space with it.
            let Some(bytes) = line.rest.next().map(|width| line.bytes + width + usize::from(line.taken == 0)) else {
                return false;
            };
            let Some(rest) = left.checked_sub(price(bytes) - price(line.bytes)) else { return false };
            (left, line.bytes, line.taken) = (rest, bytes, line.taken + 1);
            true
        });
    }
}

/// The tokens of a line and its line break.
fn price(bytes: usize) -> usize {
    (bytes + 1).div_ceil(BYTES_PER_TOKEN)
}
