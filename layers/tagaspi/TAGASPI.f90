! The Fortran form of TAGASPI.h, which describes each call. Pass arrays, and the addresses that
! receive notification values, with c_loc.
module TAGASPI
  use, intrinsic :: iso_c_binding
  use GASPI
  implicit none

  integer, parameter :: gaspi_queue_group_id_t = c_signed_char
  integer, parameter :: gaspi_queue_group_policy_t = c_int

  type(c_ptr), parameter :: GASPI_NOTIFICATION_IGNORE = c_null_ptr

  enum, bind(C)
    enumerator :: GASPI_QUEUE_GROUP_POLICY_DEFAULT = 0
    enumerator :: GASPI_QUEUE_GROUP_POLICY_CPU_RR = 1
  end enum

  interface
    function tagaspi_proc_init(timeout_ms) bind(C, name="tagaspix_fortran_proc_init") result(res)
      import
      integer(gaspi_timeout_t), value :: timeout_ms
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_proc_term(timeout_ms) bind(C, name="tagaspix_fortran_proc_term") result(res)
      import
      integer(gaspi_timeout_t), value :: timeout_ms
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_write(segment_id_local, offset_local, rank, segment_id_remote, &
        offset_remote, size, queue) bind(C) result(res)
      import
      integer(gaspi_segment_id_t), value :: segment_id_local, segment_id_remote
      integer(gaspi_offset_t), value :: offset_local, offset_remote
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_size_t), value :: size
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_read(segment_id_local, offset_local, rank, segment_id_remote, &
        offset_remote, size, queue) bind(C) result(res)
      import
      integer(gaspi_segment_id_t), value :: segment_id_local, segment_id_remote
      integer(gaspi_offset_t), value :: offset_local, offset_remote
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_size_t), value :: size
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_notify(segment_id_remote, rank, notification_id, notification_value, &
        queue) bind(C) result(res)
      import
      integer(gaspi_segment_id_t), value :: segment_id_remote
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_notification_id_t), value :: notification_id
      integer(gaspi_notification_t), value :: notification_value
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_write_notify(segment_id_local, offset_local, rank, segment_id_remote, &
        offset_remote, size, notification_id, notification_value, queue) bind(C) result(res)
      import
      integer(gaspi_segment_id_t), value :: segment_id_local, segment_id_remote
      integer(gaspi_offset_t), value :: offset_local, offset_remote
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_size_t), value :: size
      integer(gaspi_notification_id_t), value :: notification_id
      integer(gaspi_notification_t), value :: notification_value
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_write_list(num, segment_id_local, offset_local, rank, segment_id_remote, &
        offset_remote, size, queue) bind(C) result(res)
      import
      integer(gaspi_number_t), value :: num
      type(c_ptr), value :: segment_id_local, offset_local, segment_id_remote, offset_remote, size
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_read_list(num, segment_id_local, offset_local, rank, segment_id_remote, &
        offset_remote, size, queue) bind(C) result(res)
      import
      integer(gaspi_number_t), value :: num
      type(c_ptr), value :: segment_id_local, offset_local, segment_id_remote, offset_remote, size
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_write_list_notify(num, segment_id_local, offset_local, rank, &
        segment_id_remote, offset_remote, size, segment_id_notification, notification_id, &
        notification_value, queue) bind(C) result(res)
      import
      integer(gaspi_number_t), value :: num
      type(c_ptr), value :: segment_id_local, offset_local, segment_id_remote, offset_remote, size
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_segment_id_t), value :: segment_id_notification
      integer(gaspi_notification_id_t), value :: notification_id
      integer(gaspi_notification_t), value :: notification_value
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_notify_async_wait(segment_id_local, notification_id, &
        old_notification_value) bind(C) result(res)
      import
      integer(gaspi_segment_id_t), value :: segment_id_local
      integer(gaspi_notification_id_t), value :: notification_id
      type(c_ptr), value :: old_notification_value
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_notify_async_waitall(segment_id_local, notification_begin, num, &
        old_notification_values) bind(C) result(res)
      import
      integer(gaspi_segment_id_t), value :: segment_id_local
      integer(gaspi_notification_id_t), value :: notification_begin
      integer(gaspi_number_t), value :: num
      type(c_ptr), value :: old_notification_values
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_queue_group_create(queue_group, queue_begin, queue_num, policy) &
        bind(C) result(res)
      import
      integer(gaspi_queue_group_id_t), value :: queue_group
      integer(gaspi_queue_id_t), value :: queue_begin
      integer(gaspi_number_t), value :: queue_num
      integer(gaspi_queue_group_policy_t), value :: policy
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_queue_group_delete(queue_group) bind(C) result(res)
      import
      integer(gaspi_queue_group_id_t), value :: queue_group
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_queue_group_get_queue(queue_group, queue) bind(C) result(res)
      import
      integer(gaspi_queue_group_id_t), value :: queue_group
      integer(gaspi_queue_id_t), intent(out) :: queue
      integer(gaspi_return_t) :: res
    end function

    function tagaspi_queue_group_max(queue_group_max) bind(C) result(res)
      import
      integer(gaspi_number_t), intent(out) :: queue_group_max
      integer(gaspi_return_t) :: res
    end function

    function tagaspix_task_begin(event) bind(C) result(res)
      import
      integer(c_intptr_t), value :: event
      integer(gaspi_return_t) :: res
    end function

    function tagaspix_task_end() bind(C) result(res)
      import
      integer(gaspi_return_t) :: res
    end function

    function tagaspix_failure_count(count) bind(C) result(res)
      import
      integer(gaspi_number_t), intent(out) :: count
      integer(gaspi_return_t) :: res
    end function

    function tagaspix_failure_acknowledge() bind(C) result(res)
      import
      integer(gaspi_return_t) :: res
    end function
  end interface
end module
