      subroutine theirs(narrow, wide, joined, words)
      character(*) narrow
      character(*, 4) wide, joined, words(3)
      words(2) = joined
      print *, len(narrow), len(wide), len(joined), len(words)
      call ours(wide(2:), 'abc', words(1))
      end
      subroutine list(words)
      character(*, 4) words(:)
      words(2)(len(words):) = 4_'!'
      end
