//! What the compiler says of a program, so that its events can be priced and shown.
//!
//! The description is text, with one record on a line:
//!
//! | record | meaning |
//! |---|---|
//! | `file NAME` | starts a source file |
//! | `disk CHECKSUM FOLDER` | how to find that file: its checksum, and the folder that it was compiled in |
//! | `text LINE` | that file's next line, in traces of version 1 |
//! | `site FILE LINE [io]` | the next site, from 1; site 0 is for code of no source line |
//! | `statement SITE BYTES NAME=COUNT...` | the next counted statement and its operations |
//! | `machine KEY VALUE` | a setting of the machine that the program was built for |

/// The operations that a machine gives a time for, by their keys in its `[cell]` table.
pub const OPERATIONS: [&str; 9] =
    ["add", "multiply", "single", "divide", "function", "integer", "branch", "call", "element"];

#[derive(Debug, Default)]
pub struct Program {
    pub files: Vec<File>,
    pub sites: Vec<Site>,
    pub statements: Vec<Statement>,
    /// Empty unless the program was built for a machine.
    pub machine: Vec<(String, String)>,
}

#[derive(Debug, Default)]
pub struct File {
    pub name: String,
    pub folder: String,
    pub checksum: String,
    /// Empty until the report has found the file, unless the trace is of version 1.
    pub lines: Vec<String>,
}

/// A source line.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub file: usize,
    /// From 1, or 0 for no line.
    pub line: usize,
    /// Whether the line holds an input or output statement.
    pub is_io: bool,
}

#[derive(Debug)]
pub struct Statement {
    pub site: usize,
    /// The bytes of the array elements that it touches.
    pub bytes: u32,
    pub operations: [u32; OPERATIONS.len()],
}

impl Program {
    pub fn parse(description: &str) -> Option<Program> {
        let mut program = Program::default();
        program.sites.push(Site { file: 0, line: 0, is_io: false });
        for record in description.split_terminator('\n') {
            let (kind, rest) = record.split_once(' ')?;
            match kind {
                "file" => program.files.push(File { name: rest.to_owned(), ..File::default() }),
                "disk" => {
                    let (file, (checksum, folder)) = (program.files.last_mut()?, rest.split_once(' ')?);
                    (file.checksum, file.folder) = (checksum.to_owned(), folder.to_owned());
                }
                "text" => program.files.last_mut()?.lines.push(rest.to_owned()),
                "site" => {
                    program.sites.push(Site::parse(rest).filter(|site| site.file < program.files.len())?)
                }
                "statement" => {
                    let statement = Statement::parse(rest)?;
                    program.sites.get(statement.site)?;
                    program.statements.push(statement);
                }
                "machine" => {
                    let (key, value) = rest.split_once(' ')?;
                    program.machine.push((key.to_owned(), value.to_owned()));
                }
                _ => return None,
            }
        }
        Some(program)
    }
}

impl Site {
    fn parse(text: &str) -> Option<Site> {
        let mut words = text.split(' ');
        let (file, line) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Some(Site { file, line, is_io: words.next() == Some("io") })
    }
}

impl Statement {
    fn parse(text: &str) -> Option<Statement> {
        let mut words = text.split(' ');
        let (site, bytes) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let mut operations = [0; OPERATIONS.len()];
        for word in words {
            let (name, count) = word.split_once('=')?;
            operations[OPERATIONS.iter().position(|known| *known == name)?] = count.parse().ok()?;
        }
        Some(Statement { site, bytes, operations })
    }
}
