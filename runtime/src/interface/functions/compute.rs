//! Character operations, and the numeric intrinsics that the IR has no operator for.

#[macro_export]
macro_rules! compute_functions {
    ($declare:ident) => { $declare! {
        /// Cuts, or pads with blanks. The two may overlap. Of a substring, only that is overwritten.
        TEXT_ASSIGN: Pure fn oxy_text_assign(target: Out[n], value: In[m]) = {
            let value = apart(value, m, target, n);
            text::text_assign(view_mut(target, n), &value)
        };
        /// Assigns `left // right`. All three may overlap. Longer chains go through temporaries.
        TEXT_CONCAT: Pure fn oxy_text_concat(target: Out[n], left: In[m], right: In[k]) = {
            let left = apart(left, m, target, n);
            let right = apart(right, k, target, n);
            text::text_concat(view_mut(target, n), &left, &right)
        };
        /// -1, 0 or 1, in byte order with the shorter padded. It serves `LGE` and its kin too.
        TEXT_COMPARE: Pure fn oxy_text_compare(left: In[n], right: In[m]) -> i32 =
            text::text_compare(view(left, n), view(right, m));
        TEXT_INDEX: Pure fn oxy_text_index(text: In[n], part: In[m], back: Logical4) -> i32 =
            text::text_index(view(text, n), view(part, m), back);
        TEXT_SCAN: Pure fn oxy_text_scan(text: In[n], set: In[m], back: Logical4) -> i32 =
            text::text_scan(view(text, n), view(set, m), back);
        TEXT_VERIFY: Pure fn oxy_text_verify(text: In[n], set: In[m], back: Logical4) -> i32 =
            text::text_verify(view(text, n), view(set, m), back);
        /// `LEN_TRIM` and `LNBLNK`. `TRIM(s)` is the substring that ends there.
        TEXT_LEN_TRIM: Pure fn oxy_text_len_trim(text: In[n]) -> i32 = text::text_len_trim(view(text, n));
        /// `ICHAR` and `IACHAR`: the first byte, from 0 to 255.
        TEXT_ICHAR: Pure fn oxy_text_ichar(text: In[n]) -> i32 = text::text_ichar(view(text, n));
        /// Assigns `CHAR(code)` or `ACHAR(code)`.
        TEXT_CHAR: Pure fn oxy_text_char(target: Out[n], code: i32) =
            text::text_char(view_mut(target, n), code);
        /// Assigns `ADJUSTL(value)`. The two may overlap.
        TEXT_ADJUSTL: Pure fn oxy_text_adjustl(target: Out[n], value: In[m]) = {
            let value = apart(value, m, target, n);
            text::text_adjustl(view_mut(target, n), &value)
        };
        /// As [`TEXT_ADJUSTL`].
        TEXT_ADJUSTR: Pure fn oxy_text_adjustr(target: Out[n], value: In[m]) = {
            let value = apart(value, m, target, n);
            text::text_adjustr(view_mut(target, n), &value)
        };
        /// Assigns `REPEAT(value, count)`. The two may overlap.
        TEXT_REPEAT: Pure fn oxy_text_repeat(target: Out[n], value: In[m], count: i64) = {
            let value = apart(value, m, target, n);
            text::text_repeat(view_mut(target, n), &value, count)
        };
        /// Of strings of kind 4: the `ucs4::Edit` of that number. The target overlaps neither.
        UCS4_EDIT: Pure fn oxy_ucs4_edit(edit: i32, target: Out[n], first: In[m], second: In[k]) =
            ucs4::Edit::ALL[edit as usize].assign(view_mut(target, n), view(first, m), view(second, k));
        /// The `ucs4::Query` of that number.
        UCS4_QUERY: Pure fn oxy_ucs4_query(query: i32, first: In[n], second: In[m], back: Logical4) -> i64 =
            ucs4::Query::ALL[query as usize].answer(view(first, n), view(second, m), back != 0);
        UCS4_CHAR: Pure fn oxy_ucs4_char(target: Out[n], code: i32) = ucs4::assign(view_mut(target, n), [code as u32]);

        /// For every kind: widen the value, give its width in bits if there is no size, and narrow the result.
        ISHFTC: Pure fn oxy_ishftc(value: i64, shift: i32, size: i32) -> i64 =
            math::ishftc(value, shift, size);
        /// Of the low `bits` bits of a widened value.
        POPCNT: Pure fn oxy_popcnt(value: i64, bits: i32) -> i32 = math::popcnt(value, bits);
        /// As [`POPCNT`].
        LEADZ: Pure fn oxy_leadz(value: i64, bits: i32) -> i32 = math::leadz(value, bits);
        /// As [`POPCNT`].
        TRAILZ: Pure fn oxy_trailz(value: i64, bits: i32) -> i32 = math::trailz(value, bits);
        /// Copies the first bytes of one scalar over those of another.
        TRANSFER: Pure fn oxy_transfer(target: InOut, source: In, bytes: i64) =
            view_mut(target, bytes).copy_from_slice(view(source, bytes));
        EXPONENT: Pure fn oxy_exponent(x: f64) -> i32 = math::exponent(x);
        SCALE: Pure fn oxy_scale(x: f64, power: i32) -> f64 = math::scale(x, power);
        /// The next real of that kind, upwards unless the direction is negative.
        NEAREST: Pure fn oxy_nearest(x: f64, direction: f64, kind: i32) -> f64 =
            math::nearest(x, direction, kind);
        SIND: Pure fn oxy_sind(degrees: f64) -> f64 = math::sind(degrees);
        COSD: Pure fn oxy_cosd(degrees: f64) -> f64 = math::cosd(degrees);
        TAND: Pure fn oxy_tand(degrees: f64) -> f64 = math::tand(degrees);
        /// `BESJ0`, `BESJ1`, `BESJN` and their other spellings.
        BESSEL_J: Pure fn oxy_bessel_j(order: i32, x: f64) -> f64 = math::bessel_j(order, x);
        /// `BESY0`, `BESY1`, `BESYN` and their other spellings.
        BESSEL_Y: Pure fn oxy_bessel_y(order: i32, x: f64) -> f64 = math::bessel_y(order, x);
        ERFC_SCALED: Pure fn oxy_erfc_scaled(x: f64) -> f64 = math::erfc_scaled(x);
        /// This and the rest work in single precision throughout, which gives gfortran's last bit.
        BESSEL_J4: Pure fn oxy_bessel_j4(order: i32, x: f32) -> f32 = math::bessel_j4(order, x);
        BESSEL_Y4: Pure fn oxy_bessel_y4(order: i32, x: f32) -> f32 = math::bessel_y4(order, x);
        SIND4: Pure fn oxy_sind4(degrees: f32) -> f32 = math::sind4(degrees);
        COSD4: Pure fn oxy_cosd4(degrees: f32) -> f32 = math::cosd4(degrees);
        TAND4: Pure fn oxy_tand4(degrees: f32) -> f32 = math::tand4(degrees);
        ERFC_SCALED4: Pure fn oxy_erfc_scaled4(x: f32) -> f32 = math::erfc_scaled4(x);
        /// This and the rest serve kinds 10 and 16. A value of kind 10 is widened, and the result narrowed.
        EXPONENT16: Pure fn oxy_exponent16(x: F128) -> i32 = math::exponent16(x);
        SCALE16: Pure fn oxy_scale16(x: F128, power: i32) -> F128 = x.scale(power);
        NEAREST16: Pure fn oxy_nearest16(x: F128, direction: F128, kind: i32) -> F128 =
            math::nearest16(x, direction, kind);
        BESSEL_J16: Pure fn oxy_bessel_j16(order: i32, x: F128, kind: i32) -> F128 = math::bessel_j16(order, x, kind);
        BESSEL_Y16: Pure fn oxy_bessel_y16(order: i32, x: F128, kind: i32) -> F128 = math::bessel_y16(order, x, kind);
        SIND16: Pure fn oxy_sind16(degrees: F128) -> F128 = math::sind16(degrees);
        COSD16: Pure fn oxy_cosd16(degrees: F128) -> F128 = math::cosd16(degrees);
        TAND16: Pure fn oxy_tand16(degrees: F128) -> F128 = math::tand16(degrees);
        ERFC_SCALED16: Pure fn oxy_erfc_scaled16(x: F128) -> F128 = math::erfc_scaled16(x);
    }};
}
