c     Trains a neural network with one hidden layer, by
c     back-propagation, to tell eight noisy pictures of 8 by 8 pixels
c     apart.
c
c     Input, all optional:  n epochs
c     where n is the number of examples.
c
c     Every PE holds all the weights and a share of the examples. An
c     epoch costs one global sum of the gradient, which is an array
c     reduction. The compiler sees for itself that the activations are
c     scratch.
c
c     The check compares the gradient with a finite difference of the
c     loss, and asks that training has lowered the loss.
      program bprop
      implicit none
      integer nmax, nin, nhid, nout
      parameter (nmax = 100000, nin = 64, nhid = 24, nout = 8)
c     Element 0 of a layer is always 1, and its weight is the bias.
      double precision x(0:nin,nmax)
      integer class(nmax)
      common /sample/ x, class
c$    SINGLECOPY x(*, SPLIT RING), class(SPLIT RING)
      double precision w1(0:nin,nhid), w2(0:nhid,nout)
      double precision g1(0:nin,nhid), g2(0:nhid,nout)
      double precision rate, delta, first, loss, moved, slope, noise
      parameter (rate = 1d0, delta = 1d-6)
      integer n, epochs, i, j, k, it, right, ios
      character*81 line
c     A number from -1 to 1 that looks random.
      noise(i,j) = mod(mod(131*i + 7919*j, 32749)**2 + j, 2003)/1001d0
     &             - 1

      n = 4096
      epochs = 100
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n, epochs
      if (ios .ne. 0 .or. n .lt. nout .or. n .gt. nmax
     &    .or. epochs .lt. 1) then
         write (*, '(a, i7, a)') 'backprop: expected n from 8 to', nmax,
     &      ', then at least 1 epoch'
         stop 1
      end if
c$    DISTRIBUTE x(0:nin,1:n), class(1:n)

c$    LOOP SPLIT RING
      do 20 k = 1, n
         class(k) = mod(k, nout) + 1
         x(0,k) = 1
         do 10 i = 1, nin
            x(i,k) = sign(0.25d0, noise(i, class(k))) + noise(i, k+nout)
   10    continue
   20 continue
      do 40 j = 1, nhid
         do 30 i = 0, nin
            w1(i,j) = noise(i+100, j) / 5
   30    continue
   40 continue
      do 60 j = 1, nout
         do 50 i = 0, nhid
            w2(i,j) = noise(i+200, j) / 5
   50    continue
   60 continue

c     A tiny step down the gradient must lower the loss by its square.
      call learn(n, x, class, w1, w2, g1, g2, first, right)
      slope = 0
      call step((nin+1)*nhid, delta/n, g1, w1, slope)
      call step((nhid+1)*nout, delta/n, g2, w2, slope)
      call learn(n, x, class, w1, w2, g1, g2, loss, right)
      slope = (first - loss) / slope

      moved = 0
      do 70 it = 1, epochs
         call step((nin+1)*nhid, rate/n, g1, w1, moved)
         call step((nhid+1)*nout, rate/n, g2, w2, moved)
         call learn(n, x, class, w1, w2, g1, g2, loss, right)
   70 continue

      write (*, '(a, i7, a, i6, a)') 'Back-propagation:', n,
     &   ' examples,', epochs, ' epochs'
      write (*, '(a, f9.5, a, f9.5)') 'mean loss falls from', first/n,
     &   ' to', loss/n
      write (*, '(a, i7)') 'examples recognised', right
      if (abs(slope - 1) .le. 1d-3 .and. loss .lt. first) then
         write (*, '(a)') 'check passed: the gradient is the slope'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: slope ratio', slope
         stop 1
      end if
      end

c     One pass over the examples: the squared error, its gradient g1 and
c     g2, and the number of examples whose own output is the highest.
      subroutine learn(n, x, class, w1, w2, g1, g2, loss, right)
      implicit none
      integer nin, nhid, nout
      parameter (nin = 64, nhid = 24, nout = 8)
      integer n, class(n), right, i, j, k, best
      double precision x(0:nin,n), w1(0:nin,nhid), w2(0:nhid,nout)
      double precision g1(0:nin,nhid), g2(0:nhid,nout), loss
      double precision hidden(0:nhid), blame(nout), t, y, top
      do 20 j = 1, nhid
         do 10 i = 0, nin
            g1(i,j) = 0
   10    continue
   20 continue
      do 40 j = 1, nout
         do 30 i = 0, nhid
            g2(i,j) = 0
   30    continue
   40 continue
      loss = 0
      right = 0

c$    LOOP SPLIT RING REDUCE(SUM: g1, g2, loss, right)
      do 130 k = 1, n
         hidden(0) = 1
         do 60 j = 1, nhid
            t = 0
            do 50 i = 0, nin
               t = t + w1(i,j)*x(i,k)
   50       continue
            hidden(j) = t / (1 + abs(t))
   60    continue
         top = -1
         best = 0
         do 90 j = 1, nout
            t = 0
            do 70 i = 0, nhid
               t = t + w2(i,j)*hidden(i)
   70       continue
            y = 1 / (1 + exp(-t))
            if (y .gt. top) then
               top = y
               best = j
            end if
            t = y
            if (j .eq. class(k)) t = y - 1
            loss = loss + t*t/2
            blame(j) = t*y*(1 - y)
            do 80 i = 0, nhid
               g2(i,j) = g2(i,j) + blame(j)*hidden(i)
   80       continue
   90    continue
         if (best .eq. class(k)) right = right + 1

c        Pass the blame back to the hidden layer.
         do 120 j = 1, nhid
            t = 0
            do 100 i = 1, nout
               t = t + w2(j,i)*blame(i)
  100       continue
            t = t*(1 - abs(hidden(j)))**2
            do 110 i = 0, nin
               g1(i,j) = g1(i,j) + t*x(i,k)
  110       continue
  120    continue
  130 continue
      end

c     Moves w against the gradient g, and adds to fall what that should
c     take off the loss.
      subroutine step(n, rate, g, w, fall)
      implicit none
      integer n, i
      double precision rate, g(n), w(n), fall
      do 10 i = 1, n
         w(i) = w(i) - rate*g(i)
         fall = fall + rate*g(i)**2
   10 continue
      end
