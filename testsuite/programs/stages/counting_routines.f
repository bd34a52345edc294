c     Routines that both do the work and count: through COMMON, through
c     arguments, two calls down, and with a RETURN before the counting.
c     expect: shared
c     stats: shared_iterations >= 600
      program main
      implicit double precision (a-h,o-z)
      dimension a(3,300), rows(3,300)
c$    SINGLECOPY a(*, SPLIT RING)
      common /hits/ h(300), nh
      nh = 0
c$    LOOP SCATTER RING
      do 10 i = 1, 300
   10 call event(i, a(1,i))
      print '(i4,3f13.9)', nh, h(1), h(nh), a(2,300)
      k = 0
c$    LOOP SPLIT RING
      do 20 i = 1, 300
   20 call keep(a(1,i), 3, rows, k)
      print '(i4,2f13.9)', k, rows(1,1), rows(3,k)
      end

      subroutine event(i, v)
      double precision v(*), heavy
      do 10 m = 1, 3
   10 v(m) = heavy(0.1d0*i*m)
      call track(v(2) + v(3))
      end

      subroutine track(x)
      implicit double precision (a-h,o-z)
      common /hits/ h(300), nh
      y = heavy(x)
      if (y .lt. 0.5d0) return
      nh = nh + 1
      h(nh) = y
      end

      subroutine keep(v, ld, rows, k)
      implicit double precision (a-h,o-z)
      dimension v(ld), rows(ld,*), w(3)
      do 10 m = 1, 3
   10 w(m) = heavy(v(m))
      if (w(1) .gt. w(2)) then
         k = k + 1
         do 20 m = 1, ld
   20    rows(m,k) = w(m)
      end if
      end

      double precision function heavy(x)
      double precision x
      heavy = 0
      do 10 k = 1, 60
   10 heavy = heavy + sin(k*x)/k
      end
