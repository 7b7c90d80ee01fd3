//! The start text as boxes: one for each group, and in that a tile for each file.

use super::element::{Element, tag};
use super::squarify::{Rect, squarify};
use super::{Context, files, rough};
use crate::report::words;
use crate::text::grouped;

/// The shapes for which it is laid out. The style sheet picks one.
const SHAPES: [Rect; 2] = [Rect::sized(780.0, 440.0), Rect::sized(330.0, 460.0)];
/// In thousandths of the start. What is smaller shares one box or tile, so that their number has a bound.
const LEAST_BOX: usize = 8;
const LEAST_TILE: usize = 3;
/// The Tab key skips a smaller tile. The list of files has them all.
const LEAST_STOP: usize = 15;
/// As many as the style sheet has.
const COLOURS: usize = 8;

/// Where something lies in each of the shapes.
type Places = [Rect; 2];

/// The heaviest by themselves, and then the rest as one.
struct Cell {
    /// `None` for the rest.
    index: Option<usize>,
    /// How many it stands for.
    count: usize,
    tokens: usize,
    places: Places,
    style: String,
}

pub(super) fn treemap(cx: &Context<'_>) -> Element {
    let groups = &cx.bill.groups;
    let weights: Vec<usize> = groups.iter().map(|group| group.tokens).collect();
    let boxes = cells(&weights, cx.total * LEAST_BOX / 1000, SHAPES).into_iter().map(|cell| {
        let frame = tag("div.box").with("style", &cell.style);
        let Some(index) = cell.index else {
            let name = format!("{} small {}", grouped(cell.count), if cx.bill.is_by_area { "areas" } else { "kinds" });
            let rest = tile(&name, cell.tokens, cx).with("href", "#files").with("title", &name);
            return frame.child(tag("div.tiles").child(rest));
        };
        let group = &groups[index];
        let title = tag("div.name").child(tag("b").text(&group.name)).text(format!(" {}", rough(group.tokens)));
        let tiles = tag("div.tiles").children(tiles(cx, index, cell.places));
        frame.with("data-colour", colour(index)).child(title).child(tiles)
    });
    tag("div.treemap").with("role", "group").with("aria-label", "The start text, by size").children(boxes)
}

pub(super) fn colour(group: usize) -> String {
    (group % COLOURS).to_string()
}

fn tiles(cx: &Context<'_>, group: usize, within: Places) -> Vec<Element> {
    let parts = &cx.bill.groups[group].parts;
    let weights: Vec<usize> = parts.iter().map(|part| part.tokens).collect();
    let tiles = cells(&weights, cx.total * LEAST_TILE / 1000, within).into_iter().map(|cell| {
        let element = if let Some(index) = cell.index {
            let part = &parts[index];
            let target = (cx.link)(&part.path, 0).unwrap_or_else(|| format!("#{}", files::row_id(group, index)));
            let about = format!("{}: {}, {}", part.path, part.kind, words::tokens(part.tokens));
            tile(&part.name, part.tokens, cx).with("href", target).with("title", &about).with("aria-label", about)
        } else {
            let name =
                format!("{} {}", grouped(cell.count), if cell.count == parts.len() { "small parts" } else { "others" });
            let about = format!("{name}, {}", words::tokens(cell.tokens));
            let target = format!("#{}", files::row_id(group, parts.len() - cell.count));
            tile(&name, cell.tokens, cx).with("href", target).with("title", about).with("data-rest", "")
        };
        element.with("style", cell.style)
    });
    tiles.collect()
}

fn tile(name: &str, tokens: usize, cx: &Context<'_>) -> Element {
    let figure = format!("{} ·\u{a0}{}", rough(tokens), cx.share(tokens));
    let tile = tag("a.tile").child(tag("span").child(tag("b").text(name)).child(tag("small").text(figure)));
    if tokens * 1000 < cx.total * LEAST_STOP { tile.with("tabindex", "-1") } else { tile }
}

/// `weights` descend. Those under `least` are joined, unless there is only one.
fn cells(weights: &[usize], least: usize, within: Places) -> Vec<Cell> {
    let large = weights.partition_point(|weight| *weight > least);
    let alone = if large + 1 == weights.len() { weights.len() } else { large };
    let mut sizes: Vec<(Option<usize>, usize, usize)> = (0..alone).map(|at| (Some(at), 1, weights[at])).collect();
    if alone < weights.len() {
        sizes.push((None, weights.len() - alone, weights[alone..].iter().sum()));
    }
    sizes.sort_by_key(|(.., tokens)| std::cmp::Reverse(*tokens));
    let tokens: Vec<usize> = sizes.iter().map(|(.., tokens)| *tokens).collect();
    let [wide, tall] = within.map(|outer| squarify(&tokens, outer));
    let cells = sizes.into_iter().zip(wide.into_iter().zip(tall)).map(|((index, count, tokens), (wide, tall))| {
        let style = format!("--wide:{};--tall:{}", wide.inset(within[0]), tall.inset(within[1]));
        Cell { index, count, tokens, places: [wide, tall], style }
    });
    cells.collect()
}
