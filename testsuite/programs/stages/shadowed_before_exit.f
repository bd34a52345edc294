c     Many iterations write one element, which needs a shadow. A running
c     sum then finds the exit, and the later writes must be taken back.
c     grids: 1x1 2x1 2x2
      program undone
      implicit integer(a-p,s-y), logical(q), real*8(r), complex*16(z)
      parameter (n = 13)
      integer a5(16)
      real a6(0:13)
      integer hits
      integer put(40)
      real u
      do i1 = 1, 16
        a5(i1) = mod(973+28*i1+i1*i1,1009)
      end do
      do i1 = 0, 13
        a6(i1) = mod(597+3*i1+i1*i1,1009)
      end do
      i = 1
      hits = 0
      do jo = 1, 40
      put(jo) = jo*112
      end do
      call random_seed(put=put)
      call random_number(u)
c$    LOOP SCATTER(2) ROWWISE
      do i = 2, 200, 1
        kv = mod(iand(a5(8),1023)+37*i+i*i,1009)
        do jo = 1, 2+mod(kv,3)
        kv = mod(kv*kv+jo,1009)
        end do
        hits = hits+mod(kv,3)
        if (hits.ge.73) go to    20
        call random_number(u)
        call mix(u,kv)
        if (mod(kv,5).eq.2) cycle
        a6(4) = mod(kv,1009)
      end do
   20 continue
      print *, hits
      call random_number(rv)
      print *, rv,u
      print *, a6
      end
      subroutine mix(u,k)
      implicit integer(a-p,s-y), logical(q), real*8(r), complex*16(z)
      real u(1)
      k = mod(k+int(999*u(1)),1009)
      end
