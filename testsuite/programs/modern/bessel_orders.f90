! Bessel functions for a range of orders.
program bessel_orders
  real(8) :: x = 2.5
  real :: y = 0
  n = 5
  print *, bessel_jn(1, n, x)
  print *, bessel_yn(x=x, n1=0, n2=n)
  print *, bessel_jn(0, 2, y), bessel_yn(0, 2, y), size(bessel_jn(n, 4, x)), bessel_jn(n, n, y + 1)
  print '(4f9.5)', bessel_jn(0, 3, 1.0)
end program
