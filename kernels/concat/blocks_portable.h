// With no block accesses, the kernel makes plain ones
// in the same pattern. A GPU merges those of its lanes.
#include "portable.h"

#define can_block_read(i) false
#define can_block_write(i) false
#define ONE_SUB_GROUP

// These stand in branches that are never taken.
#define block_read(p) ((T8)0)
#define block_write(p, v)
