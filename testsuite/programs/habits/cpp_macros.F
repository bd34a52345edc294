c     Tests the macros that describe the target to the preprocessor.
      program macros
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
      print *, 'big-endian'
#else
      print *, 'little-endian'
#endif
#if defined(__LP64__) || __SIZEOF_POINTER__ == 8
      print *, 'addresses of 8 bytes'
#else
      print *, 'addresses of 4 bytes'
#endif
      end
