//! How is each word coloured? A register is divergent where the run saw threads disagree on it.

use std::collections::HashMap;

use itertools::{Itertools, chain};
use tgc_assembler::outline::{Line, Namespace, Role, Term};
use tgc_simulator::{Site, Visit};

use super::{Assembly, block_for, definitions, kind_of};
use crate::answers::{Kind, Token};
use crate::run::Run;

impl Assembly {
    pub fn tokens(&self, run: Option<&Run>) -> Vec<Token> {
        let sections: HashMap<&str, Kind> = definitions(&self.lines, Namespace::Section)
            .map(|(line, name)| (self.word(name), kind_of(Namespace::Section, line)))
            .collect();
        let mut tokens = Vec::new();
        for line in &self.lines {
            let block = run.and_then(|run| block_for(line, run));
            let site = block.and_then(|block| block.scene.site(line.address));
            let others = chain(&line.labels, &line.head).map(|term| (None, term));
            let operands = (0..).map(Some).zip(&line.arguments);
            for (operand, term) in others.chain(operands) {
                let Some(kind) = self.token_kind(line, term, &sections) else {
                    continue;
                };
                tokens.push(Token {
                    span: self.span(term.range.clone()),
                    kind,
                    is_definition: matches!(term.role, Role::Definition(_)),
                    is_built_in: false,
                    is_divergent: site
                        .zip(operand)
                        .is_some_and(|(site, it)| differs(site, it)),
                });
            }
        }
        tokens
    }

    fn token_kind(&self, line: &Line, term: &Term, sections: &HashMap<&str, Kind>) -> Option<Kind> {
        match term.role {
            Role::Mnemonic(..) | Role::Intrinsic(..) => Some(Kind::Mnemonic),
            Role::Directive(_) => Some(Kind::Directive),
            Role::Register(_) | Role::Slot(_) => Some(Kind::Register),
            Role::Use(Namespace::Section) => sections.get(self.word(term)).copied(),
            Role::Definition(namespace) | Role::Use(namespace) => Some(kind_of(namespace, line)),
            _ => None,
        }
    }
}

fn differs(site: &Site, operand: usize) -> bool {
    let values = |visit: &Visit| visit.bits(operand);
    let mut recorded = site.first.iter().chain(&site.last).filter_map(values);
    recorded.any(|values| !values.iter().all_equal())
}
