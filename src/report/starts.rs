//! What a session has at its start in each area's folder.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Head, Page, Report, words};
use crate::analysis::inventory::Inventory;
use crate::analysis::{Analysis, View};
use crate::clients;
use crate::config::areas::Area;
use crate::files::{EntryKind, Target};
use crate::load::{Client, Cut, Loss, Model, Part};
use crate::text::{RelPath, counted, grouped};
use crate::tokens::Tokenizer;

/// A row for the root, then one for each area. Without a map, one for each folder that has an instruction file.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Starts<'a> {
    #[serde(flatten)]
    head: Head,
    /// That of the client that is measured, in the first row.
    tokenizer: Tokenizer,
    starts: Vec<Row<'a>>,
    #[serde(skip)]
    analysis: &'a Analysis,
}

#[derive(Serialize, JsonSchema)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<&'a str>,
    /// Absent if the area names no folder that exists; then it has no clients either.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    clients: Vec<ClientStart>,
}

/// Lost imports and cuts follow the real client, whatever the model.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Client")]
struct ClientStart {
    harness: &'static Client,
    tokenizer: Tokenizer,
    start_tokens: usize,
    /// Imports from outside the start folder, which load only if the user approves.
    lost_imports: Vec<LostImport>,
    /// The files at which the client's budget for the chain runs out.
    cuts: Vec<ChainCut>,
}

#[derive(Serialize, JsonSchema)]
struct LostImport {
    path: String,
    importer: String,
    line: usize,
    tokens: usize,
}

#[derive(Serialize, JsonSchema)]
struct ChainCut {
    path: String,
    sent_bytes: usize,
    lost_bytes: usize,
}

impl Starts<'_> {
    pub(crate) fn new(analysis: &Analysis) -> Starts<'_> {
        let mut folders = vec![(None, Some(analysis.layout.start.clone()))];
        if let Some(map) = &analysis.config.map {
            folders.extend(map.areas.iter().map(|area| (Some(area.name.value.as_str()), start_folder(analysis, area))));
        } else {
            let artifacts = analysis.observed().flat_map(Inventory::artifacts);
            let nested =
                artifacts.filter(|it| it.kind.is_instruction_file() && !analysis.layout.start.is_within(&it.scope));
            let scopes: BTreeSet<&RelPath> = nested.map(|artifact| &artifact.scope).collect();
            folders.extend(scopes.into_iter().map(|scope| (None, Some(scope.clone()))));
        }
        let mut sessions = Sessions { analysis, listings: BTreeMap::new() };
        let rows = folders.into_iter().map(|(area, folder)| {
            let clients =
                folder.iter().flat_map(|folder| analysis.config.clients.iter().map(move |client| (*client, folder)));
            let clients = clients.map(|(client, folder)| sessions.start(client, folder)).collect();
            Row { area, folder: folder.map(|folder| analysis.show(&folder)), clients }
        });
        Starts {
            head: Head::new(analysis),
            tokenizer: analysis.session().tokenizer(),
            starts: rows.collect(),
            analysis,
        }
    }
}

/// Its `declare`, else the first folder that it claims.
fn start_folder(analysis: &Analysis, area: &Area) -> Option<RelPath> {
    let root = &analysis.layout.root;
    let declared = Some(&area.declare).filter(|declare| !declare.is_empty()).and_then(|declare| root.resolve(declare));
    let claimed = area.own_claims().filter_map(|claim| {
        if !claim.is_prefix() {
            return root.resolve(claim.stem());
        }
        let (parent, prefix) = claim.stem().rsplit_once('/').unwrap_or(("", claim.stem()));
        let parent = analysis.files.reader().resolve(&root.resolve(parent)?).real()?;
        let listing = analysis.files.folder(&parent);
        listing
            .entries()
            .find(|(name, kind)| *kind == EntryKind::Folder && name.starts_with(prefix))
            .map(|(name, _)| parent.join(name))
    });
    declared.into_iter().chain(claimed).find_map(|path| match analysis.files.reader().resolve(&path) {
        Target::Folder(real) => Some(real),
        Target::File(real) => Some(real.parent()),
        _ => None,
    })
}

/// Sessions in many folders, most of which list the same skills.
struct Sessions<'a> {
    analysis: &'a Analysis,
    /// The tokens of the listings, by the nearest folder that could add any, and by whether the session starts there.
    listings: BTreeMap<(View, RelPath, bool), usize>,
}

