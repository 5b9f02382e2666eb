package riscv64_test

func (su *suite) state() {
	su.Add("rounding-mode", 32, "r = 1", func(p *probe) { p.Ret(p.Op("get_rounding", "s32")) })
	su.Add("cycle-counter", 64, "r = 1", func(p *probe) {
		p.Ret(p.Op("icmp", "s1", "intpred(ne)", p.Op("readcyclecounter", "s64"), p.Constant(64, 0)))
	})
}
