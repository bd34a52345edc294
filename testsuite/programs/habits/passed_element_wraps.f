c     An element whose first subscript comes from a real, and wraps, is
c     passed to a routine in a loop that has a symbol handler.
c     grids: 1x2 2x2 1x3
      program passed
      parameter (n = 5)
      integer a(0:n+1,0:n), all(42)
      equivalence (all, a)
      do 10 k = 1, 42
   10 all(k) = 4*k
      do 40 it = 1, 5
c$       LOOP SCATTER COLWISE
         do 20 i = 1, n
            if (mod(all(7*i), 4) .ne. 0) exit
            do 20 j = 1, n
   20    call set(a(nint(real(j+7)), i-1), i + j + it)
c$       LOOP SCATTER COLWISE
         do 30 i = 1, n
            do 30 j = 1, n
   30    call set(a(nint(real(j+7)), i-1), all(7*i-4) + j)
   40 print *, a
      end
      subroutine set(k, m)
      k = m
      end
