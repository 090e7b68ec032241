//! Reachability from the roots, one wave at a time.

use super::{Reference, ReferenceKind, Symbol, SymbolId, SymbolKind};

/// Which references a walk follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Follow {
    /// As a call graph does: from the root functions, along calls and through called aliases.
    Calls,
    #[default]
    All,
}

impl Follow {
    pub fn follows(self, kind: ReferenceKind) -> bool {
        self == Self::All || matches!(kind, ReferenceKind::Call | ReferenceKind::Alias)
    }
}

#[derive(Clone, Debug)]
pub struct Reach {
    waves: Vec<Wave>,
    /// By symbol: its wave, and the reference that brought the walk there.
    arrivals: Vec<Option<(usize, Option<Reference>)>>,
}

/// The symbols that one step of the walk reaches for the first time. Never empty.
#[derive(Clone, Debug)]
pub struct Wave {
    pub symbols: Vec<SymbolId>,
    /// Whether these are roots from which the walk starts afresh.
    pub is_start: bool,
}

impl Reach {
    /// Starts from ordinary functions, and only then from the other roots. A vtable, its aliases and
    /// its functions are often roots too, and starting there would hide the constructor behind them.
    pub(super) fn of(symbols: &[Symbol], outgoing: &[Vec<Reference>], follow: Follow) -> Self {
        let is_virtual = in_vtables(symbols, outgoing);
        let turn = |symbol: &Symbol| match (symbol.kind.is_function(), follow) {
            (true, Follow::Calls) => Some(0),
            (true, Follow::All) => Some(usize::from(is_virtual[symbol.id.0])),
            (false, Follow::All) => Some(2),
            (false, Follow::Calls) => None,
        };
        let mut reach = Self { waves: Vec::new(), arrivals: vec![None; symbols.len()] };
        for current in 0..3 {
            let roots =
                symbols.iter().filter(|symbol| symbol.is_root && turn(symbol) == Some(current));
            let mut arrivals: Vec<_> = roots.map(|root| (root.id, None)).collect();
            while let Some(wave) = reach.add_wave(arrivals) {
                let references = wave.symbols.iter().flat_map(|symbol| &outgoing[symbol.0]);
                arrivals = references
                    .filter(|it| follow.follows(it.kind))
                    .map(|it| (it.to, Some(*it)))
                    .collect();
            }
        }
        reach
    }

    fn add_wave(&mut self, arrivals: Vec<(SymbolId, Option<Reference>)>) -> Option<&Wave> {
        let mut wave = Wave { symbols: Vec::new(), is_start: arrivals.first()?.1.is_none() };
        for (symbol, via) in arrivals {
            if self.arrivals[symbol.0].is_none() {
                self.arrivals[symbol.0] = Some((self.waves.len(), via));
                wave.symbols.push(symbol);
            }
        }
        wave.symbols.first()?;
        self.waves.push(wave);
        self.waves.last()
    }

    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    /// `None` for a symbol that the walk never reaches.
    pub fn wave_of(&self, symbol: SymbolId) -> Option<usize> {
        Some(self.arrivals[symbol.0]?.0)
    }

    /// The reference by which the walk first reaches a symbol, unless it starts there.
    pub fn arrival(&self, symbol: SymbolId) -> Option<Reference> {
        self.arrivals[symbol.0]?.1
    }

    /// The references that lead from a root to the symbol.
    pub fn path_to(&self, symbol: SymbolId) -> Vec<Reference> {
        let mut path: Vec<_> =
            std::iter::successors(self.arrival(symbol), |it| self.arrival(it.from)).collect();
        path.reverse();
        path
    }
}

/// By symbol: whether a vtable holds it, directly or through an alias.
fn in_vtables(symbols: &[Symbol], outgoing: &[Vec<Reference>]) -> Vec<bool> {
    let mut is_held = vec![false; symbols.len()];
    let slots = outgoing.iter().flatten().filter(|it| it.kind == ReferenceKind::Vtable);
    let mut pending: Vec<SymbolId> = slots.map(|slot| slot.to).collect();
    while let Some(symbol) = pending.pop() {
        if !std::mem::replace(&mut is_held[symbol.0], true)
            && symbols[symbol.0].kind == SymbolKind::Alias
        {
            pending.extend(outgoing[symbol.0].iter().map(|it| it.to));
        }
    }
    is_held
}
