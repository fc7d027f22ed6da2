//! Groups bodies that are linked to each other.

use alloc::vec::Vec;

/// A union-find over body indices, in which each island's root is its lowest index.
#[derive(Default)]
pub(crate) struct Islands {
    roots: Vec<u32>,
}

impl Islands {
    pub(crate) fn build(&mut self, body_count: usize, links: impl Iterator<Item = [u32; 2]>) {
        self.begin(body_count);
        for link in links {
            self.link(link);
        }
        self.finish();
    }

    /// Starts with each body on its own. [`Self::link`] and [`Self::finish`] complete them.
    pub(crate) fn begin(&mut self, body_count: usize) {
        self.roots.clear();
        self.roots.extend(0..body_count as u32);
    }

    /// Starts from other islands, to which more links can be added.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.roots.clone_from(&other.roots);
    }

    /// Returns whether the two were on different islands.
    #[inline(always)]
    pub(crate) fn link(&mut self, link: [u32; 2]) -> bool {
        let (first, second) = (self.find(link[0]), self.find(link[1]));
        self.roots[first.max(second) as usize] = first.min(second);
        first != second
    }

    pub(crate) fn finish(&mut self) {
        // Parents come before their children, so one pass flattens every path.
        for body in 0..self.roots.len() {
            self.roots[body] = self.roots[self.roots[body] as usize];
        }
    }

    #[inline]
    pub(crate) fn root(&self, body: u32) -> u32 {
        self.roots[body as usize]
    }

    #[inline]
    fn find(&mut self, mut body: u32) -> u32 {
        while self.root(body) != body {
            self.roots[body as usize] = self.root(self.root(body));
            body = self.root(body);
        }
        body
    }
}
