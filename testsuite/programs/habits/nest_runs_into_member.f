c     One nest is called within its actuals and past them. Only a test
c     at run time tells which. The group is made by EQUIVALENCE.
c     flags: -O1
c     flags: -O2
c     flags: -O3
      parameter (n=24)
      double precision u(n,n), v(n,n), link(2)
      equivalence (link(1), u(n,n)), (link(2), v(1,1))
      common /work/ p(n,n), q(n,n), factor
      integer calls, past
      read (*,*) inside, past, l
      do 20 k = 1, 2
      m = inside
      if (k .eq. 2) m = past
      do 10 j = 1, n
      do 10 i = 1, n
      u(i,j) = mod(i*j, 7)
      v(i,j) = mod(i+j, 5)
      p(i,j) = mod(i*j, 3)
   10 q(i,j) = mod(i-j, 4)
      factor = 2
      ld = n
      call sums(u(l,l), v(l,l), n, m)
      call spread(p(l,l), q(l,l), factor, ld, m, calls)
      print *, (v(i,i), i = 1, n, 5), u(n,n)
      print *, (q(i,i), i = 1, n, 5), p(n,n), factor, calls
   20 continue
      end

      subroutine sums(x, y, ld, m)
      double precision x(ld,*), y(ld,*)
      do 10 j = 1, m
      do 10 i = 1, ld
   10 x(1,j) = x(1,j) + y(i,1) + y(1,2)
      end

c     Its saved array, its scalars and its shapes are the same whichever
c     way the test goes.
      subroutine spread(x, y, s, ld, m, calls)
      real x(ld,*), y(ld,*), own(m)
      integer calls, count(2)
      character*4 name
      data count /0, 0/
      name = 'nest'
      nrows = ld
      total = 1
      ld = ld + 1
      do 20 j = 1, m
      own(j) = j
      do 10 i = 1, nrows
      if (i .eq. 3) go to 10
      x(i,j) = y(1,1) + s*i + own(j) + len(name)
      count(1) = count(1) + 1
      total = total + y(2,1)
   10 continue
   20 continue
      ld = ld - 1
      calls = count(1) + i + j + total + own(m)
      end
