      program all
      parameter (n = 8, nb = 2)
      real a(n,0:n), b(n,n), w(n)
      character*4 ring(n)
      common /grid/ k, a
C$    SINGLECOPY a(SPLIT ROWWISE,   ! the rows
c     A comment may come between.
C$&              SCATTER(nb) COLWISE)
*$oxy multicopy ring(scatter ring)
!$    LOCAL w
c$    HOST plot, dump
      data k /3/
c$    DISTRIBUTE a(1:k,*)
c$    START PARBLOCK
c$    LOOP ON a(*,j) REDUCE(MAXLOC: big, jbig) REDUCE(SUM: s, t) PRIVATE(w) INDEPENDENT
      do 10 j = 1, n
         s = s + a(1,j)
         t = t + 1
         if (a(1,j) .gt. big) then
            big = a(1,j)
            jbig = j
         end if
   10 continue
c$    END PARBLOCK
c$    START ON a(k,k)
      s = a(k,k)
c$    END ON
c$    BROADCAST a(k+1:,k), s, ring
c$    COPY
      do 20 j = 1, n
      do 20 i = 1, n
   20 b(i,j) = a(j,i)
      end
