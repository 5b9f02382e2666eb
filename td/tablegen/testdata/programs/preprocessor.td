// Conditions nest, and what they turn off need not be TableGen.
#define ON
#ifdef ON // a comment
def on;
  #ifndef ON
  "anything [{ goes
  #define OFF
    #ifdef ON
    #else
    def never;
    #endif
  /* a comment that opens a line hides
  #endif */
  #else/* so may a block */
def nested;
  #endif
#else
def off;
#endif
/* before */ #ifndef OFF
def 2nd /* comments /* nest */ too */
  #defined;
#endif
