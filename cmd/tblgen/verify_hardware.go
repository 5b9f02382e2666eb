package main

import "context"

func (r *verifyRun) checkHardware(context.Context) error {
	return usagef("--hardware is not built yet")
}
