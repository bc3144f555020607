// The form that every device can run.
#include "halves/as_bits.h"
