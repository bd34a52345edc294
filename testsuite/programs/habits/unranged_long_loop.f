c     expect: shared
c     All columns pass their checks alike, but a late one makes so many
c     trips that its PE gives up: the columns before it must be undone.
      program long
      parameter (n = 8)
      integer a(n,n), trips(n)
c$    SINGLECOPY a(*, SPLIT RING)
      do 10 j = 1, n
        trips(j) = j
      do 10 i = 1, n
   10   a(i,j) = i + 100*j
      trips(n) = 2**28 + 5
      len = a(n,1) - 100
c$    LOOP SPLIT RING
      do 20 j = 1, n
        call fly(len, a(1,j))
        k = 0
        do while (k .lt. trips(j))
          k = k + 1
        end do
   20   a(1,j) = a(1,j) + mod(k, 7)
      print '(8i6)', a
      end

      subroutine fly(n, x)
      integer x(n)
      m = 1
   10 do 20 i = 1, n, 2*m
      do 20 k = 0, m - 1
        x(i+k) = mod(x(i+k) + 2*x(i+m+k), 1009)
   20   x(i+m+k) = mod(x(i+k) + 3*x(i+m+k), 1009)
      m = 2*m
      if (m .lt. n) go to 10
      end
