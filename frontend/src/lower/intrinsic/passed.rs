//! An intrinsic function as an actual argument: a small function of its own is made to stand for it.

use super::*;
use ast::BaseType::{self, *};

/// The specific names, with the type and number of their arguments and the type of their result.
const SPECIFIC: &[(&str, BaseType, usize, BaseType)] = &[
    ("abs aint anint sqrt exp alog alog10 sin cos tan asin acos atan sinh cosh tanh", Real, 1, Real),
    ("asinh acosh atanh erf erfc gamma sind cosd tand asind acosd atand cotan cotand", Real, 1, Real),
    (
        "dabs dint dnint dsqrt dexp dlog dlog10 dsin dcos dtan dasin dacos datan",
        DoublePrecision,
        1,
        DoublePrecision,
    ),
    ("dsind dcosd dtand dasind dacosd datand dcotan dcotand", DoublePrecision, 1, DoublePrecision),
    ("dsinh dcosh dtanh dasinh dacosh datanh derf derfc dgamma", DoublePrecision, 1, DoublePrecision),
    ("amod sign dim atan2", Real, 2, Real),
    ("dmod dsign ddim datan2", DoublePrecision, 2, DoublePrecision),
    ("dprod", Real, 2, DoublePrecision),
    ("nint", Real, 1, Integer),
    ("idnint", DoublePrecision, 1, Integer),
    ("iabs", Integer, 1, Integer),
    ("mod isign idim", Integer, 2, Integer),
    ("cabs aimag", Complex, 1, Real),
    ("conjg csqrt cexp clog csin ccos", Complex, 1, Complex),
    ("cdabs zabs dimag", DoubleComplex, 1, DoublePrecision),
    ("dconjg cdsqrt zsqrt cdexp zexp cdlog zlog cdsin zsin cdcos zcos", DoubleComplex, 1, DoubleComplex),
    ("len", Character, 1, Integer),
    ("index", Character, 2, Integer),
];

impl Lowerer<'_> {
    pub(in crate::lower) fn intrinsic_as_procedure(&mut self, intrinsic: &ast::Name) -> Lowered<Callee> {
        let Some(&(_, argument, count, result)) =
            SPECIFIC.iter().find(|entry| entry.0.split(' ').any(|name| name == intrinsic.text))
        else {
            let message = format!("the intrinsic `{}` cannot be passed as an argument", intrinsic.text);
            return fail(
                intrinsic.span,
                message,
                "pass a specific name such as `DSQRT`, or a function of your own",
            );
        };
        let wide = self.options.default_real_8 || self.options.default_integer_8;
        let own_name = self.linker.own_name(&format!("{}{}", intrinsic.text, if wide { "_8" } else { "" }));
        if self.linker.first_need(&own_name) {
            let tree = wrapper(&own_name, intrinsic, argument, count, result);
            Lowerer::new(&tree, self.sources, self.options, self.linker, self.diagnostics).run();
        }
        Ok(Callee::External(own_name))
    }
}

fn wrapper(
    own_name: &str,
    intrinsic: &ast::Name,
    argument: BaseType,
    count: usize,
    result: BaseType,
) -> nest::Unit {
    let span = intrinsic.span;
    let name = |text: &str| ast::Name { text: text.to_owned(), span };
    let expr = |kind| ast::Expr::new(span, kind);
    let spec = |base| ast::TypeSpec {
        base,
        size: (base == Character).then(|| expr(ast::ExprKind::Star)),
        selector: Vec::new(),
    };
    let dummies = || ["x", "y"].into_iter().take(count).map(name);
    let entity =
        |name| ast::Entity { declarator: ast::Section { name, list: None, span }, size: None, initial: None };
    let value = ast::ExprKind::Apply(
        intrinsic.clone(),
        dummies().map(|dummy| expr(ast::ExprKind::Name(dummy))).collect(),
    );
    let assignment = ast::Action::Assignment(expr(ast::ExprKind::Name(name("value"))), expr(value));
    nest::Unit {
        header: Some(ast::Header {
            ty: Some(spec(result)),
            result: Some(name("value")),
            ..ast::Header::new(ast::UnitKind::Function, Some(name(own_name)), dummies().map(Some).collect())
        }),
        declarations: vec![(
            ast::Declaration::Typed(spec(argument), Vec::new(), dummies().map(entity).collect()),
            span,
        )],
        body: vec![nest::Node { kind: nest::NodeKind::Action(assignment), span }],
        span,
        ..nest::Unit::default()
    }
}
