c     Loops and calls that run through a COMMON block from its first
c     array, for counts that only the run knows: over distributed arrays,
c     over the size of a later loop, and by a counter with no limit.
c     flags: -O0
c     flags: -O2
c     grids: 1x1 1x2 1x3 2x2
      program walks
      parameter (n = 40)
      integer a(n), b(n,n), m, c(n), s, total
      common /all/ a, b, m, c
c$    SINGLECOPY a(SPLIT RING), b(*,SPLIT RING), c(SCATTER RING)
      character*4 text
      text = '1681'
      read (text, *) total
      call set
      m = 5
      do 10 i = 1, total
   10 a(i) = mod(i, 7) + 1
      print *, m, b(3,n), c(n)

      call set
      s = 0
c$    LOOP SPLIT RING
      do 20 i = 1, total
   20 s = s + a(i)*mod(i, 3)
      print *, s

c$    LOOP SPLIT RING
      do 30 i = n/2, total
   30 a(i) = a(i-1) + mod(i, 2)
      print *, m, b(n,n), c(1)

      call set
      call resize(a, total, s)
      print *, s, m

      call set
      k = 0
      s = 0
   40 k = k + 1 + mod(a(1), 1)
      s = s + a(k)
      if (mod(k, total) .ne. 0) go to 40
      print *, s
      call relay(a(1), total, s)
      print *, s
      end

      subroutine set
      parameter (n = 40)
      integer a(n), b(n,n), m, c(n)
      common /all/ a, b, m, c
      m = 3
c$    LOOP SPLIT RING
      do 20 j = 1, n
         a(j) = j
         c(j) = 2*j
         do 10 i = 1, n
   10    b(i,j) = i + 100*j
   20 continue
      end

      subroutine resize(x, total, s)
      parameter (n = 40)
      integer total, x(*), s, a(n), b(n,n), m, c(n)
      common /all/ a, b, m, c
      do 10 i = 1, total - n
   10 x(i) = 30
      s = 0
      do 20 i = 1, m
   20 s = s + c(i)
      end

      subroutine relay(first, total, s)
      integer first, total, s
      call dump(first, total, s)
      end

      subroutine dump(x, total, s)
      integer total, x(total), s
      s = 0
      do 10 i = 1, total
   10 s = s + x(i)*mod(i, 5)
      end
