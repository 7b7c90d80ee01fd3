//! The skill listing's budget, and which descriptions it leaves out.

use super::facts;
use crate::clients::shared::settings::Settings;
use crate::load::{Fit, ListingSize, Room, Session};
use crate::syntax::Node;

pub(super) struct Budget {
    pub(super) window: usize,
    /// For one description.
    pub(super) cap: usize,
    /// For the whole listing, in columns.
    total: usize,
    /// What each of the client's own skills takes, with its line break.
    own: Vec<(&'static str, usize)>,
}

impl Budget {
    pub(super) fn new(settings: &Settings, model: &str, session: &Session) -> Budget {
        let is_small = facts::SMALL_MODELS.iter().any(|family| model.contains(family));
        let (window, per_token) = if is_small { facts::SMALL_MODEL } else { facts::DEFAULT_MODEL };
        let window = match settings.switch("CLAUDE_CODE_DISABLE_1M_CONTEXT") {
            Some(_) => facts::SMALL_MODEL.0,
            _ if model.ends_with("[1m]") => facts::DEFAULT_MODEL.0,
            _ => window,
        };
        let window = session.context_window.unwrap_or(window);
        let number = |key| settings.get(key).and_then(Node::as_number);
        let fraction = number("skillListingBudgetFraction").unwrap_or(facts::BUDGET_FRACTION);
        let fixed =
            settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|text| text.trim().parse::<f64>().ok());
        let total =
            whole(fixed.filter(|fixed| fixed.is_normal()).unwrap_or(window as f64 * per_token as f64 * fraction));
        let cap = number("skillListingMaxDescChars").map_or(facts::DESCRIPTION_CAP, whole);

        let mut lines = vec![facts::PERMANENT_SKILL];
        let is_disabled = settings.get_bool("disableBundledSkills") == Some(true);
        if !is_disabled && settings.switch("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS").is_none() {
            lines.extend(facts::BUNDLED_SKILLS);
            lines.extend(facts::YIELDING_SKILLS.map(|name| (name, name.len() + 2)));
        }
        let own = lines.into_iter().map(|(name, width)| match settings.skill_override(name) {
            Some(("off" | "user-invocable-only", _)) => (name, 0),
            Some(("name-only", _)) => (name, name.len() + 3),
            _ => (name, width.min(cap.saturating_add(name.len() + 4)) + 1),
        });
        Budget { window, cap, total, own: own.collect() }
    }

    /// What a skill of this name frees by taking the place of the client's own.
    pub(super) fn own_width(&self, name: &str) -> Option<usize> {
        self.own.iter().find(|(own, _)| *own == name).map(|(_, width)| *width)
    }

    /// Every name stays. Descriptions are kept whole or not at all, in order, and a later short one may still fit.
    pub(super) fn fit(&self, costs: &[&ListingSize]) -> Fit {
        let (bare, full, freed) =
            costs.iter().fold((0, 0, 0), |sum, it| (sum.0 + it.bare, sum.1 + it.full, sum.2 + it.freed));
        let own: usize = self.own.iter().map(|(_, width)| width).sum();
        // The last line has no line break.
        let budget = self.total.saturating_add(freed + 1).saturating_sub(own);
        let mut left = budget.saturating_sub(bare);
        let rooms = costs.iter().map(|cost| match left.checked_sub(cost.full.saturating_sub(cost.bare)) {
            Some(rest) => {
                left = rest;
                Room::Whole
            }
            None => Room::Characters(0),
        });
        Fit { rooms: rooms.collect(), budget, over: Some(full.saturating_sub(budget)) }
    }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates, as wanted")]
fn whole(number: f64) -> usize {
    number as usize
}
