! OpenMP's names, in a text that suits both source forms.
      integer, parameter :: openmp_version = 201511
      integer, parameter :: omp_lock_kind = 4, omp_nest_lock_kind = 8
      integer, parameter :: omp_sched_kind = 4
      integer(4), parameter :: omp_sched_static = 1
      integer(4), parameter :: omp_sched_dynamic = 2
      integer(4), parameter :: omp_sched_guided = 3
      integer(4), parameter :: omp_sched_auto = 4
      integer(4), external :: omp_get_num_threads, omp_get_max_threads
      integer(4), external :: omp_get_thread_num, omp_get_num_procs
      integer(4), external :: omp_get_thread_limit, omp_get_active_level
      integer(4), external :: omp_get_max_active_levels
      integer(4), external :: omp_get_num_devices, omp_test_nest_lock
      integer(4), external :: omp_get_default_device
      integer(4), external :: omp_get_num_teams, omp_get_team_num
      logical(4), external :: omp_in_parallel, omp_is_initial_device
      logical(4), external :: omp_get_dynamic, omp_get_nested
      logical(4), external :: omp_test_lock
      real(8), external :: omp_get_wtime, omp_get_wtick
      external omp_set_num_threads, omp_set_dynamic, omp_set_nested
      external omp_set_max_active_levels, omp_set_schedule
      external omp_init_lock, omp_destroy_lock
      external omp_set_lock, omp_unset_lock
      external omp_init_nest_lock, omp_destroy_nest_lock
      external omp_set_nest_lock, omp_unset_nest_lock
