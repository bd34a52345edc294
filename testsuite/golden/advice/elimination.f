c     Triangular work is dealt round.
      parameter (n = 900)
      double precision a(n,n)
      read *, a
      do 30 k = 1, n-1
         do 20 j = k+1, n
            a(k,j) = a(k,j) / a(k,k)
            do 10 i = k+1, n
   10       a(i,j) = a(i,j) - a(i,k)*a(k,j)
   20    continue
   30 continue
      print *, a(n,n)
      end
