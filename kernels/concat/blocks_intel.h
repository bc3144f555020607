// Intel's block accesses: one instruction moves 128
// elements for the whole sub-group. A read must start
// on a 4-byte word, and a write on 16 bytes.
#include "portable.h"

#define can_block_read(i) ((i) * sizeof(T) % 4 == 0)
#define can_block_write(i) ((i) * sizeof(T) % 16 == 0)
#define ONE_SUB_GROUP \
  __attribute__((intel_reqd_sub_group_size(16)))

#if IS_HALF
#define block_read intel_sub_group_block_read_us8
#define block_write intel_sub_group_block_write_us8
#else
#define block_read(p) as_float8( \
  intel_sub_group_block_read8((__global uint *)(p)))
#define block_write(p, v) \
  intel_sub_group_block_write8((__global uint *)(p), \
                               as_uint8(v))
#endif
