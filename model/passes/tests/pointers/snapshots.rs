//! What each mode says of the sample, and the types that it gives.

use cfgscope_passes::pointers::{Mode, TypeTable};
use cfgscope_testing::modules::{function, sample};
use cfgscope_testing::traces::story;

use crate::overlay::trace;

#[test]
fn each_mode() {
    let module = sample("pointer-types.ll");
    for &mode in Mode::ALL {
        let story = story(&trace(&function(&module, "total"), mode));
        let rows = Vec::from_iter(TypeTable::of(&module, mode).rows().map(|row| row.to_string()));
        insta::assert_snapshot!(mode.name(), format!("{story}\n{}", rows.join("\n")));
    }
}
