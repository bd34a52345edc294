c     Checked arrays that are pieces of a work array, complex values taken
c     as reals, strings, automatic, distributed or beside others in COMMON.
c     stderr: odd_storage.f:63: PRIVATE is false: iteration j = 30 wrote u(3), which is read after the loop
c     expect: shared
c     grids: 1x1 1x2 2x1 2x2 2x3
      program odd
      parameter (n = 24, m = 30)
      double precision pool(400), a(n,m), d(n), s
      complex*16 z(8)
      character*3 tag(m)
      integer ix(n)
      common /near/ before(4), w(n), after(4)
c$    SINGLECOPY a(*, SPLIT ROWWISE), d(SCATTER RING)
c$    MULTICOPY tag(SPLIT RING)
      do 10 i = 1, n
         ix(i) = mod(7*i, n) + 1
         d(i) = 0
      do 10 j = 1, m
         tag(j) = 'abc'
   10 a(i,j) = mod(i*j, 7) + 1
      do 15 i = 1, 400
   15 pool(i) = i
      after(1) = 5
      do 90 it = 1, 4
         call pieces(a, pool(1), pool(101), pool(201), ix, n, m, it)
c$    LOOP SPLIT ROWWISE PRIVATE(z)
         do 20 j = m, 1, -2
            call halves(z, ix, a(1,j))
            a(2,j) = dble(z(3)) - dimag(z(8))
   20    continue
c$    LOOP SCATTER RING PRIVATE(d)
         do 35 j = 1, m - 10*(it - 1)
            do 30 i = 1, n
   30       d(ix(i)) = a(i,j)
            a(3,j) = d(1) + d(n)/2
   35    continue
c        In the third sweep the subscript runs on into the next array.
c$    LOOP SPLIT RING
         do 45 j = 1, m
            do 40 i = 1, n
   40       w(ix(i)) = a(i,j)
            k = int(a(1,j))/1000000 + n + merge(1, 0, it .eq. 3)
            a(4,j) = w(k)
            w(k) = j
   45    continue
c$    LOOP SCATTER RING
         do 50 j = 1, m
   50    call spell(tag, j, it)
         call own(a, ix, n, m)
         call swap(ix, it)
         if (it .eq. 2) print *, d(5), w(3)
   90 continue
      s = 0
      do 100 j = 1, m
      do 100 i = 1, n
  100 s = s + a(i,j)*(i + j)
      print *, s, pool(3), pool(120), pool(210), after(1), tag
      end

      subroutine pieces(a, u, v, r, ix, n, m, it)
      double precision a(n,m), u(*), v(*), r(m)
      integer ix(n)
c$    LOOP SPLIT ROWWISE PRIVATE(u)
      do 20 j = 1, m
         do 10 i = 1, n
   10    u(ix(i)) = a(i,j)/2 + v(i)/100
         r(j) = u(1) + u(it)
         if (it .eq. 3) v(j/2 + 1) = u(2)
   20 a(1,j) = r(j)
      end

      subroutine halves(x, ix, c)
      double precision x(*), c(*)
      integer ix(*)
      do 10 i = 1, 24
   10 if (ix(i) .le. 16) x(ix(i)) = c(i)
      end

      subroutine spell(tag, j, it)
      character*3 tag(*)
      k = mod(7*j, 30) + 1
      if (tag(k)(1:1) .eq. '?') k = 1
      if (it .eq. 2) tag(k)(2:2) = char(64 + j)
      if (it .eq. 3) tag(k) = tag(k)(2:3) // 'x'
      if (it .eq. 4) tag(k/2 + 1) = tag(k)(1:2) // char(96 + j)
      end

      subroutine own(a, ix, n, m)
      double precision a(n,m), t(n)
      integer ix(n)
c$    LOOP SPLIT ROWWISE PRIVATE(t)
      do 20 j = 1, m
         do 10 i = 1, n
   10    t(ix(mod(i + j, n) + 1)) = a(i,j)
   20 a(5,j) = t(2) - t(9)/3
      end

      subroutine swap(ix, it)
      integer ix(*)
      k = ix(it)
      ix(it) = ix(9)
      ix(9) = k
      end
