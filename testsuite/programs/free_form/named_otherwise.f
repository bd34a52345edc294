! flags: -ffree-form -ffree-line-length-none
character(3) :: c = 'abc'
call show(c)
end
subroutine show(c)
character(*) c
print *, &
  c
end
