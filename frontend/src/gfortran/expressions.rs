//! Types and expressions as Fortran, and the names by which a piece knows other entities.
//!
//! Each function gives `None` for what it cannot spell.

use std::collections::{BTreeMap, HashSet};

use super::constants;
use super::lists::Item;
use super::symbols::{Data, Symbol, Table};

const BINARY: &str = "PLUS + MINUS - TIMES * DIVIDE / POWER ** CONCAT // AND .and. OR .or. EQV .eqv. NEQV .neqv. \
    == == EQ == /= /= NE /= > > GT > >= >= GE >= < < LT < <= <= LE <= \
    EQ_SIGN == NE_SIGN /= GT_SIGN > GE_SIGN >= LT_SIGN < LE_SIGN <=";

pub struct Speller<'a> {
    pub table: &'a Table<'a>,
    /// The entities that the text names, by those names.
    pub named: BTreeMap<String, &'a Symbol<'a>>,
    /// The names of the dummies, which would hide an entity's.
    pub hiding: HashSet<&'a str>,
}

pub fn is_same(a: &Symbol, b: &Symbol) -> bool {
    (a.module, &a.name, a.flavour()) == (b.module, &b.name, b.flavour())
}

pub fn joined(items: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(items.into_iter().collect::<Option<Vec<_>>>()?.join(", "))
}

impl<'a> Speller<'a> {
    pub fn name(&mut self, number: &Item) -> Option<String> {
        let symbol = self.table.get(number)?;
        Some(if symbol.is("DUMMY") { symbol.name.clone() } else { self.name_as(symbol, &symbol.name) })
    }

    /// That name, if it is free.
    pub fn name_as(&mut self, symbol: &'a Symbol<'a>, wanted: &str) -> String {
        let is_taken = self.hiding.contains(wanted)
            || self.named.get(wanted).is_some_and(|other| !is_same(other, symbol));
        let name = if is_taken { format!("{wanted}${}", symbol.number) } else { wanted.to_owned() };
        self.named.insert(name.clone(), symbol);
        name
    }

