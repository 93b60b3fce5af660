! Each rank writes an array to its right neighbour; then all add up what they received.
program ring
  use GASPI
  implicit none

  integer, parameter :: length = 1000
  integer(gaspi_segment_id_t), parameter :: segment = 0
  integer(gaspi_queue_id_t), parameter :: queue = 0
  integer(gaspi_size_t), parameter :: bytes = length * c_sizeof(0.0_c_double)

  integer(gaspi_rank_t) :: rank, ranks, right
  integer(gaspi_notification_id_t) :: notified
  type(c_ptr) :: memory
  real(c_double), pointer :: arrays(:, :)
  real(c_double), target :: total

  call check(gaspi_proc_init(GASPI_BLOCK))
  call check(gaspi_proc_rank(rank))
  call check(gaspi_proc_num(ranks))
  right = int(modulo(rank + 1, int(ranks)), gaspi_rank_t)

  ! The first column is sent, and the second is received into.
  call check(gaspi_segment_create(segment, 2 * bytes, GASPI_GROUP_ALL, GASPI_BLOCK, &
                                  GASPI_MEM_INITIALIZED))
  call check(gaspi_segment_ptr(segment, memory))
  call c_f_pointer(memory, arrays, [length, 2])
  arrays(:, 1) = rank + 1

  call check(gaspi_write_notify(segment, 0_gaspi_offset_t, right, segment, bytes, bytes, 0, 1, &
                                queue, GASPI_BLOCK))
  call check(gaspi_notify_waitsome(segment, 0, 1, notified, GASPI_BLOCK))
  call check(gaspi_wait(queue, GASPI_BLOCK))

  total = sum(arrays(:, 2))
  call check(gaspi_allreduce(c_loc(total), c_loc(total), 1, GASPI_OP_SUM, GASPI_TYPE_DOUBLE, &
                             GASPI_GROUP_ALL, GASPI_BLOCK))
  if (rank == 0) print '(i0, " ranks received ", i0, " in all")', ranks, nint(total)
  call check(gaspi_proc_term(GASPI_BLOCK))

contains

  subroutine check(result)
    integer(gaspi_return_t), intent(in) :: result

    if (result /= GASPI_SUCCESS) then
      print '("a GASPI call returned ", i0)', result
      error stop
    end if
  end subroutine

end program
