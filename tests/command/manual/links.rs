//! Every link within the repository leads to a file, and to a heading if it names one.

use regex_lite::Regex;

use super::page::Page;
use crate::folder::repository_path;

#[test]
fn relative_links_resolve() {
    // Code comes first, so that `kernel[1, 8](a)` is not taken for a link.
    let link = Regex::new(r#"`[^`]*`|\]\(([^)\s]+)\)|src="([^"]+)""#).unwrap();
    let mut count = 0;
    for page in Page::all() {
        let prose = page.prose().collect::<Vec<_>>().join("\n");
        for found in link.captures_iter(&prose) {
            let target = found.get(1).or(found.get(2)).map(|it| it.as_str());
            if let Some(target) = target.filter(|target| !target.contains("://")) {
                assert!(resolves(&page, target), "{}: {target}", page.name);
                count += 1;
            }
        }
    }
    assert!(count >= 50, "only {count} links were found");
}

fn resolves(page: &Page, target: &str) -> bool {
    let (file, heading) = target.split_once('#').unwrap_or((target, ""));
    let name = match page.name.rsplit_once('/') {
        _ if file.is_empty() => page.name.clone(),
        Some((folder, _)) => format!("{folder}/{file}"),
        None => file.to_owned(),
    };
    repository_path(&name).exists()
        && (heading.is_empty() || anchors(&Page::read(&name)).any(|it| it == heading))
}

/// The names that GitHub gives to a page's headings.
fn anchors(page: &Page) -> impl Iterator<Item = String> {
    let headings = page.prose().filter(|line| line.starts_with('#'));
    headings.map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let is_dropped = |letter: char| !letter.is_alphanumeric() && !"-_ ".contains(letter);
        words.replace(is_dropped, "").replace(' ', "-")
    })
}
