! A dense layer: allocatable components, do concurrent and dot_product.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
  type :: layer
    real(dp), allocatable :: weight(:, :), bias(:), output(:, :)
  contains
    procedure :: forward
  end type
contains
  subroutine forward(self, input)
    class(layer), intent(inout) :: self
    real(dp), intent(in) :: input(:, :)
    integer :: unit, sample
    do concurrent(sample=1:size(input, 2), unit=1:size(self%bias))
      self%output(unit, sample) = max(0.0_dp, self%bias(unit) + &
                                      dot_product(self%weight(:, unit), input(:, sample)))
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  type(layer) :: dense
  real(dp), allocatable :: input(:, :)
  integer :: n
  n = pick(800, 45)
  allocate (dense%weight(n, n), dense%bias(n), dense%output(n, n), input(n, n))
  call fill(dense%weight)
  call fill(dense%bias)
  call fill(input)
  call start()
  call dense%forward(input)
  call finish()
  call report(size(dense%output), dense%output)
end program
