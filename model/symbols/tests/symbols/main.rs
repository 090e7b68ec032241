//! Symbols and block captures.

mod captures;
mod symbols;
