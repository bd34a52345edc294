c     A jump out of a shared loop at the first load that fails. Later
c     iterations would write arrays, a sum and scalars, and must not.
c     expect: shared
      program strut
      implicit real*8 (a-h,o-z)
      parameter (nload = 157, nst = 5)
      dimension shape(nst,nload), stress(nload), allow(3)
c$oxy SINGLECOPY shape(*, SPLIT RING)
      integer ndone(nload)
      data stress /nload*-1d0/, ndone /nload*0/
      data allow /1d9, 310d0, 170d0/

c     The first material never fails, the others do so ever sooner.
      do 50 mat = 1, 3
         work = 0d0
c$oxy LOOP SPLIT RING
         do 30 l = 1, nload
            p = 0.0058d0*l
            bend = 0d0
            do 20 is = 1, nst
               y = 0d0
               do 10 m = 1, 301, 2
                  y = y + sin(m*0.1d0*is*3.14159265d0)/(m*(m*m - p))
   10          continue
               shape(is,l) = mat*y
               bend = max(bend, abs(y))
   20       continue
            sig = 100d0*p*(1d0 + 0.6d0*bend)
            ndone(l) = ndone(l) + 1
            if (sig .gt. allow(mat)) go to 40
            stress(l) = sig + 1000*mat
            work = work + p*bend
   30    continue
         write (6,*) 'no failure'
   40    write (6,60) mat, l, sig, work
   50 continue
      write (6,70) ndone
      write (6,80) (stress(l), l = 1, nload, 6)
      write (6,80) shape(2,1), shape(3,100), shape(4,125), shape(5,157)
   60 format (' material',i2,'  load',i4,'  stress',f12.5,'  work',
     +        f12.5)
   70 format (1x,60i1)
   80 format (1p5e15.7)
      end
