c     expect: error at 2
      open (10, status='scratch', encoding='utf-8')
      end
