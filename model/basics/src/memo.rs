//! Results that live as long as the thing that they were worked out from.

use std::any::Any;
use std::sync::{Arc, Mutex};

use crate::lock;

/// At most one value of each type, so that its owner need not know who keeps what.
#[derive(Default)]
pub struct Memo(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Memo {
    /// The one `T`, which starts as the default.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut values = lock(&self.0);
        let known = values.iter().find_map(|value| value.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let value = Arc::<T>::default();
            values.push(value.clone());
            value
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;

    use super::*;

    #[test]
    fn each_memo_has_its_own_value_of_each_type() {
        let [memo, other] = [Memo::default(), Memo::default()];
        memo.get::<OnceLock<u8>>().get_or_init(|| 7);
        assert_eq!(memo.get::<OnceLock<u16>>().get(), None);
        assert_eq!(memo.get::<OnceLock<u8>>().get(), Some(&7));
        assert_eq!(other.get::<OnceLock<u8>>().get(), None);
    }
}
