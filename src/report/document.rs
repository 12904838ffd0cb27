//! The output of `parse`: the whole document as it streams by, or one plan of it.

use std::io::{self, BufWriter, Seek, Write};
use std::num::NonZeroUsize;

use anyhow::bail;
use tempfile::SpooledTempFile;
use tftriage_grammar::{Context, Diagnostic, Plan, PlanForm, Sink, SourceLine, json};

/// The JSON Schema of the document. It is written by hand, as the JSON is, and `.ci/checks/schemas` compares the two.
pub const SCHEMA: &str = include_str!("document.schema.json");

/// Where diagnostics wait, since they are printed after the plans.
#[derive(Clone, Copy)]
pub enum Spool {
    /// In a temporary file once they are many.
    OverflowToFile,
    /// For inputs of bounded size that must not be stored.
    Memory,
}

/// Writes the document of what `parse` sends to the sink that it is given.
pub fn write_document<W: Write>(
    out: W,
    spool: Spool,
    parse: impl FnOnce(DocumentWriter<W>) -> anyhow::Result<DocumentWriter<W>>,
) -> anyhow::Result<Context> {
    let mut writer = parse(DocumentWriter::new(out, spool))?;
    writer.finish()?;
    Ok(writer.context)
}

/// Writes each plan as soon as it comes, so memory does not grow with the input.
pub struct DocumentWriter<W> {
    out: W,
    plans: usize,
    diagnostics: usize,
    spool: BufWriter<SpooledTempFile>,
    unparsed: Vec<SourceLine>,
    context: Context,
    /// A sink cannot fail, so the first failure waits for the end, and nothing is written after it.
    failure: Option<io::Error>,
}

impl<W: Write> Sink for DocumentWriter<W> {
    fn plan(&mut self, plan: Plan) {
        self.write_plan(|out| json::write_plan(out, &plan));
    }

    fn plan_form(&self) -> PlanForm {
        PlanForm::Json
    }

    fn plan_json(&mut self, json: &[u8]) {
        self.write_plan(|out| out.write_all(json));
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        self.attempt(|writer| {
            writeln!(writer.spool, "{}", if writer.diagnostics == 0 { "" } else { "," })?;
            json::write_value(&mut writer.spool, &diagnostic)
        });
        self.diagnostics += 1;
    }

    fn unparsed(&mut self, line: SourceLine) {
        self.unparsed.push(line);
    }

    fn context(&mut self, context: Context) {
        self.context = context;
    }
}

impl<W: Write> DocumentWriter<W> {
    /// Written with the first plan, so that an input that cannot be read leaves no output.
    const START: &str = "{\"format_version\":\"1\",\"plans\":[";

    fn new(out: W, spool: Spool) -> Self {
        let spool = BufWriter::new(SpooledTempFile::new(match spool {
            Spool::OverflowToFile => 16 << 20,
            Spool::Memory => usize::MAX,
        }));
        Self { out, plans: 0, diagnostics: 0, spool, unparsed: Vec::new(), context: Context::default(), failure: None }
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(self).err();
        }
    }

    fn write_plan(&mut self, write: impl FnOnce(&mut W) -> io::Result<()>) {
        self.attempt(|writer| {
            writeln!(writer.out, "{}", if writer.plans == 0 { Self::START } else { "," })?;
            write(&mut writer.out)
        });
        self.plans += 1;
    }

    fn finish(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)?;
        let (out, context) = (&mut self.out, &self.context);
        write!(out, "{}],\n\"diagnostics\":[", if self.plans == 0 { Self::START } else { "" })?;
        self.spool.rewind()?;
        io::copy(self.spool.get_mut(), out)?;
        out.write_all(b"],\n\"unparsed\":")?;
        json::write_value(out, &self.unparsed)?;
        out.write_all(b",\n\"versions\":")?;
        json::write_value(out, &context.versions)?;
        out.write_all(b",\n\"log\":")?;
        json::write_value(out, &context.log)?;
        out.write_all(b",\"limits\":")?;
        json::write_value(out, &context.limits)?;
        out.write_all(b"}\n")
    }
}

/// Keeps the one plan that was asked for.
pub struct PlanChooser {
    wanted: Option<NonZeroUsize>,
    chosen: Option<Plan>,
    plans: usize,
    /// A few words on each of the first plans, to choose by.
    menu: Vec<String>,
    context: Context,
}

impl PlanChooser {
    /// Chooses the plan with this number, or with `None` the only one.
    pub fn new(wanted: Option<NonZeroUsize>) -> Self {
        Self { wanted, chosen: None, plans: 0, menu: Vec::new(), context: Context::default() }
    }

    /// The plan, or an error that says what `source` holds instead.
    pub fn finish(self, source: &str) -> anyhow::Result<(Plan, Context)> {
        let (plans, menu) = (self.plans, self.menu.join("; "));
        match (self.chosen, self.wanted) {
            _ if plans == 0 => bail!("{source} holds no plan"),
            (_, None) if plans > 1 => bail!("{source} holds {plans} plans; choose one with --plan N ({menu})"),
            (Some(plan), _) => Ok((plan, self.context)),
            (None, _) => bail!("{source} has no such plan; --plan goes up to {plans} ({menu})"),
        }
    }
}

impl Sink for PlanChooser {
    fn plan(&mut self, plan: Plan) {
        const LONGEST_MENU: usize = 10;
        self.plans += 1;
        if self.plans <= LONGEST_MENU {
            let unit = plan.unit.as_ref().map(|unit| format!(" in {unit}")).unwrap_or_default();
            let changes = plan.resource_changes.len();
            self.menu.push(format!("{}: {changes} change{}{unit}", self.plans, if changes == 1 { "" } else { "s" }));
        }
        if self.plans == self.wanted.map_or(1, NonZeroUsize::get) {
            self.chosen = Some(plan);
        }
    }

    fn diagnostic(&mut self, _diagnostic: Diagnostic) {}

    fn context(&mut self, context: Context) {
        self.context = context;
    }
}
