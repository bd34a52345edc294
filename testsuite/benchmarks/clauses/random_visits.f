c     INDEPENDENT on a call that picks one element by its value.
      program b
      implicit double precision (a-h,o-z)
      parameter (n=400000)
      dimension a(n), ix(n)
c$    SINGLECOPY a(SPLIT RING)
      do 10 i=1,n
      ix(i)=mod(i*7919_8,int(n,8))+1
   10 a(i)=i*1d-6
      do 30 it=1,40
c$    LOOP SPLIT RING INDEPENDENT
      do 20 i=1,n
   20 call visit(a,ix,i)
   30 continue
      print *, a(1), a(n)
      end
      subroutine visit(a,ix,i)
      double precision a(*)
      integer ix(*)
      k=ix(i)
      if (a(k).lt.-5d0) k=1
      a(k)=sin(a(k))+0.5d0*exp(-a(k))
      end
