c     RANDOM_SEED with no argument seeds from the system, so the first
c     number is not always the one below.
      program seed
      double precision x
      call random_seed()
      call random_number(x)
      print *, abs(x - 0.88331080821364261d0) .lt. 1d-15
      end
