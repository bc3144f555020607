// For a user's own kernel, which may include it.
// Define T, the element type, and M, the signed
// integer of its width. These names are fixed.
#ifndef PORTABLE_H
#define PORTABLE_H

// Shows a private value in a recording; else empty.
#ifndef WATCH
#define WATCH(x)
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

typedef JOIN(T, 2) T2;
typedef JOIN(T, 3) T3;
typedef JOIN(T, 4) T4;
typedef JOIN(T, 8) T8;

// select() wants a mask whose lanes are as wide as
// T's.
typedef JOIN(M, 3) M3;
typedef JOIN(M, 4) M4;
#define to_M3 JOIN(convert_, JOIN(M, 3))
#define to_M4 JOIN(convert_, JOIN(M, 4))

#endif
