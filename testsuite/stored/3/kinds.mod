! oxyc module file, version 1
      module kinds
      integer , parameter :: wp = 8
      endmodule
