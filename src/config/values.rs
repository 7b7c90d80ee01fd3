//! Reads single values from the merged layers, and says what is wrong with them.

use super::layers::Layers;
use super::{Placed, Problem};
use crate::clients;
use crate::clients::ai_rulez::Harness;
use crate::load::Client;
use crate::syntax::Node;
use crate::syntax::glob::PathGlob;
use crate::text::escape::quoted;
use crate::text::series;

impl Layers {
    /// In the order of the table of clients.
    pub(super) fn clients(&self, problems: &mut Vec<Problem>) -> Option<Vec<&'static Client>> {
        let list = self.merged.get("clients")?;
        let names: Vec<&str> =
            list.items().iter().filter_map(|it| self.choice(Some(it), "clients", &clients::IDS, problems)).collect();
        if list.is_list_of(|_| false) {
            problems.push(Problem::new(self.place(list.span), "clients must name at least one client"));
        }
        Some(clients::ALL.iter().copied().filter(|client| names.contains(&client.id)).collect())
    }

    /// The message begins as ai-rulez's does, which knows fewer clients.
    pub(super) fn harness(&self, node: Option<&Node>, problems: &mut Vec<Problem>) -> Option<&'static Client> {
        let (name, span) = (node?.as_str()?, node?.span);
        let client = clients::named(name);
        if client.is_none() && !name.is_empty() {
            let (known, others): (Vec<&str>, Vec<_>) =
                clients::IDS.iter().partition(|id| clients::named(id).and_then(Harness::of).is_some());
            let others = series(others.into_iter().map(quoted), "or");
            let message = format!("{}, or else {others}", must_be("exposure.harness", name, &known));
            problems.push(Problem::new(self.place(span), message));
        }
        client
    }

    pub(super) fn budgets(&self, problems: &mut Vec<Problem>) -> Vec<(&'static Client, Placed<usize>)> {
        let budgets = self.merged.entries_of("budgets").iter().filter_map(|entry| {
            let place = self.place(entry.span());
            if entry.node.as_integer()? < 0 {
                problems.push(Problem::new(place.clone(), format!("budgets.{} must not be negative", entry.key)));
            }
            Some((clients::named(&entry.key)?, Placed { value: entry.node.as_count().filter(|it| *it > 0)?, place }))
        });
        budgets.collect()
    }

    pub(super) fn choice<'a>(
        &self,
        node: Option<&'a Node>,
        key: &str,
        names: &[&str],
        problems: &mut Vec<Problem>,
    ) -> Option<&'a str> {
        let (name, span) = (node?.as_str()?, node?.span);
        if !names.contains(&name) && !name.is_empty() {
            problems.push(Problem::new(self.place(span), must_be(key, name, names)));
        }
        Some(name)
    }

    pub(super) fn globs(&self, items: &[Node], problems: &mut Vec<Problem>) -> Vec<PathGlob> {
        let read = |item: &Node| {
            let written = item.as_str()?;
            let glob = PathGlob::new(written);
            if glob.is_none() {
                problems.push(Problem::new(self.place(item.span), format!("glob {} is malformed", quoted(written))));
            }
            glob
        };
        items.iter().filter_map(read).collect()
    }
}

pub(super) fn must_be(key: &str, value: &str, names: &[&str]) -> String {
    format!("{key} {} must be {}", quoted(value), series(names.iter().map(|name| quoted(name)), "or"))
}
