package eval

// Option changes how an expression is compiled.
type Option func(*settings)

type settings struct {
	trackOverflow, fallback, perfMap bool
	noJIT                            bool // as on a platform that has none
}

func settingsOf(options []Option) (s settings) {
	for _, apply := range options {
		if apply != nil {
			apply(&s)
		}
	}
	return s
}

// TrackOverflow makes integer arithmetic that would wrap fail with ErrOverflow. The VM cannot do that, so an expression that
// would need the VM is refused with ErrUnsupported.
func TrackOverflow() Option { return func(s *settings) { s.trackOverflow = true } }

// Fallback runs an expression in expr's VM if it is outside the subset that compiles to machine code, instead of refusing it.
func Fallback() Option { return func(s *settings) { s.fallback = true } }

// PerfMap names the code after its source in /tmp/perf-PID.map, which Linux's perf reads.
func PerfMap() Option { return func(s *settings) { s.perfMap = true } }
