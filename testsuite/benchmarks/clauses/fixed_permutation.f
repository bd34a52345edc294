c     PRIVATE on a column that is permuted by an index array that stays.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=512,m=2000)
      dimension a(n,m), w(n), ix(n,m)
c$    SINGLECOPY a(*,SPLIT RING), ix(*,SPLIT RING)
c$    LOOP SPLIT RING
      do 10 j=1,m
      do 10 i=1,n
      ix(i,j)=mod(i*77+j,n)+1
   10 a(i,j)=mod(i*j,17)
      do 50 it=1,60
      if (iargc().gt.0) ix(1,1)=ix(1,1)
c$    LOOP SPLIT RING PRIVATE(w)
      do 40 j=1,m
      do 20 i=1,n
   20 w(ix(i,j))=sqrt(a(i,j)+1)
      do 30 i=1,n
   30 a(i,j)=w(i)/(1+a(i,j))
   40 continue
   50 continue
      print *, a(1,1), a(n/2,m)
      end
