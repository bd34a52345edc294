c     Calls and assignments that Rust's borrow checker would refuse if
c     they were copied word for word, and calls that lie.
c     flags: -O0
c     flags: -O3
      program borrow
      integer a(6), k, next, total, w(7), h(2)
      logical odd, flag, seen(3)
      complex z
      real x
      external next, bump
      intrinsic sqrt
      data a /2, 3, 1, 6, 5, 4/
      a(a(1)) = a(a(2)) + 6
      a(a(3)) = a(a(3)) + a(4)
      k = 2
      call bump(k, k + 1)
      call bump(a(a(3)), a(4) + 0)
      call bump((k), 5)
      call swap(a(1), a(k))
      call shift(a(2), a(1), 4)
      print *, a, k
      k = next(k)
      a(1) = a(2) + next(a(3))
      print *, a, k, total(k, 1), total(a(7), 0), total(a(3), 2)
      call first(a)
      call onward(a(2))
      call apply(bump, a(6))
      call root(sqrt)
      print *, a

c     A double at an odd word, too few and too many arguments.
      call double(w(2), 3)
      call halves(w(2))
      call spare(k)
      call first(k, a, 'more')
      h(1) = 4hsome
      h(2) = 4htext
      call show(h)
      flag = odd(k)
      call toggle(flag, seen)
      z = (1.5, 2.5)
      call clear(aimag(z))
      call clear(real(z))
      x = 3
      call clear(x**1)
      print *, k, flag, seen, z, x
      k = 2147483647
      call bump(k, 1)
      print *, k
      end

      subroutine bump(i, by)
      integer i, by
      i = i + by
      end

      subroutine swap(i, j)
      k = i
      i = j
      j = k
      end

      subroutine shift(to, from, n)
      integer to(1), from(1)
      do 10 i = n, 1, -1
   10 to(i) = from(i)
      end

      function next(i)
      i = i + 1
      next = 2*i
      end

      integer function total(v, n)
      integer v(n)
      total = 0
      do 10 i = 1, n
   10 total = total + v(i)
      end

      subroutine first(i)
      i = -i
      end

      subroutine onward(start)
      integer start, total
      start = total(start, 3)
      end

      subroutine apply(f, i)
      external f
      call f(i, 1000)
      end

      subroutine root(f)
      print *, f(16.0)
      end

      subroutine double(d, n)
      double precision d(n)
      do 10 i = 1, n
   10 d(i) = i
      end

      subroutine halves(w)
      integer w(6)
      print *, w
      end

      subroutine spare(i, unused)
      real unused(*)
      i = i + 1
      end

      subroutine show(text)
      character*8 text
      print *, text
      end

      logical function odd(i)
      odd = mod(i, 2) .ne. 0
      end

      subroutine toggle(flag, seen)
      logical flag, seen(3)
      seen(1) = flag
      flag = .not. flag
      seen(2) = flag
      seen(3) = seen(1) .neqv. seen(2)
      end

      subroutine clear(x)
      x = 0
      end
