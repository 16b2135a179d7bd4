//! `route` answers as real Go and Python do. Only their choice of proxy is called: no request is made.

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox, repository};
use crate::systemd::environment_file;

const BOTH: &str = "HTTP_PROXY=http://plain.test:1\nHTTPS_PROXY=http://secure.test:2\n";

const LISTS: [&str; 14] = [
    "",
    "*",
    "other,*",
    ".example.com",
    "EXAMPLE.com",
    "*.example.com",
    "other, a.example.com",
    "other a.example.com",
    "a.example.com:8443,example.com:80",
    "192.0.2.0/24,2001:db8::/32",
    "192.0.2.7:8443,[2001:db8::7]:443",
    "192.0.2.7,2001:DB8:0::7",
    "[2001:db8::7]",
    ".2.7,.,:80",
];

const OTHER_FILES: [&str; 4] = [
    "HTTP_PROXY=http://plain.test:1\n",
    "https_proxy=http://lower.test:3\nHTTPS_PROXY=http://upper.test:4\nno_proxy=example.com\nNO_PROXY=192.0.2.7\n",
    "https_proxy=\nHTTPS_PROXY=http://upper.test:4\n",
    "https_proxy=http://lower.test:3\nno_proxy=\nNO_PROXY=example.com\n",
];

const URLS: [&str; 13] = [
    "http://example.com/",
    "https://example.com/",
    "https://A.Example.com/path",
    "https://a.example.com:8443/",
    "https://a.example.com./",
    "https://badexample.com/",
    "http://192.0.2.7/",
    "https://192.0.2.7:8443/",
    "https://[2001:db8::7]/",
    "https://[::ffff:192.0.2.7]/",
    "http://localhost:8080/",
    "https://127.0.0.2/",
    "https://[::1]/",
];

#[test]
fn go_and_python_choose_as_route_says() {
    let sandbox = Sandbox::new(&[("hosts", "h1\n")]);
    let with_lists = LISTS.iter().map(|list| format!("{BOTH}NO_PROXY=\"{list}\"\n"));
    let files: Vec<_> = with_lists.chain(OTHER_FILES.map(String::from)).collect();
    for (number, text) in files.iter().enumerate() {
        sandbox.write(format!("own/all/etc/sysconfig/s{number:02}"), text);
    }
    let mut build = sandbox.command("go");
    build.args(["build", "-o", "choose"]).arg(repository("tests/consumers/choose_proxy.go"));
    Outcome::of(build.envs([("CGO_ENABLED", "0"), ("GOPROXY", "off"), ("GOTOOLCHAIN", "local")])).exits(0);

    let routes = URLS.map(|url| {
        sandbox.run(&format!("route hosts --templates own --host h1 '{url}' --format json")).exits(0).json()
    });
    for (number, text) in files.iter().enumerate() {
        let environment = environment_file(&sandbox.path(format!("own/all/etc/sysconfig/s{number:02}")));
        let mut python = sandbox.command("python3");
        python.arg(repository("tests/consumers/choose_proxy.py"));
        for (client, mut command) in [("Go", sandbox.command(sandbox.path("choose"))), ("Python", python)] {
            let real = Outcome::of(command.args(URLS).envs(&environment)).exits(0).stdout;
            let ours = routes.iter().map(|route| {
                let service = &route["services"][number];
                let differs =
                    service["differences"].as_array().unwrap().iter().find(|it| it["client"] == client);
                differs.unwrap_or(service)["decision"]["proxy"].as_str().unwrap_or("direct")
            });
            assert_eq!(
                Vec::from_iter(URLS.iter().zip(real.lines())),
                Vec::from_iter(URLS.iter().zip(ours)),
                "{client} with\n{text}"
            );
        }
    }
}
