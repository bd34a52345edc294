! The intrinsic module. What has a number in its name is for reals of that kind.
module ieee_arithmetic
  use ieee_exceptions
  implicit none
  private :: same_class, other_class, same_round, other_round, classified, fegetround, fesetround
  private :: class4, class8, value4, value8, is_nan4, is_nan8, is_finite4, is_finite8, is_negative4, is_negative8
  private :: is_normal4, is_normal8, unordered4, unordered8, copy_sign4, copy_sign8, next_after4, next_after8
  private :: logb4, logb8, rint4, rint8, rem4, rem8, scalb4, scalb8, logb, rint, remainder
  private :: class10, class16, value10, value16, is_nan10, is_nan16, is_finite10, is_finite16
  private :: is_negative10, is_negative16, is_normal10, is_normal16, unordered10, unordered16, copy_sign10, copy_sign16
  private :: next_after10, next_after16, logb10, logb16, rint10, rint16, rem10, rem16, scalb10, scalb16
  type ieee_class_type
    integer, private :: code
  end type
  type ieee_round_type
    integer, private :: code
  end type
  type(ieee_class_type), parameter :: ieee_other_value = ieee_class_type(0)
  type(ieee_class_type), parameter :: ieee_signaling_nan = ieee_class_type(1)
  type(ieee_class_type), parameter :: ieee_quiet_nan = ieee_class_type(2)
  type(ieee_class_type), parameter :: ieee_negative_inf = ieee_class_type(3)
  type(ieee_class_type), parameter :: ieee_negative_normal = ieee_class_type(4)
  type(ieee_class_type), parameter :: ieee_negative_denormal = ieee_class_type(5)
  type(ieee_class_type), parameter :: ieee_negative_zero = ieee_class_type(6)
  type(ieee_class_type), parameter :: ieee_positive_zero = ieee_class_type(7)
  type(ieee_class_type), parameter :: ieee_positive_denormal = ieee_class_type(8)
  type(ieee_class_type), parameter :: ieee_positive_normal = ieee_class_type(9)
  type(ieee_class_type), parameter :: ieee_positive_inf = ieee_class_type(10)
  type(ieee_class_type), parameter :: ieee_negative_subnormal = ieee_negative_denormal
  type(ieee_class_type), parameter :: ieee_positive_subnormal = ieee_positive_denormal
  type(ieee_round_type), parameter :: ieee_nearest = ieee_round_type(0), ieee_down = ieee_round_type(1024)
  type(ieee_round_type), parameter :: ieee_up = ieee_round_type(2048), ieee_to_zero = ieee_round_type(3072)
  type(ieee_round_type), parameter :: ieee_other = ieee_round_type(-1)
  intrinsic :: ieee_support_datatype, ieee_support_denormal, ieee_support_subnormal, ieee_support_divide
  intrinsic :: ieee_support_inf, ieee_support_io, ieee_support_nan, ieee_support_sqrt, ieee_support_standard
  intrinsic :: ieee_support_rounding, ieee_support_underflow_control, ieee_selected_real_kind
  ! The word of C's `fenv_t` that holds SSE's modes, and its bit that flushes a tiny result to zero.
  integer, parameter, private :: sse_modes = 8, flushes = 15
  interface operator(==)
    module procedure same_class, same_round
  end interface
  interface operator(/=)
    module procedure other_class, other_round
  end interface
  interface ieee_class
    module procedure class4, class8, class10, class16
  end interface
  interface ieee_value
    module procedure value4, value8, value10, value16
  end interface
  interface ieee_is_nan
    module procedure is_nan4, is_nan8, is_nan10, is_nan16
  end interface
  interface ieee_is_finite
    module procedure is_finite4, is_finite8, is_finite10, is_finite16
  end interface
  interface ieee_is_negative
    module procedure is_negative4, is_negative8, is_negative10, is_negative16
  end interface
  interface ieee_is_normal
    module procedure is_normal4, is_normal8, is_normal10, is_normal16
  end interface
  interface ieee_unordered
    module procedure unordered4, unordered8, unordered10, unordered16
  end interface
  interface ieee_copy_sign
    module procedure copy_sign4, copy_sign8, copy_sign10, copy_sign16
  end interface
  interface ieee_next_after
    module procedure next_after4, next_after8, next_after10, next_after16
  end interface
  interface ieee_logb
    module procedure logb4, logb8, logb10, logb16
  end interface
  interface ieee_rint
    module procedure rint4, rint8, rint10, rint16
  end interface
  interface ieee_rem
    module procedure rem4, rem8, rem10, rem16
  end interface
  interface ieee_scalb
    module procedure scalb4, scalb8, scalb10, scalb16
  end interface
  interface
    integer function fegetround() bind(c)
    end function
    subroutine fesetround(mode) bind(c)
      integer, value :: mode
    end subroutine
    pure real(8) function logb(x) bind(c)
      real(8), value :: x
    end function
    pure real(8) function rint(x) bind(c)
      real(8), value :: x
    end function
    pure real(8) function remainder(x, y) bind(c)
      real(8), value :: x, y
    end function
  end interface
