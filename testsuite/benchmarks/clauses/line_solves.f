c     PRIVATE on the work arrays of line solves between ends that a table gives.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=600)
      dimension u(n,n), lo(n), hi(n), p(n), q(n)
      integer hi
c$    SINGLECOPY u(*,SPLIT RING)
      do 10 j=1,n
      lo(j)=2+mod(j,23)
      hi(j)=n-1-mod(j,31)
      do 10 i=1,n
   10 u(i,j)=mod(i*j,17)
      do 50 it=1,200
c$    LOOP SPLIT RING PRIVATE(p,q)
      do 40 j=1,n
      p(lo(j)-1)=0
      q(lo(j)-1)=u(1,j)
      do 20 i=lo(j),hi(j)
      d=1/(3+1d-3*u(i,j)-p(i-1))
      p(i)=d
   20 q(i)=(u(i,j)+q(i-1))*d
      i=hi(j)
   30 u(i,j)=q(i)+p(i)*u(i+1,j)
      i=i-1
      if (i.ge.lo(j)) go to 30
   40 continue
   50 continue
      print *, u(50,1), u(n/2,n)
      end
