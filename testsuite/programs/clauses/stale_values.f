c     Each iteration repairs what the next one needs. A PE that starts on
c     the old value would write far away, divide by zero, never end, or
c     take an error exit.
c     expect: runs
c     grids: 1x1 1x2 1x3 2x2 2x3
      program stale
      parameter (n = 48)
      integer a(n+1), b(n), p(n+1)
c$    SINGLECOPY b(SPLIT RING)
      do 10 i = 1, n + 1
   10 p(i) = i
      do 90 kind = 1, 6
         do 20 i = 1, n
            b(i) = i
   20    a(i+1) = merge(0, 700000000, kind .eq. 2 .or. kind .eq. 3)
         a(1) = 1
         if (kind .eq. 1) then
c$    LOOP SPLIT RING
            do 31 i = 1, n
   31       call far(a, p, b(i), i)
         else if (kind .eq. 2) then
c$    LOOP SPLIT RING
            do 32 i = 1, n
   32       call divide(a, p, b(i), i)
         else if (kind .eq. 3) then
c$    LOOP SPLIT RING
            do 33 i = 1, n
   33       call spin(a, p, b(i), i)
         else if (kind .eq. 4) then
c$    LOOP SPLIT RING
            do 34 i = 1, n
   34       call guard(a, p, b(i), i)
         else if (kind .eq. 5) then
c$    LOOP SPLIT RING
            do 35 i = 1, n
   35       call letter(a, p, b(i), i)
         else
c$    LOOP SPLIT RING
            do 36 i = 1, n
               a(p(i+1)) = mod(a(p(i)) + 7, n) + 1
               b(i) = b(i) + p(a(p(i))) + a(a(p(i))/100 + 1)
   36       continue
         end if
         print *, b(1), b(n/2+1), b(n), a(n+1)
   90 continue
      end

      subroutine far(a, p, x, i)
      integer a(*), p(*), x, w(9), place
      k = a(place(a, p, i))
      call put(w, k, x)
      x = w(k) + p(k)
      a(i+1) = mod(x, 9) + 1
      end

      subroutine put(w, k, x)
      integer w(*), x
      w(k) = x + k
      end

      subroutine divide(a, p, x, i)
      integer a(*), p(*), x, place
      x = 1000*x/a(place(a, p, i))
      do 10 k = 1, 9, a(place(a, p, i))
   10 x = x + k
      a(i+1) = mod(x, 9) + 1
      end

      subroutine spin(a, p, x, i)
      integer a(*), p(*), x, place
      k = a(place(a, p, i))
   10 x = x + k
      if (x .lt. 100) go to 10
      a(i+1) = mod(x, 9) + 1
      end

      subroutine guard(a, p, x, i)
      integer a(*), p(*), x, place
      if (a(place(a, p, i)) .gt. 9) then
         print *, 'not reached', i
         stop 3
      end if
      x = x + a(place(a, p, i))
      a(i+1) = mod(x, 9) + 1
      end

      subroutine letter(a, p, x, i)
      integer a(*), p(*), x, place
      character*9 word
      word = 'abcdefghi'
      k = a(place(a, p, i))
      word(k:k) = '*'
      x = x + index(word, '*')
      a(i+1) = mod(x, 9) + 1
      end

c     No symbol handler can follow it.
      integer function place(a, p, i)
      integer a(*), p(*)
      place = p(i)
      if (a(place) .lt. 0) place = 1
      end
