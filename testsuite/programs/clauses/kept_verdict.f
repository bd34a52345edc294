c     A verdict is kept while the index array and the count stay the same.
c     The clause turns false when a callee changes one element.
c     expect: shared
c     stats: schedule_reuses >= 6
c     stderr: kept_verdict.f:21: PRIVATE is false: iteration j = 9 reads w(5), which iteration j = 8 wrote
      program kept
      parameter (n = 12, m = 16)
      integer ix(n,m), w(n)
      real a(n,m), s
      common /table/ ix
c$    SINGLECOPY a(*, SCATTER RING)
      do 10 j = 1, m
      do 10 i = 1, n
         ix(i,j) = mod(5*i + j, n) + 1
   10 a(i,j) = 1.0/(i + j)
      s = 0
      len = n
      do 90 it = 1, 14
         if (it .eq. 9) call spoil
         if (it .eq. 12) len = 4
c$    LOOP SCATTER RING PRIVATE(w)
         do 30 j = 1, m
            do 20 i = 1, len
   20       w(ix(i,j)) = 1000*a(i,j) + it
            do 30 i = 1, n
               s = s + a(i,j)
   30    a(i,j) = w(i)/999.0
         print *, s
   90 continue
      end

      subroutine spoil
      common /table/ ix(12,16)
      ix(11,9) = ix(1,9)
      end
