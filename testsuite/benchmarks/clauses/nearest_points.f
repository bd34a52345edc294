c     PRIVATE on a sorted list of the nearest points.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=4000,kk=16)
      dimension x(3,n), f(n), d(kk), id(kk)
c$    SINGLECOPY f(SPLIT RING)
      do 10 i=1,n
      do 10 l=1,3
   10 x(l,i)=mod(i*sqrt(l+1.5d0),1d0)
      do 60 it=1,8
c$    LOOP SPLIT RING PRIVATE(d,id)
      do 50 i=1,n
      k=0
      do 30 j=1,n
      r=(x(1,i)-x(1,j))**2+(x(2,i)-x(2,j))**2+(x(3,i)-x(3,j))**2
      if (k.eq.kk) then
      if (r.ge.d(k)) go to 30
      else
      k=k+1
      end if
      l=k
   20 if (l.gt.1) then
      if (d(l-1).gt.r) then
      d(l)=d(l-1)
      id(l)=id(l-1)
      l=l-1
      go to 20
      end if
      end if
      d(l)=r
      id(l)=j
   30 continue
      s=0
      do 40 l=2,k
   40 s=s+x(1,id(l))/sqrt(d(l))
   50 f(i)=s
   60 x(1,it)=mod(f(it),1d0)
      print *, f(1), f(n)
      end
