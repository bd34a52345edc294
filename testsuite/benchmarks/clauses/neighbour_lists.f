c     PRIVATE on lists that are filled as far as the data say.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=3000)
      dimension x(n), f(n), r(n), near(n)
c$    SINGLECOPY f(SPLIT RING)
      do 10 i=1,n
   10 x(i)=mod(i*0.6180339d0,1d0)
      do 50 it=1,20
c$    LOOP SPLIT RING PRIVATE(r,near)
      do 40 i=1,n
      k=0
      do 20 j=1,n
      d=abs(x(i)-x(j))
      if (d.lt.0.05d0) then
      k=k+1
      r(k)=d
      near(k)=j
      end if
   20 continue
      s=0
      do 30 l=1,k
   30 s=s+exp(-r(l))*x(near(l))
      f(i)=s
   40 continue
      x(it)=mod(f(it),1d0)
   50 continue
      print *, f(1), f(n)
      end
