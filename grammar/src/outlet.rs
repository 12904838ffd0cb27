//! Hands findings to the sink, except those that the input only repeats.

use crate::context::ContextBuilder;
use crate::json::BETWEEN_PLANS;
use crate::read::{Finding, Findings, fingerprint};
use crate::{Limit, PlanForm, Sink, limits};

pub struct Outlet<S> {
    sink: S,
    seen: foldhash::HashSet<u64>,
    unparsed_lines: usize,
}

impl<S: Sink> Outlet<S> {
    pub fn new(sink: S) -> Self {
        Self { sink, seen: foldhash::HashSet::default(), unparsed_lines: 0 }
    }

    pub fn plan_form(&self) -> PlanForm {
        self.sink.plan_form()
    }

    pub fn deliver(&mut self, findings: &mut Findings) {
        // Written plans that stand side by side are handed over in one piece, which a writer need not copy.
        let mut run = 0..0;
        for finding in findings.ready.drain(..) {
            let goes_on =
                matches!(&finding, Finding::WrittenPlan { bytes, .. } if bytes.start == run.end + BETWEEN_PLANS.len());
            if !goes_on && !run.is_empty() {
                self.sink.plan_json(&findings.written.bytes()[std::mem::take(&mut run)]);
            }
            match finding {
                Finding::Plan { plan, contents } if self.is_new(contents) => self.sink.plan(plan),
                Finding::WrittenPlan { bytes, contents } if self.is_new(contents) => {
                    run = if run.is_empty() { bytes } else { run.start..bytes.end };
                }
                Finding::Plan { .. } | Finding::WrittenPlan { .. } => {}
                Finding::Diagnostic { diagnostic, contents, may_repeat } => {
                    let is_new_in_unit = self.is_new(fingerprint((contents, &diagnostic.unit)));
                    // A wrapper's closing report repeats its units' errors without their labels.
                    let is_new = self.is_new(contents) || (is_new_in_unit && diagnostic.unit.is_some());
                    if is_new || !may_repeat {
                        self.sink.diagnostic(*diagnostic);
                    }
                }
                Finding::Unparsed(line) if self.unparsed_lines < limits::UNPARSED_LINES => {
                    self.unparsed_lines += 1;
                    self.sink.unparsed(line);
                }
                Finding::Unparsed(line) => findings.context.limit(Limit::UnparsedLines, line.number),
            }
        }
        if !run.is_empty() {
            self.sink.plan_json(&findings.written.bytes()[run]);
        }
    }

    pub fn finish(mut self, context: ContextBuilder) -> S {
        self.sink.context(context.finish());
        self.sink
    }

    fn is_new(&mut self, contents: u64) -> bool {
        if self.seen.len() >= limits::REMEMBERED {
            self.seen.clear();
        }
        self.seen.insert(contents)
    }
}
