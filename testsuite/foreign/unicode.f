c     Strings of kind 4 beside others, both ways.
      interface
        subroutine list(words)
        character(*, 4) words(:)
        end subroutine
      end interface
      character(5, 4) word, words(3)
      word = 4_'abcde'
      words = word
      call theirs('xy', word, word(2:3)//4_'z', words)
      call list(words(::2))
      print *, word, words
      end
      subroutine ours(wide, narrow, copy)
      character(*, 4) wide, copy*4
      character(*) narrow
      print *, len(wide), len(narrow), wide, copy
      wide = 4_'ou'
      end
