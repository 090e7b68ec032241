//! A hash that is the same in a web page as on a desktop, so that a seed means one run in both.

use std::hash::{Hash, Hasher};

/// The same on every run and at every pointer width, unless it is given a slice of `usize`. It is
/// mixed well enough that sums of hashes can stand for sets.
pub fn hash(value: impl Hash) -> u64 {
    let mut mixer = Mixer(0x9e37_79b9_7f4a_7c15);
    value.hash(&mut mixer);
    mixer.finish()
}

/// The quick hashers of other crates give other results where pointers have 32 bits.
struct Mixer(u64);

fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits ^ (bits >> 32)
}

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        mix(mix(self.0))
    }

    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.write_u64(u64::from_le_bytes(*word)));
        // Starting from the length tells trailing zeros from none.
        self.write_u64(
            rest.iter().fold(rest.len() as u64, |all, byte| all << 8 | u64::from(*byte)),
        );
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word);
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}
