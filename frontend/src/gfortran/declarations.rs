//! The declaration of each kind of entity.

use super::expressions::{Speller, joined};
use super::symbols::{Data, Symbol};

/// Interface bodies inside one another.
const MOST_DEPTH: usize = 20;

/// What stands before a module's `CONTAINS`, and after it.
#[derive(Default)]
pub struct Text {
    pub specification: String,
    pub procedures: String,
}

fn attributes(data: Data, wanted: &str) -> String {
    let given = wanted.split(' ').filter(|word| data.attributes.has(word));
    given.map(|word| format!(", {}", word.to_lowercase().replace("proc_", ""))).collect()
}

fn binding(symbol: &Symbol, before: &str) -> String {
    match symbol.binding_label {
        _ if !symbol.is("IS_BIND_C") => String::new(),
        _ if symbol.is("ABSTRACT") || symbol.is("DUMMY") => format!("{before}bind(c)"),
        label => format!("{before}bind(c, name='{label}')"),
    }
}

impl<'a> Speller<'a> {
    pub fn declare(&mut self, symbol: &'a Symbol<'a>, text: &mut Text) -> Option<()> {
        let (name, data) = (&symbol.name, symbol.data);
        let is_defined = symbol.interface_source() == "DECL" || symbol.is("MODULE_PROCEDURE");
        text.specification += &match symbol.flavour() {
            "PARAMETER" => {
                let (ty, shape) = (self.type_of(data, true)?, self.shape(data.shape, true)?);
                format!("{ty}, parameter :: {name}{shape} = {}\n", self.value(data, symbol.value)?)
            }
            "DERIVED" => self.derived_type(symbol)?,
            "NAMELIST" => format!(
                "namelist /{name}/ {}\n",
                joined(symbol.namelist.items().iter().map(|member| self.name(member)))?
            ),
            "PROCEDURE" if is_defined && !symbol.is("PROCEDURE") => {
                text.procedures += &self.procedure(symbol, false, 0)?;
                String::new()
            }
            "PROCEDURE" => self.other_procedure(symbol, 0)?,
            "VARIABLE" => self.variable(symbol)?,
            _ => return None,
        };
        Some(())
    }

    fn variable(&mut self, symbol: &'a Symbol<'a>) -> Option<String> {
        let is_apart = ["THREADPRIVATE", "CRAY_POINTEE"].iter().any(|word| symbol.is(word));
        if is_apart || self.table.equivalenced.contains(&symbol.number) {
            return None;
        }
        let Some((block, members)) = self.table.common_of(symbol.number) else {
            return self.data(symbol.data, &symbol.name, &binding(symbol, ", "), true);
        };
        let names = joined(members.iter().map(|member| Some(self.name_as(member, &member.name))))?;
        let mut text = self.data(symbol.data, &symbol.name, "", true)?;
        if members[0].number == symbol.number {
            let name = block[0].text().trim_start_matches("__BLNK__");
            text += &format!("common /{name}/ {names}\n");
            text.extend(
                (!block[4].text().is_empty())
                    .then(|| format!("bind(c, name='{}') :: /{name}/\n", block[4].text())),
            );
        }
        Some(text)
    }

    fn data(&mut self, data: Data<'a>, name: &str, more: &str, is_exact: bool) -> Option<String> {
        let held = self.unboxed(data)?;
        let (ty, shape) = (self.type_of(data, is_exact)?, self.shape(held.shape, is_exact)?);
        let intent = match data.attributes[1].text() {
            intent @ ("IN" | "OUT" | "INOUT") => format!(", intent({})", intent.to_lowercase()),
            _ => String::new(),
        };
        // The box of a dummy that is no pointer holds one too.
        let is_plain_box = data.ty[0].text() == "CLASS" && data.attributes.has("DUMMY");
        let holding = attributes(held, if is_plain_box { "ALLOCATABLE" } else { "ALLOCATABLE POINTER" });
        let others = attributes(data, "OPTIONAL VALUE TARGET CONTIGUOUS PROTECTED VOLATILE");
        Some(format!("{ty}{intent}{holding}{others}{more} :: {name}{shape}\n"))
    }

