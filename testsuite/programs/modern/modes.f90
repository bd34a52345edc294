! The modes of a connection, those of IEEE arithmetic, and OpenMP's library on one thread.
! flags: -fopenmp
program modes
  use, intrinsic :: ieee_arithmetic
  use omp_lib
  implicit none
  character(80) :: line
  character(20) :: words(4)
  real :: x, y
  real, volatile :: small, result
  complex :: z
  logical :: is_on, is_pending
  integer :: id
  integer(omp_lock_kind) :: lock
  namelist /pair/ x, z

  open (10, status='scratch', decimal='comma', sign='plus', round='up')
  open (11, status='scratch', asynchronous='yes')
  write (11, '(i3)', asynchronous='yes', id=id) 4
  wait (11, id=id)
  write (10, '(f6.2, i3)') 1.231, 4
  write (10, '(f6.2, i3)', decimal='point', sign='suppress', round='down') 1.239, 4
  inquire (10, decimal=words(1), sign=words(2), round=words(3), pending=is_pending)
  inquire (11, asynchronous=words(4))
  print *, words, is_pending
  rewind (10)
  read (10, '(f6.2, i3)') x, id
  read (10, '(a)') line
  print *, x, trim(line)
  write (*, *, decimal='comma') 2.5, (1.5, -0.5)
  line = '1,5; 2,25 (3,5;4,5)'
  read (line, *, decimal='comma') x, y, z
  print *, x, y, z
  write (*, nml=pair, decimal='comma')
  line = '&pair x=0,75; z=(1,0;2,0) /'
  read (line, nml=pair, decimal='comma')
  print *, x, z

  small = tiny(small)
  call ieee_set_underflow_mode(.false.)
  call ieee_get_underflow_mode(is_on)
  result = small/3
  call ieee_set_underflow_mode(.true.)
  print *, is_on, result == 0
  call ieee_set_halting_mode(ieee_overflow, .true.)
  call ieee_get_halting_mode(ieee_overflow, is_on)
  call ieee_set_halting_mode(ieee_all, .false.)
  print *, is_on, ieee_support_halting(ieee_invalid)

  call omp_set_num_threads(1)
  call omp_init_lock(lock)
  is_on = omp_test_lock(lock)
  print *, omp_get_max_threads(), omp_get_thread_num(), omp_in_parallel(), is_on, omp_get_wtime() > 0
end program
