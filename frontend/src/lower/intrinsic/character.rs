//! The intrinsics on strings.

use super::*;
use library::*;

pub const TABLE: &[Entry<Value>] = &[
    ("len", "string kind?", |this, args| {
        let text = match this.reference(args.at(0))? {
            Some(expr::Reference::Text(text)) => text,
            _ => this.text(args.at(0))?,
        };
        this.integer_result(this.text_length(&text), args.get(1))
    }),
    ("len_trim lnblnk", "string kind?", |this, args| {
        let text = this.text(args.at(0))?;
        this.integer_result(trimmed_length(text), args.get(1))
    }),
    ("trim", "string", |this, args| {
        let text = this.text(args.at(0))?;
        Ok(Value::Text(trimmed(this, text)))
    }),
    ("ichar iachar", "c kind?", |this, args| {
        let code = match this.text(args.at(0))? {
            Text::Literal(bytes) if !bytes.is_empty() => Expr::int(Type::INT, bytes[0].into()),
            text => pure_call(&TEXT_ICHAR, [Arg::Text(text)]),
        };
        this.integer_result(code, args.get(1))
    }),
    ("char achar", "i kind?", |this, args| {
        let code = this.integer(args.at(0))?;
        if let Some(code) = code.as_int() {
            return Ok(Value::Text(Text::Literal(vec![code as u8])));
        }
        let character = this.buffer(Expr::long(1), None);
        this.runtime(&TEXT_CHAR, [Arg::Text(character.clone()), by_value(code, Type::INT)]);
        Ok(Value::Text(character))
    }),
    ("new_line", "a", |_, _| Ok(Value::Text(Text::Literal(vec![b'\n'])))),
    ("index", "string substring back? kind?", |this, args| search(this, args, &TEXT_INDEX)),
    ("scan", "string set back? kind?", |this, args| search(this, args, &TEXT_SCAN)),
    ("verify", "string set back? kind?", |this, args| search(this, args, &TEXT_VERIFY)),
    ("lge", "string_a string_b", |this, args| order(this, args, BinaryOp::Ge)),
    ("lgt", "string_a string_b", |this, args| order(this, args, BinaryOp::Gt)),
    ("lle", "string_a string_b", |this, args| order(this, args, BinaryOp::Le)),
    ("llt", "string_a string_b", |this, args| order(this, args, BinaryOp::Lt)),
    ("adjustl", "string", |this, args| adjusted(this, args, &TEXT_ADJUSTL)),
    ("adjustr", "string", |this, args| adjusted(this, args, &TEXT_ADJUSTR)),
    ("repeat", "string ncopies", |this, args| {
        let (text, count) = (this.text(args.at(0))?, this.integer(args.at(1))?);
        let count = this.keep("copies", fold::at_least_zero(fold::convert(count, Type::LONG)));
        let length = fold::binary(BinaryOp::Mul, this.text_length(&text), count.clone());
        if let (Text::Literal(bytes), Some(length @ 0..=4096)) = (&text, length.as_int()) {
            return Ok(Value::Text(Text::Literal(
                bytes.iter().copied().cycle().take(length as usize).collect(),
            )));
        }
        let result = this.buffer(length, None);
        this.runtime(&TEXT_REPEAT, [Arg::Text(result.clone()), Arg::Text(text), Arg::Value(count)]);
        Ok(Value::Text(result))
    }),
];

pub fn trimmed(this: &mut Lowerer, text: Text) -> Text {
    let length = this.keep("length", trimmed_length(text.clone()));
    this.slice(text, Expr::int(Type::INT, 1), length)
}

fn trimmed_length(text: Text) -> Expr {
    match text {
        Text::Literal(bytes) => Expr::int(
            Type::INT,
            bytes.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last as i64 + 1),
        ),
        text => pure_call(&TEXT_LEN_TRIM, [Arg::Text(text)]),
    }
}

fn search<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, function: &'static RuntimeFn) -> Lowered<Value> {
    let (text, sought) = (this.text(args.at(0))?, this.text(args.at(1))?);
    if let (Text::Literal(text), Text::Literal(part), "index", None) =
        (&text, &sought, args.name, args.get(2))
    {
        let found = (0..=text.len()).position(|start| text[start..].starts_with(part));
        return this.integer_result(Expr::long(found.map_or(0, |start| start as i64 + 1)), args.get(3));
    }
    let back = args.get(2).map_or(Ok(Expr::bool(false)), |back| this.condition(back))?;
    this.integer_result(
        pure_call(function, [Arg::Text(text), Arg::Text(sought), by_value(back, Type::BOOL)]),
        args.get(3),
    )
}

fn order<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, op: BinaryOp) -> Lowered<Value> {
    let holds = text::compare(op, this.text(args.at(0))?, this.text(args.at(1))?);
    this.logical_result(holds)
}

/// `MAX` or `MIN`, whose first argument has been evaluated. The result is as long as the longest.
pub fn extreme<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    first: Text,
    which: Intrinsic,
) -> Lowered<Value> {
    let beats = if which == Intrinsic::Max { BinaryOp::Gt } else { BinaryOp::Lt };
    let mut best = first;
    for item in args.list[1..].iter().flatten() {
        let other = this.text(item)?;
        let length = fold::apply(Intrinsic::Max, [this.text_length(&best), this.text_length(&other)]);
        let wins = text::compare(beats, other.clone(), best.clone());
        if let ExprKind::Const(_) = wins.kind {
            best = this.resized(if wins == Expr::bool(true) { other } else { best }, length, args.span)?;
            continue;
        }
        let chosen =
            this.buffer(length, this.longest(&best).zip(this.longest(&other)).map(|(a, b)| a.max(b)));
        let [then, otherwise] =
            [other, best].map(|text| this.capture(|this| this.assign_text(chosen.clone(), text)).0);
        this.emit(StmtKind::If(wins, then, otherwise));
        best = chosen;
    }
    Ok(Value::Text(best))
}

fn adjusted<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, function: &'static RuntimeFn) -> Lowered<Value> {
    let text = this.text(args.at(0))?;
    let result = this.buffer(this.text_length(&text), this.longest(&text));
    this.runtime(function, [Arg::Text(result.clone()), Arg::Text(text)]);
    Ok(Value::Text(result))
}
