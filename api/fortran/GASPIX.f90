! The calls of GASPIX.h and GASPIX_Cart.h, which document them. Pass buffers with c_loc. Ranks,
! coordinates and dimensions count from 0, and a text ends with c_null_char. What may be null in C
! is optional. Calls with a timeout are bound to api/fortran_bridge.cc.
module GASPIX
  use, intrinsic :: iso_c_binding
  use GASPI_types
  implicit none

  integer, parameter :: gaspix_cart_t = c_long

  integer(gaspi_rank_t), parameter :: GASPIX_ALL_RANKS = -1, GASPIX_NO_RANK = -1
  integer(gaspi_number_t), parameter :: GASPIX_HANDLER_COUNT = 32
  integer(gaspi_number_t), parameter :: GASPIX_CART_DIMS_MAX = 16, GASPIX_STENCIL_MAX = 256

  ! The addresses of offsets(num_dims, count) and weights(count).
  type, bind(C) :: gaspix_stencil_t
    integer(gaspi_number_t) :: count
    type(c_ptr) :: offsets
    type(c_ptr) :: weights = c_null_ptr
  end type

  abstract interface
    subroutine gaspix_handler_t(sender, data, size, state) bind(C)
      import
      integer(gaspi_rank_t), value :: sender
      type(c_ptr), value :: data, state
      integer(gaspi_size_t), value :: size
    end subroutine
  end interface

  interface
    ! The job

    integer(gaspi_return_t) function gaspix_transport_name(name) bind(C)
      import
      type(c_ptr) :: name
    end function

    integer(gaspi_return_t) function gaspix_proc_host(rank, index, name) bind(C)
      import
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_number_t), optional :: index
      type(c_ptr), optional :: name
    end function

    ! Remote completion and direct access

    integer(gaspi_return_t) function gaspix_flush(queue, rank, timeout_ms) &
        bind(C, name="gaspix_fortran_flush")
      import
      integer(gaspi_queue_id_t), value :: queue
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_segment_map(segment_id, rank, pointer, timeout_ms) &
        bind(C, name="gaspix_fortran_segment_map")
      import
      integer(gaspi_segment_id_t), value :: segment_id
      integer(gaspi_rank_t), value :: rank
      type(c_ptr) :: pointer
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    ! Active messages. Pass the handler with c_funloc.

    integer(gaspi_return_t) function gaspix_handler_set(handler_id, handler, state) bind(C)
      import
      integer(gaspi_number_t), value :: handler_id
      type(c_funptr), value :: handler
      type(c_ptr), value :: state
    end function

    integer(gaspi_return_t) function gaspix_message_size_max(size) bind(C)
      import
      integer(gaspi_size_t) :: size
    end function

    integer(gaspi_return_t) function gaspix_send(rank, handler_id, data, size, queue) bind(C)
      import
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_number_t), value :: handler_id
      type(c_ptr), value :: data
      integer(gaspi_size_t), value :: size
      integer(gaspi_queue_id_t), value :: queue
    end function

    integer(gaspi_return_t) function gaspix_reply(rank, handler_id, data, size) bind(C)
      import
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_number_t), value :: handler_id
      type(c_ptr), value :: data
      integer(gaspi_size_t), value :: size
    end function

    ! Collectives

    integer(gaspi_return_t) function gaspix_broadcast(buffer, size, root, group, timeout_ms) &
        bind(C, name="gaspix_fortran_broadcast")
      import
      type(c_ptr), value :: buffer
      integer(gaspi_size_t), value :: size
      integer(gaspi_rank_t), value :: root
      integer(gaspi_group_t), value :: group
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_allgather(send, receive, size, group, timeout_ms) &
        bind(C, name="gaspix_fortran_allgather")
      import
      type(c_ptr), value :: send, receive
      integer(gaspi_size_t), value :: size
      integer(gaspi_group_t), value :: group
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_allgatherv(send, receive, sizes, offsets, group, &
        timeout_ms) bind(C, name="gaspix_fortran_allgatherv")
      import
      type(c_ptr), value :: send, receive
      integer(gaspi_size_t), intent(in) :: sizes(*)
      integer(gaspi_offset_t), intent(in) :: offsets(*)
      integer(gaspi_group_t), value :: group
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_alltoall(send, receive, size, group, timeout_ms) &
        bind(C, name="gaspix_fortran_alltoall")
      import
      type(c_ptr), value :: send, receive
      integer(gaspi_size_t), value :: size
      integer(gaspi_group_t), value :: group
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_alltoallv(send, send_sizes, send_offsets, receive, &
        receive_sizes, receive_offsets, group, timeout_ms) bind(C, name="gaspix_fortran_alltoallv")
      import
      type(c_ptr), value :: send, receive
      integer(gaspi_size_t), intent(in) :: send_sizes(*), receive_sizes(*)
      integer(gaspi_offset_t), intent(in) :: send_offsets(*), receive_offsets(*)
      integer(gaspi_group_t), value :: group
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_allreduce(send, receive, count, operation, datatype, &
        group, timeout_ms) bind(C, name="gaspix_fortran_allreduce_long")
      import
      type(c_ptr), value :: send, receive
      integer(gaspi_size_t), value :: count
      integer(gaspi_int), value :: operation, datatype
      integer(gaspi_group_t), value :: group
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    ! Cartesian grids. As in C and MPI, the last coordinate runs fastest.

    integer(gaspi_return_t) function gaspix_cart_dims(size, num_dims, dims) bind(C)
      import
      integer(gaspi_number_t), value :: size, num_dims
      integer(gaspi_int) :: dims(*)
    end function

    integer(gaspi_return_t) function gaspix_cart_create(group, num_dims, dims, periodic, stencil, &
        cart, timeout_ms) bind(C, name="gaspix_fortran_cart_create")
      import
      integer(gaspi_group_t), value :: group
      integer(gaspi_number_t), value :: num_dims
      integer(gaspi_int), intent(in) :: dims(*)
      integer(gaspi_int), intent(in), optional :: periodic(*)
      type(gaspix_stencil_t), intent(in), optional :: stencil
      integer(gaspix_cart_t) :: cart
      integer(gaspi_timeout_t), value :: timeout_ms
    end function

    integer(gaspi_return_t) function gaspix_cart_free(cart) bind(C)
      import
      integer(gaspix_cart_t), value :: cart
    end function

    integer(gaspi_return_t) function gaspix_cart_coords(cart, rank, coords) bind(C)
      import
      integer(gaspix_cart_t), value :: cart
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_int) :: coords(*)
    end function

    integer(gaspi_return_t) function gaspix_cart_rank(cart, coords, rank) bind(C)
      import
      integer(gaspix_cart_t), value :: cart
      integer(gaspi_int), intent(in) :: coords(*)
      integer(gaspi_rank_t) :: rank
    end function

    integer(gaspi_return_t) function gaspix_cart_shift(cart, dim, distance, source, destination) &
        bind(C)
      import
      integer(gaspix_cart_t), value :: cart
      integer(gaspi_number_t), value :: dim
      integer(gaspi_int), value :: distance
      integer(gaspi_rank_t) :: source, destination
    end function

    integer(gaspi_return_t) function gaspix_cart_index(cart, rank, index) bind(C)
      import
      integer(gaspix_cart_t), value :: cart
      integer(gaspi_rank_t), value :: rank
      integer(gaspi_number_t) :: index
    end function

    integer(gaspi_return_t) function gaspix_cart_ranks(cart, ranks) bind(C)
      import
      integer(gaspix_cart_t), value :: cart
      integer(gaspi_rank_t) :: ranks(*)
    end function
  end interface
end module
