c     expect: shared
c     A callee's subscripts have no range. In the second pass they run
c     into the next column, and a search goes on until it finds its mark.
      program callee
      parameter (n = 12)
      integer a(n,n), found(n), seek
      external seek
c$    SINGLECOPY a(*, SPLIT RING), found(SPLIT RING)
      do 90 ipass = 0, 1
c$      LOOP SPLIT RING
        do 10 j = 1, n
        do 10 i = 1, n
   10     a(i,j) = i + 100*j
c$      LOOP SPLIT RING
        do 20 j = 1, n - 1
   20     call middle(n, a(1,j), 2.5*ipass)
        print '(12i6)', a
        a(3+ipass,n) = -1
        do 30 j = 1, n - 1, 1 + 2*ipass
   30     a(7,j) = -1
        call each(n, a, found, seek)
        print '(12i6)', found
   90 continue
      end

      subroutine middle(n, x, shift)
      integer x(n)
      do 10 i = 1, n
   10   call bump(n, x, i + shift)
      end

      subroutine bump(n, x, at)
      integer x(n)
      k = at
      x(k) = mod(3*x(k) + 1, 1009)
      end

      subroutine each(n, a, found, f)
      integer a(n,n), found(n), f
c$    LOOP SPLIT RING
      do 10 j = 1, n
   10   found(j) = f(n, a(1,j))
      end

      integer function seek(n, x)
      integer x(n)
      seek = 1
      do while (x(seek) .ne. -1)
        seek = seek + 1
      end do
      end
