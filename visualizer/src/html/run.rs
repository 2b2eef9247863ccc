//! How do many blocks fit in one page? Each is described as the chosen one is, but a field that blocks
//! have in common, such as the source, is stored once. `page/blocks.js` reads this, as `RunData`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{data, embed, hardware, overview};
use crate::{RunShow, Show, Timing};

/// JSON of at most `room` bytes, unless the overview alone is larger.
pub(super) fn describe(show: &RunShow, room: usize) -> String {
    let (footage, chosen) = (show.footage, show.chosen());
    let head = embed(&json!({
        "chosen": [chosen.film.launch, chosen.film.block],
        "opensOnOverview": show.opens_on_overview,
        "withFindings": footage.blocks_with_findings,
        "overview": footage.overview.as_ref().map(|it| overview::describe(show, it)),
    }));
    let whole = |values: &str, blocks: &str| {
        let fields = head.strip_suffix('}').expect("it is an object");
        format!(r#"{fields},"values":[{values}],"blocks":[{blocks}]}}"#)
    };
    let mut store = Store {
        room: room.saturating_sub(whole("", "").len()),
        ..Store::default()
    };
    // A launch's stays are the bulk of its timing, so they are described only once.
    let mut launches: BTreeMap<u64, (Timing, usize)> = BTreeMap::new();
    for film in &footage.films[1..] {
        let block = Show { film, ..chosen };
        if let Some(timing) = show.timings.get(&film.launch) {
            launches.entry(film.launch).or_insert_with(|| {
                let stays = store.add(&hardware::schedule(&block, timing)["stays"]);
                (timing.without_stays(), stays)
            });
        }
        let launch = launches.get(&film.launch);
        let timing = launch.map(|it| &it.0);
        let Value::Object(fields) = data::describe(&Show { timing, ..block }) else {
            unreachable!("a film is described as an object");
        };
        let fields: BTreeMap<_, _> = fields
            .iter()
            .map(|(name, it)| (name, store.add(it)))
            .collect();
        let stays = launch.map(|it| it.1);
        let entry =
            json!({"launch": film.launch, "block": film.block, "fields": fields, "stays": stays});
        if !store.commit(embed(&entry)) {
            break;
        }
    }
    whole(
        &store.values[..store.committed].join(","),
        &store.blocks.join(","),
    )
}

/// For a page with one block and nothing else.
pub(super) fn describe_alone(show: &Show) -> String {
    embed(&json!({
        "chosen": [show.film.launch, show.film.block],
        "opensOnOverview": false,
        "withFindings": [],
        "overview": null,
        "values": [],
        "blocks": [],
    }))
}

/// The blocks so far, and each distinct value of their fields, as JSON.
#[derive(Default)]
struct Store {
    blocks: Vec<String>,
    values: Vec<String>,
    numbers: FxHashMap<String, usize>,
    /// How many of the values those blocks use.
    committed: usize,
    room: usize,
}

impl Store {
    fn add(&mut self, value: &Value) -> usize {
        *self.numbers.entry(embed(value)).or_insert_with_key(|text| {
            self.values.push(text.clone());
            self.values.len() - 1
        })
    }

    /// Keeps a block with the values that were added for it, if there is room for them.
    fn commit(&mut self, block: String) -> bool {
        let added = self.values[self.committed..].iter().chain([&block]);
        let Some(room) = self.room.checked_sub(added.map(|it| it.len() + 1).sum()) else {
            return false;
        };
        (self.room, self.committed) = (room, self.values.len());
        self.blocks.push(block);
        true
    }
}
