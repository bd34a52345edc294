c     Dependences that only the run can rule out. The first two loops
c     have work enough. The third has too little. The fourth gains less,
c     since its work finds its subscript. The last is a step in time.
      parameter (n = 20000)
      dimension a(2*n), b(n), c(n), d(n), e(9)
      integer p(n)
      read *, m, p, a, b, c, d, e
      do 10 i = 1, n
   10 b(p(i)) = work(b(p(i)))
      do 20 i = 1, n
   20 a(i+m) = work(a(i))
      do 30 i = 1, n
   30 c(p(i)) = sqrt(c(p(i)))
      do 40 i = 1, n
         k = work(real(i))
   40 d(k) = 0.5*d(k) + i
      do 50 i = 1, 500
      do 50 j = 2, 9
   50 e(j) = work(e(j-1) + e(j))
      print *, a(n), b(n), c(n), d(n), e(9)
      end

      function work(x)
      work = x
      do 10 k = 1, 500
   10 work = cos(work) + x
      end
