c     Calls leave expressions, statement functions are expanded, and
c     entries share one body.
      subroutine work(a, n, *)
      real a(n), b(1)
      logical ready
      parameter (half = 1./2, m = 3)
      at(i, j) = a(i + m*j)*half
      x = f(y)
      y = f(y) + at(n - 1, 2)
      if (n .gt. 0 .and. ready(n)) return 1
      entry again(b)
      call work(b, 1, *10)
      b(2) = 0
   10 end
