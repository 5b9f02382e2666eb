// A shared object. With -fno-semantic-interposition its functions are dso_local, though others can see them.
extern int fromProgram;
int askProgram(void);

int counter = 1, *pointer = &counter;
__attribute__((tls_model("initial-exec"))) __thread int perThread = 2;
static int started;

__attribute__((constructor)) static void start(void) { started = 3; }
__attribute__((weak, noinline)) int replaced(void) { return -1; }
__attribute__((noinline)) int next(void) { return ++counter; }
int (*nextFunction(void))(void) { return next; }
const char *text(void) { return "text"; }
int sum(void) { return next() + *pointer + perThread++ + started + replaced() + fromProgram + askProgram(); }
