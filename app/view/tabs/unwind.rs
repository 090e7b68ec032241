//! What happens when one instruction throws.

use std::sync::Arc;

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::Item;
use cfgscope_ir::{BlockId, Global, Module};
use cfgscope_scene::Scene;
use cfgscope_unwind::{Site, Thrown, Unwinder, story};

use super::{Control, ControlKind, FunctionChoice, Mode, Tab, TabFlags, TabInput};
use crate::document::{Document, Error, Kind, Request};
use crate::view::steps::{Graph, Steps, TabContent};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct UnwindTab {
    /// As [`Site::named`] reads it. If it is empty, a site from which much happens.
    pub from: String,
    /// The thrown type, unless it is empty.
    pub thrown: String,
}

impl Tab for UnwindTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some("Throw")
    }

    /// A site or a type that cannot be taken is reported, and left out.
    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let function = &input.document.body(input.id()?)?.function;
        let given = |text: &String| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let site = given(&self.from).map(|from| {
            Site::named(function, &from)?.ok_or(format!("this function has no block `{from}`"))
        });
        let thrown = given(&self.thrown).map(|name| Thrown::named(function.module(), &name));
        let (site, thrown) = (site.transpose(), thrown.transpose());
        let refusal = site.as_ref().err().or(thrown.as_ref().err()).cloned();
        let (unwinder, thrown) = (Unwinder::of(function), thrown.ok().flatten());
        let Some(site) = site.ok().flatten().or_else(|| unwinder.busiest_site()) else {
            let text = "This function has no invoke, so an exception goes straight to its caller.";
            let content = TabContent::of_trace(input.trace(&Request::Input)?);
            return Ok(content.with_notice(Tone::Info, text));
        };
        let walk = unwinder.walk(site, thrown.as_ref());
        let passed = walk.actions.iter().flat_map(|it| it.trail.iter().copied().chain(it.block));
        let passed = passed.chain(walk.search.iter().map(|it| it.block)).collect();
        let scene = Scene::new(Arc::new(story(function, walk, thrown.as_ref())));
        let content = TabContent::new(Throw { scene, site, passed });
        Ok(match refusal {
            Some(why) => {
                content.with_notice(Tone::Warning, format!("A choice is left out: {why}."))
            }
            None => content,
        })
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        let field = |title: &str, text: &str, set: fn(&mut Self, String)| {
            let tab = self.clone();
            let with_text = Box::new(move |text| {
                let mut tab = tab.clone();
                set(&mut tab, text);
                tab.into()
            });
            Control::new(title, ControlKind::Field { text: text.into(), with_text })
        };
        vec![
            field("Throw here: click a call, or name a block", &self.from, |it, text| {
                it.from = text
            }),
            field("Type, such as Timeout", &self.thrown, |it, text| it.thrown = text),
        ]
    }

    fn function_choice(&self) -> FunctionChoice {
        FunctionChoice::MostActive(pads)
    }

    /// A site is spelled with its `%`. Anything else is another function, which has sites of its own.
    fn choosing(&self, symbol: &str) -> Option<Mode> {
        let from = if symbol.starts_with('%') { symbol } else { "" };
        Some(Self { from: from.into(), ..self.clone() }.into())
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("unwind", "What runs when a call throws"))
    }

    fn is_implied_by(&self, flags: &TabFlags) -> bool {
        flags.from.is_some() || flags.thrown.is_some()
    }

    fn with_flags(&self, flags: &TabFlags) -> Option<Mode> {
        let [from, thrown] = [&flags.from, &flags.thrown].map(|it| it.clone().unwrap_or_default());
        Some(Self { from, thrown }.into())
    }
}

fn pads(_module: &Module, function: &Global) -> usize {
    function.outline().map_or(0, |outline| outline.funclets + outline.landing_pads)
}

/// A walk's steps, in which picking another site starts a new walk.
struct Throw {
    scene: Scene,
    site: Site,
    passed: Vec<BlockId>,
}

impl Steps for Throw {
    fn count(&self) -> usize {
        Steps::count(&self.scene)
    }

    fn phase(&self, step: usize) -> &'static str {
        Steps::phase(&self.scene, step)
    }

    fn subjects(&self, step: usize) -> Vec<Item> {
        Steps::subjects(&self.scene, step)
    }

    fn graph(&self, _step: usize) -> Graph<'_> {
        Graph::Function(&self.scene)
    }

    /// A block of this walk is picked in order to look at it, so there only an instruction counts.
    fn symbol(&self, item: Item) -> Option<String> {
        let (function, subject) = (self.scene.trace().input(), item.subject()?);
        let block = subject.block(function)?;
        let site = match subject {
            Subject::Value(id) => Site::at(function, block, function.block(block).position(id)?),
            Subject::Block(_) if !self.passed.contains(&block) => Site::in_block(function, block),
            _ => None,
        };
        Some(site.filter(|site| *site != self.site)?.spelling(function))
    }

    fn scene(&self) -> Option<&Scene> {
        Some(&self.scene)
    }
}
