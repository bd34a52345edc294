c     RANDOM_SEED and RANDOM_NUMBER give gfortran's sequence.
      integer seed(12), kept(8), grid(2, 8)
      double precision d(3), first
      call random_seed(size=n)
      print *, n
      do 10 i = 1, 12
         seed(i) = 37 * i - 100
   10 continue
      call random_seed(put=seed)
      call random_number(x)
      call random_number(d)
      print *, x, d
      call random_seed(get=kept)
      call random_seed(get=grid(2, :))
      print *, kept, grid(2, 8)
      call random_number(x)
      call random_seed(put=grid(2, 1:n))
      call random_number(y)
      print *, x, y
      call random_init(.true., .true.)
      call random_number(d)
      print *, d
      call random_seed
      call random_number(first)
      call random_seed
      call random_number(d)
      print *, first .ne. d(1)
      end
