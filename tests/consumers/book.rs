//! The transcripts that run real Ansible are true.

use crate::transcript;

#[test]
fn every_transcript_with_ansible_is_true() {
    let mut pages = transcript::pages();
    pages.retain(|page| std::fs::read_to_string(page).unwrap().contains("```console,ansible"));
    transcript::verify(&pages, &["console", "console,ansible"]);
}
