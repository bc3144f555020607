// With no block accesses, the kernel makes plain ones
// in the same pattern. A GPU merges those of its lanes.
#include "portable.h"

#define HAS_BLOCKS 0
#define PER_WORD 1
#define ONE_SUB_GROUP

// These stand in branches that are never taken.
#define block_read(p) ((T8)0)
#define block_write(p, v)
