//! Terraform's own JSON: the `-json` stream, `show -json` and `version -json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::draft::set_address;
use super::findings::Findings;
use super::reader::Reader;
use crate::build::JsonChange;
use crate::syntax::landmark::{self, Landmark};
use crate::syntax::text::clip;
use crate::{Action, ActionReason, Diagnostic, Limit, Line, ReplaceOrder, ResourceChange, Severity, Summary, limits};

/// The members of any of the three that are read. A plan's changes stay text until their turn, to bound memory.
#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "@message")]
    message: Option<String>,
    #[serde(rename = "@timestamp")]
    timestamp: Option<&'a str>,
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    change: Option<Json>,
    changes: Option<Json>,
    diagnostic: Option<Json>,
    terraform_version: Option<&'a str>,
    provider_selections: Option<BTreeMap<String, String>>,
    planned_values: Option<serde::de::IgnoredAny>,
    errored: Option<bool>,
    #[serde(borrow)]
    resource_changes: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    resource_drift: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    output_changes: Option<BTreeMap<String, &'a RawValue>>,
}

#[derive(Deserialize)]
struct JsonResource {
    address: Option<String>,
    previous_address: Option<String>,
    deposed: Option<String>,
    action_reason: Option<String>,
    change: JsonChange,
}

impl Reader {
    /// Reads a line that is one JSON object. Returns whether it was Terraform's.
    pub fn record(&mut self, line: Line<'_>, findings: &mut Findings) -> bool {
        let Ok(record) = serde_json::from_str::<Record<'_>>(line.text) else { return false };
        let is_plan = record.resource_changes.is_some() || record.planned_values.is_some();
        if record.message.is_none() && record.terraform_version.is_none() && !is_plan {
            return false;
        }
        self.boundary(findings);
        if let Some(version) = record.terraform_version {
            findings.context.exact_versions(version, record.provider_selections.iter().flatten());
        }
        if let Some(stamp) = record.timestamp {
            findings.context.stamp(stamp);
        }
        match &record.message {
            Some(message) => self.event(Line { text: message, ..line }, &record, findings),
            None if is_plan => self.json_plan(&record, line.number, findings),
            None => {}
        }
        true
    }

    fn event(&mut self, message: Line<'_>, record: &Record<'_>, findings: &mut Findings) {
        match (record.kind, &record.change, &record.changes, &record.diagnostic) {
            (Some("planned_change"), Some(change), ..) => {
                let change = self.streamed_change(message, change);
                self.plan.change(change, findings);
            }
            (Some("resource_drift"), Some(change), ..) => {
                let change = self.streamed_change(message, change);
                self.plan.drift(change, findings);
            }
            (Some("change_summary"), _, Some(counts), _) if message.text.starts_with("Plan:") => {
                let count = |name: &str| counts[name].as_u64().and_then(|count| u32::try_from(count).ok());
                let [add, change, destroy] = ["add", "change", "remove"].map(|name| count(name).unwrap_or(0));
                let [import, forget] = ["import", "forget"].map(|name| count(name).filter(|&count| count > 0));
                self.plan.landmark(Landmark::Summary(Summary { add, change, destroy, import, forget }), findings);
                self.plan.close();
            }
            (Some("diagnostic"), .., Some(diagnostic)) => {
                let diagnostic = streamed_diagnostic(message, diagnostic);
                let may_repeat = findings.is_copy || diagnostic.address.is_some();
                self.report(diagnostic, may_repeat, findings);
            }
            _ => match landmark::progress(message.text) {
                Ok((_, (address, progress))) => self.in_flight.progress(address, progress),
                Err(_) => findings.context.versions_in_log(message),
            },
        }
    }

    fn streamed_change(&mut self, message: Line<'_>, json: &Json) -> ResourceChange {
        self.tree.line(message);
        let mut change = self.json_change(message.number, json["resource"]["addr"].as_str(), json["reason"].as_str());
        change.previous_address = json["previous_resource"]["addr"].as_str().map(str::to_owned);
        change.importing = import_id(json.get("importing"));
        change.action = match json["action"].as_str() {
            Some("replace") => Some(Action::Replace),
            Some("remove") => Some(Action::Forget),
            Some("noop" | "move" | "import") => Some(Action::NoOp),
            word => word.and_then(|word| action(&[word])).map(|(action, _)| action),
        };
        change
    }

    fn json_plan(&mut self, record: &Record<'_>, number: usize, findings: &mut Findings) {
        let banner = if record.errored == Some(true) { Landmark::ActionsBeforeFailure } else { Landmark::Actions };
        self.plan.finish(findings);
        self.plan.landmark(banner, findings);
        for json in record.resource_drift.iter().flatten() {
            if let Some(change) = self.json_resource(json, number, findings) {
                self.plan.drift(change, findings);
            }
        }
        for json in record.resource_changes.iter().flatten() {
            if let Some(change) = self.json_resource(json, number, findings) {
                self.plan.change(change, findings);
            }
            if findings.held_bytes > limits::PLAN_BYTES {
                self.plan.release(number, findings);
            }
        }
        for (name, json) in record.output_changes.iter().flatten() {
            let change = serde_json::from_str::<JsonChange>(json.get()).unwrap_or_default();
            if change.actions.as_ref().is_some_and(|actions| actions != &["no-op"]) {
                self.tree.json_output(name, &change, number);
            }
        }
        if self.tree.has_nodes() {
            self.plan.outputs(self.tree.finish(None), findings);
        }
        if self.plan.is_empty() {
            self.plan.landmark(Landmark::NoChanges, findings);
        }
        self.plan.finish(findings);
    }

