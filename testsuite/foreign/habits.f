c     Tests plans that keep addresses, strings, ENTRY, recursion, nested
c     calls back, and C's own input. `show` sums on all PEs what they hold.
      program habits
      parameter (n=64)
      double precision in(n), out(n), s, q
      integer*8 plan, iaddr, p
      character*6 names(4), ch
      integer big(300), cnt
      logical isok, l
      external f
      common /k/ cnt
c$    SINGLECOPY in(SPLIT RING), out(SPLIT RING)
      call mkplan(plan, n, in, out)
      do 30 it = 1, 3
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 in(i) = i*it
      call exec(plan)
      s = 0
c$    LOOP SCATTER RING
      do 20 i = 1, n
   20 s = s + out(i)*i
   30 print *, s
      call cnames(names(2), 3)
      names(1) = 'x'
      call show(names(4)(1:3), ich(names(3)))
      call quad(f, q)
      call show('cnt', cnt + int(q))
      k = 0
      call rec(3, k)
      call show('rec', k)
      call ent(big, 250)
      call show('ent', big(250))
      l = isok()
      if (l) call show('ok', 1)
      call cread(k)
      call show('read', k)
      call tmp(5 + k)
      call show(ch(3), 0)
      k = 0
      do while (iw() .lt. 5)
        k = k + 1
      end do
      call show('while', k)
      p = iaddr(big(7))
      big(7) = 4
      call poke(p)
      call show('poke', big(7))
      end
      integer function ich(c)
      character*(*) c
      ich = ichar(c(2:2))
      end
      character*6 function ch(k)
      call cnames(ch, 1)
      end
      subroutine tmp(k)
      call cinc(k)
      call show('tmp', k)
      end
      subroutine quad(f, q)
      external f
      call cquad(f, q)
      end
      double precision function f(x)
      double precision x
      integer cnt
      common /k/ cnt
      cnt = cnt + 1
      call cinc(cnt)
      f = x*x
      end
      recursive subroutine rec(n, k)
      integer v(40)
      if (n .gt. 0) call rec(n-1, k)
      call cfill(v, 40)
      k = k + v(33)
      end
      subroutine other(y)
      integer x(1)
      return
      entry ent(x, m)
      call cfill(x, m)
      end
      subroutine show(w, k)
      character*(*) w
      m = 0
c$    LOOP SCATTER RING
      do 10 i = 1, 12
   10 m = m + k*i + ichar(w(1:1))
      print *, w, k, m
      end
