//! A workflow for GitHub Actions. It uses no variable or secret, since a fork's pull request gets neither.

use std::path::{Path, PathBuf};

use super::super::{create, quoted};
use super::{BUILD, Job};
use crate::value::Result;

pub const WORKFLOWS: &str = ".github/workflows";

pub fn write(job: &Job) -> Result<PathBuf> {
    let [name, url, commit] = [&job.name, job.source.url, job.source.commit].map(quoted);
    let directory = quoted(&Path::new(".").join(job.directory).components().as_path().to_string_lossy());
    let submodules = if job.has_submodules() { "\n        with: {submodules: recursive}" } else { "" };
    let run = |command: String| format!("      - run: {}\n", quoted(&command));
    let mut steps = String::new();
    if let Some(python) = job.python() {
        steps +=
            &format!("      - uses: actions/setup-python@v6\n        with: {{python-version: '{python}'}}\n");
        steps.extend(job.installs()?.into_iter().map(run));
    }
    steps.extend(job.gates().map(|command| run(command + " --format github")));
    let check = job.command("check");
    let text = format!(
        r#"name: {name}
on: [push, pull_request]
permissions:
  contents: read
env:
  # The git URL and the commit of the noderender that wrote the golden tree.
  NODERENDER_GIT: {url}
  NODERENDER_COMMIT: {commit}
  NODERENDER_ROOT: /tmp/noderender
jobs:
  check:
    # A push to another branch is checked as its pull request.
    if: github.event_name != 'push' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: {directory}
    steps:
      - uses: actions/checkout@v5{submodules}
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: ${{{{ env.NODERENDER_ROOT }}}}
          key: noderender-${{{{ runner.arch }}}}-${{{{ env.NODERENDER_COMMIT }}}}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: {BUILD}
      # Saved now, so that a failing check does not cost another build.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ${{{{ env.NODERENDER_ROOT }}}}
          key: ${{{{ steps.cache.outputs.cache-primary-key }}}}
      - run: echo "$NODERENDER_ROOT/bin" >> "$GITHUB_PATH"
{steps}      - name: Write the job summary
        if: ${{{{ !cancelled() }}}}
        run: {check} --format markdown >> "$GITHUB_STEP_SUMMARY" || true
"#
    );
    let path = job.repository.join(WORKFLOWS).join(format!("{}.yml", job.name));
    create(&path, &text).map(|()| path)
}
