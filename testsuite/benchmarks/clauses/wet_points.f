c     PRIVATE on the columns of a work array, for the wet points of each row.
      program b
      parameter (n=400,m=1500)
      real h(n,m), z(n,m), w(n,5)
      integer iw(n)
c$    SINGLECOPY h(*,SPLIT RING), z(*,SPLIT RING)
      do 10 j=1,m
      do 10 i=1,n
      z(i,j)=sin(i*0.02+j*0.01)
   10 h(i,j)=0.5
      do 60 it=1,100
c$    LOOP SPLIT RING PRIVATE(w,iw)
      do 50 j=1,m
      k=0
      do 20 i=1,n
      if (h(i,j).le.z(i,j)) go to 20
      k=k+1
      iw(k)=i
      w(k,1)=h(i,j)-z(i,j)
   20 continue
      do 30 l=1,k
      w(l,2)=sqrt(9.81*w(l,1))
      w(l,3)=w(l,2)/(1+w(l,1))
   30 w(l,4)=w(l,3)*w(l,2)-w(l,1)
      do 40 l=1,k
   40 h(iw(l),j)=h(iw(l),j)+1e-5*w(l,4)
   50 continue
   60 h(1,it)=h(2,m)
      print *, h(200,1), h(n/2,m)
      end
