! Gravity between particles: module allocatables and do concurrent.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
  real(dp), allocatable :: position(:, :), mass(:), force(:, :)
contains
  subroutine attract(softening)
    real(dp), intent(in) :: softening
    integer :: i, j
    force = 0
    do concurrent(i=1:size(mass))
      block
        real(dp) :: gap(3)
        do j = 1, size(mass)
          gap = position(:, j) - position(:, i)
          force(:, i) = force(:, i) + &
                        mass(j) * gap / sqrt(dot_product(gap, gap) + softening)**3
        end do
      end block
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  integer :: n
  n = pick(8000, 130)
  allocate (position(3, n), mass(n), force(3, n))
  call fill(position)
  call fill(mass)
  call start()
  call attract(0.01_dp)
  call finish()
  call report(size(force), force)
end program
