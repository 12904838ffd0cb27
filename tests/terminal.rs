//! No control character of a paste, a query or a file's name reaches the terminal.

mod common;

use common::{diagnose, stdout, tftriage};

/// Clears the screen, sets the clipboard, rings, overwrites, and reorders or breaks the line.
const HOSTILE: &str =
    "\u{1b}[2J\u{1b}]52;c;eA==\u{7}\u{7}\u{8}\u{7f}\u{85}\u{9b}2J\u{9d}\u{202e}\u{2066}\u{200f}\u{61c}\u{2028}";
const FORMATS: [&str; 5] = ["text", "json", "jsonl", "markdown", "sarif"];

fn assert_inert(printed: &str) {
    let is_active = |c: char| c != '\n' && (c.is_control() || !c.is_ascii() && HOSTILE.contains(c));
    assert!(!printed.is_empty() && !printed.contains(is_active), "{printed:?}");
}

fn pastes() -> [String; 3] {
    let plan = format!(
        "### 1. project: `u{HOSTILE}` dir: `d{HOSTILE}` workspace: `default`\n```diff\n\
         # acme_box.a[\"k{HOSTILE}\"] must be replaced\n-/+ resource \"acme_box\" \"a\" {{\n~ tags = {{\n\
         ~ \"k{HOSTILE}\" = \"\\x1b]0;x\\a\" -> \"b{HOSTILE}\" # forces replacement\n}}\n}}\n```\n"
    );
    // JSON's escapes carry what the parser strips from a log.
    let saved = serde_json::json!({"format_version": "1.2", "terraform_version": "1.9.0", "resource_changes": [{
        "address": format!("acme_box.a[\"{HOSTILE}\r\"]"), "mode": "managed", "type": "acme_box", "name": "a",
        "change": {"actions": ["delete", "create"], "replace_paths": [["tags", HOSTILE]],
            "before": {"tags": {HOSTILE: "a"}}, "after": {"tags": {HOSTILE: HOSTILE}}},
    }]});
    [plan, saved.to_string(), format!("Error: the frobnicator is busy with w{HOSTILE} again\n")]
}

#[test]
fn a_paste_is_inert_in_every_format() {
    for paste in pastes() {
        for format in FORMATS {
            let printed = stdout(&["diagnose", "--format", format, "--no-redact"], &paste);
            assert!(printed.contains("acme_box.a") || printed.contains("frobnicator"), "{printed}");
            assert_inert(&printed);
        }
        assert_inert(&stdout(&["kb", "new", "--from", "-"], &paste));
    }
}

#[test]
fn json_still_holds_the_exact_text() {
    let [plan, saved, _] = pastes();
    assert_eq!(diagnose(&[], &saved)["findings"][0]["address"], format!("acme_box.a[\"{HOSTILE}\r\"]"));
    assert!(diagnose(&[], &plan)["findings"][0]["unit"].as_str().unwrap().contains('\u{202e}'));
}

#[test]
fn a_query_is_inert_in_every_format() {
    for query in
        [format!("aws_lb.a[\"{HOSTILE}\"].subnets"), format!("aws_lb.x{HOSTILE}"), format!("eks subnet {HOSTILE}")]
    {
        for format in ["text", "json", "markdown"] {
            let done = tftriage().args(["lookup", "--format", format, "-"]).write_stdin(&*query).output().unwrap();
            assert_inert(&String::from_utf8_lossy(&done.stdout));
        }
    }
}

#[test]
fn a_refused_argument_is_inert() {
    for arguments in [&["diagnose", "--format", HOSTILE][..], &["lookup", "--provider", HOSTILE, "a"], &[HOSTILE]] {
        let done = tftriage().env("CLICOLOR_FORCE", "1").args(arguments).assert().code(2);
        assert_inert(&String::from_utf8_lossy(&done.get_output().stderr));
    }
}

#[cfg(unix)]
#[test]
fn a_files_name_is_inert_and_starts_no_line() {
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("a{HOSTILE}\nNothing is destroyed."));
    std::fs::write(folder.path().join(&name), &pastes()[2]).unwrap();
    for format in FORMATS {
        let arguments = ["diagnose", "--format", format, &name, HOSTILE];
        let done = tftriage().current_dir(&folder).args(arguments).output().unwrap();
        for printed in [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes)) {
            assert_inert(&printed);
            assert!(!printed.contains("\nNothing is destroyed."), "{printed}");
        }
    }
}
