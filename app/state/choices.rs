//! What a learner may pick in answer to a question, by a click or with the keyboard.

use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;

#[derive(Default)]
pub(crate) struct Choices {
    /// In reading order. Empty while nothing is asked.
    items: Vec<Item>,
    /// The one that the keyboard is on.
    pointer: Option<usize>,
}

impl Choices {
    /// The pointer stays for as long as the same things are offered.
    pub(crate) fn offer(&mut self, items: &[Item]) {
        if self.items != items {
            *self = Self { items: items.to_vec(), pointer: None };
        }
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.items
    }

    pub(crate) fn pointed(&self) -> Option<Item> {
        self.items.get(self.pointer?).copied()
    }

    /// Goes round at either end.
    pub(crate) fn move_pointer(&mut self, stride: isize) {
        let outside = if stride > 0 { -1 } else { 0 };
        let moved = self.pointer.map_or(outside, usize::cast_signed) + stride;
        self.pointer =
            moved.checked_rem_euclid(self.items.len().cast_signed()).map(isize::cast_unsigned);
    }

    /// The choice that a click means. `clicked` has the most specific thing first.
    pub(crate) fn meant_by(&self, clicked: &[Item]) -> Option<Item> {
        meanings(clicked).find(|item| self.items.contains(item))
    }
}

/// What a click may mean, the likeliest first: its block, then its line, and only then what the
/// word under it refers to. An entry of a PHI is also that PHI.
pub(super) fn meanings(clicked: &[Item]) -> impl Iterator<Item = Item> + Clone {
    clicked.iter().rev().flat_map(|&item| match item {
        Item::Subject(Subject::PhiEntry { phi, .. }) => vec![item, Subject::Value(phi).into()],
        _ => vec![item],
    })
}

#[cfg(test)]
mod tests {
    use cfgscope_ir::{BlockId, ValueId};

    use super::*;

    #[test]
    fn the_pointer_starts_at_either_end_and_goes_round() {
        let mut choices = Choices::default();
        choices.move_pointer(1);
        assert_eq!(choices.pointed(), None);
        choices.offer(&[Item::Node(0), Item::Node(1), Item::Node(2)]);
        for (stride, expected) in [(-1, 2), (1, 0), (1, 1), (-1, 0), (-1, 2)] {
            choices.move_pointer(stride);
            assert_eq!(choices.pointed(), Some(Item::Node(expected)));
        }
    }

    #[test]
    fn a_click_on_an_operand_of_a_phi_means_that_phi() {
        let [phi, operand] = [0, 1].map(ValueId::at);
        let entry = Subject::PhiEntry { phi, from: BlockId::at(0) };
        let clicked = [operand.into(), entry, BlockId::at(1).into()].map(Item::Subject);
        let mut choices = Choices::default();
        choices.offer(&[operand, phi].map(|it| Item::Subject(it.into())));
        assert_eq!(choices.meant_by(&clicked), Some(Item::Subject(phi.into())));
    }
}
