c     expect: shared
c     A loop with an error exit and a subscript from reals. The exit is
c     taken in the third pass only, where the wrapped write comes too late.
      program exits
      parameter (n = 12)
      integer a(n,n)
c$    SINGLECOPY a(*, SPLIT RING)
      do 90 ipass = 0, 2
        do 10 j = 1, n
        do 10 i = 1, n
   10     a(i,j) = 1
        if (ipass .eq. 1) a(1,10) = -1
        if (ipass .eq. 2) a(1,2) = -2
        x = n + min(ipass,1)
c$      LOOP SPLIT RING
        do 20 j = 1, n - 1
          call verify(a(1,j), j)
   20     if (j .gt. 2) a(int(x),j) = j
        print '(12i4)', a
   90 continue
      end

      subroutine verify(k, j)
      if (k .lt. 0) then
        print *, 'negative in column', j
        stop
      end if
      end
