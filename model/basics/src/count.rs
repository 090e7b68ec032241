//! A number with its noun.

/// `1 block`, `2 blocks`, `2 entries`, `2 branches`.
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        _ if noun.ends_with("ch") || noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_noun_agrees_with_its_number() {
        let nouns = ["block", "entry", "way", "branch", "pass"];
        let plurals = ["0 blocks", "0 entries", "0 ways", "0 branches", "0 passes"];
        assert_eq!(nouns.map(|noun| count(0, noun)), plurals);
        assert_eq!(count(1, "entry"), "1 entry");
    }
}
