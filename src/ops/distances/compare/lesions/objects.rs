//! From components to the objects that are matched.
//!
//! An object is a component; or with instances, all the components of one id; or in a dilated reference, all the
//! components in one zone.

use std::ops::Range;

use super::Rules;
use crate::model::distances::lesions::Survey;
use crate::model::distances::overlaps::{Overlap, merged};
use crate::model::labels::components::Component;
use crate::model::sort::sort_by;
use crate::model::{Result, Stage, alloc};

pub struct Object {
    pub row: i64,
    /// Its instance id. Or else its number from 1, by first voxel, among its row's objects in its map.
    pub id: i64,
    /// All its components as one.
    pub whole: Component,
    /// Its part of [`Objects::numbers`].
    numbers: Range<usize>,
}

/// A predicted object and a lesion of the same row that share voxels. With dilation, the lesion's whole zone counts.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// Their positions in [`Objects::sides`].
    pub ends: [usize; 2],
    pub voxels: u64,
}

pub struct Objects {
    /// The prediction's and the reference's, each by row and then id.
    pub sides: [Vec<Object>; 2],
    /// In the order of their ends.
    pub contacts: Vec<Contact>,
    numbers: Vec<i64>,
}

impl Objects {
    /// The numbers of an object's components, ascending.
    pub fn components(&self, object: &Object) -> &[i64] {
        &self.numbers[object.numbers.clone()]
    }
}

/// A component on its way into an object. The derived order is that of the objects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    row: i64,
    /// The same for all members of an object.
    key: i64,
    number: i64,
}

/// `row_of` gives the row of a component's label, if it has one.
pub fn group(stage: Stage, survey: &Survey, rules: &Rules, row_of: impl Fn(i64) -> Option<i64>) -> Result<Objects> {
    let [predicted, referenced] = survey.components.each_ref().map(Vec::len);
    let leaders = Leaders::new(survey)?;
    let mut objects = Objects { sides: Default::default(), contacts: Vec::new(), numbers: Vec::new() };
    // By component number, the position of its object.
    let mut owners = alloc::filled(1 + predicted + referenced, None)?;
    for (side, first_number) in [(0, 1), (1, 1 + predicted as i64)] {
        let components = &survey.components[side];
        let mut members = alloc::collect(components.iter().zip(first_number..).filter_map(|(component, number)| {
            let key = if rules.options.instances { component.label } else { leaders.of_component(number) };
            Some(Member { row: row_of(component.label)?, key, number })
        }))?;
        sort_by(stage.items(side, side + 1, 3), &mut members, Member::cmp)?;
        alloc::reserve(&mut objects.numbers, members.len())?;
        for of_row in members.chunk_by(|a, b| a.row == b.row) {
            for (members, rank) in of_row.chunk_by(|a, b| a.key == b.key).zip(1..) {
                let (mut whole, start) = (Component::empty(0), objects.numbers.len());
                for member in members {
                    whole.absorb(&components[(member.number - first_number) as usize]);
                    owners[member.number as usize] = Some(objects.sides[side].len());
                    objects.numbers.push(member.number);
                }
                let id = if rules.options.instances { members[0].key } else { rank };
                let object = Object { row: members[0].row, id, whole, numbers: start..objects.numbers.len() };
                alloc::push(&mut objects.sides[side], object)?;
            }
        }
    }

    let touching = if rules.dilations > 0 { &leaders.reached } else { &survey.overlaps };
    let between_objects = touching.iter().filter_map(|&Overlap { labels, count }| {
        let (pred, lesion) = (owners[labels[0] as usize]?, owners[labels[1] as usize]?);
        let is_one_row = objects.sides[0][pred].row == objects.sides[1][lesion].row;
        is_one_row.then_some(Overlap { labels: [pred as i64, lesion as i64], count })
    });
    let contacts = merged(stage.items(2, 3, 3), alloc::collect(between_objects)?)?.into_iter();
    objects.contacts =
        alloc::collect(contacts.map(|pair| Contact { ends: pair.labels.map(|end| end as usize), voxels: pair.count }))?;
    Ok(objects)
}

/// The first of the reference's components in a zone leads it, and stands for it.
struct Leaders {
    /// Each of the reference's components that is in a zone, ascending, with its leader.
    led: Vec<[i64; 2]>,
    /// Of each predicted component with the zones that it enters, as their leaders.
    reached: Vec<Overlap>,
}

impl Leaders {
    fn new(survey: &Survey) -> Result<Self> {
        let last_predicted = survey.components[0].len() as i64;
        let (pred, reference) =
            survey.zones.split_at(survey.zones.partition_point(|in_zone| in_zone.labels[0] <= last_predicted));
        // Each zone holds a component of the reference, so there are no more zones than those.
        let mut by_zone = alloc::zeroed::<i64>(1 + reference.len())?;
        for &Overlap { labels: [number, zone], .. } in reference.iter().rev() {
            by_zone[zone as usize] = number;
        }
        let with_leader = |in_zone: &Overlap| [in_zone.labels[0], by_zone[in_zone.labels[1] as usize]];
        Ok(Self {
            led: alloc::collect(reference.iter().map(with_leader))?,
            reached: alloc::collect(pred.iter().map(|in_zone| Overlap { labels: with_leader(in_zone), ..*in_zone }))?,
        })
    }

    /// Any other component leads itself.
    fn of_component(&self, number: i64) -> i64 {
        self.led.binary_search_by_key(&number, |entry| entry[0]).map_or(number, |found| self.led[found][1])
    }
}
