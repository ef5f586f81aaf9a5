! Writes a formatted and an unformatted file, and reads the first back.
program file_io
    implicit none
    integer :: i, number
    real :: field(100000) = 1

    open (10, file='text')
    do i = 1, 20000
        write (10, *) i
    end do
    close (10)

    open (10, file='text')
    do i = 1, 20000
        read (10, *) number
        if (number /= i) error stop
    end do
    close (10)

    open (11, file='field', form='unformatted', access='stream')
    write (11) field
    close (11)
end program
