//! Union-find over parts of components.

use super::sweep::Parts;
use crate::cpu::labels::runs::Run;
use crate::model::labels::components::Component;
use crate::model::{Result, alloc};

/// A parent never comes after its child, so a root is the earliest part of its component.
pub struct Forest {
    parents: Vec<usize>,
    parts: Vec<Component>,
    /// The number of roots whose label has each low byte.
    roots: [usize; 256],
    /// As in `Walk`.
    weights: [u64; 3],
}

#[inline(always)]
fn low_byte(label: i64) -> usize {
    usize::from(label as u8)
}

impl Forest {
    /// Each of `parts` starts on its own.
    pub fn new(parts: Vec<Component>, weights: [u64; 3]) -> Result<Self> {
        let mut roots = [0; 256];
        parts.iter().for_each(|part| roots[low_byte(part.label)] += 1);
        Ok(Self { parents: alloc::collect(0..parts.len())?, parts, roots, weights })
    }

    #[inline(always)]
    fn root(&mut self, mut part: usize) -> usize {
        while self.parents[part] != part {
            self.parents[part] = self.parents[self.parents[part]];
            part = self.parents[part];
        }
        part
    }

    /// The components in the order of their roots, and each part's position among them.
    pub fn resolve(self) -> (Vec<Component>, Vec<usize>) {
        let Self { parents: mut positions, mut parts, .. } = self;
        let mut count = 0;
        for index in 0..parts.len() {
            let (parent, part) = (positions[index], parts[index]);
            if parent == index {
                (positions[index], parts[count]) = (count, part);
                count += 1;
            } else {
                positions[index] = positions[parent];
                parts[positions[index]].absorb(&part);
            }
        }
        parts.truncate(count);
        (parts, positions)
    }
}

impl Parts for Forest {
    #[inline]
    fn open(&mut self, label: i64) -> Result<usize> {
        let part = self.parts.len();
        alloc::push(&mut self.parents, part)?;
        alloc::push(&mut self.parts, Component::empty(label))?;
        self.roots[low_byte(label)] += 1;
        Ok(part)
    }

    #[inline]
    fn join(&mut self, a: usize, b: usize) -> usize {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parents[a.max(b)] = a.min(b);
            self.roots[low_byte(self.parts[a].label)] -= 1;
        }
        a.min(b)
    }

    #[inline(always)]
    fn is_settled(&self, label: i64) -> bool {
        self.roots[low_byte(label)] == 1
    }

    #[inline(always)]
    fn add_row(&mut self, z: usize, y: usize, runs: &[Run]) {
        let (z, y) = (z as u64, y as u64);
        let row = z * self.weights[0] + y * self.weights[1];
        for run in runs {
            let (start, stop) = (run.start as u64, run.stop as u64);
            self.parts[run.part].absorb(&Component {
                label: run.label,
                count: stop - start,
                first: row + start * self.weights[2],
                start: [z, y, start],
                stop: [z + 1, y + 1, stop],
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn parts_end_in_the_components_that_relabelling_gives() {
        let mut noise = Noise::default();
        let mut forest = Forest::new(vec![Component { count: 1, ..Component::empty(7) }; 60], [1; 3]).unwrap();
        // For each part, the earliest of its component.
        let mut earliest: Vec<usize> = (0..60).collect();
        for _ in 0..40 {
            let (a, b) = (noise.below(60), noise.below(60));
            forest.join(a, b);
            let (kept, merged) = (earliest[a].min(earliest[b]), earliest[a].max(earliest[b]));
            earliest.iter_mut().filter(|first| **first == merged).for_each(|first| *first = kept);
        }
        assert!(!forest.is_settled(7));
        let (components, positions) = forest.resolve();
        for (&first, position) in earliest.iter().zip(positions) {
            assert_eq!(position, (0..first).filter(|&part| earliest[part] == part).count());
            assert_eq!(components[position].count, earliest.iter().filter(|&&other| other == first).count() as u64);
        }
    }
}
