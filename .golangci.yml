version: "2"
linters:
  settings:
    errcheck:
      exclude-functions: # these return the diagnostic that they record or add to, not a failure
        - (*github.com/tblgen/tblgen/internal/diag.Error).Note
        - (*github.com/tblgen/tblgen/selector.compiler).warn
        - (*github.com/tblgen/tblgen/selector.compiler).contradicts
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
