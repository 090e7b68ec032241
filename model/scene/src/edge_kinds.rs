//! The kinds of edge between blocks, in IR and in Machine IR.

use cfgscope_diagram::{EdgeKind, Ink};

pub(crate) static BRANCH: EdgeKind = EdgeKind::solid("branch", Ink::Edge);
pub(crate) static NORMAL: EdgeKind =
    EdgeKind { width: 1.8, ..EdgeKind::solid("normal", Ink::Plain) };
pub(crate) static UNWIND: EdgeKind = EdgeKind::dashed("unwind", Ink::Unwind);
pub(crate) static HANDLER: EdgeKind = EdgeKind::dotted("handler", Ink::Plain);
pub(crate) static CATCHRET: EdgeKind = EdgeKind::bold("catchret", Ink::Family(0));
