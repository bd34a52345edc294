c     Reductions with IAND, IOR, IEOR, .EQV. and .NEQV.: the quality
c     words of the channels of a detector, from their digitised pulses.
c     expect: shared
      program dqm
      implicit none
      integer nchan, nsamp
      parameter (nchan = 389, nsamp = 900)
      integer ich, k, adc, word, peak, area, hash
      integer anybit, allbit, sign
      logical odd, same
      double precision t

      anybit = 0
      allbit = not(0)
      sign = 12345
      odd = .true.
      same = .true.
c$oxy LOOP SPLIT RING
      do 20 ich = 1, nchan
         peak = 0
         area = 0
         hash = ich
         do 10 k = 1, nsamp
            t = k/(40d0 + mod(ich, 23))
            adc = 50 + mod(ich*k, 7)
     &          + int((600 + mod(61*ich, 2203))*t*t*exp(-t))
            peak = max(peak, adc)
            area = area + adc
            hash = ieor(ishft(iand(hash, 33554431), 5), adc)
     &           + ishft(hash, -25)
   10    continue
         word = 256 + 512 + 1024 + 2048
         if (peak .gt. 1500) word = ibset(word, 0)
         if (peak .gt. 4095) word = ibset(word, 1)
         if (area .lt. 105000) word = ibset(word, 2)
         if (ich .eq. 388) word = ibset(word, 4)
         if (ich .eq. 120) word = ibclr(word, 9)
         if (ich .eq. 250) word = ibclr(word, 11)
         anybit = ior(anybit, word)
         allbit = iand(word, allbit)
         sign = ieor(sign, hash)
         odd = odd .neqv. btest(area, 2)
         same = same .eqv. (peak .gt. 900)
   20 continue
      write (*, '(a, b14.14)') ' in some channel  ', anybit
      write (*, '(a, b14.14)') ' in every channel ', allbit
      write (*, '(a, z8.8, 2l3)') ' signature ', sign, odd, same
      end
