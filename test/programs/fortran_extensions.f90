! Makes each call of the module GASPIX, on 3 ranks.
module handlers
  use GASPIX
  implicit none

contains

  ! Answers a word with its double.
  subroutine double_it(sender, data, size, state) bind(C)
    integer(gaspi_rank_t), value :: sender
    type(c_ptr), value :: data, state
    integer(gaspi_size_t), value :: size
    integer(c_long), pointer :: word
    integer(c_long), target :: answer

    if (c_associated(state)) error stop 'state'
    call c_f_pointer(data, word)
    answer = 2 * word
    if (gaspix_reply(sender, 1, c_loc(answer), size) /= 0) error stop 'reply'
  end subroutine

  subroutine keep_it(sender, data, size, state) bind(C)
    integer(gaspi_rank_t), value :: sender
    type(c_ptr), value :: data, state
    integer(gaspi_size_t), value :: size
    integer(c_long), pointer :: word, kept(:)

    call c_f_pointer(data, word)
    call c_f_pointer(state, kept, [3])
    kept = [int(sender, c_long), size, word]
  end subroutine

end module

program fortran_extensions
  use GASPI
  use GASPIX
  use handlers
  implicit none

  integer(gaspi_size_t), parameter :: word = 8
  integer(gaspi_queue_id_t), parameter :: queue = 0
  integer(gaspi_segment_id_t), parameter :: segment = 0
  integer(gaspi_rank_t) :: rank, left, right
  character(3) :: transport

  call ok(gaspi_proc_init(GASPI_BLOCK), 'init')
  call ok(gaspi_proc_rank(rank), 'rank')
  left = int(modulo(rank - 1, 3), gaspi_rank_t)
  right = int(modulo(rank + 1, 3), gaspi_rank_t)
  call ask
  call reach_memory
  call send_messages
  call meet
  call make_grids
  call ok(gaspi_proc_term(GASPI_BLOCK), 'term')
  print '("done over ", a)', transport

