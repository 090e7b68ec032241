//! The reference graph of a module, with a walk from its roots.

use cfgscope_annotations::Tone;
use cfgscope_diagram::{
    Chip, Cluster, Diagram, Edge, EdgeKind, Family, Ink, Item, Line, Node, NodeKind, Text, text,
};
use cfgscope_symbols::{
    Follow, Reach, Reference, ReferenceKind, Side, Symbol, SymbolGraph, SymbolId, SymbolKind,
};

/// A graph of more symbols than this shows only a neighbourhood.
const WHOLE_LIMIT: usize = 60;
const NEIGHBORHOOD: usize = 24;
const NAME_COLUMNS: usize = 44;

static CALL: EdgeKind = EdgeKind::solid("call", Ink::Edge);
static ADDRESS: EdgeKind = EdgeKind::dashed("address", Ink::Label);
static VTABLE: EdgeKind = EdgeKind::bold("vtable", Ink::Global);
static INITIALIZER: EdgeKind =
    EdgeKind { dash: Some([12.0, 4.0]), ..EdgeKind::solid("initializer", Ink::Literal) };
static ALIAS: EdgeKind = EdgeKind::dotted("alias", Ink::Keyword);
static COMDAT: EdgeKind = EdgeKind::dotted("comdat", Ink::Muted);
static PERSONALITY: EdgeKind =
    EdgeKind { dash: Some([3.0, 7.0]), ..EdgeKind::bold("personality", Ink::Unwind) };

const KINDS: [(&str, &str); 4] =
    [("function", ""), ("vtable", ""), ("variable", ""), ("alias", "")];
const SIDES: [(&str, &str); 3] = [
    ("host", "defined on the host only"),
    ("device", "defined on the device only"),
    ("both", "defined on both sides"),
];

/// What to show of a [`SymbolGraph`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SymbolView {
    pub follow: Follow,
    /// Its chain is marked, and a large graph shows only what is near it.
    pub selection: Option<SymbolId>,
    /// A position in [`Reach::waves`]. `None`, or any past the last, shows the result.
    pub wave: Option<usize>,
}

impl SymbolView {
    /// The symbol that an item of the diagram stands for.
    pub fn symbol_at(graph: &SymbolGraph, item: Item) -> Option<&Symbol> {
        match item {
            Item::Node(index) => graph.symbols().get(index),
            _ => None,
        }
    }

    /// The position of the result, which comes after the last wave.
    pub fn last_position(&self, graph: &SymbolGraph) -> usize {
        graph.reach(self.follow).waves().len()
    }

    /// The items that this wave reaches, or the selection in the result.
    pub fn news(&self, graph: &SymbolGraph) -> Vec<Item> {
        let wave = self.wave.and_then(|wave| graph.reach(self.follow).waves().get(wave));
        let symbols = wave.map_or(self.selection.as_slice(), |wave| &wave.symbols);
        symbols.iter().map(|id| Item::Node(id.index())).collect()
    }

    /// Nodes keep their places from one wave to the next.
    pub fn diagram(&self, graph: &SymbolGraph) -> Diagram {
        let selection = self.selection.filter(|id| id.index() < graph.symbols().len());
        let reach = graph.reach(self.follow);
        let wave = self.wave.filter(|wave| *wave < reach.waves().len());
        let chain =
            selection.filter(|_| wave.is_none()).map(|id| reach.path_to(id)).unwrap_or_default();
        let shown = shown_symbols(graph, selection);
        Drawing { graph, reach, follow: self.follow, selection, wave, chain, shown }.diagram()
    }
}

