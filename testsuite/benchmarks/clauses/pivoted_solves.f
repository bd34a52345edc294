c     PRIVATE on a small system that each cell solves with pivoting.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=12,m=20000)
      dimension y(n,m), ns(m), g(n,n), r(n), ip(n)
c$    SINGLECOPY y(*,SPLIT RING)
      do 10 j=1,m
      ns(j)=8+mod(j,5)
      do 10 i=1,n
   10 y(i,j)=1+mod(i*j,7)
      do 50 it=1,20
c$    LOOP SPLIT RING PRIVATE(g,r,ip)
      do 40 j=1,m
      do 20 k=1,ns(j)
      r(k)=y(k,j)
      do 20 i=1,ns(j)
   20 g(i,k)=1/(y(i,j)+abs(i-mod(k+j,ns(j))-1)**2*10)
      call factor(g,n,ns(j),ip)
      call solve(g,n,ns(j),ip,r)
      do 30 i=1,ns(j)
   30 y(i,j)=y(i,j)+1d-3*r(i)
   40 continue
   50 continue
      print *, y(1,1), y(n/2,m)
      end
      subroutine factor(a,ld,n,ip)
      implicit double precision (a-h,o-z)
      dimension a(ld,*), ip(*)
      do 50 k=1,n-1
      l=k
      do 10 i=k+1,n
   10 if (abs(a(i,k)).gt.abs(a(l,k))) l=i
      ip(k)=l
      t=a(l,k)
      a(l,k)=a(k,k)
      a(k,k)=t
      do 20 i=k+1,n
   20 a(i,k)=-a(i,k)/t
      do 40 j=k+1,n
      t=a(l,j)
      a(l,j)=a(k,j)
      a(k,j)=t
      do 40 i=k+1,n
   40 a(i,j)=a(i,j)+t*a(i,k)
   50 continue
      end
      subroutine solve(a,ld,n,ip,b)
      implicit double precision (a-h,o-z)
      dimension a(ld,*), ip(*), b(*)
      do 10 k=1,n-1
      t=b(ip(k))
      b(ip(k))=b(k)
      b(k)=t
      do 10 i=k+1,n
   10 b(i)=b(i)+t*a(i,k)
      do 20 k=n,1,-1
      b(k)=b(k)/a(k,k)
      do 20 i=1,k-1
   20 b(i)=b(i)-b(k)*a(i,k)
      end
