! OpenMP's library, for a team of one thread. Its procedures are external, since programs also declare them themselves.
module omp_lib
  implicit none
  include 'omp_lib.h'
end module

module omp_lib_kinds
  use omp_lib, only: omp_lock_kind, omp_nest_lock_kind, omp_sched_kind
  use omp_lib, only: omp_sched_static, omp_sched_dynamic, omp_sched_guided, omp_sched_auto
end module

integer(4) function omp_get_num_threads() result(answer)
  answer = 1
end
integer(4) function omp_get_max_threads() result(answer)
  answer = 1
end
integer(4) function omp_get_num_procs() result(answer)
  answer = 1
end
integer(4) function omp_get_thread_limit() result(answer)
  answer = 1
end
integer(4) function omp_get_max_active_levels() result(answer)
  answer = 1
end
integer(4) function omp_get_thread_num() result(answer)
  answer = 0
end
integer(4) function omp_get_num_teams() result(answer)
  answer = 1
end
integer(4) function omp_get_team_num() result(answer)
  answer = 0
end
integer(4) function omp_get_active_level() result(answer)
  answer = 0
end
integer(4) function omp_get_num_devices() result(answer)
  answer = 0
end
integer(4) function omp_get_default_device() result(answer)
  answer = 0
end
logical(4) function omp_in_parallel() result(answer)
  answer = .false.
end
logical(4) function omp_get_dynamic() result(answer)
  answer = .false.
end
logical(4) function omp_get_nested() result(answer)
  answer = .false.
end
logical(4) function omp_is_initial_device() result(answer)
  answer = .true.
end
real(8) function omp_get_wtick() result(answer)
  answer = 1d-9
end
real(8) function omp_get_wtime() result(answer)
  integer(8) :: count, rate
  call system_clock(count, rate)
  answer = real(count, 8)/rate
end

! Requests that one thread cannot meet.
subroutine omp_set_num_threads(count)
  integer(4) :: count
end
subroutine omp_set_max_active_levels(count)
  integer(4) :: count
end
subroutine omp_set_schedule(kind, chunk)
  integer(4) :: kind, chunk
end
subroutine omp_set_dynamic(wanted)
  logical(4) :: wanted
end
subroutine omp_set_nested(wanted)
  logical(4) :: wanted
end

! A lock holds how often it is set.
subroutine omp_init_lock(lock)
  integer(4) :: lock
  lock = 0
end
subroutine omp_destroy_lock(lock)
  integer(4) :: lock
  lock = 0
end
subroutine omp_set_lock(lock)
  integer(4) :: lock
  lock = lock + 1
end
subroutine omp_unset_lock(lock)
  integer(4) :: lock
  lock = lock - 1
end
subroutine omp_init_nest_lock(lock)
  integer(8) :: lock
  lock = 0
end
subroutine omp_destroy_nest_lock(lock)
  integer(8) :: lock
  lock = 0
end
subroutine omp_set_nest_lock(lock)
  integer(8) :: lock
  lock = lock + 1
end
subroutine omp_unset_nest_lock(lock)
  integer(8) :: lock
  lock = lock - 1
end
logical(4) function omp_test_lock(lock) result(answer)
  integer(4) :: lock
  answer = lock == 0
  lock = 1
end
integer(4) function omp_test_nest_lock(lock) result(answer)
  integer(8) :: lock
  lock = lock + 1
  answer = int(lock, 4)
end