    /// What a `CLASS` stands for is in the first component of its type.
    pub fn unboxed(&self, data: Data<'a>) -> Option<Data<'a>> {
        if data.ty[0].text() == "CLASS" {
            Some(self.table.get(&data.ty[1])?.all_components().next()?.data)
        } else {
            Some(data)
        }
    }

    /// Unless it `is_exact`, a length that is not constant is `*`.
    pub fn type_of(&mut self, data: Data<'a>, is_exact: bool) -> Option<String> {
        let (ty, kind) = (data.ty, data.ty[1].number());
        Some(match ty[0].text() {
            class @ ("INTEGER" | "REAL" | "COMPLEX" | "LOGICAL") => {
                format!("{}({kind})", class.to_lowercase())
            }
            "CHARACTER" => {
                let length = match &ty[6][0] {
                    _ if ty.has("DEFERRED_CL") => ":".to_owned(),
                    length if length.is_empty() || !is_exact && length[0].text() != "CONSTANT" => {
                        "*".to_owned()
                    }
                    length => self.expr(length)?,
                };
                if kind == 1 {
                    format!("character({length})")
                } else {
                    format!("character({length}, kind={kind})")
                }
            }
            "DERIVED" => format!("type({})", self.name(&ty[1])?),
            "ASSUMED" => "type(*)".to_owned(),
            "CLASS" => {
                let declared = &self.unboxed(data)?.ty[1];
                let is_unlimited = self.table.get(declared)?.is("UNLIMITED_POLY");
                format!("class({})", if is_unlimited { "*".to_owned() } else { self.name(declared)? })
            }
            _ => return None,
        })
    }

    /// Unless it `is_exact`, bounds that a caller has no use for are left out.
    pub fn shape(&mut self, shape: &'a Item<'a>, is_exact: bool) -> Option<String> {
        let (rank, kind) = (shape[0].number().min(15), shape[2].text());
        if shape.is_empty() || shape[1].number() > 0 {
            return shape.is_empty().then(String::new);
        }
        let mut dim = |dim: usize| {
            let [lower, upper] = [&shape[3 + 2 * dim], &shape[4 + 2 * dim]];
            Some(match kind {
                "ASSUMED_SHAPE" if is_exact => format!("{}:", self.expr(lower)?),
                "ASSUMED_SHAPE" | "DEFERRED" => ":".to_owned(),
                _ if !is_exact => if dim + 1 == rank { "*" } else { "1" }.to_owned(),
                _ if upper.is_empty() => format!("{}:*", self.expr(lower)?),
                _ => format!("{}:{}", self.expr(lower)?, self.expr(upper)?),
            })
        };
        Some(if kind == "ASSUMED_RANK" {
            "(..)".to_owned()
        } else {
            format!("({})", joined((0..rank).map(&mut dim))?)
        })
    }

    /// Its list has its kind of node, its type, its rank and then its own fields.
    pub fn expr(&mut self, expr: &'a Item<'a>) -> Option<String> {
        let (ty, kind) = (&expr[1], expr[1][1].number());
        match (expr[0].text(), ty[0].text()) {
            ("CONSTANT", "INTEGER") => constants::integer(expr[3].text(), kind),
            ("CONSTANT", "REAL") => constants::real(expr[3].text(), kind),
            ("CONSTANT", "COMPLEX") => {
                Some(format!("({})", joined([3, 4].map(|at| constants::real(expr[at].text(), kind)))?))
            }
            ("CONSTANT", "LOGICAL") => Some(format!(".{}._{kind}", expr[3].number() != 0)),
            ("CONSTANT", "CHARACTER") if kind == 1 => constants::string(expr[4].text()),
            ("NULL", _) => Some("null()".to_owned()),
            ("ARRAY", _) => self.array(expr),
            ("STRUCTURE", _) => self.structure(self.table.get(&ty[1])?, &expr[3]),
            ("VARIABLE", _) => {
                let name = self.name(&expr[3])?;
                expr[4].items().iter().try_fold(name, |text, part| Some(text + &self.selector(part)?))
            }
            ("OP", _) => {
                let first = self.expr(&expr[4])?;
                Some(match expr[3].text() {
                    "UPLUS" | "PARENTHESES" => format!("({first})"),
                    "UMINUS" => format!("(-({first}))"),
                    "NOT" => format!("(.not. {first})"),
                    name => {
                        let words: Vec<_> = BINARY.split_whitespace().collect();
                        let sign = words.chunks(2).find(|pair| pair[0] == name)?[1];
                        format!("(({first}) {sign} ({}))", self.expr(&expr[5])?)
                    }
                })
            }
            ("FUNCTION", _) => self.function(expr),
            _ => None,
        }
    }

    fn array(&mut self, expr: &'a Item<'a>) -> Option<String> {
        let elements = expr[3].items();
        let values = joined(elements.iter().map(|each| self.expr(&each[0]).filter(|_| each[1].is_empty())))?;
        let list = match expr[1][0].text() {
            _ if !elements.is_empty() => format!("[{values}]"),
            "DERIVED" => format!("[{} ::]", self.name(&expr[1][1])?),
            "CHARACTER" => "[character ::]".to_owned(),
            class => format!("[{class}({}) ::]", expr[1][1].number()),
        };
        let extents = joined(expr[4].items().iter().map(|extent| Some(extent.text().to_owned())))?;
        Some(if expr[2].number() > 1 { format!("reshape({list}, [{extents}])") } else { list })
    }

    fn structure(&mut self, ty: &'a Symbol<'a>, values: &'a Item<'a>) -> Option<String> {
        if ty.module == "__iso_c_binding" {
            return Some(self.null_pointer(ty));
        }
        let name = self.name_as(ty, &ty.name);
        let given = ty.declared_components().zip(values.items()).filter(|(component, value)| {
            !(component.data.attributes.has("ALLOCATABLE") && matches!(value[0][0].text(), "NULL" | ""))
        });
        let values = given.map(|(component, value)| {
            Some(format!("{}={}", component.name, self.value(component.data, &value[0])?))
        });
        Some(format!("{name}({})", joined(values)?))
    }

    /// A constant for some data.
    pub fn value(&mut self, data: Data<'a>, value: &'a Item<'a>) -> Option<String> {
        let ty = self
            .table
            .get(&data.ty[1])
            .filter(|ty| data.ty[0].text() == "DERIVED" && ty.module == "__iso_c_binding");
        match ty {
            Some(ty) if !value.is_empty() && !data.attributes.has("POINTER") => Some(self.null_pointer(ty)),
            _ => self.expr(value),
        }
    }

    /// The only constant of its type. Each piece that names the type takes it too.
    fn null_pointer(&mut self, ty: &'a Symbol<'a>) -> String {
        self.name_as(ty, &ty.name);
        ty.name.replace("c_", "c_null_")
    }

    fn selector(&mut self, part: &'a Item<'a>) -> Option<String> {
        let mut bound =
            |bound: &'a Item<'a>| if bound.is_empty() { Some(String::new()) } else { self.expr(bound) };
        let (subscripts, rank) = (&part[1], part[1][1].number().min(15));
        let inside = match (part[0].text(), subscripts[0].text()) {
            ("COMPONENT", _) => {
                let mut components = self.table.symbols.values().flat_map(Symbol::all_components);
                let name = components.find(|component| component.number == part[2].number())?.name;
                return Some(if name == "_data" { String::new() } else { format!("%{name}") });
            }
            ("SUBSTRING", _) => format!("{}:{}", bound(&part[1])?, bound(&part[2])?),
            ("ARRAY", "FULL") => return Some(String::new()),
            ("ARRAY", "ELEMENT") => joined((0..rank).map(|dim| bound(&subscripts[2 + dim])))?,
            ("ARRAY", "SECTION") => joined((0..rank).map(|dim| {
                let [first, last, stride] = [2, 3, 4].map(|at| bound(&subscripts[at + 3 * dim]));
                let is_range = subscripts[2 + 3 * rank + dim].number() == 2;
                let stride =
                    stride.map(|stride| if stride.is_empty() { stride } else { format!(":{stride}") });
                if is_range { Some(format!("{}:{}{}", first?, last?, stride?)) } else { first }
            }))?,
            _ => return None,
        };
        Some(format!("({inside})"))
    }

    /// Its own fields are its symbol, its arguments, its linked name, whether it is the user's, and then that function or the
    /// name of an intrinsic.
    fn function(&mut self, call: &'a Item<'a>) -> Option<String> {
        let given = call[4].items().iter().filter(|argument| !argument[1].is_empty());
        let arguments = joined(given.map(|argument| match argument[0].text() {
            "" => self.expr(&argument[1]),
            keyword => Some(format!("{keyword}={}", self.expr(&argument[1])?)),
        }))?;
        if call[6].number() == 1 {
            return Some(format!("{}({arguments})", self.name(&call[7])?));
        }
        if call[7].text().starts_with("__convert") {
            let classes =
                [("INTEGER", "int"), ("REAL", "real"), ("COMPLEX", "cmplx"), ("LOGICAL", "logical")];
            let (_, name) = classes.into_iter().find(|(class, _)| *class == call[1][0].text())?;
            return Some(format!("{name}({arguments}, kind={})", call[1][1].number()));
        }
        let name = self.table.get(&call[3]).map_or(call[7].text(), |symbol| &symbol.name);
        Some(format!("{name}({arguments})"))
    }
}
