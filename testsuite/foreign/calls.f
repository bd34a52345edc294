c     Tests that each kind of call runs once, and that all PEs get what
c     it writes. `check` sums on all PEs what they hold.
      program calls
      implicit integer (a-z)
      external count, twice, back, ours
      integer a(64), b(64), w(8)
      character*5 word, text
      complex turn, z
      common /own/ first, second(3), last /seen/ total, table(64)
c$    SINGLECOPY a(SPLIT RING), b(SCATTER RING)
c$    LOOP SPLIT RING
      do 10 i = 1, 64
         a(i) = i
         table(i) = 2*i
   10 b(i) = -i
      call check('result', count())
      call through(count, k)
      call check('dummy', k)
      call through(ours, k)
      call check('ours', k)
      call understated(a(3), 40)
      call check('w(1)', a(42))
      call fill(first, 5)
      call check('overrun', first + 10*second(3) + 100*last)
      call tally
      call check('common', total)
      text = word()
      z = turn((1.0, 2.0))
      call check(text, nint(real(z)))
      call choose(*20, *30)
   20 print *, 'the wrong way'
   30 call each(back, 3)
      call back(4)
      call named
      call check('saved', total)
      call check('random', irand(0))
      call apply(twice, k)
      call check('passed on', k)
c     An address that is kept, of a distributed array and of a scalar.
      call keep(b, n)
c$    LOOP SPLIT RING
      do 40 i = 1, 64
   40 b(i) = 3*i
      call kept
      call check('kept', n)
      s = 0
c$    LOOP SPLIT RING
      do 50 i = 1, 64
   50 s = s + b(i)*n
      print *, s
      call automatic(k - k + 64)
c     Each PE has other leftovers in w, and PE 0 those that are wanted.
c$    LOOP SPLIT RING PRIVATE(w)
      do 70 i = 1, 64
         do 60 j = 1, 8
   60    w(j) = min(i, 17)/17
   70 a(i) = w(1 + mod(i, 8))
      call clear(w, 8)
      call check('scratch', w(5))
      call each(back, 7)
      print *, 'not reached'
      end

      subroutine check(what, k)
      character*(*) what
      m = 0
c$    LOOP SCATTER RING
      do 10 i = 1, 12
   10 m = m + k/12*1 + mod(k, 12)*i
      print *, what, k, m
      end

      subroutine through(f, k)
      integer f
      k = f()
      end

      integer function ours()
      save n
      data n /0/
      n = n + 5
      ours = n
      end

      subroutine understated(w, n)
      integer w(1)
      call fill(w, n)
      end

      subroutine automatic(n)
      integer v(n)
      call keep(v, m)
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 v(i) = i*i
      call kept
      call check('automatic', m)
      end

      subroutine back(k)
      integer total, table, calls
      common /seen/ total, table(64)
      save calls
      data calls /0/
      calls = calls + 1
c$    LOOP SPLIT RING
      do 10 i = 1, 64
   10 table(i) = table(i) + k
      total = table(64) + 1000*calls
      print *, 'back', k, calls, irand(0)
      if (k .eq. 7) stop 3
      end
