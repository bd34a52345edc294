c     A dummy runs on past its actual, or back before it, into a member
c     that the routine, or one that it calls, has another name for.
c     flags: -O0
c     flags: -O2
c     flags: -O3
      common /c/ before, a(8), b(8), n, scale
c     The optimiser must not see where the actuals start.
      read (*,*) k, n
      b(1) = 1
      call byname(a(k), n)
      print *, b
      call reset
      call twice(a(k), b(k), n)
      print *, b
      call reset
      call callee(a(k))
      call reset
      call scalar(a(k), scale)
      call behind(a(k))
      call reset
      call named(b(k), k+8)
      call reset
      call outer(b(k))
      call reset
      call wider(a(k+7))
      end

      subroutine reset
      common /c/ before, a(8), b(8), n, scale
      do 10 i = 1, 8
      a(i) = i
   10 b(i) = 10*i
      scale = 2
      end

      subroutine byname(w, m)
      real w(*)
      common /c/ before, a(8), b(8), n, scale
      do 10 i = 1, m
   10 w(i) = b(1) + i
      end

      subroutine twice(w, v, m)
      real w(m), v(8)
      do 10 i = 1, m
   10 w(i) = w(i) + v(2)
      end

      subroutine callee(w)
      real w(1)
      x = third()
      do 10 k = 9, 11
   10 w(k) = x + k
      y = third()
      w(k-1) = 0
      print *, x, y
      end

      function third()
      common /c/ before, a(8), b(8), n, scale
      third = b(3)
      end

c     The scalar is the dummy's 18th element.
      subroutine scalar(w, s)
      real w(*)
      x = s
      w(18) = 7
      print *, x, s
      end

      subroutine behind(w)
      real w(*)
      common /c/ before, a(8), b(8), n, scale
      before = 1
      w(0) = 5
      x = before
      print *, x
      end

c     Here the member runs on into the dummy.
      subroutine named(v, k)
      real v(8)
      common /c/ before, a(8), b(8), n, scale
      v(1) = 3
      a(k) = 4
      x = v(1)
      print *, x
      end

c     And here it does so as another routine's dummy.
      subroutine outer(v)
      real v(8)
      common /c/ before, a(8), b(8), n, scale
      v(1) = 3
      call clear(a, 9)
      x = v(1)
      print *, x
      end

      subroutine clear(w, m)
      real w(m)
      do 10 i = 1, m
   10 w(i) = 0
      end

      subroutine wider(z)
      complex z
      common /c/ before, a(8), b(8), n, scale
      b(1) = 1
      z = (2, 3)
      x = b(1)
      print *, x
      end