contains
  elemental logical function same_class(a, b)
    type(ieee_class_type), intent(in) :: a, b
    same_class = a%code == b%code
  end function
  elemental logical function other_class(a, b)
    type(ieee_class_type), intent(in) :: a, b
    other_class = a%code /= b%code
  end function
  elemental logical function same_round(a, b)
    type(ieee_round_type), intent(in) :: a, b
    same_round = a%code == b%code
  end function
  elemental logical function other_round(a, b)
    type(ieee_round_type), intent(in) :: a, b
    other_round = a%code /= b%code
  end function
  ! TARGET keeps the program on one PE, since each PE has a mode of its own.
  subroutine ieee_get_rounding_mode(round_value)
    type(ieee_round_type), intent(out), target :: round_value
    round_value%code = fegetround()
  end subroutine
  subroutine ieee_set_rounding_mode(round_value)
    type(ieee_round_type), intent(in), target :: round_value
    call fesetround(round_value%code)
  end subroutine
  subroutine ieee_get_underflow_mode(gradual)
    logical, intent(out) :: gradual
    type(ieee_status_type) :: status
    integer :: words(8)
    call ieee_get_status(status)
    words = transfer(status, words)
    gradual = .not. btest(words(sse_modes), flushes)
  end subroutine
  subroutine ieee_set_underflow_mode(gradual)
    logical, intent(in) :: gradual
    type(ieee_status_type) :: status
    integer :: words(8)
    call ieee_get_status(status)
    words = transfer(status, words)
    call mvbits(merge(0, 1, gradual), 0, 1, words(sse_modes), flushes)
    call ieee_set_status(transfer(words, status))
  end subroutine
  ! From a real's bits, the highest of which is its sign, and the number of those in its fraction.
  pure type(ieee_class_type) function classified(bits, fraction)
    integer(8), intent(in) :: bits
    integer, intent(in) :: fraction
    integer(8) :: size, infinite
    size = ibclr(bits, 63)
    infinite = iand(huge(size), not(maskr(fraction, 8)))
    if (size > infinite) then
      classified = merge(ieee_quiet_nan, ieee_signaling_nan, btest(bits, fraction - 1))
    else
      classified%code = 7 + count([size > 0, size > maskr(fraction, 8), size == infinite])
      if (bits < 0) classified%code = 13 - classified%code
    end if
  end function
  elemental type(ieee_class_type) function class4(x)
    real(4), intent(in) :: x
    class4 = classified(shiftl(int(transfer(x, 0), 8), 32), 55)
  end function
  elemental type(ieee_class_type) function class8(x)
    real(8), intent(in) :: x
    class8 = classified(transfer(x, 0_8), 52)
  end function
  elemental real(4) function value4(x, class)
    real(4), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    integer, parameter :: sizes(0:3) = [0, 2**22, 133*2**23 - 11*2**19, 255*2**23]
    integer :: bits
    bits = sizes(3) + merge(2**22, 2**21, class%code == 2)
    if (class%code > 6) bits = sizes(class%code - 7)
    if (class%code > 2 .and. class%code < 7) bits = ibset(sizes(6 - class%code), 31)
    value4 = transfer(bits, x)
  end function
  elemental real(8) function value8(x, class)
    real(8), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    integer(8), parameter :: sizes(0:3) = [0_8, 2_8**51, 1029*2_8**52 - 11*2_8**48, 2047*2_8**52]
    integer(8) :: bits
    bits = sizes(3) + merge(2_8**51, 2_8**50, class%code == 2)
    if (class%code > 6) bits = sizes(class%code - 7)
    if (class%code > 2 .and. class%code < 7) bits = ibset(sizes(6 - class%code), 63)
    value8 = transfer(bits, x)
  end function
  elemental logical function is_nan4(x)
    real(4), intent(in) :: x
    is_nan4 = isnan(x)
  end function
  elemental logical function is_finite4(x)
    real(4), intent(in) :: x
    is_finite4 = ibclr(transfer(x, 0_4), 31) < 255*2**23
  end function
  elemental logical function is_negative4(x)
    real(4), intent(in) :: x
    is_negative4 = transfer(x, 0_4) < 0 .and. .not. isnan(x)
  end function
  elemental logical function is_normal4(x)
    real(4), intent(in) :: x
    is_normal4 = any(class4(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function
  elemental logical function unordered4(x, y)
    real(4), intent(in) :: x, y
    unordered4 = isnan(x) .or. isnan(y)
  end function
  elemental real(4) function copy_sign4(x, y)
    real(4), intent(in) :: x, y
    copy_sign4 = sign(x, y)
  end function
  elemental real(4) function next_after4(x, y)
    real(4), intent(in) :: x, y
    if (unordered4(x, y)) then
      next_after4 = x + y
    else if (x == y) then
      next_after4 = y
    else
      next_after4 = nearest(x, merge(1, -1, y > x)*1.0_4)
    end if
  end function
  elemental real(4) function logb4(x)
    real(4), intent(in) :: x
    logb4 = logb(dble(x))
  end function
  elemental real(4) function rint4(x)
    real(4), intent(in) :: x
    rint4 = rint(dble(x))
  end function
  elemental real(4) function rem4(x, y)
    real(4), intent(in) :: x, y
    rem4 = remainder(dble(x), dble(y))
  end function
  elemental real(4) function scalb4(x, i)
    real(4), intent(in) :: x
    integer, intent(in) :: i
    scalb4 = scale(x, i)
  end function
  elemental logical function is_nan8(x)
    real(8), intent(in) :: x
    is_nan8 = isnan(x)
  end function
  elemental logical function is_finite8(x)
    real(8), intent(in) :: x
    is_finite8 = ibclr(transfer(x, 0_8), 63) < 2047*2_8**52
  end function
  elemental logical function is_negative8(x)
    real(8), intent(in) :: x
    is_negative8 = transfer(x, 0_8) < 0 .and. .not. isnan(x)
  end function
  elemental logical function is_normal8(x)
    real(8), intent(in) :: x
    is_normal8 = any(class8(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function
  elemental logical function unordered8(x, y)
    real(8), intent(in) :: x, y
    unordered8 = isnan(x) .or. isnan(y)
  end function
  elemental real(8) function copy_sign8(x, y)
    real(8), intent(in) :: x, y
    copy_sign8 = sign(x, y)
  end function
  elemental real(8) function next_after8(x, y)
    real(8), intent(in) :: x, y
    if (unordered8(x, y)) then
      next_after8 = x + y
    else if (x == y) then
      next_after8 = y
    else
      next_after8 = nearest(x, merge(1, -1, y > x)*1.0_8)
    end if
  end function
  elemental real(8) function logb8(x)
    real(8), intent(in) :: x
    logb8 = logb(dble(x))
  end function
  elemental real(8) function rint8(x)
    real(8), intent(in) :: x
    rint8 = rint(dble(x))
  end function
  elemental real(8) function rem8(x, y)
    real(8), intent(in) :: x, y
    rem8 = remainder(dble(x), dble(y))
  end function
  elemental real(8) function scalb8(x, i)
    real(8), intent(in) :: x
    integer, intent(in) :: i
    scalb8 = scale(x, i)
  end function
  ! Kinds 10 and 16 have exponents alike, so the second holds each value of the first.
  elemental type(ieee_class_type) function class16(x)
    real(16), intent(in) :: x
    integer(8) :: words(2)
    words = transfer(x, words)
    class16 = classified(ior(words(2), merge(1_8, 0_8, words(1) /= 0)), 48)
  end function
  elemental type(ieee_class_type) function class10(x)
    real(10), intent(in) :: x
    integer(8) :: words(2), fraction
    words = transfer(x, words)
    fraction = ior(ibits(words(1), 15, 48), min(ibits(words(1), 0, 15), 1_8))
    class10 = classified(ior(shiftl(words(2), 48), fraction), 48)
  end function
  elemental real(16) function value16(x, class)
    real(16), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    integer(8), parameter :: sizes(0:3) = [0_8, 2_8**47, 16389*2_8**48 - 11*2_8**44, 32767*2_8**48]
    integer(8) :: bits
    bits = sizes(3) + merge(2_8**47, 2_8**46, class%code == 2)
    if (class%code > 6) bits = sizes(class%code - 7)
    if (class%code > 2 .and. class%code < 7) bits = ibset(sizes(6 - class%code), 63)
    value16 = transfer([0_8, bits], x)
  end function
  elemental real(10) function value10(x, class)
    real(10), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    integer(8) :: words(2), leading
    words = transfer(value16(0.0_16, class), words)
    leading = shiftl(min(ibits(words(2), 48, 15), 1_8), 63)
    value10 = transfer([ior(leading, shiftl(ibits(words(2), 0, 48), 15)), shiftr(words(2), 48)], x)
  end function
  elemental real(16) function logb16(x)
    real(16), intent(in) :: x
    if (.not. is_finite16(x)) then
      logb16 = x*x
    else if (x == 0) then
      logb16 = -1/abs(x)
    else
      logb16 = exponent(x) - 1
    end if
  end function
  elemental real(16) function rint16(x)
    real(16), intent(in) :: x
    real(16), parameter :: whole = 2.0_16**112
    rint16 = x
    if (.not. is_finite16(x)) return
    if (abs(x) < whole) rint16 = sign((x + sign(whole, x)) - sign(whole, x), x)
  end function
  elemental real(16) function rem16(x, y)
    real(16), intent(in) :: x, y
    real(16) :: rest
    rest = mod(abs(x), abs(y))
    if (abs(y) <= huge(y)/2) rest = mod(abs(x), 2*abs(y))
    if (abs(y) > huge(y)/2 .and. is_finite16(x)) rest = abs(x)
    if (rest > abs(y) - rest) then
      rest = rest - abs(y)
      if (rest >= abs(y) - rest) rest = rest - abs(y)
    end if
    rem16 = rest*sign(1.0_16, x)
  end function
  elemental real(10) function logb10(x)
    real(10), intent(in) :: x
    logb10 = logb16(real(x, 16))
  end function
  elemental real(10) function rint10(x)
    real(10), intent(in) :: x
    rint10 = rint16(real(x, 16))
  end function
  elemental real(10) function rem10(x, y)
    real(10), intent(in) :: x, y
    rem10 = rem16(real(x, 16), real(y, 16))
  end function
  elemental logical function is_nan10(x)
    real(10), intent(in) :: x
    is_nan10 = isnan(x)
  end function
  elemental logical function is_finite10(x)
    real(10), intent(in) :: x
    is_finite10 = all(class10(abs(x)) /= [ieee_positive_inf, ieee_quiet_nan, ieee_signaling_nan])
  end function
  elemental logical function is_negative10(x)
    real(10), intent(in) :: x
    is_negative10 = sign(1.0_10, x) < 0 .and. .not. isnan(x)
  end function
  elemental logical function is_normal10(x)
    real(10), intent(in) :: x
    is_normal10 = any(class10(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function
  elemental logical function unordered10(x, y)
    real(10), intent(in) :: x, y
    unordered10 = isnan(x) .or. isnan(y)
  end function
  elemental real(10) function copy_sign10(x, y)
    real(10), intent(in) :: x, y
    copy_sign10 = sign(x, y)
  end function
  elemental real(10) function next_after10(x, y)
    real(10), intent(in) :: x, y
    if (unordered10(x, y)) then
      next_after10 = x + y
    else if (x == y) then
      next_after10 = y
    else
      next_after10 = nearest(x, merge(1, -1, y > x)*1.0_10)
    end if
  end function
  elemental real(10) function scalb10(x, i)
    real(10), intent(in) :: x
    integer, intent(in) :: i
    scalb10 = scale(x, i)
  end function
  elemental logical function is_nan16(x)
    real(16), intent(in) :: x
    is_nan16 = isnan(x)
  end function
  elemental logical function is_finite16(x)
    real(16), intent(in) :: x
    is_finite16 = all(class16(abs(x)) /= [ieee_positive_inf, ieee_quiet_nan, ieee_signaling_nan])
  end function
  elemental logical function is_negative16(x)
    real(16), intent(in) :: x
    is_negative16 = sign(1.0_16, x) < 0 .and. .not. isnan(x)
  end function
  elemental logical function is_normal16(x)
    real(16), intent(in) :: x
    is_normal16 = any(class16(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function
  elemental logical function unordered16(x, y)
    real(16), intent(in) :: x, y
    unordered16 = isnan(x) .or. isnan(y)
  end function
  elemental real(16) function copy_sign16(x, y)
    real(16), intent(in) :: x, y
    copy_sign16 = sign(x, y)
  end function
  elemental real(16) function next_after16(x, y)
    real(16), intent(in) :: x, y
    if (unordered16(x, y)) then
      next_after16 = x + y
    else if (x == y) then
      next_after16 = y
    else
      next_after16 = nearest(x, merge(1, -1, y > x)*1.0_16)
    end if
  end function
  elemental real(16) function scalb16(x, i)
    real(16), intent(in) :: x
    integer, intent(in) :: i
    scalb16 = scale(x, i)
  end function
end module
