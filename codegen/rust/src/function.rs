//! One program unit as a function: its signature and its declarations.

use std::collections::{HashMap, HashSet};

use oxyc_ir::source::Span;
use oxyc_ir::{
    Callee, Dim, Expr, ExprKind, LabelId, Place, PrimaryMap, Storage, Type, Unit, UnitId, UnitKind, Var,
    VarId, visit,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::comments::{Comments, dedent};
use super::data::{self, LinkName, STACK_BYTES, number};
use super::dopes::methods;
use super::emitter::{Emitter, is_for_speed};
use super::layout::Layout;
use super::names::{Namer, spelling, upper_case};
use super::scopes::Scopes;
use super::sharing::Passing;
use oxyc_analysis::regions::Regions;
use oxyc_passes::calls::calls;
use oxyc_passes::convention::{formals, returned};
use oxyc_passes::target::Target;
use syn::Lifetime;

/// A loop or a labelled block.
pub struct Frame {
    pub stem: String,
    pub label: Option<Lifetime>,
    pub is_loop: bool,
}

/// How to reach a label: by leaving a frame, or by going round it again. Frames go by their depth.
#[derive(Clone, Copy)]
pub enum Jump {
    Break(usize),
    Continue(usize),
}

pub struct Function<'a, 'p> {
    pub shared: &'a mut Emitter<'p>,
    pub layout: &'a mut Layout,
    pub id: UnitId,
    pub unit: &'p Unit,
    pub names: PrimaryMap<VarId, Ident>,
    pub locals: Namer,
    pub labels: Namer,
    pub scopes: Scopes<'p>,
    pub comments: Comments,
    /// The loops and labelled blocks around the statement in hand.
    pub frames: Vec<Frame>,
    pub jumps: HashMap<LabelId, Jump>,
    /// The variables that the arguments so far have borrowed as `&mut`.
    pub borrowed: Vec<VarId>,
    /// Statements that must come before the one in hand.
    pub preceding: TokenStream,
    /// A call that takes the place of the one read of its result.
    pub folded: Option<(VarId, TokenStream)>,
    /// What may overlap, if loops are to borrow what they write.
    pub regions: Option<Regions>,
    pub in_kernel: bool,
    /// Of the statement in hand.
    pub span: Span,
    /// The reals whose greatest or least value the loop in hand seeks, with the integers that stand for them.
    pub keys: HashMap<VarId, Ident>,
    /// The variables of the loops around that count in 64 bits, whatever their type.
    pub wide_counters: Vec<VarId>,
    /// Where shared automatic variables get their storage.
    heaps: HashMap<VarId, Ident>,
    /// Statics that stand before the function.
    outer: TokenStream,
}

/// The unit's comments, statics and function. `statics` names those that stand outside functions.
pub fn emit(shared: &mut Emitter, layout: &mut Layout, statics: &mut Namer, id: UnitId) -> TokenStream {
    let (unit, sharing) = (&shared.program.units[id], shared.sharing);
    let mut locals = Namer::default();
    for call in calls(unit) {
        match call.callee {
            Callee::Unit(callee) if shared.is_beside(callee, id) => locals.reserve(&shared.functions[callee]),
            _ => {}
        }
    }
    let is_pinned = |var| [&shared.aliases, &shared.dropped].iter().any(|set| set.contains(&(id, var)));
    let scopes = Scopes::new(unit, |var| sharing.of(id, var).shared || is_pinned(var));
    let names = name_variables(unit, &scopes, &mut locals);
    let comments = Comments::new(unit, shared.sources);
    Function {
        regions: is_for_speed(unit).then(|| Regions::new(unit)),
        in_kernel: false,
        span: unit.span,
        keys: HashMap::new(),
        wide_counters: Vec::new(),
        shared,
        layout,
        id,
        unit,
        names,
        locals,
        labels: Namer::without(&["static", "symbol_handler", "executor"]),
        scopes,
        comments,
        frames: Vec::new(),
        jumps: HashMap::new(),
        borrowed: Vec::new(),
        preceding: TokenStream::new(),
        folded: None,
        heaps: HashMap::new(),
        outer: TokenStream::new(),
    }
    .item(statics)
}

/// The user's names come first, so that they stay as they are. Each phase has its own for the compiler's.
fn name_variables(unit: &Unit, scopes: &Scopes, locals: &mut Namer) -> PrimaryMap<VarId, Ident> {
    let mut phases = Vec::new();
    scopes.of_phases(&unit.body, &mut phases);
    phases.iter_mut().for_each(|phase| phase.retain(|&var| unit.vars[var].temporary));
    let enclosed: HashSet<VarId> = phases.iter().flatten().copied().collect();
    let is_unused = |var: VarId| unit.vars[var].temporary && scopes.mentions(var) == 0;
    let mut others: Vec<VarId> = unit.vars.keys().filter(|var| !enclosed.contains(var)).collect();
    others.sort_by_key(|&var| (unit.vars[var].temporary, is_unused(var)));
    let mut names: HashMap<VarId, Ident> =
        others.into_iter().map(|var| (var, locals.fresh(&unit.vars[var].name))).collect();
    for phase in phases {
        let mut phase = Vec::from_iter(phase);
        phase.sort_by_key(|&var| scopes.mentions(var) == 1);
        names.extend(phase.iter().map(|&var| (var, locals.fresh(&unit.vars[var].name))));
        phase.iter().for_each(|var| locals.release(&names[var]));
    }
    enclosed.iter().for_each(|var| locals.reserve(&names[var]));
    unit.vars.keys().filter_map(|var| names.remove(&var)).collect()
}

impl Function<'_, '_> {
    /// Whether it is a static variable that keeps its first value.
    pub fn is_constant(&self, var: VarId) -> bool {
        let usage = self.shared.sharing.of(self.id, var);
        let has_data =
            matches!(&self.unit.vars[var].storage, Storage::Static(initial) if !initial.is_empty());
        has_data && !(usage.shared || usage.written || usage.lent)
    }

    pub fn fuses(&self) -> bool {
        self.unit.flags.level >= self.shared.options.fuses_from && Target::of(&self.unit.flags).fma
    }

    pub fn is_shared(&self, var: VarId) -> bool {
        self.shared.sharing.of(self.id, var).shared
    }

    /// Whether it is a `ManuallyDrop`.
    pub fn is_alias(&self, var: VarId) -> bool {
        self.shared.aliases.contains(&(self.id, var))
    }

    /// Whether memory is reached by address, and not only through dopes.
    fn names_memory(&self, memory: VarId) -> bool {
        let mut found = false;
        let mut look = |place: &Place| found |= place.var == memory && methods::element(place).is_none();
        visit::block_places(&self.unit.body, &mut look);
        let shapes = self.unit.vars.values().flat_map(Var::shape_exprs);
        shapes.for_each(|expr| visit::places(visit::Part::Expr(expr), &mut look));
        found
    }

    pub fn type_of(&self, place: &Place) -> Type {
        self.shared.program.type_of(self.unit, place)
    }

    pub fn is_bool(&self, var: VarId) -> bool {
        self.shared.sharing.is_bool(self.shared.program, self.id, var)
    }

    pub fn passing(&self, var: VarId) -> Passing {
        self.shared.sharing.passing(self.shared.program, self.id, var)
    }

    pub fn comment(&mut self, lines: &[String]) -> TokenStream {
        dedent(lines).map(|line| self.layout.comment(line)).collect()
    }

    /// Says that the lines which follow come from the statement in hand.
    pub fn origin(&mut self) -> Option<TokenStream> {
        let routine = if self.unit.kind == UnitKind::Main { "the main program" } else { &self.unit.name };
        self.shared.options.lists_lines.then(|| self.layout.origin(format!("{} in {routine}", self.line())))
    }

    fn item(mut self, statics: &mut Namer) -> TokenStream {
        let origin = self.origin();
        let Comments { above, opening, closing, .. } = &mut self.comments;
        let [above, opening, closing] =
            [above, opening, closing].map(std::mem::take).map(|lines| self.comment(&lines));
        let params: Vec<_> = formals(self.unit).into_iter().map(|formal| self.parameter(formal)).collect();
        let (mut declarations, mut done) = (TokenStream::new(), HashSet::new());
        for var in formals(self.unit).into_iter().chain(self.unit.vars.keys()) {
            self.declare(var, statics, &mut done, &mut declarations);
        }
        let body = self.block(&self.unit.body);
        let result = returned(self.unit, self.unit.result);
        let returns = result.map(|result| self.scalar_type(result)).map(|ty| quote!(-> #ty));
        let value = self.result();
        let (name, outer, blank) = (&self.shared.functions[self.id], &self.outer, self.layout.blank());
        let gap = (!declarations.is_empty() && !body.is_empty()).then_some(&blank);
        let after_outer = (!outer.is_empty()).then_some(&blank);
        let mut code = quote!(#opening #declarations #gap #body #closing #value);
        if let Some(features) =
            Target::of(&self.unit.flags).extensions().filter(|_| self.shared.mixes_processors)
        {
            // A function with features of its own is unsafe to call, so it stands inside one that is not.
            let args = formals(self.unit).into_iter().map(|formal| self.parameter_name(formal));
            code = quote! {
                #[target_feature(enable = #features)]
                fn Tuned(#(#params),*) #returns { #code }
                unsafe { Tuned(#(#args),*) }
            };
        }
        quote! {
            #blank #outer #after_outer #above #origin
            pub fn #name(#(#params),*) #returns { #code }
        }
    }

    /// The value to return.
    pub fn result(&mut self) -> Option<TokenStream> {
        let result = returned(self.unit, self.unit.result)?;
        let (name, ty) = (&self.names[result], self.unit.vars[result].ty);
        if self.is_shared(result) && self.shared.records.types.owns(ty) {
            return Some(quote!(#name.take()));
        }
        Some(self.held(&Place::of(result)))
    }

    pub fn scalar_type(&self, var: VarId) -> TokenStream {
        if self.is_bool(var) { quote!(bool) } else { self.shared.records.element(self.unit.vars[var].ty) }
    }

    /// `mut`, for an ordinary variable that changes after its first `assigned` assignments.
    pub fn mutability(&self, var: VarId, assigned: usize) -> Option<TokenStream> {
        let (usage, is_array) = (self.shared.sharing.of(self.id, var), self.unit.vars[var].is_array());
        let changes = match self.unit.vars[var].ty {
            Type::Record(_) if usage.shared => usage.changed || self.unit.result == Some(var),
            Type::Record(_) => usage.lent || usage.changed,
            _ => !usage.shared && (usage.lent || is_array && usage.written),
        };
        (changes || self.scopes.assignments(var) > assigned).then(|| quote!(mut))
    }

    fn parameter_name(&self, id: VarId) -> Ident {
        let name = &self.names[id];
        if self.scopes.mentions(id) == 0 { format_ident!("_{}", spelling(name)) } else { name.clone() }
    }

    fn parameter(&self, id: VarId) -> TokenStream {
        let (var, name) = (&self.unit.vars[id], self.parameter_name(id));
        let scalar = self.scalar_type(id);
        match self.passing(id) {
            _ if var.storage == Storage::Procedure => quote!(#name: Procedure),
            _ if var.ty == Type::Char => quote!(#name: Text),
            Passing::Value => {
                let mutable = self.mutability(id, 0).filter(|_| !self.is_shared(id));
                quote!(#mutable #name: #scalar)
            }
            Passing::Slice => quote!(#name: &[#scalar]),
            Passing::Mutable if var.is_array() => quote!(#name: &mut [#scalar]),
            Passing::Mutable => quote!(#name: &mut #scalar),
            Passing::Reference => quote!(#name: &#scalar),
            Passing::Shared => {
                let mutable = self.mutability(id, 0).filter(|_| var.ty.is_record() && !var.is_array());
                quote!(#mutable #name: Shared<#scalar>)
            }
        }
    }

    /// Declares a variable at the top of the function, after those that its shape depends on.
    fn declare(&mut self, id: VarId, statics: &mut Namer, done: &mut HashSet<VarId>, out: &mut TokenStream) {
        let (var, name) = (&self.unit.vars[id], self.names[id].clone());
        if !done.insert(id) {
            return;
        }
        let shared = self.is_shared(id);
        if var.storage == Storage::Automatic && shared && self.scopes.mentions(id) > 0 {
            let heap = self.locals.fresh(&format!("{}_heap", var.name));
            out.extend(quote!(let #heap = Heap::default();));
            self.heaps.insert(id, heap);
        }
        if !self.scopes.is_declared_at_top(id) {
            return;
        }
        let element = self.shared.records.element(var.ty);
        let storage = match &var.storage {
            Storage::Procedure => return,
            Storage::Indirect(_) if !self.names_memory(id) => return,
            Storage::Indirect(_) => {
                let element = if var.ty == Type::Char { quote!(Text) } else { element };
                return out.extend(quote!(let #name = unsafe { Memory::<#element>::new() };));
            }
            Storage::Value if !shared => return,
            Storage::Value => {
                out.extend(quote!(let #name = &mut { #name };));
                quote!(#name.share())
            }
            Storage::Dummy => {
                self.unit
                    .descriptor(id)
                    .inputs()
                    .into_iter()
                    .for_each(|needed| self.declare(needed, statics, done, out));
                match &var.len {
                    Some(len) if var.ty == Type::Char => {
                        let len = self.index(len);
                        quote!(#name.with_length(#len))
                    }
                    _ if var.is_array() => quote!(#name),
                    _ => return,
                }
            }
            Storage::Local if !shared && !var.is_array() && var.ty.is_record() => {
                let (mutable, zero) = (self.mutability(id, 0), self.shared.records.zero(var.ty, true));
                let zero = if self.is_alias(id) { quote!(ManuallyDrop::new(#zero)) } else { zero };
                return out.extend(quote!(let #mutable #name = #zero;));
            }
            Storage::Local if !shared && !var.is_array() => {
                let (mutable, ty) = (self.mutability(id, 0), self.scalar_type(id));
                let zero =
                    if self.is_bool(id) { quote!(false) } else { self.shared.records.zero(var.ty, false) };
                return out.extend(quote!(let #mutable #name: #ty = #zero;));
            }
            Storage::Local => {
                let bytes = var.bytes().expect("a local has a constant size");
                let (zero, count) = (self.shared.records.zero(var.ty, true), number(bytes / var.ty.bytes()));
                let zeros = match () {
                    () if !var.is_array() && var.ty != Type::Char => zero,
                    () if bytes > STACK_BYTES => quote!(vec![#zero; #count]),
                    () => self.shared.records.repeated(var.ty, zero, bytes / var.ty.bytes()),
                };
                let zeros = if self.is_alias(id) { quote!(ManuallyDrop::new(#zeros)) } else { zeros };
                if shared {
                    out.extend(quote!(let #name = &mut #zeros;));
                    self.with_length(var, quote!(#name.share()))
                } else if bytes > STACK_BYTES {
                    zeros
                } else {
                    // Elements that lay beside the bounds would keep those out of registers.
                    out.extend(quote!(let #name = &mut #zeros;));
                    quote!(#name.as_mut_slice())
                }
            }
            Storage::Static(initial) if self.is_constant(id) => {
                let value = data::literal(var, initial).expect("a variable without a literal is shared");
                if !var.is_array() {
                    return out.extend(quote!(let #name: #element = #value;));
                }
                let (table, count) = (upper_case(&name), number(data::count(var)));
                out.extend(quote!(static #table: [#element; #count] = #value;));
                quote!(#table.as_slice())
            }
            Storage::Static(_) => self.declare_static(id, statics, out),
            Storage::Area(area, _) if self.shared.global(*area).is_some() => {
                let global = self.shared.area_path(*area);
                self.static_storage(id, quote!(#global.share()))
            }
            Storage::Area(area, offset) => {
                let at = if self.shared.is_linked(*area) { quote!(linked_at) } else { quote!(at) };
                let (area, offset) = (self.shared.area_path(*area), number(*offset));
                self.static_storage(id, quote!(#area.#at::<#element>(#offset)))
            }
            Storage::View | Storage::Automatic => {
                let storage = match var.ty {
                    Type::Char => quote!(Text),
                    _ if shared => quote!(Shared<#element>),
                    _ => quote!(Vec<#element>),
                };
                let rank = number(var.dims.len() as u64);
                let ty = if var.is_array() { quote!(Array<#storage, #rank>) } else { storage };
                return out.extend(quote!(let mut #name: #ty = Default::default();));
            }
        };
        let mutable = self.mutability(id, 0).filter(|_| !shared || var.ty.is_record());
        let value = self.with_bounds(var, storage);
        out.extend(quote!(let #mutable #name = #value;));
    }

    fn declare_static(&mut self, id: VarId, statics: &mut Namer, out: &mut TokenStream) -> TokenStream {
        let var = &self.unit.vars[id];
        let Storage::Static(initial) = &var.storage else { unreachable!("the variable is static") };
        let bytes = var.bytes().expect("a static has a constant size");
        let (function, outside) =
            (spelling(&self.shared.functions[self.id]), data::is_large_and_zero(bytes, initial));
        let symbol = LinkName { name: format!("{function}.{}", spelling(&self.names[id])), linked: false };
        let mut name = self.names[id].clone();
        if outside {
            // It must not be hidden by a static inside the function.
            name = std::iter::repeat_with(|| statics.fresh(&symbol.name))
                .find(|name| self.names.values().all(|own| own != name))
                .expect("there is no end of names");
        }
        let (name, element) = (upper_case(&name), self.shared.records.element(var.ty));
        let (item, storage) = if self.is_shared(id) {
            let item = data::area(self.layout, false, &name, bytes, initial, &symbol);
            (item, self.static_storage(id, quote!(#name.at::<#element>(0))))
        } else {
            let value = self.shared.records.first_value(var, initial);
            (data::saved(self.layout, &name, var, initial, &symbol, value), quote!(#name.borrow()))
        };
        if outside { &mut self.outer } else { out }.extend(item);
        storage
    }

    fn static_storage(&mut self, id: VarId, start: TokenStream) -> TokenStream {
        let var = &self.unit.vars[id];
        let is_open = var.is_array() && self.shared.takes_addresses;
        self.with_length(var, if is_open { quote!((unsafe { #start.anywhere() })) } else { start })
    }

    /// The start of a variable as a `Text`, if it is character.
    fn with_length(&mut self, var: &Var, start: TokenStream) -> TokenStream {
        match &var.len {
            Some(len) if var.ty == Type::Char => {
                let len = self.index(len);
                quote!(Text::new(#start, #len))
            }
            _ => start,
        }
    }

    fn with_bounds(&mut self, var: &Var, storage: TokenStream) -> TokenStream {
        if !var.is_array() {
            return storage;
        }
        let bounds = self.bounds(var);
        quote!(Array::new(#storage, #bounds))
    }

    fn bounds(&mut self, var: &Var) -> TokenStream {
        let each: Vec<_> = var.dims.iter().map(|dim| self.extent(dim)).collect();
        quote!((#(#each),*))
    }

    pub fn extent(&mut self, dim: &Dim) -> TokenStream {
        let Some(upper) = &dim.upper else {
            let lower = self.index(&dim.lower);
            return quote!(#lower..);
        };
        let (lower, upper) = (narrowest(&dim.lower), narrowest(upper));
        let ty = if lower.ty.bytes() > upper.ty.bytes() { lower.ty } else { upper.ty };
        let (lower, upper) = (lower.to(ty), upper.to(ty));
        let is_plain = ty == Type::INT || upper.as_int().is_none();
        let (lower, upper) =
            (if is_plain { self.value(&lower) } else { self.typed(&lower) }, self.value(&upper));
        quote!(#lower..=#upper)
    }

    /// A view over the storage from a place on.
    pub fn view(&mut self, id: VarId, place: &Place) -> TokenStream {
        let (var, mut start) = (&self.unit.vars[id], self.share(place));
        if var.ty != self.type_of(place) {
            let element = self.shared.records.element(var.ty);
            start = quote!(#start.cast::<#element>());
        }
        let start = self.with_length(var, start);
        self.with_bounds(var, start)
    }

    /// An automatic variable with new storage.
    pub fn allocation(&mut self, id: VarId) -> TokenStream {
        let var = &self.unit.vars[id];
        let (bounds, element) = (self.bounds(var), self.shared.records.element(var.ty));
        let what = format!("{}: `{}`", self.shared.sources.location(var.span), var.name);
        let Some(heap) = self.heaps.get(&id).cloned() else {
            let rank = number(var.dims.len() as u64);
            return quote!(Array::<Vec<#element>, #rank>::zeroed(#bounds, #what));
        };
        if var.is_array() && var.ty != Type::Char {
            let rank = number(var.dims.len() as u64);
            return quote!(Array::<Shared<#element>, #rank>::on(&#heap, #bounds, #what));
        }
        let count = if var.is_array() { self.locals.clone().fresh("count") } else { format_ident!("_") };
        let elements = match (&var.len, var.is_array()) {
            (Some(len), true) => {
                let len = self.typed(&len.clone().to(Type::LONG));
                quote!(#count.saturating_mul(#len))
            }
            (Some(len), false) => self.index(len),
            (None, _) => quote!(1),
        };
        let storage = self.with_length(var, quote!(#heap.allocate::<#element>(#elements, #what)));
        if var.is_array() { quote!(Array::allocate(#bounds, |#count| #storage)) } else { storage }
    }
}

/// An integer without the conversions that only widen it.
fn narrowest(expr: &Expr) -> Expr {
    match &expr.kind {
        ExprKind::Convert(inner) if inner.ty.is_int() && inner.ty.bytes() <= expr.ty.bytes() => {
            narrowest(inner)
        }
        _ => expr
            .as_int()
            .filter(|&value| i32::try_from(value).is_ok())
            .map_or_else(|| expr.clone(), |value| Expr::int(Type::INT, value)),
    }
}
