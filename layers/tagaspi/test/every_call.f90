! Makes every call of the TAGASPI module, on two ranks, from a detached OpenMP task.
program every_call
  use omp_lib
  use TAGASPI
  implicit none

  integer(gaspi_segment_id_t), parameter :: segment = 0
  integer(gaspi_queue_group_id_t), parameter :: group = 2
  integer(gaspi_size_t), parameter :: word = 8
  integer(gaspi_rank_t) :: rank, peer
  integer(gaspi_queue_id_t) :: queue
  integer(gaspi_number_t) :: number
  integer(gaspi_notification_t), target :: values(3)
  integer(c_int64_t), pointer :: words(:)
  integer(omp_event_handle_kind) :: event
  type(c_ptr) :: memory

  call must(tagaspi_proc_init(GASPI_BLOCK))
  call must(gaspi_proc_rank(rank))
  peer = 1_gaspi_rank_t - rank
  call must(gaspi_segment_create(segment, 7 * word, GASPI_GROUP_ALL, GASPI_BLOCK, &
                                 GASPI_MEM_INITIALIZED))
  call must(gaspi_segment_ptr(segment, memory))
  call c_f_pointer(memory, words, [7])
  words(1) = 100 + rank
  call must(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK))

  call must(tagaspi_queue_group_max(number))
  call must(tagaspi_queue_group_create(group, 3_gaspi_queue_id_t, 1, &
                                       GASPI_QUEUE_GROUP_POLICY_CPU_RR))
  call must(tagaspi_queue_group_get_queue(group, queue))
  call must(tagaspi_queue_group_delete(group))
  if (number /= 16 .or. queue /= 3) error stop "wrong queue group"

  !$omp parallel num_threads(2)
  !$omp single
  !$omp task detach(event) depend(out: values)
  call must(tagaspix_task_begin(event))
  call communicate()
  call must(tagaspix_task_end())
  !$omp end task
  !$omp task depend(in: values)
  if (any(words(2:) /= 100 + peer) .or. any(values /= [7, 8, 9])) error stop "released early"
  !$omp end task
  !$omp taskwait
  !$omp end single
  !$omp end parallel

  call must(tagaspix_failure_count(number))
  if (number /= 0) error stop "an operation has failed"
  call must(tagaspix_failure_acknowledge())
  call must(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK))
  call must(tagaspi_proc_term(GASPI_BLOCK))
  print "(a)", "passed"

contains

  subroutine must(outcome)
    integer(gaspi_return_t), intent(in) :: outcome
    if (outcome /= GASPI_SUCCESS) error stop "a call has failed"
  end subroutine

  ! Each operation brings the peer's first word to another of this rank's words.
  subroutine communicate()
    integer(gaspi_segment_id_t), target :: segments(1) = segment
    integer(gaspi_offset_t), target :: at(0:6) = [0, 1, 2, 3, 4, 5, 6] * word
    integer(gaspi_size_t), target :: sizes(1) = word

    call must(tagaspi_notify_async_wait(segment, 0, c_loc(values(1))))
    call must(tagaspi_notify_async_waitall(segment, 1, 2, c_loc(values(2))))
    call must(tagaspi_notify_async_wait(segment, 3, GASPI_NOTIFICATION_IGNORE))
    call must(tagaspi_read(segment, at(1), peer, segment, at(0), word, queue))
    call must(tagaspi_read_list(1, c_loc(segments), c_loc(at(2)), peer, c_loc(segments), &
                                c_loc(at(0)), c_loc(sizes), queue))
    call must(tagaspi_write(segment, at(0), peer, segment, at(3), word, queue))
    call must(tagaspi_write_list(1, c_loc(segments), c_loc(at(0)), peer, c_loc(segments), &
                                 c_loc(at(4)), c_loc(sizes), queue))
    call must(tagaspi_notify(segment, peer, 0, 7, queue))
    call must(tagaspi_write_notify(segment, at(0), peer, segment, at(5), word, 1, 8, queue))
    call must(tagaspi_write_list_notify(1, c_loc(segments), c_loc(at(0)), peer, c_loc(segments), &
                                        c_loc(at(6)), c_loc(sizes), segment, 2, 9, queue))
    call must(tagaspi_notify(segment, peer, 3, 1, queue))
  end subroutine
end program
