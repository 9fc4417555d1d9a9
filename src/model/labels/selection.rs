//! Which labels an operation is about.

use crate::model::{Result, Role, Table, alloc};
use crate::{ensure, error};

/// The union of some labels, which is measured as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub(crate) name: Option<String>,
    pub(crate) labels: Vec<i64>,
}

impl Region {
    /// `name` fills the column `region` of a result.
    pub fn new(name: impl Into<String>, labels: impl Into<Vec<i64>>) -> Self {
        Self { name: Some(name.into()), labels: labels.into() }
    }
}

/// One row of a result: the union of some labels, or of some channels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The label, or the position of a region.
    pub id: i64,
    /// Ascending and distinct.
    pub sources: Vec<i64>,
}

/// The voxels that hold `label`, or with `others` all the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask {
    pub label: i64,
    pub others: bool,
}

impl Mask {
    pub fn complement(self) -> Self {
        Self { others: !self.others, ..self }
    }
}

/// Every operation on a label map gets one from its options, with the parts that those offer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    /// With neither these nor regions, an operation takes the labels that it finds.
    pub ids: Option<&'a [i64]>,
    pub regions: Option<&'a [Region]>,
    /// A label whose voxels count for nothing.
    pub ignore: Option<i64>,
    /// More such labels, where an operation takes several.
    pub ignore_labels: &'a [i64],
}

impl<'a> Selection<'a> {
    /// The chosen rows in order, or `None` if they follow from the voxels.
    pub fn rows(&self) -> Result<Option<Vec<Row>>> {
        match (self.ids, self.regions) {
            (Some(_), Some(_)) => Err(error!(Argument, "labels and regions cannot both be given")),
            (Some(ids), None) => {
                ensure_distinct("labels", ids)?;
                alloc::try_collect(ids.iter().map(|&id| Row::of(id, &[id]))).map(Some)
            }
            (None, Some(regions)) => {
                alloc::try_collect(regions.iter().zip(0..).map(|(region, id)| Row::of(id, &region.labels))).map(Some)
            }
            (None, None) => Ok(None),
        }
    }

    /// All the labels that count for nothing, ascending and distinct.
    pub fn ignored(&self) -> Result<Vec<i64>> {
        ascending(self.ignore_labels.iter().copied().chain(self.ignore))
    }

    /// As [`Self::rows`], where a label is the number of one of `channels`. By default each has a row, unless it is ignored.
    pub fn channel_rows(&self, channels: usize) -> Result<Vec<Row>> {
        let (chosen, ignored) = (self.rows()?, self.ignored()?);
        let sources = chosen.iter().flatten().flat_map(|row| &row.sources).map(|&source| ("labels", source));
        for (name, channel) in sources.chain(ignored.iter().map(|&channel| ("ignore", channel))) {
            let exists = (0..channels as i64).contains(&channel);
            ensure!(exists, Argument, "{name} names channel {channel}, but there are {channels}");
        }
        let kept = (0..channels as i64).filter(|channel| !ignored.contains(channel));
        chosen.map_or_else(|| alloc::try_collect(kept.map(|channel| Row::of(channel, &[channel]))), Ok)
    }

    /// By [`Row::id`], if the rows are regions that have names.
    pub fn region_names(&self) -> Option<Vec<&'a str>> {
        self.regions?.iter().map(|region| region.name.as_deref()).collect()
    }

    /// Adds the columns that say which row is which, from each [`Row::id`].
    pub fn add_keys(&self, table: &mut Table, ids: impl Iterator<Item = i64> + Clone) -> Result<()> {
        table.add_ints("label", if self.regions.is_some() { Role::Index } else { Role::Key }, ids.clone())?;
        self.region_names()
            .map_or(Ok(()), |names| table.add_text("region", Role::Key, ids.map(|id| names[id as usize])))
    }

    /// For an operation on one mask: the one label that is chosen, or else every voxel that is not 0.
    pub fn mask(&self) -> Result<Mask> {
        match *self {
            Self { ids: None, regions: None, ignore: None, ignore_labels: [] } => Ok(Mask { label: 0, others: true }),
            Self { ids: Some(&[label]), regions: None, ignore: None, ignore_labels: [] } => {
                Ok(Mask { label, others: false })
            }
            _ => Err(error!(Argument, "a mask is one label, or all labels but 0")),
        }
    }
}

impl Row {
    fn of(id: i64, sources: &[i64]) -> Result<Self> {
        ensure!(!sources.is_empty(), Argument, "region {id} has no labels");
        Ok(Self { id, sources: ascending(sources.iter().copied())? })
    }
}

/// Each of `ids` once.
pub fn ascending(ids: impl Iterator<Item = i64>) -> Result<Vec<i64>> {
    let mut ids = alloc::collect(ids)?;
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

pub fn ensure_distinct(name: &str, ids: &[i64]) -> Result<()> {
    let mut sorted = alloc::copied(ids)?;
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(error!(Argument, "{name} lists {} twice", pair[0])),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(id: i64, sources: &[i64]) -> Row {
        Row { id, sources: sources.to_vec() }
    }

    #[test]
    fn rows_keep_the_order_that_was_asked_for() {
        let by_id = Selection { ids: Some(&[5, 0, -2]), ..Selection::default() };
        assert_eq!(by_id.rows().unwrap().unwrap(), [row(5, &[5]), row(0, &[0]), row(-2, &[-2])]);
        let regions = [Region::new("whole", [4, 1, 2, 1]), Region::new("core", [4])];
        let by_region = Selection { regions: Some(&regions), ..Selection::default() };
        assert_eq!(by_region.rows().unwrap().unwrap(), [row(0, &[1, 2, 4]), row(1, &[4])]);
        assert_eq!(by_region.region_names().unwrap(), ["whole", "core"]);
        assert_eq!(Selection::default().rows().unwrap(), None);
    }

    #[test]
    fn an_ignored_channel_has_no_row() {
        let selection = Selection { ignore: Some(1), ..Selection::default() };
        assert_eq!(selection.channel_rows(3).unwrap(), [row(0, &[0]), row(2, &[2])]);
        assert!(selection.channel_rows(1).unwrap_err().to_string().contains("ignore names channel 1"));
    }

    #[test]
    fn an_ambiguous_selection_is_refused() {
        let regions = [Region::new("none", [])];
        let refusal = |ids, regions| Selection { ids, regions, ..Selection::default() }.rows().unwrap_err().to_string();
        assert!(refusal(Some(&[3, 1, 3]), None).contains("lists 3 twice"));
        assert!(refusal(None, Some(&regions)).contains("region 0 has no labels"));
        assert!(refusal(Some(&[1]), Some(&regions)).contains("cannot both"));
    }
}
