c     Exclusive or in all its spellings and kinds: scalars, arrays, index
c     arrays, a callee, and work that the PEs of a row repeat.
c     expect: shared
      program bits
      parameter (n = 61, m = 23)
      integer*1 k1
      integer*2 k2(3)
      integer*8 k8
      integer bins(7), seen(7), ix(n), rows(n), flip, kept, outer, both
      logical odd, same, each(7)
      logical*1 small
      common /sig/ kept
c$    SINGLECOPY bins(SCATTER RING), rows(SPLIT ROWWISE)
      k1 = 5
      k8 = 123456789012345_8
      flip = 77
      kept = 99
      outer = 31
      both = -1
      odd = .true.
      same = .false.
      small = .true.
      do 5 i = 1, 7
         bins(i) = 1000*i
         seen(i) = 0
         k2(mod(i, 3) + 1) = i
    5 each(i) = i .gt. 3
      do 6 i = 1, n
    6 ix(i) = mod(i*i + i/3, 7) + 1
c$    LOOP SCATTER RING REDUCE(IEOR: k1, k8) REDUCE(EQV: same)
c$&   REDUCE(NEQV: odd) REDUCE(IOR: seen)
      do 10 i = 1, n
         k1 = ieor(k1, int(i, 1))
         k8 = ieor(ishft(int(i, 8), 33), ieor(k8, int(i*i, 8)))
         k2(mod(i, 3) + 1) = ieor(k2(mod(i, 3) + 1), int(97*i, 2))
         if (mod(i, 4) .eq. 1) odd = .not. odd
         odd = mod(i, 5) .eq. 0 .neqv. odd
         same = same .eqv. mod(i, 3) .eq. 0
         small = small .neqv. i .gt. 58
         if (i .gt. 30) flip = not(flip)
         bins(ix(i)) = ieor(bins(ix(i)), 7919*i)
         seen(ix(i)) = ibset(seen(ix(i)), mod(i, 31))
         each(ix(i)) = each(ix(i)) .eqv. i .gt. 20
         call mix(i)
   10 continue
      print *, k1, k2, k8, flip, kept, odd, same, small
      print *, bins, seen, each
c$    LOOP SPLIT ROWWISE
      do 30 i = 1, n
         outer = ieor(outer, i**3)
         rows(i) = i
c$    LOOP SPLIT COLWISE
         do 20 j = 1, m
            rows(i) = ieor(rows(i), i*j*j)
            both = ieor(both, 131*i + j*j*j)
   20    continue
   30 continue
      print *, outer, both, rows(1), rows(30), rows(n)
      end

      subroutine mix(i)
      common /sig/ kept
      kept = ieor(kept, 40503*i)
      end