impl Sessions<'_> {
    fn listings(&mut self, view: View, folder: &RelPath) -> usize {
        let files = &self.analysis.files;
        let has_settings = |above: &RelPath| {
            files.folder(above).entries().any(|(name, _)| clients::is_own_name(name) || name == ".git")
        };
        let nearest = folder
            .lineage()
            .rev()
            .map(RelPath::new)
            .find(|above| above.is_top() || has_settings(above))
            .unwrap_or_default();
        let key = (view, nearest.clone(), nearest == *folder);
        *self
            .listings
            .entry(key)
            .or_insert_with(|| self.analysis.started_in(view, folder, Part::StartListings).start_tokens())
    }

    fn start(&mut self, harness: &'static Client, folder: &RelPath) -> ClientStart {
        let (analysis, view) = (self.analysis, View::new(self.analysis.config.model, harness));
        let real = analysis.started_in(View::new(Model::Observed, harness), folder, Part::StartTexts);
        let other = (view.parts().0 != Model::Observed).then(|| analysis.started_in(view, folder, Part::StartTexts));
        let shown = other.as_ref().unwrap_or(&real);
        let cut = real
            .at_start()
            .filter(|artifact| artifact.kind.is_instruction_file() && matches!(artifact.cut, Some(Cut::Cap(_))));
        let cuts = cut.map(|it| ChainCut {
            path: analysis.show(it.path()),
            sent_bytes: it.bytes,
            lost_bytes: it.file().doc.size - it.bytes,
        });
        ClientStart {
            harness,
            tokenizer: shown.tokenizer(),
            start_tokens: shown.start_tokens() + self.listings(view, folder),
            lost_imports: lost_imports(analysis, &real),
            cuts: cuts.collect(),
        }
    }
}

impl ClientStart {
    fn cell(&self) -> String {
        let mut parts = vec![format!("~{}", grouped(self.start_tokens))];
        if !self.lost_imports.is_empty() {
            parts.push(format!("{} lost", counted(self.lost_imports.len(), "import")));
        }
        if !self.cuts.is_empty() {
            parts.push(format!("{} bytes cut", grouped(self.cuts.iter().map(|cut| cut.lost_bytes).sum())));
        }
        parts.join(", ")
    }
}

fn lost_imports(analysis: &Analysis, inventory: &Inventory) -> Vec<LostImport> {
    let at_start = inventory
        .slots()
        .iter()
        .filter(|slot| inventory.session.starts_within(&slot.entry.scope) && slot.unit.skip.is_none());
    let lost = at_start.flat_map(|slot| &slot.unit.lost_imports).filter_map(|lost| {
        let Loss::NeedsApproval { path, tokens } = &lost.loss else { return None };
        let importer = analysis.show(lost.directive.path());
        Some(LostImport { path: analysis.show(path), importer, line: lost.directive.line(), tokens: *tokens })
    });
    lost.collect()
}

impl Report for Starts<'_> {
    fn write(&self, page: &mut Page) {
        page.line(format!("Start tokens by start folder in {}", self.head.root));
        let in_use = &self.analysis.config.clients;
        let rows = self.starts.iter().map(|row| {
            let cells = (0..in_use.len()).map(|index| row.clients.get(index).map_or("-".into(), ClientStart::cell));
            let folder = row.folder.as_deref().unwrap_or("(no such folder)");
            [row.area.unwrap_or("-").into(), folder.into()].into_iter().chain(cells)
        });
        let titles = ["area", "folder"].into_iter().chain(in_use.iter().map(|client| client.title));
        page.table(titles.map(str::to_uppercase), rows);
        page.push(Block::Gap);
        let clients = || self.starts.iter().flat_map(|row| &row.clients);
        let lost = clients().flat_map(|client| &client.lost_imports);
        let lost = lost
            .map(|it| format!("{} ({}), imported at {}:{}", it.path, words::tokens(it.tokens), it.importer, it.line));
        page.list(
            "imports from outside the start folder, lost unless the user approves them:",
            lost.collect::<BTreeSet<_>>(),
        );
        for client in in_use {
            let cuts = clients().filter(|start| start.harness == *client).flat_map(|start| &start.cuts);
            let cuts = cuts.map(|it| {
                format!("{}: {} bytes sent, {} lost", it.path, grouped(it.sent_bytes), grouped(it.lost_bytes))
            });
            page.list(&format!("files that {} cuts:", client.title), cuts.collect::<BTreeSet<_>>());
        }
        page.line(words::footer(self.analysis, in_use));
    }
}
