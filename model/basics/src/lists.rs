//! Many short lists in one allocation.

use std::ops::{Index, IndexMut};

/// A list of values for each index in `0..len`.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    starts: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups values by index, keeping their order.
    pub fn new(len: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; len + 2];
        pairs.clone().for_each(|(index, _)| starts[index + 2] += 1);
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let filler = pairs.clone().next();
        let mut values = filler.map_or_else(Vec::new, |(_, value)| vec![value; starts[len + 1]]);
        pairs.for_each(|(index, value)| {
            values[starts[index + 1]] = value;
            starts[index + 1] += 1;
        });
        starts.pop();
        Self { starts, values }
    }

    /// One more than the highest index.
    pub fn limit(&self) -> usize {
        self.starts.len() - 1
    }

    /// Empty for an index past the limit.
    pub fn get(&self, index: usize) -> &[T] {
        if index < self.limit() { &self[index] } else { &[] }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_keeps_the_order_of_its_values() {
        let lists = Lists::new(3, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter());
        assert_eq!(
            [0, 1, 2, 3].map(|index| String::from_iter(lists.get(index))),
            ["b", "", "ac", ""]
        );
        assert_eq!(lists.limit(), 3);
    }
}
