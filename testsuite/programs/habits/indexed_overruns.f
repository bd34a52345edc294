c     Subscripts from index arrays and from tables of sizes that pass
c     their bounds: into the next column, the next member of COMMON, and
c     past a dummy's token size.
c     flags: -O0
c     flags: -O2
c     grids: 1x1 1x2 1x3 2x2
      program listed
      parameter (n = 30)
      integer x(n), y(n), z(n), a(n,n), ix(n), r(n), sizes(20), s
      common /xyz/ x, y, z
c$    SINGLECOPY y(SPLIT RING), a(*,SPLIT RING), ix(SPLIT RING)
c$    LOOP SPLIT RING
      do 20 j = 1, n
         x(j) = j
         y(j) = 100 + j
         z(j) = 200 + j
         ix(j) = 1 + mod(37*j, 3*n)
         do 10 i = 1, n
   10    a(i,j) = i + 50*j
   20 continue
c$    LOOP SPLIT RING
      do 30 i = 1, n
   30 r(i) = x(ix(i))
      print '(15i5)', r
c$    LOOP SPLIT RING
      do 40 i = 1, n
   40 y(ix(i)-n) = y(ix(i)-n) + i
      print '(15i5)', x, y, z
c$    LOOP SPLIT RING
      do 50 j = 1, n-3
   50 r(j) = a(ix(j),j) + a(10*ix(j),1)
      print '(15i5)', r
      do 60 k = 1, 20
   60 sizes(k) = k + 10
      call counts(r, ix, n)
      call table(a, sizes, 17, s)
      print *, r(2), r(n), s
      end

      subroutine counts(h, ix, n)
      integer h(2), ix(n)
c$    LOOP SPLIT RING
      do 10 i = 1, n
         k = 1 + int(sqrt(real(ix(i)))*3.1)
   10 h(k) = h(k) + i
      end

      subroutine table(a, sizes, level, s)
      integer a(30,2), sizes(5), s
      s = 0
c$    LOOP SPLIT RING
      do 20 j = 1, 30
         do 10 i = 1, sizes(level)
   10    s = s + a(i,j)
   20 continue
      do 40 k = 1, 2
         do 30 j = 1, sizes(level)
   30    s = s + a(k,j)
   40 continue
      end
