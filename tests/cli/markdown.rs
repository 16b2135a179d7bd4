//! `--format markdown`, read back by a real Markdown parser.

use pretty_assertions::assert_eq;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::Sandbox;

const SITE: &str = r#"
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: "/etc/{{ item }}", content: "{{ text }}\n"}
      loop: "{{ names }}"
      notify: restart
    - package: {name: "{{ package }}"}
  handlers:
    - {name: restart, service: {name: app, state: restarted}}
"#;

fn project(settings: &str) -> Sandbox {
    let settings = format!("inventory: 'a,b'\nplaybook: site.yml\ngolden: golden\n{settings}");
    let variables = "{names: [app], text: old, package: vim}";
    let project =
        Sandbox::new(&[("site.yml", SITE), ("noderender.yml", &settings), ("group_vars/all.yml", variables)]);
    project.run("check --update").exits(0);
    project
}

fn events(markdown: &str) -> Vec<Event<'_>> {
    Parser::new_ext(markdown, Options::all()).collect()
}

#[test]
fn the_outcome_of_every_scenario_comes_before_any_diff() {
    let project = project("scenarios: {one: {}, two: {extra-vars: text=fixed}}\n");
    project.write("group_vars/all.yml", "{names: [app], text: new, package: nano}");
    let comment = project.run("check --format markdown").exits(1).stdout;
    let (overview, details) = comment.split_once("<details").unwrap();
    for said in ["scenario <code>one</code>", "scenario <code>two</code>", "<code>/etc/app</code>"] {
        assert!(overview.contains(said), "{said} is not in:\n{overview}");
    }
    assert!(overview.contains("| **Restarts** | <code>app on 2 hosts: a, b</code> |"), "{overview}");
    assert!(details.contains("```diff\n") && details.contains("\n-old\n+new\n"), "{details}");
}

#[test]
fn a_users_text_stays_text() {
    let project = project("");
    let name = "a|b*c*_d_[e](f)`g`~~h~~<img src=x> @team #1";
    let text = "```\n</details>\n# heading\n````\n[link](x)";
    project.write(
        "group_vars/all.yml",
        serde_json::json!({"names": [name], "text": text, "package": "vim"}).to_string(),
    );
    let comment = project.run("check --format markdown").exits(1).stdout;
    let mut read = String::new();
    for event in events(&comment) {
        match event {
            Event::Text(text) => read += &text,
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(!html.contains("<img") && !html.contains('@'), "{html}")
            }
            Event::Start(Tag::Heading { .. }) => read += "<heading>",
            Event::Start(Tag::Emphasis | Tag::Link { .. } | Tag::Strikethrough)
            | Event::Code(_)
            | Event::InlineMath(_) => {
                panic!("{event:?} in:\n{comment}")
            }
            _ => {}
        }
    }
    assert_eq!(read.matches("<heading>").count(), 1);
    assert!(read.contains(&format!("/etc/{name}")) && read.contains(&text.replace('\n', "\n+")), "{read}");
}

#[test]
fn a_large_change_fits_in_a_comment_and_says_what_was_left_out() {
    let project = project("");
    project.write(
        "group_vars/all.yml",
        r#"{names: "{{ range(60) | list }}", text: "{{ range(3000) | join('\n') }}", package: vim}"#,
    );
    let comment =
        project.run("check --format markdown").exits(1).prints("did not fit").prints("more lines").stdout;
    assert!((50_000..65_536).contains(&comment.len()), "{}", comment.len());
    assert_eq!(comment.matches("<details").count(), comment.matches("</details>").count());
}

#[test]
fn a_failed_render_and_a_finding_are_in_the_comment() {
    let project = project("");
    project.write("group_vars/all.yml", "{names: [sysconfig/app], text: 'A=b c', package: vim}");
    project
        .run("lint --format markdown")
        .exits(1)
        .prints("noderender lint: 1 finding")
        .prints("ambiguous-env-file");
    project.write("group_vars/all.yml", "{names: [app], package: vim}");
    let failed = project.run("check --format markdown").exits(1).prints("noderender check: failed");
    failed.prints("<details open>").prints("`text` is undefined");
}
