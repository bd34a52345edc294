! The intrinsic module, with gfortran's values. Its lists of kinds have those that are built.
module iso_fortran_env
  implicit none
  integer, parameter :: input_unit = 5, output_unit = 6, error_unit = 0
  integer, parameter :: iostat_end = -1, iostat_eor = -2, iostat_inquire_internal_unit = 5018
  integer, parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8
  integer, parameter :: real32 = 4, real64 = 8, real128 = 16
  integer, parameter :: character_storage_size = 8, numeric_storage_size = 32, file_storage_size = 8
  integer, parameter :: atomic_int_kind = 4, atomic_logical_kind = 4
  integer, parameter :: stat_unlocked = 0, stat_locked = 1, stat_locked_other_image = 2
  integer, parameter :: stat_stopped_image = 6000, stat_failed_image = 6001
  integer, parameter :: integer_kinds(*) = [1, 2, 4, 8], logical_kinds(*) = [1, 2, 4, 8]
  integer, parameter :: real_kinds(*) = [4, 8, 10, 16], character_kinds(*) = [1, 4]
  type :: lock_type
    integer, private :: state = 0
  end type
  type :: event_type
    integer, private :: count = 0
  end type
  intrinsic :: compiler_version, compiler_options
end module
