      parameter (n = 100)
      common /grid/ a(n)
