//! `RANDOM_NUMBER` and its seed.

use super::*;
use library::*;

const SEED_BYTES: i64 = 32;

pub const SUBROUTINES: &[Entry<()>] = &[
    ("random_number", "harvest", random_number),
    ("random_seed", "size? put? get?", random_seed),
    ("random_init", "repeatable image_distinct", |this, args| {
        let repeatable = this.condition(args.at(0))?;
        this.condition(args.at(1))?;
        this.runtime(&RANDOM_INIT, [by_value(repeatable, Type::BOOL)]);
        Ok(())
    }),
];

fn random_number<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let harvest = args.at(0);
    let draw = |this: &mut Lowerer<'a>, place: Place| match this.unit.vars[place.var].ty {
        ty @ Type::Real(kind) => {
            let value = this.runtime_value(&RANDOM_NUMBER, [int_arg(kind.into())]);
            this.emit(StmtKind::Assign(place, value.to(ty)));
            Ok(())
        }
        ty => value::mismatch(harvest.span, ty, "a real"),
    };
    if !this.is_section(harvest)
        && let Some(place) = this.target(harvest)?.place().filter(|place| !this.is_whole_array(place))
    {
        return draw(this, place.clone());
    }
    let elements = this.elements(harvest)?;
    this.for_each(elements, draw)
}

fn random_seed<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let ty = this.default_int();
    let (kind, size) = (int_arg(ty.bytes() as i64), SEED_BYTES / ty.bytes() as i64);
    match args.list[..] {
        [None, None, None] => this.runtime(&RANDOM_INIT, [Arg::Value(Expr::bool(false))]),
        [Some(variable), None, None] => this.store(variable, Expr::long(size))?,
        [None, Some(put), None] => {
            let (seed, _) = system::vector(this, put, ty, size)?;
            this.runtime(&RANDOM_PUT, [seed, kind]);
        }
        [None, None, Some(get)] => {
            let (seed, mut afterwards) = system::vector(this, get, ty, size)?;
            this.runtime(&RANDOM_GET, [seed, kind]);
            this.code.append(&mut afterwards);
        }
        _ => return fail(args.span, "`random_seed` takes one argument at a time", "make a call for each"),
    }
    Ok(())
}
