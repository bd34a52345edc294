c     Procedures as arguments, entries of several types, recursion,
c     automatic arrays, and a user's routine with an intrinsic's name.
      program procs
      intrinsic dsqrt, index, cabs, isign
      external hello, second
      character*4 name, other
      integer fact
      double precision apply
      print *, apply(dsqrt, 2d0), second(), fact(10)
      call mixed(index, cabs, isign)
      call relay(hello)
      call first(hello)
      call later('text', 3)
      print *, name(1), other()
      call scratch(3, 2)
      k = 5
      k = next(k) + next(k)
      k = next(k)
      print *, k
      end

      double precision function apply(f, x)
      double precision f, x
      apply = f(x)
      end

      subroutine mixed(ifind, size, isame)
      print *, ifind('fortran', 'tr'), size((3.0, 4.0)), isame(2, -1)
      end

      subroutine relay(p)
      external p
      call first(p)
      call p
      end

      subroutine hello
      print *, 'hello'
      end subroutine hello

      subroutine first(p)
      character*(*) s
      call p
      return
      entry later(s, n)
      print *, s(:n), len(s)
      end

      character*4 function name(i)
      character*4 other
      name = 'name'
      return
      entry other()
      other = 'else'
      end

      function second()
      second = 2.0
      end function

      recursive integer function fact(n) result(f)
      integer, intent(in) :: n
      f = 1
      if (n > 1) f = n*fact(n - 1)
      end

      subroutine scratch(m, n)
      integer w(0:m, n)
      do j = 1, n; do i = 0, m; w(i,j) = 10*i + j; end do; end do
      m2 = m
      print *, w
      print *, size(w), lbound(w, 1), ubound(w, 2), w(1:m:2, 2)
      end

      function next(k)
      next = k + 1
      end
