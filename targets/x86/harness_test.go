package x86_test

import (
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/targettest"
	"github.com/tblgen/tblgen/targets/x86"
)

var target = targettest.Target{Package: x86.Target, Toolchain: llvmtest.Host}

type (
	probe = targettest.Probe
	suite struct{ targettest.Suite }
)

const pointer = targettest.Pointer

var (
	each = targettest.Each
	s    = targettest.Scalar
)

func newSuite() *suite {
	su := new(suite)
	su.Convention = targettest.Convention{Arguments: [4]string{"$rdi", "$rsi", "$rdx", "$rcx"}, Result: "$rax", Return: "RET 0, implicit $rax"}
	return su
}
