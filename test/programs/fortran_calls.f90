! Makes each call of the Fortran modules whose arguments are converted, on 2 ranks.
program fortran_calls
  use GASPI
  use GASPI_Ext
  implicit none

  integer(gaspi_segment_id_t), parameter :: segment = 0, bound = 1
  integer(gaspi_size_t), parameter :: word = 8
  integer(gaspi_rank_t) :: rank, peer
  integer(gaspi_queue_id_t) :: queue
  integer(c_long), pointer :: words(:)

  call configure
  call join
  call transfer_singly
  call transfer_lists
  call meet
  call ask
  call ok(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK), 'last barrier')
  call ok(gaspi_proc_term(GASPI_BLOCK), 'term')
  print '(a)', 'done'

contains

  include 'checks.inc'

  subroutine take(id, expected)
    integer, intent(in) :: id, expected
    integer :: first, value

    call ok(gaspi_notify_waitsome(segment, id, 1, first, GASPI_BLOCK), 'waitsome')
    call ok(gaspi_notify_reset(segment, first, value), 'reset')
    call expect(first == id .and. value == expected, 'notification')
  end subroutine

  subroutine configure
    type(gaspi_config_t) :: config
    integer(gaspi_number_t) :: items

    call expect(c_sizeof(config) == 144, 'size of the configuration')
    call ok(gaspi_config_get(config), 'config_get')
    call expect(config%queue_size_max == 1024 .and. config%allreduce_elem_max == 255 .and. &
                config%build_infrastructure == GASPI_TOPOLOGY_STATIC, 'defaults')
    config%rw_list_elem_max = 17
    call ok(gaspi_config_set(config), 'config_set')
    call ok(gaspi_rw_list_elem_max(items), 'rw_list_elem_max')
    call expect(items == 17, 'configured list length')
  end subroutine

  subroutine join
    type(c_ptr) :: memory
    integer(c_long), target, save :: own(4)

    call ok(gaspi_proc_init(GASPI_BLOCK), 'init')
    call ok(gaspi_proc_rank(rank), 'rank')
    peer = 1_gaspi_rank_t - rank
    call ok(gaspi_connect(peer, GASPI_BLOCK), 'connect')
    call ok(gaspi_proc_ping(peer, GASPI_BLOCK), 'ping')
    call expect(gaspi_proc_kill(rank, 0) == GASPI_ERR_INV_RANK, 'kill of self')
    call ok(gaspi_queue_create(queue, GASPI_BLOCK), 'queue_create')
    call expect(queue == 8, 'new queue')
    call ok(gaspi_segment_create(segment, 16 * word, GASPI_GROUP_ALL, GASPI_BLOCK, &
                                 GASPI_MEM_INITIALIZED), 'segment_create')
    call ok(gaspi_segment_register(segment, peer, GASPI_BLOCK), 'segment_register')
    call ok(gaspi_segment_ptr(segment, memory), 'segment_ptr')
    call c_f_pointer(memory, words, [16])
    words(1) = 100 + rank
    call ok(gaspi_segment_use(bound, c_loc(own), 4 * word, GASPI_GROUP_ALL, GASPI_BLOCK, 0), 'use')
  end subroutine

  subroutine transfer_singly
    integer :: first

    call expect(gaspi_notify_waitsome(segment, 9, 1, first, 5) == GASPI_TIMEOUT, 'timeout')
    ! GASPI_BLOCK has to outlast this.
    if (rank == 0) call sleep(1)
    call ok(gaspi_write(segment, 0 * word, peer, segment, word, word, queue, 0), 'write')
    call ok(gaspi_notify(segment, peer, 1, 11, queue, GASPI_TEST), 'notify')
    call ok(gaspi_write_notify(segment, 0 * word, peer, segment, 2 * word, word, 2, 22, queue, 0), &
            'write_notify')
    call ok(gaspi_read(segment, 3 * word, peer, segment, 0 * word, word, queue, 0), 'read')
    call ok(gaspi_read_notify(segment, 4 * word, peer, segment, 0 * word, word, 3, queue, 0), &
            'read_notify')
    call take(1, 11)
    call take(2, 22)
    call take(3, 1)
    call ok(gaspi_wait(queue, GASPI_BLOCK), 'wait')
    call expect(all(words(2:5) == 100 + peer), 'single transfers')
  end subroutine

  subroutine transfer_lists
    integer(gaspi_segment_id_t), target :: segments(1) = segment
    integer(gaspi_offset_t), target :: from(1) = 0, to(4) = [5, 6, 7, 8] * word, sizes(1) = word

    call ok(gaspi_write_list(1, c_loc(segments), c_loc(from), peer, c_loc(segments), c_loc(to(1)), &
                             c_loc(sizes), queue, 0), 'write_list')
    call ok(gaspi_write_list_notify(1, c_loc(segments), c_loc(from), peer, c_loc(segments), &
                                    c_loc(to(2)), c_loc(sizes), segment, 4, 44, queue, 0), &
            'write_list_notify')
    call ok(gaspi_read_list(1, c_loc(segments), c_loc(to(3)), peer, c_loc(segments), c_loc(from), &
                            c_loc(sizes), queue, 0), 'read_list')
    call ok(gaspi_read_list_notify(1, c_loc(segments), c_loc(to(4)), peer, c_loc(segments), &
                                   c_loc(from), c_loc(sizes), segment, 5, queue, 0), &
            'read_list_notify')
    call take(4, 44)
    call take(5, 1)
    call ok(gaspi_wait(queue, GASPI_BLOCK), 'wait')
    call expect(all(words(6:9) == 100 + peer), 'lists')
  end subroutine

  subroutine meet
    integer(gaspi_atomic_value_t) :: old
    integer(gaspi_rank_t) :: sender
    integer(gaspi_group_t) :: group

    call ok(gaspi_atomic_fetch_add(segment, 9 * word, peer, 5_c_long, old, GASPI_BLOCK), 'add')
    call ok(gaspi_atomic_compare_swap(segment, 9 * word, peer, 5_c_long, 6_c_long, old, &
                                      GASPI_BLOCK), 'compare_swap')
    call ok(gaspi_group_create(group), 'group_create')
    call ok(gaspi_group_add(group, rank), 'group_add')
    call ok(gaspi_group_add(group, peer), 'group_add')
    call ok(gaspi_group_commit(group, GASPI_BLOCK), 'group_commit')
    call ok(gaspi_barrier(group, GASPI_BLOCK), 'barrier')
    call expect(old == 5 .and. words(10) == 6, 'atomics')
    if (rank == 0) then
      call ok(gaspi_passive_send(segment, 0 * word, peer, word, GASPI_BLOCK), 'passive_send')
    else
      call ok(gaspi_passive_receive(segment, 10 * word, sender, word, GASPI_BLOCK), 'receive')
      call expect(sender == peer .and. words(11) == 100, 'passive message')
    end if
    call ok(gaspi_passive_queue_purge(GASPI_BLOCK), 'passive_queue_purge')
    call ok(gaspi_queue_purge(queue, GASPI_BLOCK), 'queue_purge')
    call ok(gaspi_disconnect(peer, GASPI_BLOCK), 'disconnect')
  end subroutine

  subroutine ask
    integer(gaspi_time_t) :: whole
    real(gaspi_float) :: exact
    integer(gaspi_number_t) :: short(2)
    integer(c_long) :: long
    type(c_ptr) :: message

    call ok(gaspi_time_get(whole), 'time_get')
    call ok(gaspi_time_get(exact), 'time_get')
    call expect(whole >= 1000 * (1 - rank) .and. real(whole) <= exact, 'time')
    short = -1
    call ok(gaspi_statistic_counter_get(0, 0, short(1)), 'counter_get')
    call ok(gaspi_statistic_counter_get(0, 0, long), 'counter_get')
    call expect(short(1) == long .and. short(2) == -1, 'counter')
    call expect(c_associated(gaspi_error_str(GASPI_QUEUE_FULL)), 'error_str')
    message = c_null_ptr
    call ok(gaspi_print_error(GASPI_QUEUE_FULL, message), 'print_error')
    call expect(c_associated(message), 'error message')
    call ok(gaspi_pcontrol(c_null_ptr), 'pcontrol')
    call gaspi_printf('100%s sure' // c_new_line // c_null_char)
  end subroutine

end program
