c     BGE and its kin, MERGE_BITS and DSHIFTL on words built from BOZ.
      program unsign
      integer word(3), mask
      data word /z'00000001', z'7FFFFFFF', z'FFFFFFFE'/
      mask = int(z'F0F0F0F0')
      do 20 i = 1, 3
         do 10 j = 1, 3
            write (*, '(2i2,4l2)') i, j, bge(word(i), word(j)),
     &         bgt(word(i), word(j)), ble(word(i), word(j)),
     &         blt(word(i), word(j))
   10    continue
         write (*, '(3z9.8)') merge_bits(word(i), 0, mask),
     &      dshiftl(word(i), mask, 4), dshiftr(word(i), mask, 8)
   20 continue
      end
