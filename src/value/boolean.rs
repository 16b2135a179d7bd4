//! The words that Ansible takes for true and false in arguments, keywords and settings.

use super::Value;

/// `None` for any other text.
pub fn boolean_word(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "y" | "yes" | "on" | "1" | "true" | "t" => Some(true),
        "n" | "no" | "off" | "0" | "false" | "f" => Some(false),
        _ => None,
    }
}

impl Value {
    /// As Ansible's `boolean()`: a boolean, one of its words, or the number 1 or 0.
    pub fn as_ansible_boolean(&self) -> Option<bool> {
        match self.as_float() {
            Some(number) => (number == 1.0 || number == 0.0).then_some(number == 1.0),
            None => boolean_word(self.as_str()?),
        }
    }
}
