module github.com/tblgen/tblgen

go 1.26

require (
	github.com/BurntSushi/toml v1.6.0
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/expr-lang/expr v1.18.1
)
