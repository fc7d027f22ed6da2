//! Records of a few nodes, which snapshots share.

use detsim_snapshot::{Chunked, State};

use crate::base::NodeId;

/// Records by id, in creation order. They are resting state, so a level's thousand coins cost a save nothing.
#[derive(Clone, Debug, Default, State)]
pub(crate) struct Table<T: Default> {
    rows: Chunked<(NodeId, T)>,
}

impl<T: State + Copy + Default + PartialEq> Table<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &(NodeId, T)> {
        self.rows.iter()
    }

    /// The row of an id, or else the row at which it belongs.
    fn search(&self, id: NodeId) -> Result<usize, usize> {
        let (mut low, mut high) = (0, self.rows.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.rows[middle].0 < id { low = middle + 1 } else { high = middle }
        }
        if low < self.rows.len() && self.rows[low].0 == id { Ok(low) } else { Err(low) }
    }

    pub(crate) fn get(&self, id: NodeId) -> Option<&T> {
        self.search(id).ok().map(|row| &self.rows[row].1)
    }

    /// Adds, replaces or removes a record. Setting what is there already writes nothing.
    pub(crate) fn set(&mut self, id: NodeId, record: Option<T>) {
        let len = self.rows.len();
        match (self.search(id), record) {
            (Ok(row), Some(record)) if self.rows[row].1 != record => self.rows[row].1 = record,
            (Ok(_), Some(_)) | (Err(_), None) => {}
            (Ok(row), None) => {
                (row + 1..len).for_each(|later| self.rows[later - 1] = self.rows[later]);
                self.rows.pop();
            }
            (Err(row), Some(record)) => {
                self.rows.push(Default::default());
                (row..len).rev().for_each(|later| self.rows[later + 1] = self.rows[later]);
                self.rows[row] = (id, record);
            }
        }
    }

    /// Removes the records of any of these ids, which are in creation order. Each later row moves once.
    pub(crate) fn remove_all(&mut self, ids: &[NodeId]) {
        let Some(first) = ids.iter().find_map(|&id| self.search(id).ok()) else { return };
        let mut kept = first;
        for row in first..self.rows.len() {
            if ids.binary_search(&self.rows[row].0).is_err() {
                self.rows[kept] = self.rows[row];
                kept += 1;
            }
        }
        (kept..self.rows.len()).for_each(|_| _ = self.rows.pop());
    }

    /// Visits at least the ids whose records differ in two tables.
    pub(crate) fn for_each_difference(&self, other: &Self, mut visit: impl FnMut(NodeId)) {
        self.rows.for_each_unshared(&other.rows, |row| {
            let rows = [self.rows.get(row), other.rows.get(row)];
            rows.into_iter().flatten().filter(|_| rows[0] != rows[1]).for_each(|&(id, _)| visit(id));
        });
    }

    /// Whether one that was read from a file can be searched.
    pub(crate) fn is_sound(&self) -> bool {
        self.iter().is_sorted_by(|a, b| a.0 < b.0)
    }
}
