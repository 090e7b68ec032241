//! What a function may do to memory.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryLocation {
    /// What the pointer arguments point into.
    Arguments,
    /// What the module cannot reach.
    Inaccessible,
    Errno,
    /// State that the target defines.
    Target0,
    Target1,
    /// Everything else.
    Other,
}

/// The access that is allowed to each [`MemoryLocation`], as `memory(…)` states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects([Access; 6]);

impl MemoryEffects {
    pub const NONE: Self = Self::everywhere(Access::empty());
    pub const ANY: Self = Self::everywhere(Access::all());

    pub const fn everywhere(access: Access) -> Self {
        Self([access; 6])
    }

    #[must_use]
    pub fn with(mut self, location: MemoryLocation, access: Access) -> Self {
        self.0[location as usize] = access;
        self
    }

    pub fn at(self, location: MemoryLocation) -> Access {
        self.0[location as usize]
    }

    /// The access that is allowed somewhere.
    pub fn anywhere(self) -> Access {
        self.0.into_iter().collect()
    }

    pub fn may_write(self) -> bool {
        self.anywhere().contains(Access::WRITE)
    }

    /// What both allow.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }

    /// Reads a list such as `read, argmem: readwrite`. What is not understood allows more, not less.
    pub(crate) fn from_list(list: &str) -> Self {
        list.split(',').fold(Self::NONE, |effects, item| {
            let (place, access) = item.split_once(':').unwrap_or(("", item));
            let access = match access.trim() {
                "none" => Access::empty(),
                "read" => Access::READ,
                "write" => Access::WRITE,
                _ => Access::all(),
            };
            match place.trim() {
                "" => Self::everywhere(access),
                "argmem" => effects.with(MemoryLocation::Arguments, access),
                "inaccessiblemem" => effects.with(MemoryLocation::Inaccessible, access),
                "errnomem" => effects.with(MemoryLocation::Errno, access),
                "target_mem0" => effects.with(MemoryLocation::Target0, access),
                "target_mem1" => effects.with(MemoryLocation::Target1, access),
                _ => {
                    effects.with(MemoryLocation::Other, effects.at(MemoryLocation::Other) | access)
                }
            }
        })
    }
}