contains

  include 'checks.inc'

  subroutine ask
    type(c_ptr) :: name
    character(3), pointer :: letters
    integer(gaspi_number_t) :: host

    call ok(gaspix_transport_name(name), 'transport_name')
    call c_f_pointer(name, letters)
    transport = letters
    host = -1
    name = c_null_ptr
    call ok(gaspix_proc_host(right, index=host), 'proc_host')
    call ok(gaspix_proc_host(right, name=name), 'proc_host')
    call expect(host == 0 .and. c_associated(name), 'host')
  end subroutine

  subroutine reach_memory
    type(c_ptr) :: memory
    integer(c_long), pointer :: words(:)

    call ok(gaspi_segment_create(segment, 2 * word, GASPI_GROUP_ALL, GASPI_BLOCK, &
                                 GASPI_MEM_INITIALIZED), 'segment_create')
    call ok(gaspi_segment_ptr(segment, memory), 'segment_ptr')
    call c_f_pointer(memory, words, [2])
    words(1) = 10 + rank
    call ok(gaspi_write(segment, 0 * word, right, segment, word, word, queue, GASPI_BLOCK), 'write')
    call ok(gaspix_flush(queue, GASPIX_ALL_RANKS, GASPI_BLOCK), 'flush')
    call expect(gaspix_flush(queue, 3_gaspi_rank_t, GASPI_BLOCK) == GASPI_ERR_INV_RANK, 'flush')
    call ok(gaspix_segment_map(segment, right, memory, GASPI_BLOCK), 'segment_map')
    call expect(c_associated(memory) .eqv. transport == 'shm', 'mapping')
    if (.not. c_associated(memory)) return
    call c_f_pointer(memory, words, [2])
    call expect(words(2) == 10 + rank, 'mapped word')
  end subroutine

  subroutine send_messages
    integer(c_long), target, volatile, save :: kept(3) = 0
    integer(c_long), target :: question
    integer(gaspi_size_t) :: longest
    procedure(gaspix_handler_t), pointer :: handler

    call ok(gaspix_message_size_max(longest), 'message_size_max')
    call expect(longest >= 960, 'longest message')
    handler => double_it
    call ok(gaspix_handler_set(0, c_funloc(handler), c_null_ptr), 'handler_set')
    call ok(gaspix_handler_set(1, c_funloc(keep_it), c_loc(kept)), 'handler_set')
    call ok(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK), 'barrier')
    question = 20 + rank
    call ok(gaspix_send(right, 0, c_loc(question), word, queue), 'send')
    do while (kept(3) == 0)
      call ok(gaspix_flush(queue, right, GASPI_BLOCK), 'flush')
    end do
    call ok(gaspix_handler_set(1, c_null_funptr, c_null_ptr), 'handler_set')
    call expect(all(kept == [int(right, c_long), word, 2 * question]), 'answer')
  end subroutine

  subroutine meet
    integer(gaspi_group_t), parameter :: group = GASPI_GROUP_ALL
    integer(gaspi_size_t), parameter :: sizes(3) = word, forwards(3) = [0, 1, 2] * word
    integer(gaspi_offset_t), parameter :: backwards(3) = [2, 1, 0] * word
    integer(c_long), target :: sent(3), got(3)

    sent = 10 * rank + [0, 1, 2]
    got = sent
    call ok(gaspix_broadcast(c_loc(got), 3 * word, 2_gaspi_rank_t, group, GASPI_BLOCK), 'broadcast')
    call expect(all(got == [20, 21, 22]), 'broadcast')
    call ok(gaspix_allgather(c_loc(sent), c_loc(got), word, group, GASPI_BLOCK), 'allgather')
    call expect(all(got == [0, 10, 20]), 'allgather')
    call ok(gaspix_allgatherv(c_loc(sent), c_loc(got), sizes, backwards, group, GASPI_BLOCK), &
            'allgatherv')
    call expect(all(got == [20, 10, 0]), 'allgatherv')
    call ok(gaspix_alltoall(c_loc(sent), c_loc(got), word, group, GASPI_BLOCK), 'alltoall')
    call expect(all(got == [0, 10, 20] + rank), 'alltoall')
    call ok(gaspix_alltoallv(c_loc(sent), sizes, forwards, c_loc(got), sizes, backwards, group, &
                             GASPI_BLOCK), 'alltoallv')
    call expect(all(got == [20, 10, 0] + rank), 'alltoallv')
    call ok(gaspix_allreduce(c_loc(sent), c_loc(got), 3_gaspi_size_t, GASPI_OP_SUM, &
                             GASPI_TYPE_LONG, group, GASPI_BLOCK), 'allreduce')
    call expect(all(got == [30, 33, 36]), 'allreduce')
  end subroutine

  ! On one host no placement beats rank order.
  subroutine make_grids
    integer(gaspi_int), target :: offsets(2, 2) = reshape([1, 0, -1, 0], [2, 2])
    integer(gaspi_int) :: dims(2), coords(2)
    integer(gaspix_cart_t) :: line, ring
    integer(gaspi_rank_t) :: before, after, ranks(3)
    integer(gaspi_number_t) :: cell

    dims = 0
    call ok(gaspix_cart_dims(3, 2, dims), 'cart_dims')
    call expect(all(dims == [3, 1]), 'dims')
    call ok(gaspix_cart_create(GASPI_GROUP_ALL, 2, dims, cart=line, timeout_ms=GASPI_BLOCK), &
            'cart_create')
    call ok(gaspix_cart_create(GASPI_GROUP_ALL, 2, dims, [1, 0], &
                               gaspix_stencil_t(2, c_loc(offsets)), ring, GASPI_BLOCK), 'stencil')
    call ok(gaspix_cart_coords(ring, rank, coords), 'cart_coords')
    call ok(gaspix_cart_index(ring, rank, cell), 'cart_index')
    call ok(gaspix_cart_ranks(ring, ranks), 'cart_ranks')
    call expect(all(coords == [int(rank), 0]) .and. cell == rank, 'seat')
    call expect(all(ranks == [0, 1, 2]), 'seats')
    call ok(gaspix_cart_shift(ring, 0, 1, before, after), 'cart_shift')
    call expect(before == left .and. after == right, 'neighbours')
    call ok(gaspix_cart_rank(line, [3, 0], after), 'cart_rank')
    call expect(after == GASPIX_NO_RANK, 'beyond the end')
    call ok(gaspix_cart_free(line), 'cart_free')
    call expect(gaspix_cart_free(line) == GASPI_ERR_INV_GROUP, 'freed twice')
  end subroutine

end program
