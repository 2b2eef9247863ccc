//! Which files may mention a definition? An import reads only its own folder, so those beside the
//! document. One that is not open is read now, since an editor need not tell of its changes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tgc_driver::FileKind;
use tgc_simulator::Focus;

use crate::neighbours::{self, EXTENSIONS, Neighbours};
use crate::revision::{Locks, Revision};
use crate::text::Text;

/// A new revision of each other source in the folder of `path` that may hold one of the names.
pub(crate) fn beside(
    path: &Path,
    names: &[String],
    mut open: HashMap<PathBuf, Arc<Text>>,
) -> Vec<Arc<Revision>> {
    // Outside ASCII, one name has several spellings.
    let may_mention = |text: &Text| {
        let text = text.file.text();
        !text.is_ascii() || names.iter().any(|name| text.contains(name))
    };
    let is_other_source = |other: &Path| {
        let extension = other.extension().unwrap_or_default();
        other != path
            && other.parent() == path.parent()
            && EXTENSIONS.iter().any(|it| extension == *it)
    };
    let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok());
    let on_disk = entries.into_iter().flatten().flatten().map(|it| it.path());
    let closed: Vec<_> = on_disk
        .filter(|other| is_other_source(other) && !open.contains_key(other) && other.is_file())
        .filter_map(|other| {
            let text = neighbours::load(&other, &other.file_name()?.to_string_lossy()).ok()?;
            may_mention(&text).then_some((other, text))
        })
        .collect();
    open.extend(closed);

    let revise = |(other, text): (&PathBuf, &Arc<Text>)| {
        Arc::new(Revision::new(
            text.clone(),
            0,
            FileKind::Source,
            Focus::default(),
            Neighbours::new(Some(other), open.clone()),
            Locks::default(),
        ))
    };
    let mut others: Vec<_> = open.iter().collect();
    others.retain(|(other, text)| is_other_source(other) && may_mention(text));
    others.sort_by_key(|&(other, _)| other);
    others.into_iter().map(revise).collect()
}
