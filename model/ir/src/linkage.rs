//! How a global is seen by the linker, and what else it says of itself.

use crate::keywords::keywords;
use crate::metadata::attachments;
use crate::phrase::{Phrase, phrases};
use crate::{Attachment, Global, GlobalKind, Linkage, Module, Name, Qualifier};
use crate::{TokenKind, tokens};

keywords! {
    Visibility { Default "default", Hidden "hidden", Protected "protected", }
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the global may be dropped once its own module does not use it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::LinkOnce | Self::AvailableExternally)
    }
}

impl Module {
    pub fn visibility(&self, global: &Global) -> Visibility {
        let stated =
            self.leading_phrases(global).find_map(|phrase| Visibility::from_word(phrase.word));
        stated.unwrap_or(Visibility::Default)
    }

    pub fn is_thread_local(&self, global: &Global) -> bool {
        self.leading_phrases(global).any(|phrase| phrase.word == "thread_local")
    }

    /// Whether only its contents matter, so that it may be merged with an equal one.
    pub fn has_unnamed_address(&self, global: &Global) -> bool {
        self.leading_phrases(global)
            .chain(self.trailing_phrases(global))
            .any(|it| it.word == "unnamed_addr")
    }

    /// In bytes, where it is stated.
    pub fn alignment(&self, global: &Global) -> Option<u64> {
        self.trailing_phrases(global).find(|phrase| phrase.word == "align")?.argument.parse().ok()
    }

    /// All that a variable or an alias says apart from its type, its contents and its alignment.
    pub fn qualifiers<'a>(&'a self, global: &'a Global) -> impl Iterator<Item = Qualifier<'a>> {
        // LLVM does not print what these imply.
        let is_local = global.linkage.is_local() || self.visibility(global) != Visibility::Default;
        let leading =
            self.leading_phrases(global).filter(move |it| !is_local || it.word != "dso_local");
        let trailing = self.trailing_phrases(global).filter(|it| it.word != "align");
        leading.chain(trailing).filter_map(|phrase| Qualifier::new(phrase, false))
    }

    pub fn attachments<'a>(&'a self, global: &'a Global) -> impl Iterator<Item = Attachment<'a>> {
        attachments(self.text_of(global))
    }

    /// A global's definition as written, without a function's body.
    pub fn text_of<'a>(&'a self, global: &'a Global) -> &'a str {
        global.header().map_or(&self.source[global.span.range()], |header| &header.text)
    }

    /// The comdat that a global is in.
    pub fn comdat(&self, global: &Global) -> Option<Name> {
        let text = self.text_of(global);
        // An initializer can be long, and a search is quicker than the lexer.
        let text = Some(text).filter(|text| text.contains("comdat"))?;
        let name = phrases(text).find(|phrase| phrase.word == "comdat")?.argument;
        Some(match tokens(name).next().filter(|token| token.kind == TokenKind::Comdat) {
            Some(token) => Name::from_spelling(name[token.start + 1..token.end].into()),
            // A bare `comdat` has its global's name.
            None => global.name.clone(),
        })
    }

    /// The words before a global's type.
    fn leading_phrases<'a>(&'a self, global: &'a Global) -> impl Iterator<Item = Phrase<'a>> {
        let text = global.header().map_or(self.text_of(global), |header| header.before_name());
        let mut is_done = false;
        phrases(text).take_while(move |phrase| {
            let is_last = matches!(phrase.word, "global" | "constant" | "alias" | "ifunc");
            !std::mem::replace(&mut is_done, is_last)
        })
    }

    /// The words after a global's parameters, initializer or target.
    fn trailing_phrases<'a>(&'a self, global: &'a Global) -> impl Iterator<Item = Phrase<'a>> {
        phrases(self.trailing_text(global)).flat_map(|phrase| self.expand(phrase))
    }

    fn trailing_text<'a>(&'a self, global: &'a Global) -> &'a str {
        let mut commas = match &global.kind {
            GlobalKind::Function(header) => return &header.attributes,
            GlobalKind::Variable { .. } => 1,
            // An alias has a comma before its target.
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => 2,
        };
        let (text, mut depth) = (self.text_of(global), 0);
        let first = tokens(text).find(|token| {
            depth += i64::from(token.kind.opens()) - i64::from(token.kind.closes());
            commas -= i32::from(depth == 0 && token.kind == TokenKind::Comma);
            commas == 0 || token.kind == TokenKind::AttributeGroup
        });
        &text[first.map_or(text.len(), |first| first.start)..]
    }
}
