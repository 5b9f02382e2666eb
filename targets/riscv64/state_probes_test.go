package riscv64_test

func (su *suite) state() {
	su.Add("rounding-mode", 32, "r = 1", func(p *probe) { p.Ret(p.Op("get_rounding", "s32")) })
}
