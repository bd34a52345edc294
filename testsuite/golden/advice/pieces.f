c     Two grids carved out of one work array, which stays LOCAL.
      dimension work(3000000)
      common /sizes/ m(2)
      m(1) = 700
      m(2) = 900
      next = 1 + m(1)*m(2)
      do 10 it = 1, 100
         call sweep(m(1), m(2), work, work(next))
   10 call sweep(m(1), m(2), work(next), work)
      print *, work(1000)
      end

      subroutine sweep(m, n, a, b)
      dimension a(m,n), b(m,n)
      do 10 j = 2, n-1
      do 10 i = 2, m-1
   10 b(i,j) = (a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1)) / 4 + 1
      end
