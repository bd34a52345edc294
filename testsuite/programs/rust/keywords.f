c     Names that Rust keeps for itself, and text that could break out
c     of a string or a comment: */ /* "\ {} verbatim!(0);
      program main
      integer type, self, crate, super, fn, match, loop, gen, mod, rt
      integer a$b, a_b, value, run, f64, x1, impl(2), static, dyn
      external static
      character*24 str
      common /type/ type
      common /rt/ rt
      data impl /3, 4/
      self = 1
      crate = 2
      super = 3
      fn = 4
      match = 5
      gen = 6
      mod = 7
      rt = 8
      a$b = 9
      a_b = 10
      value = 11
      run = 12
      f64 = 13
      x1 = 2
      type = 0
      do 10 loop = 1, 3
         type = type + loop*impl(2)
   10 continue
      str = '"\n{0}*/ \" r#"'''
      dyn = static(value)
      call unsafe(value, value + 1)
      print *, self, crate, super, fn, match, gen, mod, rt, a$b, a_b
      print *, value, run, f64, type, loop, dyn, (1.5d0*x1)**5
      print *, str, 'verbatim!(0);'
      end

      integer function static(ref)
      integer ref
      static = ref + 1
      end

      subroutine unsafe(mut, move)
      integer mut, move
      mut = 100*move
      end
