//! cfgscope.
