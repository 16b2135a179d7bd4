//! `lint` finds a fault in a file just when the file's real reader does.

use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Outcome, Sandbox, repository};

/// For each text, whether `rule` fires when a host is given it at its path.
fn flagged(rule: &str, files: &[(String, String)]) -> Vec<bool> {
    let project = Sandbox::new(&[]);
    let mut plays = Vec::new();
    for (number, (path, text)) in files.iter().enumerate() {
        project.write(format!("files/{number}"), text);
        let dir = json!({"file": {"path": path.rsplit_once('/').unwrap().0, "state": "directory"}});
        plays.push(json!({"hosts": format!("h{number}"), "tasks": [dir, {"copy": {"src": number.to_string(), "dest": path}}]}));
    }
    project.write("hosts", String::from_iter((0..files.len()).map(|it| format!("h{it}\n"))));
    project.write("site.yml", json!(plays).to_string());
    let document =
        project.run("lint hosts --playbook site.yml --assume debian-12 --explore 0 --format json").json();
    let findings: Vec<_> =
        document["findings"].as_array().unwrap().iter().filter(|it| it["code"] == rule).collect();
    (0..files.len())
        .map(|host| findings.iter().any(|it| it["hosts"] == json!([format!("h{host}")])))
        .collect()
}

#[track_caller]
fn assert_agrees(rule: &str, files: &[(String, String)], is_refused: impl Fn(&Sandbox, &str, &str) -> bool) {
    let real: Vec<_> =
        files.iter().map(|(path, text)| is_refused(&Sandbox::new(&[("file", text)]), path, text)).collect();
    assert!(real.contains(&true) && real.contains(&false), "{real:?}");
    let differing = files.iter().zip(flagged(rule, files)).zip(real).filter(|((_, ours), real)| ours != real);
    assert_eq!(Vec::from_iter(differing), []);
}

fn at(path: &str, texts: &str, frame: impl Fn(&str) -> String) -> Vec<(String, String)> {
    texts.split(" | ").map(|text| (path.into(), frame(text.trim_start()))).collect()
}

#[test]
fn systemd_takes_the_same_values() {
    let lines = "Restart=False | Restart=no | Restart=on-failure | Type=Simple | Type=notify | PrivateTmp=True | \
        PrivateTmp=None | ProtectSystem=strict | ProtectHome=readonly | KillMode=process # a | LimitNOFILE=1024:4096 | \
        LimitMEMLOCK=unlimited | LimitMEMLOCK=64K | LimitCORE=infinity | LimitNOFILE=-1 | RestartSec=1min 30s | \
        RestartSec=5 | RestartSec=soon | TimeoutStopSec=infinity | MemoryMax=2GB | MemoryMax=1.5G | MemoryHigh=80% | \
        UMask=0027 | UMask=rw | Nice=-5 | Nice=low | StandardOutput=append:/a | StandardOutput=/a | \
        ExecStop=bin/stop | ExecStop=-/bin/true | WorkingDirectory=\"/a\" | WorkingDirectory=-/a | EnvironmentFile=a.env";
    let mut files =
        at("/etc/systemd/system/a.service", lines, |it| format!("[Service]\nExecStart=/bin/true\n{it}\n"));
    let lines = "After=docker | After=c.service b.target | Wants=c.service, b.service";
    files.extend(at("/etc/systemd/system/a.service", lines, |it| {
        format!("[Unit]\n{it}\n[Service]\nExecStart=/bin/true\n")
    }));
    assert_agrees("unit-value", &files, |dir, _, text| {
        dir.write("a.service", text);
        let said = Outcome::of(dir.command("systemd-analyze").args(["verify", "--man=no", "./a.service"]));
        said.stderr.contains("a.service:")
    });
}

#[test]
fn sshd_refuses_the_same_lines() {
    let lines = "PermitRootLogin False | PermitRootLogin No | PermitRootLogin=prohibit-password | AcceptEnv | \
        AcceptEnv LANG | UsePAM yes # a | UsePAM yes no | MaxAuthTries None | MaxAuthTries 3 | Compression delayed | \
        Match User a\nUsePAM yes | Match User a\nX11Forwarding no | Match User a\nMatch all\nUseDNS no | PermitRootLogn no";
    let keys = Sandbox::new(&[]);
    Outcome::of(keys.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", "key"])).exits(0);
    assert_agrees("sshd-config", &at("/etc/ssh/sshd_config", lines, |it| format!("{it}\n")), |dir, _, _| {
        // `-t` only reads the file.
        Outcome::of(dir.command("/usr/sbin/sshd").args(["-t", "-f", "file", "-h"]).arg(keys.path("key")))
            .stderr
            .contains("file")
    });
}

#[test]
fn pam_env_misreads_the_same_lines() {
    let lines = "A=\"x\"; | A=\"x\" | A=x; | A=x | export A='x' | A=\"x#y\" | A=\"x\" # y | A = x | A=$A:x";
    let files = at("/etc/environment", lines, |it| format!("{it}\n"));
    assert_agrees("pam-environment", &files, |dir, _, _| {
        let by_pam = Outcome::of(
            Command::new("python3").arg(repository("tests/consumers/read_pam_env.py")).arg(dir.path("file")),
        )
        .exits(0);
        by_pam.stdout
            != Outcome::of(dir.command("/bin/sh").args(["-c", ". ./file; printf A=%s \"$A\""])).stdout
    });
}

#[test]
fn bash_parses_the_same_scripts() {
    let scripts = "echo 'a | echo \"$(echo \")\")\" | if a; then b; fi | if a; then fi | for a in; do b; done | a && | \
        case a in (a) b;; esac | a() { b; } | a() { b } | cat <<E\n'\nE | cat <<E\na | echo `a | [[ a =~ ^(b)$ ]] | \
        echo (a) | a=(1 2); echo ${a[@]} | while a; do b; done < <(c) | echo $((1 + 2)) | echo a; ; | echo ${a";
    assert_agrees(
        "shell-syntax",
        &at("/opt/a", scripts, |it| format!("#!/bin/bash\n{it}\n")),
        |dir, _, _| Outcome::of(dir.command("/bin/bash").args(["-n", "file"])).code != Some(0),
    );
}

#[test]
fn sudo_and_run_parts_pass_over_the_same_names() {
    let named = |dir: &str, names: &str| {
        Vec::from_iter(names.split(' ').map(|it| (format!("{dir}/{it}"), "# a\n".to_owned())))
    };
    let name = |path: &str| format!("d/{}", path.rsplit('/').next().unwrap());
    assert_agrees(
        "ignored-file",
        &named("/etc/sudoers.d", "pat pat.doe pat~ 10-a_b a@b"),
        |dir, path, text| {
            dir.write(name(path), text);
            dir.write("file", format!("@includedir {}\n", dir.path("d").display()));
            !Outcome::of(dir.command("/usr/sbin/visudo").args(["-c", "-f", "file"]))
                .stdout
                .contains(&name(path))
        },
    );
    assert_agrees("ignored-file", &named("/etc/cron.daily", "tidy tidy.sh A_b-1 a@b"), |dir, path, text| {
        dir.write(name(path), text);
        Outcome::of(dir.command("run-parts").args(["--list", "d"])).exits(0).stdout.is_empty()
    });
}
