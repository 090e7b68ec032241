//! Colours. Everything else names an [`Ink`], so that one diagram serves both themes.

use std::fmt::Write;

use cfgscope_annotations::Tone;

/// An sRGB colour whose alpha is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

impl Color {
    pub const TRANSPARENT: Self = Self { r: 0, g: 0, b: 0, a: 0 };

    const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self { r, g, b, a: 255 }
    }

    /// This colour with its opacity scaled.
    pub fn faded(self, opacity: f64) -> Self {
        Self { a: (f64::from(self.a) * opacity + 0.5) as u8, ..self }
    }

    /// The colour that lies `t` of the way from this one to `other`.
    pub fn mix(self, other: Self, t: f64) -> Self {
        let mix = |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * t + 0.5) as u8;
        Self {
            r: mix(self.r, other.r),
            g: mix(self.g, other.g),
            b: mix(self.b, other.b),
            a: mix(self.a, other.a),
        }
    }

    /// The characters of `#rrggbb`.
    pub(crate) fn hex_digits(self) -> [u8; 7] {
        let digit = |bits: u8| b"0123456789abcdef"[usize::from(bits & 15)];
        let [r, g, b] = [self.r, self.g, self.b];
        [b'#', digit(r >> 4), digit(r), digit(g >> 4), digit(g), digit(b >> 4), digit(b)]
    }

    /// Near-black or white, whichever reads better on this colour.
    pub fn contrasting(self) -> Self {
        let luma =
            0.299 * f64::from(self.r) + 0.587 * f64::from(self.g) + 0.114 * f64::from(self.b);
        Self::hex(if luma > 128.0 { 0x14171d } else { 0xffffff })
    }
}

/// `#rrggbb`, without the alpha.
impl std::fmt::Display for Color {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.hex_digits().into_iter().try_for_each(|digit| f.write_char(digit.into()))
    }
}

/// What a colour is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ink {
    #[default]
    Plain,
    Muted,
    Keyword,
    Type,
    Value,
    Label,
    Global,
    Literal,
    /// An ordinary edge.
    Edge,
    /// An edge that an exception takes.
    Unwind,
    /// An edge that closes a cycle.
    Back,
    /// The paper of a note.
    Callout,
    /// An edge that matters little.
    Faint,
    Tone(Tone),
    /// A word that a change added or removed.
    Marked(Tone),
    /// A funclet or other family of nodes, by its position in [`crate::Diagram::families`].
    Family(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

/// How many colours the families after the first take in turn.
pub const HUES: usize = FAMILIES.len() - 1;

/// Each is for light, then dark. None is amber, orange or red, which stand for changes and findings.
const FAMILIES: [(u32, u32); 10] = [
    (0x0072b2, 0x4fa3e3),
    (0xd6609f, 0xee8fc4),
    (0x009e73, 0x2fc49a),
    (0x4b3fa8, 0x9a8ff0),
    (0x86ab1c, 0xb5d94a),
    (0x7b2382, 0xc95fd0),
    (0x2fbfd4, 0x8fe6f2),
    (0x75685a, 0xb3a595),
    (0x1c5c52, 0x5f9a86),
    (0x8d9bb8, 0xc9d2e6),
];

impl Theme {
    fn pick(self, (light, dark): (u32, u32)) -> Color {
        Color::hex(match self {
            Self::Light => light,
            Self::Dark => dark,
        })
    }

    /// Behind the graph.
    pub fn background(self) -> Color {
        self.pick((0xf7f8fa, 0x12151b))
    }

    /// Blocks, cards and panels.
    pub fn surface(self) -> Color {
        self.pick((0xffffff, 0x1c212a))
    }

    pub fn border(self) -> Color {
        self.pick((0xc6ccd6, 0x414a59))
    }

    /// The ring around what is selected.
    pub fn selection(self) -> Color {
        self.pick((0x1558e0, 0x7db4ff))
    }

    /// Behind the selected value's definition and uses.
    pub fn highlight(self) -> Color {
        self.pick((0xffe27a, 0x5f5115))
    }

    pub fn ink(self, ink: Ink) -> Color {
        self.pick(match ink {
            Ink::Plain => (0x1f2633, 0xe4e8ef),
            Ink::Muted => (0x667085, 0x929cad),
            Ink::Keyword => (0x8a2a9e, 0xd3a0f0),
            Ink::Type => (0x14737d, 0x6cc7cf),
            Ink::Value => (0x1f2633, 0xe4e8ef),
            Ink::Label => (0x1a5bb8, 0x86b9fa),
            Ink::Global => (0x9a4d00, 0xf0b878),
            Ink::Literal => (0x3c7518, 0xa5d18a),
            Ink::Edge => (0x727c8e, 0x8691a3),
            Ink::Unwind => (0xc4503a, 0xee8a74),
            Ink::Back => (0x6356c4, 0xa79df5),
            Ink::Callout => (0xcdbb12, 0xf0e442),
            Ink::Faint => (0xb4bbc8, 0x4d5666),
            Ink::Marked(Tone::Added) => (0x0b5c24, 0x8ff0aa),
            Ink::Marked(Tone::Removed) => (0xa3141f, 0xffa8a5),
            Ink::Tone(tone) | Ink::Marked(tone) => tone_colors(tone),
            // The first colour is the function body's alone, however many funclets there are.
            Ink::Family(0) => FAMILIES[0],
            Ink::Family(index) => FAMILIES[1 + (index - 1) % HUES],
        })
    }

    /// An opaque wash of an ink, for text to stand on.
    pub fn tint(self, ink: Ink) -> Color {
        self.wash(ink, 0.13)
    }

    pub(crate) fn wash(self, ink: Ink, strength: f64) -> Color {
        let boost = if self == Self::Dark { 1.3 } else { 1.0 };
        self.surface().mix(self.ink(ink), (strength * boost).min(1.0))
    }
}

fn tone_colors(tone: Tone) -> (u32, u32) {
    match tone {
        Tone::Info => (0x44587a, 0xa9bbdb),
        Tone::Focus => (0x7c3aed, 0xb79aff),
        Tone::Evidence => (0x087886, 0x4fd1de),
        Tone::Divergent => (0xb81c8e, 0xff8fd8),
        Tone::Added => (0x1a7f37, 0x56d27a),
        Tone::Removed | Tone::Error => (0xcf222e, 0xff7b78),
        Tone::Changed => (0xa36200, 0xf2c14e),
        Tone::Ghost => (0x7d8696, 0x7d8696),
        Tone::Note => (0x806300, 0xe6d27a),
        Tone::Warning => (0xc2500a, 0xffa657),
    }
}

/// The sign that goes with a tone, so that its colour is never the only cue.
pub fn tone_sign(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Focus => Some("▸"),
        Tone::Evidence => Some("•"),
        Tone::Divergent => Some("≠"),
        Tone::Added => Some("+"),
        Tone::Removed => Some("−"),
        Tone::Changed => Some("~"),
        Tone::Warning => Some("!"),
        Tone::Error => Some("×"),
        Tone::Info | Tone::Ghost | Tone::Note => None,
    }
}