    /// `None` for a resource that nothing happens to.
    fn json_resource(&mut self, json: &RawValue, number: usize, findings: &mut Findings) -> Option<ResourceChange> {
        let unparsed = |_| findings.unparsed(Line { number, text: json.get() });
        let resource: JsonResource = serde_json::from_str(json.get()).map_err(unparsed).ok()?;
        let steps: Vec<&str> = resource.change.actions.iter().flatten().map(String::as_str).collect();
        let importing = import_id(resource.change.importing.as_ref());
        if steps == ["no-op"] && resource.previous_address.is_none() && importing.is_none() {
            return None;
        }
        self.tree.line(Line {
            number,
            text: &format!("# {}: {}", resource.address.as_deref().unwrap_or_default(), steps.join(", ")),
        });
        self.tree.json_resource(&resource.change, number);
        let is_cut = self.tree.bytes() > limits::RESOURCE_BYTES;
        if is_cut {
            findings.context.limit(Limit::ResourceSize, number);
        }
        let mut change = self.json_change(number, resource.address.as_deref(), resource.action_reason.as_deref());
        (change.action, change.replace_order) =
            action(&steps).map_or((None, None), |(action, order)| (Some(action), order));
        (change.previous_address, change.deposed, change.importing) =
            (resource.previous_address, resource.deposed, importing);
        (change.complete, change.elided) = (!is_cut, is_cut);
        Some(change)
    }

    fn json_change(&mut self, number: usize, address: Option<&str>, reason: Option<&str>) -> ResourceChange {
        let mut change = ResourceChange {
            lines: [number; 2],
            header: Some(0),
            tree: self.tree.finish(None),
            ..ResourceChange::default()
        };
        address.into_iter().for_each(|address| set_address(&mut change, address));
        change.action_reason = reason.and_then(action_reason);
        change
    }
}

fn import_id(importing: Option<&Json>) -> Option<String> {
    importing.filter(|json| json.is_object()).map(|json| json["id"].as_str().unwrap_or_default().to_owned())
}

fn action(steps: &[&str]) -> Option<(Action, Option<ReplaceOrder>)> {
    Some(match steps {
        ["create"] => (Action::Create, None),
        ["update"] => (Action::Update, None),
        ["delete"] => (Action::Delete, None),
        ["read"] => (Action::Read, None),
        ["forget"] => (Action::Forget, None),
        ["no-op"] => (Action::NoOp, None),
        ["delete", "create"] => (Action::Replace, Some(ReplaceOrder::DeleteFirst)),
        ["create", "delete"] => (Action::Replace, Some(ReplaceOrder::CreateFirst)),
        ["create", "forget"] => (Action::Replace, Some(ReplaceOrder::CreateThenForget)),
        ["forget", "create"] => (Action::Replace, Some(ReplaceOrder::ForgetThenCreate)),
        _ => return None,
    })
}

/// The stream and the plan spell the reasons for a replacement differently.
fn action_reason(word: &str) -> Option<ActionReason> {
    use ActionReason as R;
    const REASONS: [ActionReason; 14] = [
        R::Tainted,
        R::Requested,
        R::Triggers,
        R::CannotUpdate,
        R::DeleteBecauseNoResourceConfig,
        R::DeleteBecauseNoModule,
        R::DeleteBecauseWrongRepetition,
        R::DeleteBecauseCountIndex,
        R::DeleteBecauseEachKey,
        R::DeleteBecauseNoMoveTarget,
        R::DeleteBecauseEnabledFalse,
        R::ReadBecauseConfigUnknown,
        R::ReadBecauseDependencyPending,
        R::ReadBecauseCheckNested,
    ];
    match word {
        "tainted" => Some(R::Tainted),
        "requested" => Some(R::Requested),
        "replace_triggered_by" => Some(R::Triggers),
        "cannot_update" => Some(R::CannotUpdate),
        _ => REASONS.into_iter().find(|reason| reason.as_str() == word),
    }
}

fn streamed_diagnostic(message: Line<'_>, json: &Json) -> Diagnostic {
    let text = |json: &Json| json.as_str().map(|text| clip(text, limits::DIAGNOSTIC_BYTES).trim().to_owned());
    Diagnostic {
        severity: if json["severity"] == "warning" { Severity::Warning } else { Severity::Error },
        summary: text(&json["summary"]).unwrap_or_default(),
        detail: text(&json["detail"]).unwrap_or_default(),
        address: text(&json["address"]),
        file: text(&json["range"]["filename"]),
        file_line: json["range"]["start"]["line"].as_u64().and_then(|line| u32::try_from(line).ok()),
        block: text(&json["snippet"]["context"]),
        excerpt: text(&json["snippet"]["code"]),
        line: message.number,
        text: clip(message.text.lines().next().unwrap_or_default(), limits::DIAGNOSTIC_BYTES).to_owned(),
        ..Diagnostic::default()
    }
}
