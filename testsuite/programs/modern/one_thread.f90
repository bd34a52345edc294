! OpenMP's library and conditional lines. The output is gfortran's with one thread.
! flags: -w -fopenmp
program one_thread
  !$ use omp_lib
  implicit none
  integer :: i, total
  real(8) :: start
  !$ integer(omp_lock_kind) :: lock
  !$ integer(omp_nest_lock_kind) :: nested
  !$ ! a comment
  start = omp_get_wtime()
  call omp_set_num_threads(1)
  total = 1 &
  !$ & + 10 &
  !$& + 100 &
    + 1000
  !$ call omp_init_lock(lock)
  !$omp parallel do &
  !$omp& reduction(+: total)
  do i = 1, 4
    !$ call omp_set_lock(lock)
    total = total + i*omp_get_num_threads() + omp_get_thread_num()
    !$ call omp_unset_lock(lock)
  end do
  !$ if (omp_test_lock(lock)) then
  !$   print *, total, &
  !$     omp_test_lock(lock), omp_in_parallel()
  !$ end if
  call omp_init_nest_lock(nested)
  call omp_set_nest_lock(nested)
  print *, omp_test_nest_lock(nested), omp_get_wtime() >= start
  call declared()
end program

subroutine declared()
  integer, external :: omp_get_max_threads
  print *, omp_get_max_threads()
end subroutine
