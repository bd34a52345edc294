;;; oxyc.el --- Use oxyc's language server for Fortran  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file from your init file.  It needs Eglot, which is part of Emacs 29.

;;; Code:

(require 'eglot)

(add-to-list 'eglot-server-programs '((fortran-mode f90-mode) . ("oxyc" "lsp")))
(add-hook 'fortran-mode-hook #'eglot-ensure)
(add-hook 'f90-mode-hook #'eglot-ensure)

(provide 'oxyc)
;;; oxyc.el ends here
