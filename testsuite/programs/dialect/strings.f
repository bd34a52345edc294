c     Character expressions whose lengths are known only at run time.
      program texts
      character*10 a, b(2)*4, upper*5, pick*3, s*4, t*2
      character(len=3) :: three = 'xyzzy'
      character(20) line
      external upper
      pick(s, t) = s(2:3) // t
      data a(1:3) /'one'/, a(4:) /'two'/, b /'ab', 'cdefg'/
      print *, a, '|', b, '|', three, '|', pick('wxyz', 'pq'), '|'
      call join(a(2:5), b(1), trim(b(1)) // '-' // trim(a) // '.')
      a = a(4:6) // a(1:3) // a(4:4)
      print *, a, len_trim(a), index(a, 'o'), index(a, 'o', back=.true.)
      print *, upper('hello, world'), upper(b(2)) // '!', len(upper(a))
      print *, 'ab' .eq. 'ab  ', b(1) .lt. b(2), lge(a, 'two'), a > 'z'
      line = adjustr(a) // adjustl('  x') // repeat('ab', 2)
      print *, line, '|', scan(a, 'en'), verify(a, 'otw')
      call spoil(a // '')
      print *, a, len(a(5:2)), '[', a(5:2), ']', "it""s", 'it''s'
      do i = 1, 4
         select case (a(i:i))
         case ('a':'n', 'w')
            print *, 'early or w'
         case default
            print *, merge('yes', 'no ', a(i:i) == 't')
         case ('o')
            print *, 'o'
         end select
      end do
      call blanks(3)
      end

      subroutine join(x, y, z)
      character*(*) x, y, z
      call show(x // y)
      call show(z // x // z(2:) // y(:1))
      end

      subroutine show(s)
      character s*(*)
      print *, len(s), ' <', s, '>'
      end

      subroutine spoil(s)
      character*(*) s
      s = 'spoilt'
      end

      subroutine blanks(n)
      character*(2*n) s
      s = 'ab'
      call show(s)
      end

      character*(*) function upper(s)
      character*(*) s
      upper = s
      do 10 i = 1, len(upper)
   10 if (lge(upper(i:i), 'a') .and. lle(upper(i:i), 'z'))
     &   upper(i:i) = char(ichar(upper(i:i)) - 32)
      end
