c     Sums that callees make, into dummies, COMMON and SAVE, and through
c     a routine that is passed.
c     expect: shared
      program callees
      parameter (n = 603, m = 41)
      real a(m,n), y(m), hist(0:9), s, t, total
      common /acc/ total, hist
      external add
c$    SINGLECOPY a(*, SCATTER(3) RING)
      do 10 j = 1, n
      do 10 i = 1, m
   10 a(i,j) = (-1)**(i*j) * 10.0**mod(i + j, 4) / (i + 2*j)
      do 20 i = 1, m
   20 y(i) = i
      s = 0
      t = 1
c$    LOOP SCATTER(3) RING
      do 30 j = 1, n
         s = s + a(1,j)
         call dot(m, a(1,j), s)
         s = s - a(2,j)
         call axpy(m, 0.3*j, a(1,j), y)
         call add(y(1 + mod(j, m)), a(3,j))
         call count(a(4,j))
         call apply(add, t, a(5,j))
   30 continue
      print *, s, t, total, y(1), y(17), y(m), hist
      call sweep(add, a, m, n)
      end

      subroutine sweep(f, a, m, n)
      real a(m,n)
      external f
      s = 0
c$    LOOP SCATTER(3) RING
      do 10 j = 1, n
         call f(s, a(7,j))
         call apply(f, s, a(8,j))
   10 continue
      print *, s
      end

      subroutine dot(m, x, s)
      real x(m)
      do 10 i = 1, m
         if (x(i) .gt. 30) return
   10 s = s + x(i)**2
      end

      subroutine axpy(m, c, x, y)
      real x(*), y(*)
      do 10 i = 1, m
   10 y(i) = y(i) + c*x(i)
      end

      subroutine add(s, x)
      s = s + x
      end

      subroutine apply(f, s, x)
      external f
      call f(s, x/3)
      end

      subroutine count(x)
      real hist(0:9)
      common /acc/ total, hist
      total = total + abs(x)
      k = mod(int(1000*abs(x)), 10)
      hist(k) = hist(k) + x
      end
