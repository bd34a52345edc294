c     Callees read a whole matrix, a column, a row and a diagonal of the
c     site that a table names. Only those are fetched.
c     expect: shared
c     stats: bytes <= 6000
      program sites
      parameter (n = 48)
      integer u(3,3,n), s(n), next(n)
c$    SINGLECOPY u(*, *, SPLIT RING), s(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 k = 1, n
         do 10 j = 1, 3
            do 10 i = 1, 3
   10 u(i,j,k) = mod(i*k + j*j, 17)
      do 20 k = 1, n
   20 next(k) = 1 + mod(k + 2, n)
      do 40 kind = 1, 2
c$       LOOP SPLIT RING
         do 30 k = 1, n
            s(k) = iwhole(u(1,1,next(k))) + icol(u(1,kind,next(k)), 3)
     &           + irow(u(kind,1,next(next(k)))) + idiag(u(1,1,next(k)))
   30    continue
         print '(12i5)', s
   40 continue
      end

      function iwhole(a)
      integer a(3,3)
      iwhole = 0
      do 10 i = 1, 3
   10 iwhole = 2*iwhole + a(i,1) - a(i,2)*a(i,3)
      end

      function icol(a, m)
      integer a(m)
      icol = 0
      do 10 i = 1, m
   10 icol = icol + i*a(i)
      end

      function irow(a)
      integer a(3,*)
      irow = a(1,1) + a(1,2) - a(1,3)
      end

      function idiag(a)
      integer a(3,3)
      idiag = 0
      do 10 i = 1, 3
   10 idiag = idiag + a(i,i)
      end
