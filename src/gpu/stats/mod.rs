//! Statistics on a GPU.
//!
//! The image stays where it is. Each set of voxels, be it a label, the foreground or a box, becomes a list of
//! [`params::Entry`], and the kernels read the image through those lists. The host waits once to learn the lengths of
//! the labels' lists, and once for the figures of each channel.

mod lists;
mod measure;
mod params;
pub mod shapes;
mod tally;
mod values;
mod voxels;

use std::ops::Range;

use self::lists::Lists;
use self::measure::Set;
use self::params::{Location, Shape, Values};
use self::tally::Source;
use self::voxels::Room;
use super::{Buffer, Session};
use crate::model::stats::{self, Bins, Extras, Measured, Overview, Region, Survey, Tally};
use crate::model::{Progress, Result, View, alloc};

pub struct Engine<'a> {
    session: &'a Session<'a>,
    progress: &'a Progress<'a>,
    /// Both views are on the device, with their spatial axes permuted by `order`.
    image: View<'a>,
    labels: Option<View<'a>>,
    order: [usize; 3],
    shape: Shape,
    room: Room<'a>,
    lists: Lists<'a>,
    /// On the device, until they come back with the first channel's figures.
    locating: Option<Buffer<'a, Location>>,
    locations: Vec<Location>,
}

impl<'a> Engine<'a> {
    pub fn new(
        session: &'a Session<'a>,
        progress: &'a Progress<'a>,
        image: View<'a>,
        labels: Option<View<'a>>,
    ) -> Result<Self> {
        let (image, labels, order) = stats::along_memory(image, labels);
        let shape = Shape::of(&image.index(0, 0))?;
        let (room, lists) = (Room::new(session), Lists::empty(session)?);
        Ok(Self { session, progress, image, labels, order, shape, room, lists, locating: None, locations: Vec::new() })
    }

    fn values(&mut self, channel: usize) -> Result<Values> {
        self.room.dense(&self.image.index(0, channel)).map(Values::new)
    }
}

impl stats::Engine for Engine<'_> {
    fn stage(&mut self, from: f64, _to: f64) -> Result<()> {
        self.progress.report(from)
    }

    fn survey(&mut self, ignore: Option<i64>, histograms: &[Option<Bins>]) -> Result<Survey> {
        let session = self.session;
        let words = |bins: &Option<Bins>| tally::words(bins.as_ref());
        let (boxes, counts) = (session.zeroed(histograms.len())?, session.zeroed(histograms.iter().map(words).sum())?);
        let mut first = 0;
        for (channel, bins) in histograms.iter().enumerate() {
            let source = Source::Whole { shape: self.shape, positive: boxes.slice(channel..channel + 1) };
            let counts = counts.slice(first..first + words(bins));
            tally::start(session, self.values(channel)?, source, bins.as_ref(), counts)?;
            first += counts.len();
        }
        let (boxes, counts) = match &self.labels {
            Some(labels) => {
                let found;
                (self.lists, found) = Lists::new(session, labels, ignore, (&boxes, &counts))?;
                self.locating = Some(self.lists.locate(session, self.shape)?);
                found
            }
            None => session.download((&boxes, &counts))?,
        };
        let mut rest = &counts[..];
        let channels = histograms.iter().zip(boxes).map(|(bins, reach)| {
            let own;
            (own, rest) = rest.split_at(words(bins));
            Ok(Overview { positive: reach.bounds().unpermuted(self.order), histogram: tally::finish(own)?.counts })
        });
        Ok(Survey { labels: alloc::copied(self.lists.ids())?, channels: alloc::try_collect(channels)? })
    }

    fn measure(&mut self, channel: usize, extras: &Extras, percentiles: &[f64]) -> Result<Measured> {
        let (session, values) = (self.session, self.values(channel)?);
        let ranges = extras.crop.map(|bounds| self.order.map(|axis| bounds.range(axis)));
        let crop = ranges.map(|ranges| voxels::list_box(session, self.shape, &ranges)).transpose()?;
        let mut sets = alloc::with_capacity(self.lists.ids().len() + 2)?;
        sets.extend((0..self.lists.ids().len()).map(|label| self.lists.set(label..label + 1)));
        sets.extend(extras.foreground.clone().map(|labels| self.lists.set(labels).foreground()));
        sets.extend(crop.as_ref().map(|(entries, voxels)| Set::boxed(entries.into(), *voxels)));

        let locating = self.locating.take().map_or_else(|| session.uninit(0), Ok)?;
        let (measured, locations) = measure::measure(session, values, &sets, percentiles, &locating)?;
        if !locating.is_empty() {
            self.locations = locations;
        }
        Ok(measured)
    }

    fn tally(&mut self, channel: usize, labels: Range<usize>, bins: &Bins) -> Result<Tally> {
        let (values, counts) = (self.values(channel)?, self.session.zeroed(tally::words(Some(bins)))?);
        let source = Source::Listed(self.lists.set(labels).entries);
        tally::start(self.session, values, source, Some(bins), (&counts).into())?;
        tally::finish(&self.session.download(&counts)?)
    }

    fn take_regions(&mut self) -> Result<Vec<Region>> {
        alloc::collect(self.lists.ids().iter().zip(&self.locations).enumerate().map(|(place, (&label, location))| {
            let count = self.lists.set(place..place + 1).voxels;
            Region { label, count, sums: location.sums, bounds: location.reach.bounds() }.unpermuted(self.order)
        }))
    }
}
