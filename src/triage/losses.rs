//! What is destroyed that holds data or serves traffic.

use tftriage_kb::Stake;

/// Some such resources.
#[derive(Debug, Clone, Default)]
pub struct Losses {
    /// The first two.
    named: Vec<Stake>,
    count: usize,
}

impl Losses {
    /// So many resources with one stake, or none if they have none.
    pub fn of(stake: Option<Stake>, count: usize) -> Self {
        stake.map_or_else(Self::default, |stake| Self { named: vec![stake; count.min(2)], count })
    }

    pub fn add(&mut self, more: &Self) {
        self.named.extend(more.named.iter().take(2 - self.named.len()).cloned());
        self.count += more.count;
    }

    pub fn first(&self) -> Option<&Stake> {
        self.named.first()
    }

    /// "a resource group and a storage account". `None` if nothing is lost.
    pub fn in_words(&self) -> Option<String> {
        let first = &self.first()?.noun;
        Some(match self.named.get(1) {
            None => first.clone(),
            Some(_) if self.count > 2 => {
                format!("{first}, and {} more holding data or serving traffic", self.count - 1)
            }
            Some(second) if second.noun == *first => format!("{first} and another like it"),
            Some(second) => format!("{first} and {}", second.noun),
        })
    }
}
