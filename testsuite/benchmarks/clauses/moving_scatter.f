c     INDEPENDENT on a scatter whose index array changes in every sweep.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=400000)
      dimension a(n), x(n), ix(n)
c$    SINGLECOPY a(SPLIT RING), x(SPLIT RING)
      do 10 i=1,n
      x(i)=i*1d-6
   10 a(i)=0
      do 30 it=1,40
      do 15 i=1,n
   15 ix(i)=mod(i*7919_8+it,int(n,8))+1
c$    LOOP SPLIT RING INDEPENDENT
      do 20 i=1,n
   20 a(ix(i))=a(ix(i))*0.5d0+sin(x(i))
   30 continue
      print *, a(1), a(n)
      end
