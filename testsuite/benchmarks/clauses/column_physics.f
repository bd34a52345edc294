c     PRIVATE on work arrays in COMMON, which a column's physics fills up to its cloud top.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=60,m=20000)
      dimension t(n,m), q(n,m)
      common /work/ tau(n), up(n), dn(n), ktop
c$    SINGLECOPY t(*,SPLIT RING), q(*,SPLIT RING)
      do 10 j=1,m
      do 10 k=1,n
      t(k,j)=290-k+mod(j,7)
   10 q(k,j)=0.01d0/k+mod(j,11)*1d-5
      do 50 it=1,30
c$    LOOP SPLIT RING PRIVATE(tau,up,dn,ktop)
      do 40 j=1,m
      call optics(t(1,j),q(1,j))
      call fluxes(t(1,j))
   40 call heat(t(1,j))
   50 continue
      print *, t(1,1), t(n/2,m)
      end
      subroutine optics(t,q)
      implicit double precision (a-h,o-z)
      parameter (n=60)
      dimension t(n), q(n)
      common /work/ tau(n), up(n), dn(n), ktop
      ktop=0
      do 10 k=1,n
      if (t(k).lt.240) return
      ktop=k
   10 tau(k)=exp(-q(k)*t(k)*0.1d0)
      end
      subroutine fluxes(t)
      implicit double precision (a-h,o-z)
      parameter (n=60)
      dimension t(n)
      common /work/ tau(n), up(n), dn(n), ktop
      up(1)=5.67d-8*t(1)**4
      do 10 k=2,ktop
   10 up(k)=up(k-1)*tau(k)+(1-tau(k))*5.67d-8*t(k)**4
      dn(ktop)=0
      do 20 k=ktop-1,1,-1
   20 dn(k)=dn(k+1)*tau(k)+(1-tau(k))*5.67d-8*t(k)**4
      end
      subroutine heat(t)
      implicit double precision (a-h,o-z)
      parameter (n=60)
      dimension t(n)
      common /work/ tau(n), up(n), dn(n), ktop
      do 10 k=2,ktop
   10 t(k)=t(k)+1d-4*(up(k-1)-up(k)+dn(k)-dn(k-1))
      end
