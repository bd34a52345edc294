! IEEE_ARITHMETIC on reals of kinds 10 and 16.
program wide_ieee
  use ieee_arithmetic
  implicit none
  type(ieee_class_type), parameter :: classes(9) = [ieee_quiet_nan, ieee_negative_inf, ieee_negative_normal, &
    ieee_negative_denormal, ieee_negative_zero, ieee_positive_zero, ieee_positive_denormal, ieee_positive_normal, &
    ieee_positive_inf]
  real(10) :: x(9), a(5) = [2.5, -3.5, 0.25, 7.0, -0.375]
  real(16) :: y(9), b(5) = [2.5, -3.5, 0.25, 7.0, -0.375]
  integer :: i
  do i = 1, 9
    x(i) = ieee_value(x(i), classes(i))
    y(i) = ieee_value(y(i), classes(i))
    print *, ieee_class(x(i)) == classes(i), ieee_is_nan(x(i)), ieee_is_finite(x(i)), ieee_is_negative(x(i)), &
      ieee_is_normal(x(i)), ieee_class(y(i)) == classes(i), ieee_is_nan(y(i)), ieee_is_finite(y(i)), &
      ieee_is_negative(y(i)), ieee_is_normal(y(i)), ieee_unordered(x(i), a(1)), ieee_unordered(b(1), y(i))
  end do
  do i = 1, 5
    print '(6f8.3, es30.20)', ieee_rint(a(i)), ieee_logb(a(i)), ieee_rem(a(i), 2.0_10), ieee_rem(a(i), -1.0_10), &
      ieee_scalb(a(i), 2), ieee_copy_sign(a(i), x(5)), ieee_next_after(a(i), x(9))
    print '(6f8.3, es45.35)', ieee_rint(b(i)), ieee_logb(b(i)), ieee_rem(b(i), 2.0_16), ieee_rem(b(i), y(9)), &
      ieee_scalb(b(i), 2), ieee_copy_sign(b(i), y(5)), ieee_next_after(b(i), y(9))
  end do
  print '(4f12.1)', x(8), y(3), ieee_logb(y(6)), ieee_logb(x(2))
end program
