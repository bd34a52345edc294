c     Output from shared loops: in callees, implied DOs, on two units,
c     through an internal file, without advancing, and by direct access.
c     expect: shared
c     stats: shared_iterations >= 220
      program output
      implicit double precision (a-h,o-z)
      parameter (n = 41)
      dimension w(5), a(3,n)
c$    SINGLECOPY a(*, SPLIT RING)
      character*12 label
      open (20, status='scratch', form='unformatted')
      open (21, status='scratch', access='direct', recl=8)
c$    LOOP SPLIT RING
      do 20 i = 1, n
         do 10 k = 1, 5
   10    w(k) = heavy(0.1d0*i + k)
         a(2,i) = w(2)
         write (label, '(a,i3.3)') 'row', i
         if (mod(i,4) .eq. 0) call show(label, w, 1 + mod(i,5))
         write (20) i, (w(k), k = 1, 5, 2)
         write (21, rec=n+1-i) w(3)
   20 continue
c$    LOOP SCATTER(3) RING
      do 30 i = 100, 1, -1
         write (*, '(i2)', advance='no') int(9*abs(heavy(1d0*i)))
         if (mod(i,25) .eq. 1) write (*, *)
   30 continue
      rewind 20
      s = 0
c$    LOOP SCATTER RING
      do 40 i = 1, n
         read (20) j, x, y, z
         read (21, rec=i) t
         s = s + j*heavy(x + y*z + t)
   40 continue
c$    LOOP SPLIT RING
      do 50 i = 1, n
   50 if (i .gt. 37) print '(i3,f12.8)', i, a(2,i)
      print '(1pe24.16,2i4)', s, i, j
      end

      subroutine show(label, w, m)
      character*(*) label
      double precision w(*)
      print '(a,5f11.7)', label(1:6) // ':', (w(k), k = 1, m)
      call flush(6)
      end

      double precision function heavy(x)
      double precision x
      heavy = 0
      do 10 k = 1, 60
   10 heavy = heavy + sin(k*x)/k
      end
