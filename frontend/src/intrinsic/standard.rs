//! Which intrinsics each standard has. Under `-std=f95` and its kin, any other name is the user's own.

/// The names that each standard adds, by its year.
const ADDED: [(u16, &str); 4] = [
    (
        1995,
        "abs achar acos adjustl adjustr aimag aint all allocated alog alog10 amax0 amax1 amin0 amin1 amod anint any \
        asin associated atan atan2 bit_size btest cabs ccos ceiling cexp char clog cmplx conjg cos cosh count cpu_time \
        cshift csin csqrt dabs dacos dasin datan datan2 date_and_time dble dcos dcosh ddim dexp digits dim dint dlog \
        dlog10 dmax1 dmin1 dmod dnint dot_product dprod dsign dsin dsinh dsqrt dtan dtanh eoshift epsilon exp exponent \
        float floor fraction huge iabs iachar iand ibclr ibits ibset ichar idim idint idnint ieor ifix index int ior \
        ishft ishftc isign kind lbound len len_trim lge lgt lle llt log log10 logical matmul max max0 max1 maxexponent \
        maxloc maxval merge min min0 min1 minexponent minloc minval mod modulo mvbits nearest nint not null pack \
        precision present product radix random_number random_seed range real repeat reshape rrspacing scale scan \
        selected_int_kind selected_real_kind set_exponent shape sign sin sinh size sngl spacing spread sqrt sum \
        system_clock tan tanh tiny transfer transpose trim ubound unpack verify",
    ),
    (
        2003,
        "command_argument_count extends_type_of get_command get_command_argument get_environment_variable \
        is_iostat_end is_iostat_eor move_alloc new_line same_type_as selected_char_kind",
    ),
    (
        2008,
        "acosh asinh atanh bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn bge bgt ble blt dshiftl dshiftr \
        erf erfc erfc_scaled execute_command_line findloc gamma hypot iall iany iparity is_contiguous leadz log_gamma \
        maskl maskr merge_bits norm2 num_images this_image parity popcnt poppar shifta shiftl shiftr storage_size trailz",
    ),
    (2018, "random_init rank"),
];

pub fn is_standard(name: &str, year: u16) -> bool {
    ADDED.iter().any(|(since, names)| *since <= year && names.split(' ').any(|known| known == name))
}
