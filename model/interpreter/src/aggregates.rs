//! A struct, an array or a vector, as the scalars that memory holds.

use cfgscope_analysis::DataLayout;
use cfgscope_ir::Type;

use super::datum::Datum;
use super::record::End;

/// The most scalars that one value may hold.
pub(super) const MAX_SCALARS: u64 = 4096;

pub(super) trait Aggregates {
    /// Builds a value from its scalars, each of which is asked for by type and offset.
    fn build(
        &self,
        ty: &Type,
        offset: u64,
        scalar: &mut dyn FnMut(&Type, u64) -> Result<Datum, End>,
    ) -> Result<Datum, End>;

    /// The scalars of a value, with their types and offsets.
    fn scalars(&self, ty: &Type, datum: &Datum, offset: u64, found: &mut Vec<(Type, u64, Datum)>);
}

impl Aggregates for DataLayout<'_> {
    fn build(
        &self,
        ty: &Type,
        offset: u64,
        scalar: &mut dyn FnMut(&Type, u64) -> Result<Datum, End>,
    ) -> Result<Datum, End> {
        match self.members(ty) {
            None => scalar(self.resolve(ty), offset),
            Some(_) if self.scalar_count(ty) > MAX_SCALARS => Err(End::Unsupported(format!(
                "a value of type {ty} is too large, or not fully defined"
            ))),
            Some(members) => {
                members.map(|(ty, at)| self.build(ty, offset.wrapping_add(at), scalar)).collect()
            }
        }
    }

    fn scalars(&self, ty: &Type, datum: &Datum, offset: u64, found: &mut Vec<(Type, u64, Datum)>) {
        match (self.members(ty), datum) {
            (Some(members), Datum::List(data)) => {
                for ((ty, at), datum) in members.zip(data.iter()) {
                    self.scalars(ty, datum, offset.wrapping_add(at), found);
                }
            }
            (Some(_), _) => {}
            (None, _) => found.push((self.resolve(ty).clone(), offset, datum.clone())),
        }
    }
}
