//! `to_xml` and `from_xml` of `ansible.utils`. An attribute's key starts with `@`, and an element's text is `#text`.

use indexmap::IndexMap;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements, strings};
use crate::value::{Error, Result, Value, check_depth, check_text};

pub const FILTERS: Table = &[("from_xml", from_xml), ("to_xml", to_xml)];

const TEXT: &str = "#text";

fn check_engine(engine: &Option<Value>) -> Result<()> {
    match engine.str_or("xmltodict")? {
        "xmltodict" => Ok(()),
        other => Err(Error::new(format!("unknown engine '{other}'"))),
    }
}

fn to_xml(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [engine, indent, width, is_whole] =
        args.bind(["engine", "indent", "indent_width", "full_document"])?;
    check_engine(&engine)?;
    let indent = match indent.str_or("tabs")? {
        "tabs" => "\t".into(),
        "spaces" => strings::repeat(" ", width.int_or(4)?)?,
        other => return Err(Error::new(format!("unknown indent '{other}'"))),
    };
    if input.as_str().is_some() || is_whole.as_ref().is_some_and(|it| !matches!(it, Value::Bool(_))) {
        return Err(Error::unsupported("to_xml with text in place of a dict or a boolean"));
    }
    let (mut xml, roots) = (String::new(), Element::of(input)?);
    if !roots.attributes.is_empty() || roots.text.is_some() {
        return Err(Error::unsupported("to_xml with an attribute or text outside any element"));
    }
    if is_whole.flag_or(true)? {
        if roots.children.len() != 1 || input.expect_dict()?.keys()?.len() != 1 {
            return Err(Error::new("a document must have exactly one root"));
        }
        xml += "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";
    }
    roots.children.iter().try_for_each(|(name, value)| write_element(&mut xml, name, value, &indent, 0))?;
    Ok(xml.into())
}

#[derive(Default)]
struct Element {
    attributes: String,
    text: Option<String>,
    children: Vec<(String, Value)>,
}

impl Element {
    fn of(value: &Value) -> Result<Self> {
        let mut element = Self::default();
        let Value::Dict(dict) = value else { return Ok(Self { text: escaped(value)?, ..element }) };
        for (key, inner) in elements::entries(dict)?.iter() {
            let key = key.expect_str()?;
            let name = key.strip_prefix('@').unwrap_or(key);
            if key == TEXT {
                element.text = escaped(inner)?;
            } else if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "_-.:".contains(it)) {
                return Err(Error::unsupported(format_args!("the name '{key}' in XML")));
            } else if name != key {
                let text = escaped(inner)?.unwrap_or_default().replace('\n', "&#10;").replace('\t', "&#9;");
                element.attributes += &match (text.contains('"'), text.contains('\'')) {
                    (true, false) => format!(" {name}='{text}'"),
                    _ => format!(" {name}=\"{}\"", text.replace('"', "&quot;")),
                };
            } else {
                let repeats = inner.as_sequence().map_or_else(|| vec![inner.clone()], |items| items.to_vec());
                element.children.extend(repeats.into_iter().map(|each| (name.to_owned(), each)));
            }
        }
        Ok(element)
    }
}

fn escaped(value: &Value) -> Result<Option<String>> {
    let text = match value.defined()? {
        Value::None => return Ok(None),
        Value::Bool(flag) => flag.to_string(),
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) => {
            return Err(Error::unsupported(format_args!("a {} as text in XML", value.type_name())));
        }
        _ => value.to_text()?.expose().to_owned(),
    };
    if text.contains(|it: char| it < ' ' && !"\n\t".contains(it)) {
        return Err(Error::unsupported("a control character in XML"));
    }
    Ok(Some(partial_escape(&text).into()))
}

fn write_element(xml: &mut String, name: &str, value: &Value, indent: &str, depth: usize) -> Result<()> {
    check_depth(depth)?;
    check_text(xml.len())?;
    let Element { attributes, text, children } = Element::of(value)?;
    let margin = strings::repeat(indent, depth as i64)?;
    let (opening, closing) = if children.is_empty() { ("", "") } else { ("\n", &*margin) };
    *xml += &format!("{margin}<{name}{attributes}>{opening}");
    children.iter().try_for_each(|(name, child)| write_element(xml, name, child, indent, depth + 1))?;
    *xml += &format!("{}{closing}</{name}>{}", text.unwrap_or_default(), if depth > 0 { "\n" } else { "" });
    Ok(())
}

/// An element whose end is still to come.
#[derive(Default)]
struct Open {
    name: String,
    entries: IndexMap<String, Vec<Value>>,
    text: String,
}

impl Open {
    fn new(tag: &BytesStart) -> Result<Self> {
        let mut open = Self { name: tag.name().0.into(), ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(invalid)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(invalid)?;
            open.entries.insert(format!("@{}", attribute.key.0), vec![Value::from(&*value)]);
        }
        Ok(open)
    }

    fn value(self) -> Value {
        let text =
            Some(self.text.trim_matches(strings::is_space)).filter(|text| !text.is_empty()).map(Value::from);
        if self.entries.is_empty() {
            return text.into();
        }
        let one_or_all =
            |mut values: Vec<Value>| if values.len() == 1 { values.remove(0) } else { values.into() };
        let entries = self.entries.into_iter().map(|(key, values)| (key, one_or_all(values)));
        Value::dict(entries.chain(text.map(|text| (TEXT.into(), text))))
    }
}

fn invalid(reason: impl std::fmt::Display) -> Error {
    Error::new(format!("the XML is not valid: {reason}"))
}

fn from_xml(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    check_engine(&args.bind(["engine"])?[0])?;
    let mut reader = Reader::from_str(input.expect_str()?);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut outer) = (Open::default(), Vec::new());
    loop {
        check_depth(outer.len())?;
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) => outer.push(std::mem::replace(&mut current, Open::new(&tag)?)),
            Event::End(_) => {
                let closed = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                current.entries.entry(closed.name.clone()).or_default().push(closed.value());
            }
            Event::Text(text) => current.text += &text.xml10_content(),
            Event::CData(text) => current.text += &text.xml10_content(),
            Event::GeneralRef(name) => {
                current.text += &unescape(&format!("&{};", name.xml10_content())).map_err(invalid)?;
            }
            Event::DocType(_) => return Err(Error::unsupported("a DOCTYPE in from_xml")),
            Event::Eof => break,
            _ => {}
        }
    }
    if !outer.is_empty() || !current.text.trim().is_empty() || current.entries.values().flatten().count() != 1
    {
        return Err(invalid("it must be one whole element"));
    }
    Ok(current.value())
}
