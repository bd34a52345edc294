c     A dump, of a length that is read, of results that nothing names again.
c     grids: 1x1 1x2 1x3 2x2
      common /a/ x(100),y(100),z(100)
      character*9 s
      s='100'
      read(s,*) n
c$    LOOP SPLIT RING
      do i=1,n
      x(i)=i
      y(i)=-i
      z(i)=2*i
      enddo
      call dump(x,3*n)
      end
      subroutine dump(a,m)
      real a(m)
      print *,(a(i),i=100,m,100)
      end