    /// Its bindings are left out, and so is `PRIVATE`, since other pieces spell values of it.
    fn derived_type(&mut self, ty: &'a Symbol<'a>) -> Option<String> {
        if ty.is("PDT_TEMPLATE") || ty.is("PDT_TYPE") {
            return None;
        }
        let mut text = format!("type{}", attributes(ty.data, "ABSTRACT"));
        text.extend(ty.is("IS_BIND_C").then_some(", bind(c)"));
        if let Some(parent) = ty.parent() {
            text += &format!(", extends({})", self.name_as(self.table.get(&parent.data.ty[1])?, parent.name));
        }
        text += &format!(" :: {}\n", ty.name);
        text.extend(ty.is("SEQUENCE").then_some("sequence\n"));
        for component in ty.declared_components().skip(ty.parent().iter().count()) {
            let (name, data) = (component.name, component.data);
            let line = if data.attributes.has("PROC_POINTER") {
                let passing = match (component.passing[2].text(), component.passing[5].text()) {
                    ("PASS", "") => "pass".to_owned(),
                    ("PASS", dummy) => format!("pass({dummy})"),
                    _ => "nopass".to_owned(),
                };
                format!("procedure({}), pointer, {passing} :: {name}", self.interface_name(data)?)
            } else {
                self.data(data, name, "", true)?.trim_end().to_owned()
            };
            let is_pointer = line.contains(", pointer");
            let default = match component.default[0].text() {
                "" => String::new(),
                _ if line.contains(", allocatable") => String::new(),
                "NULL" if is_pointer => " => null()".to_owned(),
                _ if is_pointer => return None,
                // With gaps, it is the default of the component's own type.
                "STRUCTURE" => {
                    self.value(data, component.default).map_or(String::new(), |value| format!(" = {value}"))
                }
                _ => format!(" = {}", self.value(data, component.default)?),
            };
            text += &format!("{line}{default}\n");
        }
        let finals = joined(ty.procedures[0].items().iter().map(|each| self.name(each)))?;
        text.extend((!finals.is_empty()).then(|| format!("contains\nfinal :: {finals}\n")));
        Some(text + "end type\n")
    }

    /// What stands in `PROCEDURE(...)`.
    fn interface_name(&mut self, data: Data<'a>) -> Option<String> {
        match data.ty[0].text() {
            // That of `PROCEDURE(REAL)` has no name.
            _ if self.table.get(&data.ty[2]).is_some_and(|model| !model.name.is_empty()) => {
                self.name(&data.ty[2])
            }
            "UNKNOWN" => Some(String::new()),
            _ => self.type_of(data, true),
        }
    }

    /// One that the module does not define.
    fn other_procedure(&mut self, symbol: &'a Symbol<'a>, depth: usize) -> Option<String> {
        let (name, data) = (&symbol.name, symbol.data);
        let own = attributes(data, "OPTIONAL PROC_POINTER");
        if symbol.is("INTRINSIC") {
            return Some(format!("intrinsic :: {name}\n"));
        } else if symbol.interface_source() != "BODY" || data.ty[2].number() > 0 {
            let bound = if symbol.binding_label.is_empty() { String::new() } else { binding(symbol, ", ") };
            return Some(format!("procedure({}){own}{bound} :: {name}\n", self.interface_name(data)?));
        }
        let word = if symbol.is("ABSTRACT") { "abstract " } else { "" };
        let statements: String = own.split(", ").skip(1).map(|word| format!("{word} :: {name}\n")).collect();
        Some(format!("{word}interface\n{}end interface\n{statements}", self.procedure(symbol, true, depth)?))
    }

    fn procedure(&mut self, symbol: &'a Symbol<'a>, is_body: bool, depth: usize) -> Option<String> {
        let (table, name) = (self.table, &symbol.name);
        let dummies: Vec<_> = symbol.dummies.items().iter().map(|dummy| table.get(dummy)).collect();
        let result = symbol.is("FUNCTION").then(|| table.symbols.get(&symbol.result).unwrap_or(symbol));
        if depth > MOST_DEPTH
            || result.is_some_and(|result| result.number != symbol.number && result.is("PROC_POINTER"))
        {
            return None;
        }
        let purity = match (symbol.is("ELEMENTAL"), symbol.is("PURE")) {
            (true, true) => "elemental ",
            (true, false) => "impure elemental ",
            (false, true) => "pure ",
            (false, false) => "",
        };
        let names =
            joined(dummies.iter().map(|dummy| Some(dummy.map_or("*", |dummy| &dummy.name).to_owned())))?;
        let word = if result.is_some() { "function" } else { "subroutine" };
        let mut text = format!("{purity}{word} {name}({names}){}\n", binding(symbol, " "));
        text.extend(is_body.then_some("import\n"));
        // The shape and the length of a result may rest on those of the dummies.
        let is_exact = result
            .is_some_and(|result| !result.data.shape.is_empty() || result.data.ty[0].text() == "CHARACTER");
        let mut dummies: Vec<_> = dummies.into_iter().flatten().collect();
        dummies.sort_by_key(|dummy| (!dummy.data.shape.is_empty(), dummy.data.shape[2].text() == "EXPLICIT"));
        for dummy in dummies {
            text += &match dummy.flavour() {
                "PROCEDURE" => self.other_procedure(dummy, depth + 1)?,
                _ => self.data(dummy.data, &dummy.name, "", is_exact)?,
            };
        }
        if let Some(result) = result {
            text += &self.data(result.data, name, "", true)?;
        }
        Some(format!("{text}end {word}\n"))
    }
}
