c     expect: shared
c     Subscripts from reals leave their array for the next in COMMON:
c     a read, a sum, and a callee's vector of assumed size.
      program member
      parameter (n = 24)
      integer tab, more, hist, over, out(n), peek
      common /c/ tab(n), more(n), hist(n), over(n)
c$    SINGLECOPY tab(SPLIT RING), more(SCATTER RING), out(SPLIT RING)
c$    MULTICOPY hist(SPLIT RING), over(SPLIT RING)
      do 90 ipass = 0, 1
        scale = 1 + 0.9*ipass
c$      LOOP SPLIT RING
        do 10 i = 1, n
          tab(i) = i + ipass
          more(i) = 100*i + ipass
          hist(i) = 0
   10     over(i) = i
c$      LOOP SPLIT RING
        do 20 i = 1, n
   20     out(i) = tab(int(i*scale))
        print '(12i6)', out
c$      LOOP SPLIT RING
        do 30 i = 1, 5*n
          k = (1 + mod(7*i,n))*scale
   30     hist(k) = hist(k) + i
        print '(12i6)', hist, over
c$      LOOP SPLIT RING
        do 40 i = 1, n
   40     more(i) = -i
c$      LOOP SPLIT RING
        do 50 i = 1, n
   50     out(i) = out(i) + peek(tab, i*scale)
        print '(12i6)', out
   90 continue
      end

      integer function peek(x, at)
      integer x(*)
      peek = x(int(at))
      end
