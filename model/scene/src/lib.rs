//! Pictures of control-flow graphs and of the steps that change them.
