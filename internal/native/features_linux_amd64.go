package native

import "sync"

// Features returns LLVM's names for the features that this processor has, and that the kernel lets programs use.
var Features = sync.OnceValue(func() map[string]bool {
	bit := func(word uint32, n int) bool { return word>>n&1 != 0 }
	leaves, _, _ := cpuid(0)
	_, _, basic := cpuid(1)
	_, _, extended := cpuid(0x80000001)
	var structured, state uint32
	if leaves >= 7 {
		_, structured, _ = cpuid(7)
	}
	if bit(basic, 27) {
		state = xgetbv()
	}
	avx := bit(basic, 28) && state&0x6 == 0x6
	avx512 := avx && bit(structured, 16) && state&0xe0 == 0xe0
	return map[string]bool{
		"x87": true, "cmov": true, "cx8": true, "fxsr": true, "mmx": true, "sse": true, "sse2": true,
		"sse3": bit(basic, 0), "ssse3": bit(basic, 9), "cx16": bit(basic, 13), "sse4.1": bit(basic, 19), "sse4.2": bit(basic, 20),
		"movbe": bit(basic, 22), "popcnt": bit(basic, 23), "lzcnt": bit(extended, 5),
		"bmi": bit(structured, 3), "bmi2": bit(structured, 8), "adx": bit(structured, 19),
		"avx": avx, "fma": avx && bit(basic, 12), "f16c": avx && bit(basic, 29), "avx2": avx && bit(structured, 5),
		"avx512f": avx512, "avx512dq": avx512 && bit(structured, 17), "avx512cd": avx512 && bit(structured, 28),
		"avx512bw": avx512 && bit(structured, 30), "avx512vl": avx512 && bit(structured, 31),
	}
})
