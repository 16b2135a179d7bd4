//! A shell script or command line, as bash parses it. What sh takes, bash takes too.

use brush_parser::ast::{
    AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem, CompoundCommand, CompoundList,
};
use brush_parser::{ParseError, Parser, ParserOptions};

/// The largest script that is parsed, and its deepest brackets.
const BYTES: usize = 256 << 10;
const NESTING: usize = 10;

/// A command without its redirections. Words are as written, quotes and all.
pub struct SimpleCommand {
    /// The `NAME=value` words before the program.
    pub assignments: Vec<(String, String)>,
    pub words: Vec<String>,
    /// Counted from 1.
    pub line: usize,
}

pub struct SyntaxError {
    pub problem: String,
    pub line: usize,
    /// A here-document lacks its last line, of which a shell only warns.
    pub ends_in_document: bool,
}

/// Whether the first line hands the file to sh or bash.
pub fn has_shell_line(text: &str) -> bool {
    let line = text.lines().next().and_then(|it| it.strip_prefix("#!")).unwrap_or_default();
    line.split_whitespace()
        .map(|it| it.rsplit('/').next().unwrap_or(it))
        .find(|it| *it != "env")
        .is_some_and(is_shell)
}

pub fn is_shell(program: &str) -> bool {
    matches!(program.rsplit('/').next(), Some("sh" | "bash" | "dash"))
}

/// The simple commands in order, without those of `$(...)`. A script beyond the limits is taken to have none.
pub fn parse(text: &str) -> Result<Vec<SimpleCommand>, SyntaxError> {
    if text.len() > BYTES || nesting(text) > NESTING {
        return Ok(Vec::new());
    }
    let last_line = text.lines().count();
    let program = Parser::new(format!("{text}\n").as_bytes(), &ParserOptions::default()).parse_program();
    let program = program.map_err(|error| match error {
        ParseError::ParsingNear(at) => {
            SyntaxError { problem: "a word is out of place".into(), line: at.line, ends_in_document: false }
        }
        ParseError::ParsingAtEndOfInput => SyntaxError {
            problem: "it ends inside a command".into(),
            line: last_line,
            ends_in_document: false,
        },
        ParseError::Tokenizing { inner, position } => {
            tokenizing(&inner, position.map_or(last_line, |it| it.line))
        }
    })?;
    let mut commands = Vec::new();
    program.complete_commands.iter().for_each(|list| add_list(list, &mut commands));
    Ok(commands)
}

fn tokenizing(error: &brush_parser::TokenizerError, line: usize) -> SyntaxError {
    use brush_parser::TokenizerError::{
        UnterminatedBackquote, UnterminatedDoubleQuote, UnterminatedHereDocuments, UnterminatedSingleQuote,
    };
    let (problem, line) = match error {
        UnterminatedSingleQuote(at) | UnterminatedDoubleQuote(at) | UnterminatedBackquote(at) => {
            ("a quote is never closed", at.line)
        }
        UnterminatedHereDocuments(..) => ("a here-document is never ended", line),
        _ => ("an expansion is never closed", line),
    };
    SyntaxError {
        problem: problem.into(),
        line,
        ends_in_document: matches!(error, UnterminatedHereDocuments(..)),
    }
}

/// The parser backtracks over brackets, in time that doubles with each level.
fn nesting(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = match byte {
            b'(' | b'{' => *depth + 1,
            b')' | b'}' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn add_list(list: &CompoundList, commands: &mut Vec<SimpleCommand>) {
    for command in list.0.iter().flat_map(|item| item.0.iter()).flat_map(|(_, pipeline)| &pipeline.seq) {
        match command {
            Command::Simple(simple) => commands.push(simple_command(simple)),
            Command::Compound(compound, _) => add_compound(compound, commands),
            Command::Function(function) => add_compound(&function.body.0, commands),
            Command::ExtendedTest(..) => {}
        }
    }
}

fn add_compound(compound: &CompoundCommand, commands: &mut Vec<SimpleCommand>) {
    let lists = match compound {
        CompoundCommand::BraceGroup(it) => vec![&it.list],
        CompoundCommand::Subshell(it) => vec![&it.list],
        CompoundCommand::ForClause(it) => vec![&it.body.list],
        CompoundCommand::ArithmeticForClause(it) => vec![&it.body.list],
        CompoundCommand::WhileClause(it) | CompoundCommand::UntilClause(it) => vec![&it.0, &it.1.list],
        CompoundCommand::CaseClause(it) => it.cases.iter().filter_map(|case| case.cmd.as_ref()).collect(),
        CompoundCommand::IfClause(it) => {
            let others = it.elses.iter().flatten().flat_map(|arm| arm.condition.iter().chain([&arm.body]));
            [&it.condition, &it.then].into_iter().chain(others).collect()
        }
        CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => Vec::new(),
    };
    lists.into_iter().for_each(|list| add_list(list, commands));
}

fn simple_command(simple: &brush_parser::ast::SimpleCommand) -> SimpleCommand {
    let line = simple.word_or_name.as_ref().and_then(|it| it.loc.as_ref()).map_or(1, |it| it.start.line);
    let assignment = |item: &CommandPrefixOrSuffixItem| match item {
        CommandPrefixOrSuffixItem::AssignmentWord(it, _) => match (&it.name, &it.value) {
            (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) => {
                Some((name.clone(), value.value.clone()))
            }
            _ => None,
        },
        _ => None,
    };
    let arguments = simple.suffix.iter().flat_map(|it| &it.0).filter_map(|item| match item {
        CommandPrefixOrSuffixItem::Word(word) | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => {
            Some(word)
        }
        _ => None,
    });
    SimpleCommand {
        assignments: simple.prefix.iter().flat_map(|it| &it.0).filter_map(assignment).collect(),
        words: simple.word_or_name.iter().chain(arguments).map(|it| it.value.clone()).collect(),
        line,
    }
}
