//! What the lists mean: the file's sections, and the fields of a symbol.

use std::collections::BTreeMap;

use super::lists::Item;

type List<'a> = &'a Item<'a>;

/// The intrinsic operators and assignment, in the order of the first section. Some have two places.
const OPERATORS: &str = "+ - + - * / ** // .and. .or. .eqv. .neqv. == == /= /= > > >= >= < < <= <= .not. =";

/// What a variable, a component and a function's result have alike.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    /// Its flavour, intent, kind of procedure, source of its interface, `SAVE`, directives, depth of extension, and
    /// then a word for each other attribute.
    pub attributes: List<'a>,
    /// Its class, its kind or the symbol of its derived type, the symbol of its interface, three words for C, and its length.
    pub ty: List<'a>,
    /// Its rank, its corank, its kind of shape, and the two bounds of each dimension.
    pub shape: List<'a>,
}

pub struct Symbol<'a> {
    pub number: usize,
    /// In lower case.
    pub name: String,
    /// The one that declares it. That of a dummy is empty.
    pub module: &'a str,
    pub binding_label: &'a str,
    pub data: Data<'a>,
    pub components: List<'a>,
    /// Of the components that say nothing of it.
    pub access: &'a str,
    pub next_in_common: usize,
    pub dummies: List<'a>,
    pub value: List<'a>,
    pub result: usize,
    /// Of a type: its final procedures, and three lists of bindings.
    pub procedures: List<'a>,
    pub namelist: List<'a>,
}

impl Symbol<'_> {
    pub fn flavour(&self) -> &str {
        self.data.attributes[0].text()
    }

    pub fn is(&self, attribute: &str) -> bool {
        self.data.attributes.from(7).iter().any(|word| word.text() == attribute)
    }

    /// `DECL` for a definition, `BODY` for an interface body.
    pub fn interface_source(&self) -> &str {
        self.data.attributes[3].text()
    }
}

pub struct Table<'a> {
    pub symbols: BTreeMap<usize, Symbol<'a>>,
    /// Each generic name or operator, with its specifics and any type of that name.
    pub generics: BTreeMap<String, Vec<usize>>,
    /// Each block's name, first member, two flags and binding label.
    pub commons: List<'a>,
    pub equivalenced: Vec<usize>,
    /// Each public name, and its symbol.
    pub public: Vec<(String, usize)>,
}

impl<'a> Table<'a> {
    pub fn new(file: List<'a>) -> Option<Table<'a>> {
        let [operators, defined, named, commons, equivalences, _reductions, symbols, public] = file.items()
        else {
            return None;
        };
        let mut generics: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let mut add = |name, specifics: &[Item]| {
            generics.entry(name).or_default().extend(specifics.iter().map(Item::number))
        };
        for (sign, specifics) in OPERATORS.split(' ').zip(operators.items()) {
            add(
                if sign == "=" { "assignment(=)".to_owned() } else { format!("operator({sign})") },
                specifics.items(),
            );
        }
        defined.items().iter().for_each(|each| add(format!("operator(.{}.)", each[0].text()), each.from(2)));
        for each in named.items() {
            let transfer = each[0].text().strip_prefix("_dtio_").and_then(|rest| rest.split_once('_'));
            add(
                transfer.map_or(each[0].text().to_owned(), |(form, verb)| format!("{verb}({form})")),
                each.from(2),
            );
        }
        generics.retain(|_, specifics| !specifics.is_empty());
        let members = equivalences.items().iter().flat_map(Item::items);
        Some(Table {
            symbols: symbols
                .items()
                .chunks_exact(6)
                .map(symbol)
                .map(|symbol| (symbol.number, symbol))
                .collect(),
            generics,
            commons,
            equivalenced: members.map(|variable| variable[3].number()).collect(),
            public: public
                .items()
                .chunks_exact(3)
                .map(|each| (each[0].text().to_lowercase(), each[2].number()))
                .collect(),
        })
    }

    pub fn get(&self, number: &Item) -> Option<&Symbol<'a>> {
        self.symbols.get(&number.number())
    }

    /// The block that a variable lies in, and all its members.
    pub fn common_of(&self, number: usize) -> Option<(List<'a>, Vec<&Symbol<'a>>)> {
        self.commons.items().iter().find_map(|block| {
            let members =
                std::iter::successors(self.get(&block[1]), |member| self.symbols.get(&member.next_in_common));
            let members: Vec<_> = members.take(self.symbols.len()).collect();
            members.iter().any(|member| member.number == number).then_some((block, members))
        })
    }
}

fn symbol<'a>(entry: &'a [Item<'a>]) -> Symbol<'a> {
    let body = &entry[5];
    let mut fields = body.items().iter();
    let mut next_if = |is_there: bool| is_there.then(|| fields.next()).flatten().unwrap_or(Item::nothing());
    let (attributes, components) = (next_if(true), next_if(true));
    let access = next_if(!components.is_empty());
    let [ty, _scope, next_in_common, dummies] = [true; 4].map(&mut next_if);
    let value = next_if(attributes[0].text() == "PARAMETER");
    let [shape, result, _pointer] = [true, true, attributes.has("CRAY_POINTEE")].map(&mut next_if);
    let [procedures, _type_parameters, namelist] = [true; 3].map(&mut next_if);
    Symbol {
        number: entry[0].number(),
        name: entry[1].text().to_lowercase(),
        module: entry[2].text(),
        binding_label: entry[3].text(),
        data: Data { attributes, ty, shape },
        components,
        access: access.text(),
        next_in_common: next_in_common.number(),
        dummies,
        value,
        result: result.number(),
        procedures,
        namelist,
    }
}

/// One of a type's components.
pub struct Component<'a> {
    pub number: usize,
    pub name: &'a str,
    pub data: Data<'a>,
    pub is_private: bool,
    pub default: List<'a>,
    /// Of a pointer to a procedure: `PASS` or `NOPASS` is its third word, and the passed dummy its sixth.
    pub passing: List<'a>,
}

impl<'a> Symbol<'a> {
    /// Without those that gfortran adds.
    pub fn declared_components(&self) -> impl Iterator<Item = Component<'a>> + use<'a> {
        self.all_components().filter(|component| !component.name.starts_with('_'))
    }

    pub fn all_components(&self) -> impl Iterator<Item = Component<'a>> + use<'a> {
        let (access, parents) = (self.access, usize::from(self.data.attributes[6].number() > 0));
        self.components.items().iter().enumerate().map(move |(position, each)| Component {
            number: each[0].number(),
            name: each[1].text(),
            data: Data { attributes: &each[6], ty: &each[2], shape: &each[3] },
            is_private: position >= parents
                && each[7].text() != "PUBLIC"
                && [each[7].text(), access].contains(&"PRIVATE"),
            default: &each[8],
            passing: &each[9],
        })
    }

    /// The component that holds what a type inherits.
    pub fn parent(&self) -> Option<Component<'a>> {
        self.all_components().next().filter(|_| self.data.attributes[6].number() > 0)
    }
}
