c     One call fills a whole COMMON block through its first array.
c     grids: 1x1 1x2 1x3 2x2
      common /f/ a(100),b(100),c(100)
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING), c(SPLIT RING)
      do i=1,100
      a(i)=1
      b(i)=2
      c(i)=3
      end do
      call fill(a,300,7.0)
      print *, sum(a),sum(b),sum(c)
      end
      subroutine fill(x,n,v)
      real x(n)
      do i=1,n
      x(i)=v
      end do
      end
