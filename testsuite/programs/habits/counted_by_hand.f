c     Loops made of a GO TO and of DO WHILE that run into the next column.
c     grids: 1x1 1x2 1x3 2x2
      real a(20,40),b(20,40)
c$    SINGLECOPY a(*,SPLIT RING),b(*,SPLIT RING)
c$    LOOP SPLIT RING
      do j=1,40
      do i=1,20
      a(i,j)=i+64*j
      b(i,j)=0
      enddo
      enddo
c$    LOOP SPLIT RING
      do j=1,39
      i=0
    5 i=i+1
      b(i,j)=a(i+1,j)
      if (i.lt.20) goto 5
      enddo
      print *,sum(b),b(20,10),b(20,20)
c$    LOOP SPLIT RING
      do j=1,39
      i=1
      do while (i.le.20)
      b(i,j)=a(i+2,j)
      i=i+1
      enddo
      enddo
      print *,sum(b),b(20,10),b(20,20)
      end
