//! Whole resources that are exactly as Terraform printed them. This is the road that most of a plan takes.

use super::{Draft, Form, Gap, Proof, Role};
use crate::context::era;
use crate::read::findings::Findings;
use crate::read::reader::Reader;
use crate::syntax::printed::heading;
use crate::{Line, Mode, ResourceChange};

impl Reader {
    /// Takes lines from the start of `text`, until one needs the grammar or `findings` need attention. Returns the
    /// rest, and counts the lines in `number`.
    pub fn printed_lines<'a>(&mut self, mut text: &'a str, number: &mut usize, findings: &mut Findings) -> &'a str {
        if self.unfinished.is_some() || self.diagnostic.is_some() {
            return text;
        }
        loop {
            if self.draft.is_none() {
                while let Some(rest) = text.strip_prefix('\n') {
                    (text, *number, self.after_blank) = (rest, *number + 1, true);
                }
                let Some(rest) = self.printed_heading(text, number) else { return text };
                text = rest;
            }
            let Some(draft) = self.draft.as_mut().filter(|draft| draft.is_undamaged()) else { return text };
            let run = self.tree.printed_lines(text, number);
            if run.rest.len() < text.len() {
                (draft.change.lines[1], self.after_blank, text) = (*number, false, run.rest);
            }
            if run.has_hidden_count {
                findings.context.date(era::HIDDEN_COUNTS);
            }
            let is_last = draft.change.opening.is_some() && self.tree.is_whole();
            let Some(rest) = text.strip_prefix("    }\n").filter(|_| is_last) else { return text };
            (text, *number, self.after_blank) = (rest, *number + 1, false);
            self.keep(Line { number: *number, text: "    }" }, findings);
            self.close_resource(findings);
            if findings.need_attention() || self.is_idle() {
                return text;
            }
        }
    }

    /// Takes one such line of an undamaged resource, which was cut out of its wrapper.
    #[inline(always)]
    pub(in crate::read) fn printed_line(&mut self, line: Line<'_>, findings: &mut Findings) -> bool {
        let Some(draft) = &mut self.draft else { return false };
        let Some(run) = self.tree.printed_line_alone(line) else { return false };
        (draft.change.lines[1], self.after_blank) = (line.number, false);
        if run.has_hidden_count {
            findings.context.date(era::HIDDEN_COUNTS);
        }
        true
    }

    #[inline(always)]
    fn printed_heading<'a>(&mut self, text: &'a str, number: &mut usize) -> Option<&'a str> {
        let (rest, heading) = heading(text)?;
        let lines = [*number + 1, *number + 2];
        lines.into_iter().zip(heading.lines).for_each(|(number, text)| self.tree.line(Line { number, text }));
        let change = ResourceChange {
            address: Some(heading.address.to_owned()),
            mode: Some(Mode::Managed),
            resource_type: Some(heading.resource_type.to_owned()),
            name: Some(heading.name.to_owned()),
            action: Some(heading.symbol.0),
            replace_order: heading.symbol.1,
            lines,
            header: Some(0),
            opening: Some(1),
            ..ResourceChange::default()
        };
        self.draft =
            Some(Draft { change, form: Form::Nested, role: Role::Planned, proof: Proof::Certain, gap: Gap::None });
        self.previous.text.clear();
        (*number, self.prose_run, self.after_progress, self.after_blank) = (lines[1], 0, false, false);
        Some(rest)
    }
}
