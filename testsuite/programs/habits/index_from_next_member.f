c     An index array is read past its end, in the next member of its block.
c     The values there make a subscript wrap, or bound an inner loop.
c     grids: 1x2 2x1 2x2 3x2
      program nextm
      parameter (n = 6)
      integer ix(4), more(n), a(0:1,0:n+1), s(n), v(3*n)
      common /lists/ ix, more
c$    SINGLECOPY a(SPLIT ROWWISE, SPLIT COLWISE), v(SPLIT RING)
      do 10 i = 1, 4
   10 ix(i) = 0
      do 20 i = 0, n + 1
         a(0,i) = i
   20 a(1,i) = -i
      do 30 i = 1, 3*n
   30 v(i) = i*i
      do 70 it = 1, 2
         do 40 i = 1, n
   40    more(i) = 3*it - 4
c$       LOOP SCATTER ROWWISE
         do 50 i = 1, n
   50    a(ix(4+i), i) = 100*it + i
         print *, a
c$       LOOP SPLIT RING
         do 60 i = 1, n
            s(i) = 0
            do 60 k = 1, ix(4+i) + 2
   60    s(i) = s(i) + v(ix(4+k) + k + 2*i)
         print *, s
   70 continue
      end
