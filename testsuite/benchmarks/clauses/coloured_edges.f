c     INDEPENDENT on the edges of one colour, with no distribution.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=100000)
      dimension u(n), n1(2*n), n2(2*n)
      do 10 i=1,n/2
      n1(i)=2*i-1
      n2(i)=2*i
      n1(n/2+i)=2*i
   10 n2(n/2+i)=mod(2*i+316,n)+1
      do 15 i=1,n
   15 u(i)=mod(i,13)
      do 50 it=1,200
      do 50 ic=0,1
c$    LOOP SPLIT RING INDEPENDENT
      do 30 m=ic*n/2+1,(ic+1)*n/2
   30 call relax(u(n1(m)),u(n2(m)))
   50 continue
      print *, u(n/2+9)
      end
      subroutine relax(a,b)
      implicit double precision (a-h,o-z)
      f=0.1d0*tanh(a-b)
      a=a-f
      b=b+f
      end
