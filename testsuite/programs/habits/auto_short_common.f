c     With --auto and no directive: a COMMON array declared (1) in a hot loop.
c     grids: 1x1 1x2 1x3 2x2
c     flags: --auto
      program hot
      parameter (n = 200000)
      double precision w(n), s
      common /arena/ w
      call table(n)
      s = 0
      do 20 i = 1, n
         s = s + w(i)
   20 continue
      write (*, '(3f16.1)') w(1), w(n), s
      end
      subroutine table(n)
      double precision w(1), t
      common /arena/ w
      do 20 i = 1, n
         t = 0
         do 10 k = 1, 100
            t = t + sqrt(dble(i + k))
   10    continue
         w(i) = anint(t)
   20 continue
      end
