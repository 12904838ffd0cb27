//! The history page, over a database that the real `ingest` wrote.

use std::{fs, path::Path};

use tempfile::TempDir;

use crate::{MARKUP, THREAD, common::tftriage, server::Server};

/// A server whose database holds half a year of logs, and the folder of that database.
///
/// The project `orders` plans the same replacement once in January, twice in February and so on: 21 times. The project
/// `<b>data` has one log in March, with a replacement and an error that are full of markup.
pub fn server_with_history(arguments: &[&str]) -> (Server, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let days: Vec<_> = (1..=6).flat_map(|month| (1..=month).map(move |day| format!("2025-0{month}-1{day}"))).collect();
    ingest(folder.path(), "orders", &days, THREAD);
    ingest(folder.path(), "<b>data", &["2025-03-20".to_owned()], MARKUP);
    let database = folder.path().join("history.db");
    (Server::start(&[&["--db", database.to_str().unwrap()], arguments].concat()), folder)
}

fn ingest(folder: &Path, project: &str, days: &[String], text: &str) {
    let logs = folder.join(&days[0]);
    fs::create_dir(&logs).unwrap();
    for day in days {
        let stamped: String = text.lines().map(|line| format!("{day}T10:00:00.0000000Z {line}\n")).collect();
        fs::write(logs.join(format!("{day}.log")), stamped).unwrap();
    }
    let labels = ["--label", &format!("project={project}"), "--label", "job=plan"];
    tftriage().arg("ingest").arg(logs).arg("--db").arg(folder.join("history.db")).args(labels).assert().success();
}

#[test]
fn the_page_follows_its_filter_and_later_ingests() {
    let (server, folder) = server_with_history(&[]);
    let shows = |query: &str, words: &str| {
        let page = server.get(&format!("/history?{query}")).into_body();
        assert!(page.contains(words), "{query}: no {words} in {page}");
    };
    shows("", "id=\"logs\">22<");
    shows("since=2025-03&until=2025-03&label=", "id=\"logs\">4<");
    shows("label=project%3Dorders", "id=\"logs\">21<");
    shows("period=week", "<title>2025-01-06: 1, of which 1 critical</title>");
    shows("since=2030-01", "No log matches");
    for wrong in ["since=soon", "label=x", "by=colour", "period=year"] {
        assert_eq!(server.get(&format!("/history?{wrong}")).status(), 400, "{wrong}");
    }
    ingest(folder.path(), "orders", &["2025-07-01".to_owned()], THREAD);
    shows("", "id=\"logs\">23<");
    ingest(folder.path(), "from\u{202e}right", &[1, 2, 3].map(|day| format!("2025-08-0{day}")), THREAD);
    shows("", " in from?right, ");
}

#[test]
fn it_does_not_start_without_its_database() {
    let mut command = tftriage();
    command.args(["serve", "--listen", "127.0.0.1:0", "--db", "absent.db"]).timeout(std::time::Duration::from_secs(30));
    let refusal = command.assert().code(2).get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&refusal).contains("absent.db: it does not exist"));
}
