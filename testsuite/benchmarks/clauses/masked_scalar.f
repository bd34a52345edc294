c     PRIVATE on a scalar that is set and read under different tests.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=400000)
      dimension a(n)
c$    SINGLECOPY a(SPLIT RING)
      do 10 i=1,n
   10 a(i)=i*1d-5
      do 30 it=1,60
c$    LOOP SPLIT RING PRIVATE(t)
      do 20 i=1,n
      if (a(i).gt.0.3d0) t=exp(-a(i))
      a(i)=sqrt(a(i)+0.1d0)
      if (a(i).gt.0.7d0) a(i)=a(i)+t
   20 continue
   30 continue
      print *, a(1), a(n)
      end
