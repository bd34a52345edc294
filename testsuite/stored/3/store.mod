! oxyc module file, version 1
      module store
      use kinds
      real ( wp ) :: total = 0.5_wp
      contains
      subroutine add ( amount )
      real ( wp ) , intent ( in ) :: amount
      endsubroutine
      endmodule
