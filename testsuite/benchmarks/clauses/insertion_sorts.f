c     PRIVATE on an array that an insertion sort fills.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=24,m=40000)
      dimension a(n,m), w(n)
c$    SINGLECOPY a(*,SPLIT RING)
      do 50 it=1,10
c$    LOOP SPLIT RING PRIVATE(w)
      do 40 j=1,m
      do 25 k=1,n
      t=sin(dble(k*j+it))
      do 15 i=k-1,1,-1
      if (w(i).le.t) go to 20
   15 w(i+1)=w(i)
   20 w(i+1)=t
   25 continue
      do 30 i=1,n
   30 a(i,j)=w(i)
   40 continue
   50 continue
      print *, a(1,1), a(n/2,m)
      end
