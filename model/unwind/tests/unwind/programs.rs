//! Seeded C++ functions with destructors, nested handlers, branches, loops and inlined calls.

use fastrand::Rng;

const CAUGHT: &[&str] = &[
    "Base &",
    "const Middle &",
    "Middle",
    "Leaf &",
    "Other &",
    "Side &",
    "Left &",
    "int",
    "unsigned long",
    "const char *",
    "char *",
    "Base *",
    "const Base *",
    "void *",
    "const void *",
];

struct Writer {
    random: Rng,
    seed: u64,
    /// Guards, sites and handlers are numbered together.
    count: usize,
    helpers: String,
}

/// One file, whose `main` runs each of `program0`, `program1` and so on many times.
pub(crate) fn source(count: u64) -> String {
    let programs = (0..count).map(|seed| {
        let mut writer =
            Writer { random: Rng::with_seed(seed), seed, count: 0, helpers: String::new() };
        let body = writer.statements(3, false);
        format!("{}extern \"C\" APART void program{seed}() {{\n{body}}}\n", writer.helpers)
    });
    let runs = String::from_iter((0..count).map(|seed| format!("run({seed}, program{seed});\n")));
    let prelude = include_str!("prelude.cpp");
    format!("{prelude}{}int main() {{\n{runs}}}\n", String::from_iter(programs))
}

impl Writer {
    fn number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn statements(&mut self, depth: usize, in_handler: bool) -> String {
        let count = self.random.usize(1..4) + usize::from(depth == 3);
        let some = String::from_iter((0..count).map(|_| self.statement(depth, in_handler)));
        format!("{some}TOUCH({}) site<{}>();\n", 1000 + self.number(), self.number())
    }

    fn statement(&mut self, depth: usize, in_handler: bool) -> String {
        let number = self.number();
        match self.random.usize(..if depth == 0 || number > 40 { 5 } else { 12 }) {
            0..3 => format!("Guard<{number}> guard{number};\n"),
            3 if in_handler => "if (!draw(4)) throw;\n".into(),
            3 | 4 => format!("site<{number}>();\n"),
            5 => format!("if (draw(2)) {{\n{}}}\n", self.statements(depth - 1, in_handler)),
            6 => format!("while (!draw(2)) {{\n{}}}\n", self.statements(depth - 1, in_handler)),
            7 => {
                let (name, body) =
                    (format!("help{}_{number}", self.seed), self.statements(depth - 1, false));
                self.helpers += &format!("INLINED void {name}() {{\n{body}}}\n");
                format!("{name}();\n")
            }
            _ => {
                let mut text = format!("try {{\n{}}}", self.statements(depth - 1, in_handler));
                let count = self.random.usize(1..4);
                let mut types = self.random.choose_multiple(CAUGHT.iter().copied(), count);
                types.extend((self.random.usize(..4) == 0).then_some("..."));
                for ty in types {
                    let body = if self.random.bool() {
                        self.statements(depth - 1, true)
                    } else {
                        String::new()
                    };
                    text += &format!(" catch ({ty}) {{\ncaught<{}>();\n{body}}}", self.number());
                }
                text + "\n"
            }
        }
    }
}
