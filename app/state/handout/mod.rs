//! A whole lesson as one HTML file, which has no script and fetches nothing.

mod figures;

use std::fmt::Write;
use std::sync::Arc;

use cfgscope_diagram::export::{following_scheme, size_of};
use cfgscope_diagram::{Ink, Theme};
use cfgscope_scene::{Room, SourceText};
use cfgscope_trace::Progress;
use kurbo::Size;

use self::figures::{Figure, Moment, figures};
use crate::formats::lesson::{Lesson, Page, Question, ResolvedPage};
use crate::view::Colors;
use crate::view::prose::{as_markdown, escaped, html};

/// What a picture that is too large for it gives way to.
const USUAL_ROOM: Size = Size::new(1000.0, 1400.0);
/// A longer program stands once, at the end. A page then has only the lines that it marks.
const SHORT_PROGRAM: usize = 60;
/// A picture shrinks so far to stand beside the words, or beside another. In less room it scrolls.
const LEAST_SCALE: f64 = 0.8;
const MAX_COLUMNS: usize = 10_000;
/// It stands between SVGs while they are given their dark colours.
const SEPARATOR: &str = "<!-- next -->\n";

/// `pages` are the lesson's. If the work is cancelled, some have no pictures.
pub(crate) fn handout(
    lesson: &Lesson,
    pages: &[ResolvedPage],
    colors: Colors,
    fit: Option<Size>,
    progress: &Progress,
) -> String {
    let room = Room::from(fit.unwrap_or(USUAL_ROOM));
    let draw = |theme| {
        let moments = lesson.pages.iter().zip(pages).flat_map(|(page, resolved)| {
            [Moment::Asked, Moment::Answered].map(|moment| {
                let is_wanted = moment == Moment::Asked || shows_an_answer(page, resolved);
                match is_wanted && !progress.is_cancelled() {
                    true => figures(page, resolved, moment, theme, room),
                    false => Vec::new(),
                }
            })
        });
        Vec::from_iter(moments)
    };
    let theme = if let Colors::Fixed(theme) = colors { theme } else { Theme::Light };
    let mut drawn = draw(theme);
    let mut variables = color_rule(theme);
    if colors == Colors::Auto {
        follow_scheme(&mut drawn, &draw(Theme::Dark));
        variables +=
            &format!("@media (prefers-color-scheme: dark) {{ {} }}\n", color_rule(Theme::Dark));
    }

    let (title, style) = (escaped(&lesson.title), include_str!("style.css"));
    let mut handout = Handout::default();
    _ = write!(
        handout.text,
        r#"<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<title>{title} · cfgscope</title>
<style>
{variables}{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{}</p></header>
"#,
        escaped(&lesson.summary)
    );
    for (index, (resolved, drawn)) in pages.iter().zip(drawn.chunks(2)).enumerate() {
        handout.page(lesson, index, resolved, &drawn[0], &drawn[1]);
    }
    handout.finish()
}

fn shows_an_answer(page: &Page, resolved: &ResolvedPage) -> bool {
    page.question.is_some()
        && (resolved.reveal != resolved.view.step || !resolved.answers.is_empty())
}

/// All at once, since the style sheet of one SVG in a page holds for the others too.
fn follow_scheme(light: &mut [Vec<Figure>], dark: &[Vec<Figure>]) {
    let joined = |all: &[Vec<Figure>]| {
        Vec::from_iter(all.iter().flatten().map(|figure| figure.svg.as_str())).join(SEPARATOR)
    };
    let both = following_scheme(&joined(light), &joined(dark));
    for (figure, svg) in light.iter_mut().flatten().zip(both.split(SEPARATOR)) {
        figure.svg = svg.into();
    }
}

fn color_rule(theme: Theme) -> String {
    let [text, muted, accent] = [Ink::Plain, Ink::Muted, Ink::Label].map(|ink| theme.ink(ink));
    let scheme = if theme == Theme::Dark { "dark" } else { "light" };
    let (background, surface, border) = (theme.background(), theme.surface(), theme.border());
    format!(
        ":root {{ color-scheme: {scheme}; --text: {text}; --muted: {muted}; --accent: {accent}; --background: {background}; --surface: {surface}; --border: {border}; }}\n"
    )
}

#[derive(Default)]
struct Handout {
    text: String,
    long_programs: Vec<Arc<SourceText>>,
}

impl Handout {
    fn page(
        &mut self,
        lesson: &Lesson,
        index: usize,
        resolved: &ResolvedPage,
        asked: &[Figure],
        answered: &[Figure],
    ) {
        let (page, number, count) = (&lesson.pages[index], index + 1, lesson.pages.len());
        _ = writeln!(self.text, r#"<section id="page-{number}"><h2>Page {number} of {count}</h2>"#);
        _ = writeln!(self.text, r#"<div class="row"><div class="words">{}"#, html(&page.text));
        if let Some(question) = &page.question {
            _ = write!(self.text, r#"<div class="question">{}"#, html(&question.ask));
            self.list(question.choices.iter().map(|choice| html(&choice.text)));
            self.text += "</div>\n";
        }
        if let Some(program) = &resolved.program {
            self.program(program, &page.lines);
        }
        self.figures(asked);
        if let Some(question) = &page.question {
            self.text += "<details><summary>Show the answer</summary>\n<div class=\"row\"><div class=\"words\">";
            self.answer(question, resolved);
            self.figures(answered);
            self.text += "</details>\n";
        }
        self.text += "</section>\n";
    }

    fn answer(&mut self, question: &Question, resolved: &ResolvedPage) {
        let (prepared, step) = (&resolved.prepared, resolved.view.step);
        let targets = resolved.answers.iter().filter_map(|&item| prepared.target_of(step, item));
        let mut words = Vec::from_iter(targets.map(|target| prepared.words_for(step, &target)));
        words.dedup();
        if !words.is_empty() {
            self.text += &html(&format!("**Answer:** {}", as_markdown(&words.join(", or "))));
        }
        self.list(question.choices.iter().map(|choice| {
            let verdict = if choice.right { "Right." } else { "Wrong." };
            format!("<p><strong>{verdict}</strong></p>{}", html(&choice.why))
        }));
        self.text += &html(&question.explanation);
    }

    fn list(&mut self, items: impl Iterator<Item = String>) {
        let items = String::from_iter(items.map(|item| format!("<li>{item}</li>\n")));
        if !items.is_empty() {
            _ = writeln!(self.text, "<ol class=\"choices\">\n{items}</ol>");
        }
    }

    /// Ends the words of a row, and then the row.
    fn figures(&mut self, figures: &[Figure]) {
        let least = |figure: &Figure| (size_of(&figure.svg).width * LEAST_SCALE).ceil();
        let all: f64 = figures.iter().map(least).sum();
        _ = writeln!(self.text, "</div>\n<div class=\"figures\" style=\"--least: {all}px\">");
        for figure in figures {
            let (least, title) = (least(figure), escaped(&figure.title));
            _ = writeln!(
                self.text,
                r#"<figure style="--least: {least}px"><figcaption>{title}</figcaption>"#
            );
            _ = writeln!(self.text, "{}</figure>", figure.svg);
        }
        self.text += "</div></div>\n";
    }

    fn program(&mut self, program: &Arc<SourceText>, marked: &[u32]) {
        let name = escaped(&program.file.name);
        if program.line_count() <= SHORT_PROGRAM {
            return self.listing(&name, program, 1..=program.line_count() as u32, marked);
        }
        let known = self.long_programs.iter().position(|known| known == program);
        let index = known.unwrap_or(self.long_programs.len());
        self.long_programs.extend(known.is_none().then(|| program.clone()));
        let link = format!(r##"<a href="#program-{}">{name}, in full</a>"##, index + 1);
        self.listing(&link, program, marked.iter().copied(), marked);
    }

    fn listing(
        &mut self,
        caption: &str,
        program: &SourceText,
        lines: impl Iterator<Item = u32>,
        marked: &[u32],
    ) {
        _ = write!(self.text, r#"<figure class="program"><figcaption>{caption}</figcaption><pre>"#);
        for number in lines {
            let tag = if marked.contains(&number) { "mark" } else { "span" };
            let line = escaped(&program.line(number, MAX_COLUMNS).unwrap_or_default());
            _ = writeln!(self.text, r#"<{tag} data-line="{number}">{line}</{tag}>"#);
        }
        self.text += "</pre></figure>\n";
    }

    fn finish(mut self) -> String {
        for (number, program) in (1..).zip(std::mem::take(&mut self.long_programs)) {
            _ = writeln!(self.text, r#"<section id="program-{number}">"#);
            self.listing(
                &escaped(&program.file.name),
                &program,
                1..=program.line_count() as u32,
                &[],
            );
            self.text += "</section>\n";
        }
        self.text + "</body>\n</html>\n"
    }
}
