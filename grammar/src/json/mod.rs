//! Writes plans as JSON, with Terraform's own field names and meanings.
//!
//! No [unsafe character](is_unsafe) is written as it is, so the output is safe to print on a terminal.

mod text;
mod values;

use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;

use crate::model::tree::MARKED;
use crate::{Action, Mode, Node, OutputChange, Plan, ResourceChange, Sign, Tree};
pub(crate) use text::Json;
pub use text::is_unsafe;

/// Output is handed to the writer in pieces of about this size.
const PIECE_BYTES: usize = 32 << 10;

/// Writes a plan as one object: its unit, changes, drift, outputs and summary.
pub fn write_plan(out: &mut impl Write, plan: &Plan) -> io::Result<()> {
    let mut json = Json::default();
    whole_plan(&mut json, plan, &mut |json| spill(json, out))?;
    out.write_all(json.bytes())
}

/// Writes a plan in the shape of `terraform show -json`.
pub fn write_terraform_plan(out: &mut impl Write, plan: &Plan, terraform_version: Option<&str>) -> io::Result<()> {
    let mut json = Json::default();
    json.raw("{\"format_version\":\"1.2\",");
    if let Some(version) = terraform_version {
        json.raw("\"terraform_version\":").string(version).raw(",");
    }
    plan_members(&mut json, plan, &mut |json| spill(json, out))?;
    json.raw(",\"partial\":").boolean(plan.partial).raw("}");
    out.write_all(json.bytes())
}

/// Writes any other part of a [`Document`](crate::Document), escaped in the same way.
pub fn write_value(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    text::serialize(out, value)
}

pub(crate) const BETWEEN_PLANS: &str = ",\n";

/// Appends what [`write_plan`] writes and a separator, and returns where the plan is.
pub(crate) fn append_plan(json: &mut Json, plan: &Plan) -> Range<usize> {
    let start = json.len();
    // Nothing is written out, so nothing can fail.
    let _ = whole_plan(json, plan, &mut |_| Ok(()));
    let end = json.len();
    json.raw(BETWEEN_PLANS);
    start..end
}

/// Called before each resource.
type Pause<'a> = &'a mut dyn FnMut(&mut Json) -> io::Result<()>;

fn spill(json: &mut Json, out: &mut impl Write) -> io::Result<()> {
    if json.len() > PIECE_BYTES {
        out.write_all(json.bytes())?;
        json.truncate(0);
    }
    Ok(())
}

fn whole_plan(json: &mut Json, plan: &Plan, pause: Pause<'_>) -> io::Result<()> {
    json.raw("{\"unit\":").optional(plan.unit.as_deref()).raw(",");
    plan_members(json, plan, pause)?;
    json.raw(",\"summary\":").numbers(&plan.summary);
    json.raw(",\"partial\":").boolean(plan.partial).raw(",\"no_changes\":").boolean(plan.no_changes).raw("}");
    Ok(())
}

fn plan_members(json: &mut Json, plan: &Plan, pause: Pause<'_>) -> io::Result<()> {
    for (key, changes) in
        [("\"resource_changes\":[", &plan.resource_changes), ("\"resource_drift\":[", &plan.resource_drift)]
    {
        json.raw(key);
        for change in changes {
            pause(json)?;
            resource(json, change);
            json.raw(",");
        }
        json.close(b']').raw(",");
    }
    json.raw("\"output_changes\":{");
    for change in &plan.output_changes {
        output(json, change);
        json.raw(",");
    }
    json.close(b'}');
    Ok(())
}

#[inline(never)]
fn resource(json: &mut Json, change: &ResourceChange) {
    json.raw("{\"address\":").optional(change.address.as_deref());
    match change.mode {
        Some(Mode::Managed) => json.raw(",\"mode\":\"managed\""),
        mode => json.raw(",\"mode\":").optional(mode.map(Mode::as_str)),
    };
    json.raw(",\"type\":").optional(change.resource_type.as_deref()).raw(",\"name\":").optional(change.name.as_deref());
    if change.deposed.is_some() || change.previous_address.is_some() || change.action_reason.is_some() {
        rarer_members(json, change);
    }
    match change.action {
        Some(action) => json.raw(",\"action\":").word(action.as_str()),
        None => json.raw(",\"action\":null"),
    };
    json.raw(",\"lines\":").numbers(&change.lines);
    json.raw(",\"complete\":").boolean(change.complete).raw(",\"change\":{\"actions\":");
    match change.actions() {
        Some(actions) => actions.iter().fold(json.raw("["), |json, action| json.word(action).raw(",")).close(b']'),
        None => json.raw("null"),
    };
    json.raw(",\"replace_paths\":[");
    replace_paths(json, &change.tree);
    json.close(b']');
    match change.importing.as_deref() {
        Some("") => json.raw(",\"importing\":{}"),
        Some(id) => json.raw(",\"importing\":{\"id\":").string(id).raw("}"),
        None => json,
    };
    let exists =
        [change.action != Some(Action::Create), !matches!(change.action, Some(Action::Delete | Action::Forget))];
    values::resource(json, &change.tree, exists);
    json.raw("}}");
}

fn rarer_members(json: &mut Json, change: &ResourceChange) {
    let members = [
        (",\"deposed\":", change.deposed.as_deref()),
        (",\"previous_address\":", change.previous_address.as_deref()),
        (",\"action_reason\":", change.action_reason.map(crate::ActionReason::as_str)),
    ];
    for (key, value) in members {
        if let Some(value) = value {
            json.raw(key).string(value);
        }
    }
}

fn replace_paths(json: &mut Json, tree: &Tree) {
    if tree.holds & MARKED == 0 {
        return;
    }
    let mut paths = tree.marked().map(Node::path).filter(|path| !path.is_empty());
    let Some(first) = paths.next() else { return };
    json.strings(&first).raw(",");
    let mut written = foldhash::HashSet::default();
    for path in paths.filter(|path| *path != first) {
        if !written.contains(&path) {
            json.strings(&path).raw(",");
            written.insert(path);
        }
    }
}

fn output(json: &mut Json, change: &OutputChange) {
    let node = change.node();
    let action = match node.sign() {
        _ if change.successor().is_some() => Action::Update,
        Sign::Add => Action::Create,
        Sign::Remove => Action::Delete,
        Sign::Update => Action::Update,
        Sign::Unchanged => Action::NoOp,
    };
    json.string(node.name().unwrap_or_default()).raw(":{\"actions\":[").word(action.as_str()).raw("]");
    values::output(json, &change.tree, [node, change.successor().unwrap_or(node)]);
    json.close(b'}');
}
