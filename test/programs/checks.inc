  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop what
  end subroutine

  subroutine ok(result, what)
    integer(gaspi_return_t), intent(in) :: result
    character(*), intent(in) :: what

    call expect(result == GASPI_SUCCESS, what)
  end subroutine
