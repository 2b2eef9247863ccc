//! Cuts a Markdown page into its fenced blocks, and those into commands.

use crate::folder::{repository_files, repository_text};

const DEBUGGER_PROMPT: &str = "(tgc) ";

pub struct Page {
    /// The path from the top of the repository.
    pub name: String,
    text: String,
}

pub struct Block<'a> {
    pub line: usize,
    pub language: &'a str,
    pub title: Option<&'a str>,
    pub text: String,
}

pub struct Step {
    pub command: String,
    /// What the page says that it prints.
    pub shown: Option<String>,
}

impl Page {
    pub fn read(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            text: repository_text(name),
        }
    }

    pub fn all() -> Vec<Self> {
        let mut pages = vec![Self::read("README.md"), Self::read("ARCHITECTURE.md")];
        for path in repository_files("docs", "md") {
            let name = path.file_name().unwrap().display();
            pages.push(Self::read(&format!("docs/{name}")));
        }
        pages
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = Vec::new();
        let mut lines = self.text.lines().zip(1..);
        while let Some((opening, line)) = lines.find(|(text, _)| is_fence(text)) {
            let mut words = opening.trim().trim_start_matches('`').split(' ');
            let body = lines.by_ref().take_while(|(text, _)| !is_fence(text));
            blocks.push(Block {
                line,
                language: words.next().unwrap_or_default(),
                title: words.find_map(|word| word.strip_prefix("title=\"")?.strip_suffix('"')),
                text: body.map(|(text, _)| format!("{text}\n")).collect(),
            });
        }
        blocks
    }

    /// The lines outside fenced blocks.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        let mut inside = false;
        self.text.lines().filter(move |line| {
            inside ^= is_fence(line);
            !inside && !is_fence(line)
        })
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

impl Block<'_> {
    pub fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for line in self.text.replace("\\\n", " ").lines() {
            match (self.language, line.strip_prefix("$ ")) {
                ("sh", _) => steps.push(Step {
                    command: line.to_owned(),
                    shown: None,
                }),
                ("console", Some(command)) => steps.push(Step {
                    command: command.to_owned(),
                    shown: Some(String::new()),
                }),
                ("console", None) => {
                    if let Some(shown) = steps.last_mut().and_then(|step| step.shown.as_mut()) {
                        *shown += &format!("{line}\n");
                    }
                }
                _ => {}
            }
        }
        steps
    }
}

impl Step {
    /// What the page shows being typed into the debugger.
    pub fn input(&self) -> String {
        let lines = self.shown.iter().flat_map(|shown| shown.lines());
        let typed = lines.filter_map(|line| line.strip_prefix(DEBUGGER_PROMPT));
        typed.map(|line| format!("{line}\n")).collect()
    }
}
