package bochs

import (
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

func TestRun(t *testing.T) {
	for body, fails := range map[string]bool{"return 0;": false, "return 3;": true, "__builtin_trap();": true, `__asm__("movaps 1(%rsp), %xmm0");`: true} {
		program := llvmtest.Link(t, "-static", "-mavx512f", llvmtest.Write(t, "p.c", `#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
	int *p = calloc(1, 5 << 20);
	p[15] = 2;
	printf("%d\n", _mm512_reduce_add_epi32(_mm512_mask_set1_epi32(_mm512_loadu_si512(p), 0xF0, 10)));
	fflush(stdout);
`+body+"}"))
		if out, err := Run(t, time.Minute, program); (err != nil) != fails || len(out) < 3 || out[:3] != "42\n" {
			t.Errorf("with %s it prints %q, and ends with %v", body, out, err)
		}
	}
}
