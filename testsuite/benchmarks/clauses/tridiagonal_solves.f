c     PRIVATE on the scratch arrays of a solver, of lengths that vary.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=500,m=2000)
      dimension a(n,m), c(n), d(n), len(m)
c$    SINGLECOPY a(*,SCATTER RING)
      do 10 j=1,m
      do 10 i=1,n
   10 a(i,j)=mod(i*j,17)
      do 50 it=1,40
c$    LOOP SCATTER RING PRIVATE(c,d)
      do 40 j=1,m
      call solve(a(1,j),c,d,n-mod(int(abs(a(1,j))*100),50), 1+it/99)
   40 continue
   50 continue
      print *, a(1,1), a(n/2,m)
      end
      subroutine solve(x,c,d,n,l)
      implicit double precision (a-h,o-z)
      dimension x(*),c(*),d(*)
      c(l)=0.25d0
      d(l)=x(1)*0.25d0
      do 10 i=2,n
      t=1/(4-c(i*l-1))
      c(i*l)=t
   10 d(i*l)=(x(i)+d(i*l-1))*t
      x(n)=d(n)
      do 20 i=n-1,1,-1
   20 x(i)=d(i)+c(i)*x(i+1)
      end