/// In the order of the walk, so that roots come at the top.
fn shown_symbols(graph: &SymbolGraph, selection: Option<SymbolId>) -> Vec<SymbolId> {
    let is_worth_it = |it: &&Symbol| it.kind != SymbolKind::Intrinsic || Some(it.id) == selection;
    let mut shown: Vec<_> =
        graph.symbols().iter().filter(is_worth_it).map(|it| it.id).take(WHOLE_LIMIT + 1).collect();
    if shown.len() > WHOLE_LIMIT {
        shown = graph.neighborhood(selection, NEIGHBORHOOD);
    }
    shown.sort_by_key(|id| {
        (graph[*id].module, graph.reach(Follow::All).wave_of(*id).unwrap_or(usize::MAX))
    });
    shown
}

struct Drawing<'a> {
    graph: &'a SymbolGraph,
    reach: &'a Reach,
    follow: Follow,
    selection: Option<SymbolId>,
    wave: Option<usize>,
    /// From a root to the selection.
    chain: Vec<Reference>,
    shown: Vec<SymbolId>,
}

impl Drawing<'_> {
    fn diagram(&self) -> Diagram {
        let is_paired = self.graph.modules().len() > 1;
        let families = if is_paired { &SIDES[..] } else { &KINDS[..] };
        let family = |&(name, description): &(&str, &str)| Family::described(name, description);
        let cluster = |(side, module): (&str, &std::sync::Arc<cfgscope_ir::Module>)| Cluster {
            title: format!("{side} {}", module.triple()),
            parent: None,
            ink: Ink::Muted,
        };
        let clusters =
            ["host", "device"].into_iter().zip(self.graph.modules()).filter(|_| is_paired);
        let (caption, narration) =
            self.wave.map_or_else(|| self.result_words(), |wave| self.wave_words(wave));
        Diagram {
            title: self.title(),
            caption,
            narration,
            position: self.wave.unwrap_or(self.reach.waves().len()),
            nodes: self.shown.iter().map(|id| self.node(&self.graph[*id], is_paired)).collect(),
            edges: self
                .shown
                .iter()
                .flat_map(|id| self.graph.references_from(*id))
                .filter_map(|it| self.edge(*it))
                .collect(),
            clusters: clusters.map(cluster).collect(),
            families: families.iter().map(family).collect(),
            ..Diagram::default()
        }
    }

    fn title(&self) -> String {
        let what = if self.follow == Follow::Calls { "calls only" } else { "all references" };
        let is_listed = |symbol: &&Symbol| symbol.kind != SymbolKind::Intrinsic;
        match self.graph.symbols().iter().filter(is_listed).count() {
            total if total > WHOLE_LIMIT => {
                format!("Symbols, {what}: {} of {total}", self.shown.len())
            }
            _ => format!("Symbols, {what}"),
        }
    }

    fn is_reached(&self, id: SymbolId) -> bool {
        self.reach.wave_of(id).is_some_and(|reached| self.wave.is_none_or(|wave| reached <= wave))
    }

    fn is_new(&self, id: SymbolId) -> bool {
        self.wave.is_some() && self.reach.wave_of(id) == self.wave
    }

    fn is_missed(&self, id: SymbolId) -> bool {
        self.follow == Follow::Calls && self.wave.is_none() && self.graph.is_missed_by_calls(id)
    }

    fn node(&self, symbol: &Symbol, is_paired: bool) -> Node {
        let id = symbol.id;
        let mut node =
            Node::new(Item::Node(id.index()), text::shorten(&symbol.short_name, NAME_COLUMNS));
        node = node.with_lines(vec![self.summary(symbol)]);
        node.kind = if symbol.is_defined { NodeKind::Block } else { NodeKind::Absent };
        node.cluster = is_paired.then_some(symbol.module);
        node.families.extend(family(symbol, is_paired));
        node.chips.extend(
            symbol
                .side
                .zip(node.families.first())
                .map(|(side, family)| Chip::new(side.name(), Ink::Family(*family))),
        );
        node.chips.extend(symbol.is_root.then(|| Chip::new("root", Ink::Tone(Tone::Info))));
        node.detail = Some(self.detail(symbol).into());
        node.tone = match () {
            () if self.is_missed(id) => Some(Tone::Warning),
            () if self.is_new(id) || (self.wave.is_none() && self.selection == Some(id)) => {
                Some(Tone::Focus)
            }
            () if self.chain.iter().any(|link| link.from == id) => Some(Tone::Evidence),
            () => (!self.is_reached(id)).then_some(Tone::Ghost),
        };
        node
    }

    /// What the symbol is, and how many of its references lead out of the picture.
    fn summary(&self, symbol: &Symbol) -> Line {
        let mut words = symbol.role().to_owned();
        if !symbol.is_defined {
            words += ", declared";
        }
        let is_namesake = |it: &Symbol| {
            it.id != symbol.id
                && (it.module, it.role(), &it.short_name)
                    == (symbol.module, symbol.role(), &symbol.short_name)
        };
        if self.shown.iter().any(|id| is_namesake(&self.graph[*id])) {
            words += &format!(" {}", text::shorten(&symbol.name.raw(), NAME_COLUMNS));
        }
        let is_hidden = |id: SymbolId| {
            !self.shown.contains(&id) && self.graph[id].kind != SymbolKind::Intrinsic
        };
        let users =
            self.graph.references_to(symbol.id).iter().filter(|it| is_hidden(it.from)).count();
        let uses =
            self.graph.references_from(symbol.id).iter().filter(|it| is_hidden(it.to)).count();
        for (count, direction) in [(users, "in"), (uses, "out")].into_iter().filter(|it| it.0 > 0) {
            words += &format!(", +{count} {direction}");
        }
        let mut line = Line::new(Text::new(&words, Ink::Muted));
        if self.graph.is_missed_by_calls(symbol.id) {
            let chip = Chip::new("missed", Ink::Tone(Tone::Warning));
            line.chip_room = cfgscope_diagram::measure::chips_width(std::slice::from_ref(&chip));
            line.chips.extend(self.is_missed(symbol.id).then_some(chip));
        }
        line
    }

    fn detail(&self, symbol: &Symbol) -> String {
        let mut detail = format!(
            "{}\n@{}\n{}",
            symbol.demangled,
            symbol.name,
            self.graph.why(symbol.id).sentence()
        );
        if let Some(partner) = symbol.partner {
            detail += &format!("\nOn the other side: {}", self.graph[partner].demangled);
        }
        detail
    }

    fn edge(&self, reference: Reference) -> Option<Edge> {
        let position = |id| self.shown.iter().position(|shown| *shown == id);
        let Reference { from, to, kind, .. } = reference;
        // Recursion is worth a loop, but a symbol that holds its own address is not.
        if from == to && kind != ReferenceKind::Call {
            return None;
        }
        let (stroke, number) = match kind {
            ReferenceKind::Call => (&CALL, 0),
            ReferenceKind::Vtable => (&VTABLE, 1),
            ReferenceKind::Initializer => (&INITIALIZER, 2),
            ReferenceKind::Alias => (&ALIAS, 3),
            ReferenceKind::Personality => (&PERSONALITY, 4),
            ReferenceKind::Comdat => (&COMDAT, 6),
            _ => (&ADDRESS, 5),
        };
        let pair = from.index().wrapping_mul(self.graph.symbols().len()).wrapping_add(to.index());
        let mut edge = Edge::new(
            Item::Link(pair.wrapping_mul(7).wrapping_add(number)),
            position(from)?,
            position(to)?,
            stroke,
        );
        edge.detail = Some((self.sentence(reference) + ".").into());
        if self.chain.contains(&reference) {
            edge.tone = Some(Tone::Evidence);
        } else if !self.follow.follows(kind) || !self.is_reached(from) || self.is_new(from) {
            edge.tone = Some(Tone::Ghost);
        }
        if self.is_new(to) && self.reach.arrival(to) == Some(reference) {
            edge.token = Some(Ink::Tone(Tone::Focus));
        }
        Some(edge)
    }

    fn name(&self, id: SymbolId) -> String {
        text::shorten(&self.graph[id].short_name, 2 * NAME_COLUMNS).into_owned()
    }

    fn sentence(&self, reference: Reference) -> String {
        format!(
            "{} {} {}",
            self.name(reference.from),
            reference.kind.verb(),
            self.name(reference.to)
        )
    }

    fn wave_words(&self, index: usize) -> (String, String) {
        let wave = &self.reach.waves()[index];
        let caption = format!("Wave {} of {}", index + 1, self.reach.waves().len());
        // What is in the picture is named first, and code before data.
        let mut symbols = wave.symbols.clone();
        symbols.sort_by_key(|id| {
            (
                !self.shown.contains(id),
                self.graph[*id].kind == SymbolKind::Variable,
                !self.graph[*id].is_defined,
            )
        });
        if !wave.is_start {
            let arrivals = symbols.iter().filter_map(|id| self.reach.arrival(*id));
            let reached = some_of(arrivals.map(|it| self.sentence(it)), symbols.len(), "; ");
            let rule = match self.follow {
                Follow::Calls => "The walk follows each call",
                Follow::All => "Whatever a live symbol refers to is alive too",
            };
            return (caption, format!("{rule}: {reached}."));
        }
        let roots = some_of(symbols.iter().map(|id| self.name(*id)), symbols.len(), ", ");
        let narration = match index {
            0 => format!(
                "A root is a definition whose linkage does not let it be discarded. The walk starts from {roots}."
            ),
            _ => format!(
                "The walk has come to an end, so it starts again from roots that it has not met: {roots}."
            ),
        };
        (caption + ": roots", narration)
    }

    fn result_words(&self) -> (String, String) {
        let symbols = self.graph.symbols();
        let missed: Vec<_> = symbols
            .iter()
            .map(|it| it.id)
            .filter(|id| self.graph.is_missed_by_calls(*id))
            .collect();
        let names = some_of(missed.iter().map(|id| self.name(*id)), missed.len(), ", ");
        let selected = self.selection.map(|id| (id, self.graph.why(id).sentence()));
        match (self.follow, selected) {
            (Follow::All, Some((id, why))) => (format!("Why {} is here", self.name(id)), why),
            (Follow::All, None) => {
                let reached: usize = self.reach.waves().iter().map(|wave| wave.symbols.len()).sum();
                let mut narration =
                    format!("The roots keep {reached} of the {} symbols alive.", symbols.len());
                if !missed.is_empty() {
                    narration += &format!(" No chain of calls alone leads to {names}.");
                }
                ("What the roots reach".to_owned(), narration)
            }
            (Follow::Calls, _) if missed.is_empty() => (
                "What calls reach".to_owned(),
                "Calls alone reach every function that the roots keep alive.".to_owned(),
            ),
            (Follow::Calls, _) => (
                "What calls miss".to_owned(),
                format!(
                    "Emitted, but reached by no chain of calls: {names}. Clang's deferred CUDA and HIP diagnostics \
                     make a similar walk, which knows no vtables, so they miss errors in code that only a vtable keeps alive."
                ),
            ),
        }
    }
}

fn family(symbol: &Symbol, is_paired: bool) -> Option<usize> {
    match (symbol.side, symbol.kind) {
        (Some(Side::Host), _) => Some(0),
        (Some(Side::Device), _) => Some(1),
        (Some(Side::Both), _) => Some(2),
        _ if is_paired || !symbol.is_defined => None,
        (_, SymbolKind::Vtable) => Some(1),
        (_, SymbolKind::Variable) => Some(2),
        (_, SymbolKind::Alias) => Some(3),
        _ => Some(0),
    }
}

/// The first few of `total` items.
fn some_of(items: impl Iterator<Item = String>, total: usize, separator: &str) -> String {
    const NAMED: usize = 4;
    let more = (total > NAMED).then(|| format!("and {} more", total - NAMED));
    items.take(NAMED).chain(more).collect::<Vec<_>>().join(separator)
}
