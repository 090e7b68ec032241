//! Many short lists in one allocation.

use std::ops::{Index, IndexMut};

/// A list of values for each index in `0..len`.
#[derive(Clone)]
pub(crate) struct Lists<T> {
    starts: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups values by index, keeping their order.
    pub(crate) fn new(len: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; len + 2];
        pairs.clone().for_each(|(index, _)| starts[index + 2] += 1);
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut values = vec![T::default(); starts[len + 1]];
        pairs.for_each(|(index, value)| {
            values[starts[index + 1]] = value;
            starts[index + 1] += 1;
        });
        Self { starts, values }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, index: usize) -> &[T] {
        &self.values[self.starts[index]..self.starts[index + 1]]
    }
}

impl<T> IndexMut<usize> for Lists<T> {
    fn index_mut(&mut self, index: usize) -> &mut [T] {
        &mut self.values[self.starts[index]..self.starts[index + 1]]
    }
}
