c     Reversion, tabs, colons, records left open, and formats held in arrays.
      character*4 pieces(3), lines(3)*12, name*20, inner*8
      integer words(4), hol(2)
      integer*1 i1
      integer*2 i2
      integer*8 i8
      logical*1 yes
      data pieces /'(i3,', '2x,a', '2)'/
      data words /4h(1x,, 4h2a4,, 4hi4.3, 4h)   /, hol /4hholl, 4herit/
      write (*, '(a,2(i2,a1),(1x,i3,:,","))') 'r', 1, 'a', 2, 'b', 3, 4
      write (*, '(i2/(2i3))') (i, i = 1, 6)
      write (*, '(t10,a,t3,a,tl3,a,tr2,a,5x)') 'ten', 'abc', 'X', 'Y'
      write (*, '(a,2/,a/)') 'first', 'third'
      write (*, '(*(i0,:,", "))') 1, -20, 300
      write (*, '(a,$)') 'open'
      write (*, '(a,2x)', advance='no') ' still'
      write (*, '(t2,a)') 'closed'
      write (*, pieces) 7, 'abc'
      write (*, words) hol, 5
      write (*, '(i4.0,i1,sp,i3,z9,o5.4,b6,z0)') 0, 10, 0, -1, 8, 5, 255
      write (*, '(l3,l1,a5,a2,g4.1,g3.1)') .true., .false., 'ab', 'xyz',
     &  12, .true.
      i1 = -128 + 1
      i2 = 32767
      i8 = -huge(i8)
      yes = .true.
      print *, i1, i2, i8, yes, '', 'x', yes
      lines(3) = 'kept'
      write (lines, '(2i4)') 1, 2, 3
      print '(3(a,"|"))', lines
      read (lines, '(t5,i4,tl8,bz,i4/bn,i4)') i, j, k
      print *, i, j, k
      write (name, '(a,a,i3)') 'in ', inner(42), 7
      print *, name, inner(5), 1
      end

      character*8 function inner(n)
      write (inner, '("<",i4.4,">")') n
      end
